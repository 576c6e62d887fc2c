# A project that uses kdsl. Copy this folder, and build it with
#
#   cmake -B build -DCMAKE_PREFIX_PATH=/where/kdsl/is && cmake --build build

cmake_minimum_required(VERSION 3.25)
project(saxpy LANGUAGES CXX)

# FetchContent, for one, has made the targets already.
if(NOT TARGET kdsl::kdsl)
  find_package(kdsl 0.1 REQUIRED)
endif()

# Compiles its kernel when it runs.
add_executable(saxpy-jit jit.cpp)
target_link_libraries(saxpy-jit PRIVATE kdsl::kdsl)

# Holds its kernel's code, and needs only the small runtime.
add_executable(saxpy-aot aot.cpp)
kdsl_add_kernels(saxpy-aot SOURCES saxpy.kdsl TARGETS gfx942 gfx1100 sm_90 cpu)
