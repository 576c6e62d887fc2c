set(page ${PROJECT_SOURCE_DIR}/docs/library.md)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/ExtractExamples.cmake)
add_custom_command(OUTPUT Examples.cpp
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -DOUTPUT=Examples.cpp -P ${script}
  DEPENDS ${page} ${script} COMMENT "Extracting the examples of library.md")

kdsl_add_test_program(kdsl-library-tests
  Complex.cpp
  Examples.cpp
  Fft.cpp
  Histogram.cpp
  Kde.cpp
  Matmul.cpp
  Plans.cpp
  Primitives.cpp
  Ragged.cpp
  Reduce.cpp
  Scan.cpp
  Sort.cpp
  Support.cpp
  Transforms.cpp
  Transpose.cpp
  Tuning.cpp)
target_link_libraries(kdsl-library-tests PRIVATE kdsl-device-harness)

kdsl_add_device_tests(library kdsl-library-tests
                      *.KnownValues *.LooksBack* Histogram.IntegerBins Matmul.PartialTiles
                      Primitives.* Reduce.Columns Scan.Records Sort.OnePaddingItem)
# Checked kernels compile slowly. The examples still reach the FFT and clicks.
add_test(NAME library-check
         COMMAND kdsl-library-tests --device cpu:check --gtest_brief=1
                 --gtest_filter=-Fft.*:Clicks.*:*Random*:*MixedTypes*)
