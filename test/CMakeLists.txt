find_package(GTest REQUIRED)
kdsl_add_pch(gtest ${KDSL_STD_HEADERS} random gtest/gtest.h)
target_compile_options(kdsl_pch_gtest PRIVATE -O0)
target_link_libraries(kdsl_pch_gtest PRIVATE GTest::gtest)

# Builds a target against GoogleTest and libkdsl. Test code is not optimised: it
# compiles several times faster, and the work happens in the library.
function(kdsl_configure_test_target name)
  target_compile_options(${name} PRIVATE -O0)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/test)
  target_link_libraries(${name} PRIVATE kdsl GTest::gtest)
  target_link_options(${name} PRIVATE -B${KDSL_LLVM_BIN} -fuse-ld=lld)
  kdsl_use_pch(${name} gtest)
endfunction()

add_library(kdsl-test-isolation OBJECT Isolation.cpp)

function(kdsl_add_test_program name)
  add_executable(${name} ${ARGN} $<TARGET_OBJECTS:kdsl-test-isolation>)
  kdsl_configure_test_target(${name})
endfunction()

# Builds kdsl-`name`-tests, and runs it as the test `name` in its own folder.
function(kdsl_add_unit_tests name)
  kdsl_add_test_program(kdsl-${name}-tests ${ARGN})
  target_link_libraries(kdsl-${name}-tests PRIVATE GTest::gtest_main)
  add_test(NAME ${name} COMMAND kdsl-${name}-tests --gtest_brief=1
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

# The emulated chips besides gfx942 and gfx1100. Only the first list runs whole
# suites, and only with KDSL_FULL_TESTS=1.
set(KDSL_MAIN_CHIPS gfx908 gfx90a gfx950 gfx1030 gfx1201)
set(KDSL_OTHER_CHIPS gfx900 gfx906 gfx90c gfx1010 gfx1151)

# Runs `program` on each kind of device. Only a GPU may be absent. The further
# arguments are the patterns of the tests that every emulated chip always runs.
function(kdsl_add_device_tests suite program)
  list(JOIN ARGN : share)
  foreach(chip ${KDSL_MAIN_CHIPS})
    add_test(NAME ${suite}-${chip}
             COMMAND ${program} --device emu:${chip} --gtest_brief=1 --quick ${share})
  endforeach()
  foreach(chip ${KDSL_OTHER_CHIPS})
    add_test(NAME ${suite}-${chip}
             COMMAND ${program} --device emu:${chip} --gtest_brief=1 --gtest_filter=${share})
  endforeach()
  foreach(device cpu emu:gfx942 emu:gfx1100 hip cuda)
    string(REPLACE "emu:" "" name ${suite}-${device})
    add_test(NAME ${name} COMMAND ${program} --device ${device} --gtest_brief=1)
  endforeach()
  set_tests_properties(${suite}-hip ${suite}-cuda PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${KDSL_LLVM_BIN}/lit -sv --no-progress-bar
                          --show-unsupported ${CMAKE_CURRENT_BINARY_DIR})
add_subdirectory(AOT)
add_subdirectory(Algorithms)
add_subdirectory(Execution)
add_subdirectory(Emulator)
add_subdirectory(Fuzz)
add_subdirectory(JIT)
add_subdirectory(Package)
add_subdirectory(Python)
if(KDSL_PYTHON)
  add_subdirectory(PythonPackage)
endif()
add_subdirectory(Random)
add_subdirectory(Runtime)
add_subdirectory(Target/Workarounds)
add_subdirectory(Tools/SelfTest)
add_subdirectory(Tuner)
