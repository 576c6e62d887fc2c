# The driver is built again under each sanitizer, which also shows that it needs
# nothing of LLVM.
file(GLOB driver CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/Drivers/CPU/*.cpp)
foreach(sanitizer address thread)
  set(program kdsl-cpu-${sanitizer}-tests)
  set(kernels kdsl-cpu-${sanitizer}-kernels)
  add_library(${kernels} MODULE Kernels.cpp)
  set_target_properties(${kernels} PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_executable(${program} DriverTest.cpp ${driver}
                 ${PROJECT_SOURCE_DIR}/runtime/ABI/CpuLevels.cpp
                 ${PROJECT_SOURCE_DIR}/runtime/Support/Error.cpp
                 ${PROJECT_SOURCE_DIR}/runtime/Support/Files.cpp
                 ${PROJECT_SOURCE_DIR}/runtime/Support/Interruption.cpp
                 ${PROJECT_SOURCE_DIR}/runtime/Drivers/SynchronousDriver.cpp)
  add_dependencies(${program} ${kernels})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
  target_compile_definitions(${program} PRIVATE
                             KDSL_KERNELS="$<TARGET_FILE:${kernels}>")
  target_link_libraries(${program} PRIVATE GTest::gtest_main ${CMAKE_DL_LIBS})
  foreach(target ${program} ${kernels})
    target_compile_options(${target} PRIVATE -O0 -fsanitize=${sanitizer})
    target_link_options(${target} PRIVATE -fsanitize=${sanitizer})
  endforeach()
  add_test(NAME cpu-driver-${sanitizer} COMMAND ${program} --gtest_brief=1)
endforeach()

add_test(NAME execution-cpu-one-thread
         COMMAND kdsl-execution-tests --device cpu --gtest_brief=1)
add_test(NAME random-cpu-one-thread COMMAND kdsl-random --device cpu)
set_tests_properties(execution-cpu-one-thread random-cpu-one-thread PROPERTIES
                     ENVIRONMENT KDSL_CPU_THREADS=1)

# Without masked accesses or wide vectors, as on NEON.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_test(NAME execution-cpu-sse
           COMMAND kdsl-execution-tests --device cpu
                   --gtest_filter=Vectors*/native:*Examples*)
  set_tests_properties(execution-cpu-sse PROPERTIES
                       ENVIRONMENT KDSL_CPU_PROCESSOR=x86-64-v2)
endif()
