kdsl_add_test_program(kdsl-api-tests
  ArrayTest.cpp
  DeviceTest.cpp
  FormatTest.cpp
  InteropTest.cpp
  LaunchTest.cpp
  ModuleTest.cpp
  NpyTest.cpp
  ReportTest.cpp
  ScarcityTest.cpp
  TunerTest.cpp
  TuningFileTest.cpp)
target_link_libraries(kdsl-api-tests PRIVATE GTest::gtest_main)
add_test(NAME api COMMAND kdsl-api-tests
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
