cmake_minimum_required(VERSION 3.25)
project(kdsl VERSION 0.1.0 LANGUAGES C CXX)

set(KDSL_LLVM_VERSION 22)
# The C++ ABI may change with each minor version.
set(KDSL_LIBRARY_SUFFIX .so.${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

option(KDSL_BUILD_TESTS "Build the tests, examples and benchmarks" ON)
option(KDSL_PYTHON "Build the Python package, for Python_EXECUTABLE" OFF)
option(KDSL_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})

include(cmake/AddKernels.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/Subproject.cmake)
  return()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# bin/ and lib/ work wherever they are copied together.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(StaticLLVM)
include(Components)

add_subdirectory(include/kdsl)
add_subdirectory(runtime)
add_subdirectory(lib)
add_subdirectory(tools)
include(Install)
if(KDSL_PYTHON)
  add_subdirectory(python)
endif()

if(KDSL_BUILD_TESTS)
  enable_testing()
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
               ${PROJECT_SOURCE_DIR}/test/Environment.cmake)
  add_subdirectory(examples)
  add_subdirectory(test)

  set(generate ${CMAKE_COMMAND} -DLLVM=${KDSL_LLVM_PREFIX})
  set(script ${PROJECT_SOURCE_DIR}/cmake/Reference.cmake)
  add_custom_target(reference COMMAND ${generate} -P ${script})
  add_test(NAME reference-is-current COMMAND ${generate} -DCHECK=ON -P ${script})
endif()
