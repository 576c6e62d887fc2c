find_program(KDSL_CLANG clang HINTS ${KDSL_LLVM_BIN} NO_DEFAULT_PATH REQUIRED)

add_executable(kdsl-bench-compiler
  Code.cpp
  Examples.cpp
  Main.cpp
  Process.cpp
  Times.cpp)
add_dependencies(kdsl-bench-compiler kdsl-tool)
set(paths
  KDSL_CLANG="${KDSL_CLANG}"
  KDSL_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
  KDSL_TOOL="$<TARGET_FILE:kdsl-tool>"
  KDSL_TWINS="${CMAKE_CURRENT_SOURCE_DIR}/Twins")
set_property(SOURCE Process.cpp PROPERTY COMPILE_DEFINITIONS ${paths})
target_link_libraries(kdsl-bench-compiler PRIVATE kdsl)
target_link_options(kdsl-bench-compiler PRIVATE -B${KDSL_LLVM_BIN} -fuse-ld=lld)
kdsl_use_pch(kdsl-bench-compiler std)
