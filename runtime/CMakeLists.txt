kdsl_add_component(runtime PCH std SOURCES
  ABI/Chip.cpp
  ABI/CompilerOutput.cpp
  ABI/CpuLevels.cpp
  ABI/Format.cpp
  ABI/FormatSpec.cpp
  ABI/HostTypes.cpp
  ABI/Ptx.cpp
  ABI/ReportText.cpp
  ABI/Shape.cpp
  ABI/Type.cpp
  Bundle/KernelBundle.cpp
  Bundle/PrecompiledKernel.cpp
  Checker/Checker.cpp
  Checker/Clock.cpp
  Checker/Findings.cpp
  Checker/History.cpp
  Checker/Ordering.cpp
  Core/Argument.cpp
  Core/ArgumentPacker.cpp
  Core/Array.cpp
  Core/ArrayTransfer.cpp
  Core/AssertionTable.cpp
  Core/Buffer.cpp
  Core/BufferState.cpp
  Core/Device.cpp
  Core/Executable.cpp
  Core/Interop.cpp
  Core/MemoryPool.cpp
  Core/Reaper.cpp
  Core/Reporter.cpp
  Core/ScalarConversion.cpp
  Core/Stream.cpp
  Drivers/Backend.cpp
  Drivers/CPU/CpuDriver.cpp
  Drivers/CPU/GuardedLaunch.cpp
  Drivers/CPU/KernelLibrary.cpp
  Drivers/CPU/ThreadPool.cpp
  Drivers/CPU/Waits.cpp
  Drivers/CUDA/CudaApi.cpp
  Drivers/CUDA/CudaDriver.cpp
  Drivers/CUDA/TensorMaps.cpp
  Drivers/HIP/HipApi.cpp
  Drivers/HIP/HipDriver.cpp
  Drivers/SynchronousDriver.cpp
  Drivers/Vendor/VendorDriver.cpp
  Drivers/Vendor/VendorKernels.cpp
  IO/ArrayText.cpp
  IO/Dtype.cpp
  IO/Literal.cpp
  IO/Npy.cpp
  Support/Error.cpp
  Support/Files.cpp
  Support/Interruption.cpp
  Support/SharedLibrary.cpp
  Support/Version.cpp)
set_property(SOURCE Support/Version.cpp PROPERTY COMPILE_DEFINITIONS
             KDSL_VERSION="${PROJECT_VERSION}")
set_property(SOURCE Drivers/Backend.cpp PROPERTY COMPILE_DEFINITIONS
             KDSL_FULL_LIBRARY="libkdsl${KDSL_LIBRARY_SUFFIX}")

# All that a program with precompiled kernels links. libkdsl uses this very
# library, so a process has one set of devices.
kdsl_add_library(kdsl-runtime)
add_library(kdsl::runtime ALIAS kdsl-runtime)
set_target_properties(kdsl-runtime PROPERTIES EXPORT_NAME runtime)
target_link_libraries(kdsl-runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
