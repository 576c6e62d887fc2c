kdsl_add_component(runtime PCH std SOURCES
  Argument.cpp
  ArgumentPacker.cpp
  Array.cpp
  ArrayTransfer.cpp
  Backend.cpp
  Buffer.cpp
  Checker/Checker.cpp
  Checker/Clock.cpp
  Checker/Findings.cpp
  Checker/History.cpp
  Checker/Ordering.cpp
  Chip.cpp
  CPU/CpuDriver.cpp
  CPU/GuardedLaunch.cpp
  CPU/KernelLibrary.cpp
  CPU/Levels.cpp
  CPU/ThreadPool.cpp
  CUDA/CudaApi.cpp
  CUDA/CudaDriver.cpp
  Device.cpp
  Error.cpp
  Executable.cpp
  Files.cpp
  Format.cpp
  HIP/HipApi.cpp
  HIP/HipDriver.cpp
  HostTypes.cpp
  Interop.cpp
  KernelBundle.cpp
  Npy/Dtype.cpp
  Npy/Literal.cpp
  Npy/Npy.cpp
  PrecompiledKernel.cpp
  Reporter.cpp
  ReportText.cpp
  ScalarConversion.cpp
  Shape.cpp
  SharedLibrary.cpp
  Stream.cpp
  SynchronousDriver.cpp
  Type.cpp
  VendorDriver.cpp)
set_property(SOURCE Device.cpp PROPERTY COMPILE_DEFINITIONS
             KDSL_VERSION="${PROJECT_VERSION}")
set_property(SOURCE Backend.cpp PROPERTY COMPILE_DEFINITIONS
             KDSL_FULL_LIBRARY="libkdsl${KDSL_LIBRARY_SUFFIX}")

# All that a program with precompiled kernels links. libkdsl uses this very
# library, so a process has one set of devices.
kdsl_add_library(kdsl-runtime)
add_library(kdsl::runtime ALIAS kdsl-runtime)
set_target_properties(kdsl-runtime PROPERTIES EXPORT_NAME runtime)
target_link_libraries(kdsl-runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
