add_library(kdsl-hip-stand-in-code OBJECT Queue.cpp StandIn.cpp)
set_target_properties(kdsl-hip-stand-in-code PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(kdsl-hip-stand-in-code PRIVATE -O0)
target_compile_definitions(kdsl-hip-stand-in-code PUBLIC __HIP_PLATFORM_AMD__)
target_link_libraries(kdsl-hip-stand-in-code PRIVATE kdsl)

# libamdhip64.so.`version` in a folder of its own, which only these tests search.
function(kdsl_add_hip_stand_in name version folder)
  add_library(${name} SHARED)
  target_link_libraries(${name} PUBLIC kdsl-hip-stand-in-code)
  set_target_properties(${name} PROPERTIES
    OUTPUT_NAME amdhip64 SOVERSION ${version}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
endfunction()
kdsl_add_hip_stand_in(kdsl-hip-stand-in 7 lib)
kdsl_add_hip_stand_in(kdsl-hip-stand-in-6 6 lib-6)

add_executable(kdsl-hip-host Host.cpp)
target_compile_options(kdsl-hip-host PRIVATE -O0)
target_link_libraries(kdsl-hip-host PRIVATE kdsl ${CMAKE_DL_LIBS})

kdsl_add_test_program(kdsl-hip-tests DriverTest.cpp StreamOrderTest.cpp)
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
                 --gtest_filter=*Examples*:*Output*:Print*:Assert*:DynamicShared*:GridBarriers.Sum*)
set_tests_properties(execution-hip-stand-in PROPERTIES
  ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/lib)
add_test(NAME library-hip-stand-in
         COMMAND kdsl-library-tests --device hip --gtest_brief=1
                 --gtest_filter=Arrays.*:Calls.*:Plans.*:Probes.*:Steps.*:Threads.Alloc*)
set_tests_properties(library-hip-stand-in PROPERTIES
  ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/lib)
