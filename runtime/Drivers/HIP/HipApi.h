// The part of HIP that kdsl uses, so that building needs no ROCm. It is
// the same from HIP 5.2 to 7, where HIP has it; docs/hip.md says what it was
// checked against.

#ifndef KDSL_RUNTIME_DRIVERS_HIP_HIPAPI_H
#define KDSL_RUNTIME_DRIVERS_HIP_HIPAPI_H

#include "../Vendor/VendorDriver.h"

namespace kdsl::rt::hip {

using vendor::Result;

/// What the symbol hipGetDeviceProperties fills in. HIP 6 and 7 call the struct
/// hipDeviceProp_tR0000, and send source code that names the function to
/// another symbol, with another struct.
struct DeviceProperties {
  char name[256];
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  std::byte beforeCount[28];
  int multiProcessorCount;
  std::byte beforeArchitecture[56];
  /// With the features: "gfx942:sramecc+:xnack-".
  char gcnArchName[256];
  std::byte rest[140];
};

/// hipKernelNodeParams.
struct KernelNode {
  std::array<uint32_t, 3> block;
  uintptr_t *extra;
  /// HIP looks it up among the host's stubs, and else takes it as it is.
  vendor::Function function;
  std::array<uint32_t, 3> grid;
  void **parameters;
  unsigned sharedBytes;
};

/// hipMemsetParams.
struct MemsetNode {
  DeviceAddress address;
  unsigned elementSize;
  size_t height, pitch;
  unsigned value;
  size_t width;
};

struct Api : vendor::Api {
  /// Loads and initialises HIP. Throws Error::Kind::NoDevice.
  static const Api &get();

  /// Whether the process is ending, so that HIP may have been torn down.
  static bool isExiting();

  int deviceCount = 0;
  /// 5, 6 or 7.
  int majorVersion = 0;

  Result (*init)(unsigned flags);
  Result (*runtimeGetVersion)(int *);
  const char *(*getErrorName)(Result);
  /// Also clears the calling thread's error.
  Result (*getLastError)();
  Result (*getDeviceCount)(int *);
  Result (*getDeviceProperties)(DeviceProperties *, int device);
  Result (*getDevice)(int *);
  Result (*setDevice)(int);
  Result (*moduleLoadData)(vendor::Module *, const void *image);
  // Null in HIP 5.2.
  Result (*graphAddKernelNode)(vendor::Node *, vendor::GraphHandle,
                               const vendor::Node *previous, size_t count,
                               const KernelNode *) = nullptr;
  Result (*graphAddMemsetNode)(vendor::Node *, vendor::GraphHandle,
                               const vendor::Node *previous, size_t count,
                               const MemsetNode *) = nullptr;
};

} // namespace kdsl::rt::hip

#endif // KDSL_RUNTIME_DRIVERS_HIP_HIPAPI_H
