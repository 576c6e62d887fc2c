kdsl_add_test_program(kdsl-package-tests
  BundleTest.cpp
  DiskCacheTest.cpp
  EmbeddedTest.cpp)
target_link_libraries(kdsl-package-tests PRIVATE GTest::gtest_main ${KDSL_ZLIB})
kdsl_add_kernels(kdsl-package-tests NAMESPACE app::gpu
  SOURCES Inputs/types.kdsl Inputs/names.kdsl
  TARGETS gfx942 sm_80 cpu
  DEFINITIONS "OFFSET=2 * 50"
  SIGNATURES "types.fill(int32[::1], int32)" "types.fill(int32[:], int32)"
             "types.fill(float32[:, :], float32)" "types.fill(float32[:, :], int64)")
add_test(NAME package COMMAND kdsl-package-tests --gtest_brief=1
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME disk-cache
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/disk_cache.py)
add_test(NAME installed
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/installed.py)
set_tests_properties(disk-cache installed PROPERTIES
                     ENVIRONMENT "KDSL_BUILD=${PROJECT_BINARY_DIR};KDSL_OCML_FILE=${KDSL_OCML}")
