add_executable(kdsl-soak Main.cpp)
target_link_libraries(kdsl-soak PRIVATE kdsl)
target_link_options(kdsl-soak PRIVATE -B${KDSL_LLVM_BIN} -fuse-ld=lld)
kdsl_use_pch(kdsl-soak std)
