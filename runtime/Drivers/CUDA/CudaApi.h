// The part of the CUDA driver API that kdsl uses, so that building needs no
// toolkit. All but what is marked has been in libcuda.so.1 since CUDA 11.

#ifndef KDSL_RUNTIME_DRIVERS_CUDA_CUDAAPI_H
#define KDSL_RUNTIME_DRIVERS_CUDA_CUDAAPI_H

#include "../Vendor/VendorDriver.h"

namespace kdsl::rt::cuda {

using vendor::Function;
using vendor::Module;
using vendor::Result;

enum class DeviceAttribute : int {
  MaxThreadsPerBlock = 1,
  MaxBlockDimX = 2,
  MaxBlockDimY = 3,
  MaxBlockDimZ = 4,
  MaxGridDimX = 5,
  MaxGridDimY = 6,
  MaxGridDimZ = 7,
  MultiprocessorCount = 16,
  ComputeCapabilityMajor = 75,
  ComputeCapabilityMinor = 76,
  MaxSharedMemoryPerBlockOptin = 97,
};

enum class FunctionAttribute : int {
  MaxThreadsPerBlock = 0,
  SharedSizeBytes = 1,
  MaxDynamicSharedSizeBytes = 8,
};
enum class JitOption : int { ErrorLogBuffer = 5, ErrorLogBufferSize = 6 };

using Device = int;
using Context = struct OpaqueContext *;

struct LaunchAttribute {
  enum : int { ProgrammaticStreamSerialization = 6 } id;
  alignas(8) std::array<int, 16> value;
};

struct LaunchSettings {
  std::array<uint32_t, 3> grid, block;
  unsigned sharedBytes;
  StreamHandle stream;
  LaunchAttribute *attributes;
  unsigned attributeCount;
};

/// CUDA_KERNEL_NODE_PARAMS_v1, which the symbols without a version take.
struct KernelNode {
  Function function;
  std::array<uint32_t, 3> grid, block;
  unsigned sharedBytes;
  void **parameters;
  uintptr_t *extra;
};

struct MemsetNode {
  DeviceAddress address;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
};

struct Api : vendor::Api {
  /// Loads and initialises the driver. Throws Error::Kind::NoDevice.
  static const Api &get();

  /// "out of memory (CUDA_ERROR_OUT_OF_MEMORY)".
  std::string describe(Result result) const;

  Result (*init)(unsigned flags);
  Result (*driverGetVersion)(int *);
  Result (*getErrorName)(Result, const char **);
  Result (*getErrorString)(Result, const char **);

  Result (*deviceGetCount)(int *);
  Result (*deviceGet)(Device *, int index);
  Result (*deviceGetName)(char *, int size, Device);
  Result (*deviceGetAttribute)(int *, DeviceAttribute, Device);
  Result (*deviceTotalMem)(size_t *, Device);

  Result (*primaryCtxRetain)(Context *, Device);
  Result (*primaryCtxRelease)(Device);
  Result (*ctxPushCurrent)(Context);
  Result (*ctxPopCurrent)(Context *);

  Result (*moduleLoadDataEx)(Module *, const void *image, unsigned optionCount,
                             JitOption *options, uintptr_t *values);
  Result (*funcGetAttribute)(int *, FunctionAttribute, Function);
  Result (*funcSetAttribute)(Function, FunctionAttribute, int);
  // Null before CUDA 11.4.
  Result (*graphAddKernelNode)(vendor::Node *, vendor::GraphHandle,
                               const vendor::Node *previous, size_t count,
                               const KernelNode *) = nullptr;
  Result (*graphAddMemsetNode)(vendor::Node *, vendor::GraphHandle,
                               const vendor::Node *previous, size_t count,
                               const MemsetNode *, Context) = nullptr;
  Result (*graphExecKernelNodeSetParams)(vendor::GraphExec, vendor::Node,
                                         const KernelNode *) = nullptr;
  // Null before CUDA 12.
  Result (*launchKernelEx)(const LaunchSettings *, Function, void **parameters,
                           void **extra) = nullptr;
  Result (*tensorMapEncodeTiled)(void *map, int type, uint32_t rank,
                                 DeviceAddress base, const uint64_t *extents,
                                 const uint64_t *strides, const uint32_t *box,
                                 const uint32_t *steps, int interleave,
                                 int swizzle, int l2Promotion,
                                 int fill) = nullptr;
};

} // namespace kdsl::rt::cuda

#endif // KDSL_RUNTIME_DRIVERS_CUDA_CUDAAPI_H
