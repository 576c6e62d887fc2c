# The kernels come from clang, so that the emulator cannot share a mistake with
# our compiler.
find_program(KDSL_CLANG clang HINTS ${KDSL_LLVM_BIN} NO_DEFAULT_PATH REQUIRED)
find_file(KDSL_OCML ocml.bc REQUIRED PATH_SUFFIXES amdgcn/bitcode
          PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /opt/rocm)

file(GLOB headers Inputs/*.h)
set(objects)
# With their wave sizes. gfx90c has the instructions of gfx900.
set(gpus gfx900_64 gfx906_64 gfx908_64 gfx90a_64 gfx942_64 gfx950_64 gfx1010_32
         gfx1030_32 gfx1030_64 gfx1100_32 gfx1100_64 gfx1151_32 gfx1201_32 gfx1201_64)
foreach(gpu ${gpus})
  string(REGEX REPLACE "_.*" "" target ${gpu})
  set(flags --offload-arch=${target} -mcode-object-version=5)
  if(target STREQUAL gfx90a)
    list(APPEND flags -mcode-object-version=4)
  elseif(target STREQUAL gfx950)
    list(APPEND flags -mllvm -amdgpu-kernarg-preload-count=8)
  elseif(gpu MATCHES "gfx1.*_64")
    list(APPEND flags -mwavefrontsize64)
  endif()
  foreach(name Arithmetic Buffers Faults Lanes Math Memory Rare)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.${gpu}.o)
    set(library)
    if(name STREQUAL Math)
      set(library -Xclang -mlink-builtin-bitcode -Xclang ${KDSL_OCML})
    endif()
    add_custom_command(OUTPUT ${object}
      COMMAND ${KDSL_CLANG} -x hip -std=c++20 -O2 -ffp-contract=off -munsafe-fp-atomics
              -nogpuinc -nogpulib --cuda-device-only --no-gpu-bundle-output
              ${flags} ${library} -o ${object}
              ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/${name}.hip
      DEPENDS Inputs/${name}.hip ${headers}
      COMMENT "Compiling ${name}.hip for ${gpu}" VERBATIM)
    list(APPEND objects ${object})
  endforeach()
endforeach()
add_custom_target(kdsl-emulator-test-kernels DEPENDS ${objects})

kdsl_add_test_program(kdsl-emulator-tests
  ArithmeticTest.cpp
  BufferTest.cpp
  Emulated.cpp
  FaultTest.cpp
  LaneTest.cpp
  MathTest.cpp
  MemoryTest.cpp)
list(JOIN gpus " " gpus)
set_property(SOURCE Emulated.cpp PROPERTY COMPILE_DEFINITIONS KDSL_GPUS="${gpus}")
add_dependencies(kdsl-emulator-tests kdsl-emulator-test-kernels)
target_link_libraries(kdsl-emulator-tests PRIVATE GTest::gtest_main)
add_test(NAME emulator COMMAND kdsl-emulator-tests
         WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
