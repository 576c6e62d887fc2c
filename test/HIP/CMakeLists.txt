# libamdhip64.so.7 in a folder of its own, which only these tests search.
add_library(kdsl-hip-stand-in SHARED StandIn.cpp)
set_target_properties(kdsl-hip-stand-in PROPERTIES
  OUTPUT_NAME amdhip64 SOVERSION 7
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)
target_compile_options(kdsl-hip-stand-in PRIVATE -O0)
target_compile_definitions(kdsl-hip-stand-in PUBLIC __HIP_PLATFORM_AMD__)
target_link_libraries(kdsl-hip-stand-in PRIVATE kdsl)

kdsl_add_test_program(kdsl-hip-tests DriverTest.cpp)
target_link_libraries(kdsl-hip-tests PRIVATE kdsl-hip-stand-in GTest::gtest_main)
add_test(NAME hip-driver COMMAND kdsl-hip-tests)

add_executable(kdsl-hip-example ${PROJECT_SOURCE_DIR}/examples/interop/hip.cpp)
target_compile_options(kdsl-hip-example PRIVATE -O0)
target_link_libraries(kdsl-hip-example PRIVATE kdsl kdsl-hip-stand-in)
add_test(NAME hip-example
         COMMAND kdsl-hip-example ${PROJECT_SOURCE_DIR}/examples/saxpy.kdsl)

# The rest of the suite would only repeat the emulator's own runs.
add_test(NAME execution-hip-stand-in
         COMMAND kdsl-execution-tests --device hip --gtest_brief=1
                 --gtest_filter=*Examples*:*Output*:Print*:Assert*)
set_tests_properties(execution-hip-stand-in PROPERTIES
  ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/lib)
