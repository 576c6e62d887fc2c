add_executable(kdsl-tool
  Algorithms.cpp
  Apply.cpp
  Check.cpp
  Compile.cpp
  Devices.cpp
  Embed.cpp
  Heap.cpp
  LaunchTimer.cpp
  Main.cpp
  Options.cpp
  Random.cpp
  Run.cpp
  SelfTest/Arithmetic.cpp
  SelfTest/Atomics.cpp
  SelfTest/Language.cpp
  SelfTest/Library.cpp
  SelfTest/Ordering.cpp
  SelfTest/SelfTest.cpp
  SelfTest/Support.cpp
  SelfTest/Waves.cpp
  SelfTest/Workarounds.cpp
  Source.cpp
  Terminal.cpp
  Tune.cpp
  Values.cpp)
add_executable(kdsl::tool ALIAS kdsl-tool)
set_target_properties(kdsl-tool PROPERTIES OUTPUT_NAME kdsl EXPORT_NAME tool
                      INSTALL_RPATH $ORIGIN/../lib BUILD_WITH_INSTALL_RPATH ON)
target_link_libraries(kdsl-tool PRIVATE kdsl)
target_link_options(kdsl-tool PRIVATE -B${KDSL_LLVM_BIN} -fuse-ld=lld)
kdsl_use_pch(kdsl-tool std)

find_package(CLI11 REQUIRED)
target_link_libraries(kdsl-tool PRIVATE CLI11::CLI11)
# Optimising CLI11 takes far longer than all the runs that it would speed up.
set_source_files_properties(Options.cpp PROPERTIES COMPILE_OPTIONS -O0
                            SKIP_PRECOMPILE_HEADERS ON)
