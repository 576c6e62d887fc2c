set(page ${PROJECT_SOURCE_DIR}/docs/library.md)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/ExtractExamples.cmake)
add_custom_command(OUTPUT Examples.cpp
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -DOUTPUT=Examples.cpp -P ${script}
  DEPENDS ${page} ${script} COMMENT "Extracting the examples of library.md")

kdsl_add_test_program(kdsl-library-tests
  ../Plan/Calls.cpp
  ../Plan/Overlap.cpp
  ../Plan/Plans.cpp
  ../Plan/Steps.cpp
  ../Plan/Threads.cpp
  ../Plan/Transforms.cpp
  ../Plan/Tuning.cpp
  Complex.cpp
  Examples.cpp
  Fft/Fft.cpp
  Linalg/Attention.cpp
  Linalg/Matmul.cpp
  Linalg/Ragged.cpp
  Primitives/Arrays.cpp
  Primitives/Histogram.cpp
  Primitives/Primitives.cpp
  Primitives/Reduce.cpp
  Primitives/Scan.cpp
  Primitives/Segments.cpp
  Primitives/Transpose.cpp
  Sort/Sort.cpp
  Stats/Kde.cpp
  Support.cpp)
target_link_libraries(kdsl-library-tests PRIVATE kdsl-device-harness)

kdsl_add_device_tests(library kdsl-library-tests
                      *.KnownValues *.LooksBack* Attention.SharedHeads*
                      Histogram.IntegerBins Matmul.PartialTiles Matmul.EachTypeOnTheCores
                      Primitives.* Reduce.Columns Scan.Records Sort.OnePaddingItem)
# Checked kernels compile slowly. The examples still reach the FFT and clicks.
add_test(NAME library-check
         COMMAND kdsl-library-tests --device cpu:check --gtest_brief=1
                 --gtest_filter=-Fft.*:Clicks.*:*Random*:*MixedTypes*)

# The same threads under ThreadSanitizer and AddressSanitizer, for which all that
# runs a plan is built again. Only `./dev test --full` makes these programs.
foreach(sanitizer thread address)
  set(program kdsl-${sanitizer}-tests)
  add_executable(${program} EXCLUDE_FROM_ALL ../Plan/Threads.cpp)
  # These come after its own objects, so that the linker keeps the instrumented copy
  # of each inline function. The atomics of another copy would go unseen.
  add_dependencies(${program} kdsl-device-harness kdsl-test-isolation)
  target_link_libraries(${program} PRIVATE
    $<TARGET_OBJECTS:kdsl-device-harness> $<TARGET_OBJECTS:kdsl-test-isolation>)
  set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  foreach(component runtime jit plan algorithms)
    get_target_property(folder kdsl_${component} SOURCE_DIR)
    get_target_property(sources kdsl_${component} SOURCES)
    list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
    target_sources(${program} PRIVATE ${sources})
    target_include_directories(${program} PRIVATE ${folder})
  endforeach()
  get_target_property(others kdsl LINK_LIBRARIES)
  list(REMOVE_ITEM others kdsl_jit kdsl_plan kdsl_algorithms kdsl-runtime)
  target_link_libraries(${program} PRIVATE ${others} kdsl_llvm_headers GTest::gtest)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/test)
  target_compile_definitions(${program} PRIVATE KDSL_VERSION="" KDSL_FULL_LIBRARY="")
  target_compile_options(${program} PRIVATE -O0 -fsanitize=${sanitizer})
  # LLVM's link options would hide the malloc of a static sanitizer library.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-runtime-dir
                  OUTPUT_VARIABLE sanitizers OUTPUT_STRIP_TRAILING_WHITESPACE)
  set_target_properties(${program} PROPERTIES BUILD_RPATH "${sanitizers}")
  target_link_options(${program} PRIVATE -fsanitize=${sanitizer} -shared-libsan
                      -B${KDSL_LLVM_BIN} -fuse-ld=lld LINKER:--build-id)
endforeach()
