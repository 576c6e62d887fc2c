# The kernels are embedded, so that the program needs no checkout.
file(GLOB kernels CONFIGURE_DEPENDS Kernels/* Contenders/*.py)
foreach(example attention gemm group_scan histogram matmul minimum saxpy
                tree_scan wave_reduce wave_scan)
  list(APPEND kernels ${PROJECT_SOURCE_DIR}/examples/${example}.kdsl)
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
set(sources "")
foreach(kernel ${kernels})
  cmake_path(GET kernel FILENAME name)
  file(READ ${kernel} text)
  string(APPEND sources "{\"${name}\", R\"source(${text})source\"},\n")
endforeach()
configure_file(Sources.cpp.in Sources.cpp @ONLY)

add_executable(kdsl-bench
  Benchmark.cpp
  Benchmarks/Attention.cpp
  Benchmarks/Cores.cpp
  Benchmarks/Fft.cpp
  Benchmarks/Kde.cpp
  Benchmarks/Maps.cpp
  Benchmarks/Matmul.cpp
  Benchmarks/Ragged.cpp
  Benchmarks/Scans.cpp
  Benchmarks/Sort.cpp
  Benchmarks/Steps.cpp
  Benchmarks/Sums.cpp
  Contenders/CudaC.cpp
  Contenders/OpenCL.cpp
  Contenders/PyTorch.cpp
  Contenders/Vendor.cpp
  Data.cpp
  Job.cpp
  Launch.cpp
  Main.cpp
  Measure.cpp
  Options.cpp
  Print.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/Sources.cpp
  ${PROJECT_SOURCE_DIR}/runtime/Support/SharedLibrary.cpp)
target_include_directories(kdsl-bench PRIVATE . ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(kdsl-bench PRIVATE kdsl)
target_link_options(kdsl-bench PRIVATE -B${KDSL_LLVM_BIN} -fuse-ld=lld)
kdsl_use_pch(kdsl-bench std)

# CUB is slow to compile, so only `./dev bench` asks for this target.
add_custom_target(kdsl-bench-peers)
find_program(KDSL_NVCC nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda
             PATH_SUFFIXES bin)
set(KDSL_CUB_ARCH native CACHE STRING "The GPU that CUB is built for, as sm_90")
if(KDSL_NVCC)
  set(module ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kdsl-bench-cub.so)
  add_custom_command(OUTPUT ${module} DEPENDS Contenders/Cub.cu
    COMMAND ${KDSL_NVCC} -O2 -arch=${KDSL_CUB_ARCH} -shared -Xcompiler -fPIC
            ${CMAKE_CURRENT_SOURCE_DIR}/Contenders/Cub.cu -o ${module}
    VERBATIM)
  target_sources(kdsl-bench-peers PRIVATE ${module})
endif()
