#include "StandIn.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace {
enum Result {
  Success = 0,
  OutOfMemory = 2,
  InvalidContext = 201,
  NotSupported = 801
};
} // namespace

static int contextsPushed = 0;

template <typename T>
static Result give(T *to, T value) {
  *to = value;
  return Success;
}

extern "C" {

int standInRetainsToFail = 0, standInRetained = 0;

Result cuInit(unsigned) { return Success; }
Result cuDriverGetVersion(int *version) { return give(version, 12040); }
Result cuGetErrorName(Result error, const char **name) {
  return give(name, error == OutOfMemory ? "CUDA_ERROR_OUT_OF_MEMORY" : "?");
}
Result cuGetErrorString(Result, const char **text) {
  return give<const char *>(text, "it failed");
}

Result cuDeviceGetCount(int *count) { return give(count, 2); }
Result cuDeviceGet(int *device, int index) { return give(device, index); }
Result cuDeviceGetName(char *name, int size, int device) {
  std::snprintf(name, size, "Stand-in %d", device);
  return Success;
}
Result cuDeviceGetAttribute(int *value, int attribute, int device) {
  constexpr int major = 75, minor = 76, sharedBytes = 97;
  if (attribute == sharedBytes)
    return give(value, 227 << 10);
  int capability = device == 0 ? 61 : 90;
  return give(value, attribute == major   ? capability / 10
                     : attribute == minor ? capability % 10
                                          : 1024);
}

Result cuDevicePrimaryCtxRetain(void **context, int) {
  if (standInRetainsToFail > 0) {
    --standInRetainsToFail;
    return OutOfMemory;
  }
  ++standInRetained;
  return give<void *>(context, &standInRetained);
}
Result cuCtxSynchronize() { return contextsPushed ? Success : InvalidContext; }

Result cuModuleLoadDataEx(void **module) {
  return give<void *>(module, &standInLaunch);
}
Result cuModuleUnload() { return Success; }
Result cuModuleGetFunction() { return Success; }
Result cuFuncSetAttribute() { return Success; }
Result cuFuncGetAttribute(int *value) { return give(value, 0); }

Result cuTensorMapEncodeTiled(StandInTensorMap *map, int, unsigned,
                              uint64_t base,
                              const std::array<uint64_t, 4> *extents,
                              const std::array<uint64_t, 3> *strides,
                              const std::array<uint32_t, 4> *box, void *, int,
                              int swizzle) {
  return give(map, {base, *extents, *strides, *box, swizzle});
}

StandInLaunch standInLaunch;

/// The settings start with the grid and the block.
Result cuLaunchKernelEx(const unsigned *settings, void *, char **parameters) {
  standInLaunch.threads = settings[3];
  const char *next = parameters[9];
  for (StandInTensorMap &map : standInLaunch.maps)
    std::memcpy(&map, std::exchange(next, next + 128), sizeof map);
  std::memcpy(&standInLaunch.validMaps, next, sizeof(uint32_t));
  return Success;
}

// NOLINTBEGIN(readability-identifier-naming): these are CUDA's names.
Result cuDeviceTotalMem_v2(size_t *bytes, int) {
  return give<size_t>(bytes, 1 << 20);
}
Result cuDevicePrimaryCtxRelease_v2(int) {
  --standInRetained;
  return Success;
}
Result cuCtxPushCurrent_v2(void *context) {
  if (context != &standInRetained || standInRetained == 0)
    return InvalidContext;
  ++contextsPushed;
  return Success;
}
Result cuCtxPopCurrent_v2(void **context) {
  --contextsPushed;
  return give<void *>(context, &standInRetained);
}
Result cuMemAlloc_v2(void **memory, size_t bytes) {
  return contextsPushed
             ? give(memory, std::aligned_alloc(256, (bytes + 255) & -256))
             : InvalidContext;
}
Result cuMemFree_v2(void *memory) {
  std::free(memory);
  return Success;
}

#define UNSUPPORTED(name)                                                      \
  Result name() { return NotSupported; }
UNSUPPORTED(cuMemcpyHtoDAsync_v2)
UNSUPPORTED(cuMemcpyDtoHAsync_v2)
UNSUPPORTED(cuMemcpyDtoDAsync_v2)
UNSUPPORTED(cuMemsetD8Async)
UNSUPPORTED(cuStreamCreate)
UNSUPPORTED(cuStreamDestroy_v2)
UNSUPPORTED(cuStreamSynchronize)
UNSUPPORTED(cuStreamWaitEvent)
UNSUPPORTED(cuEventCreate)
UNSUPPORTED(cuEventDestroy_v2)
UNSUPPORTED(cuEventRecord)
UNSUPPORTED(cuEventSynchronize)
UNSUPPORTED(cuEventElapsedTime)
UNSUPPORTED(cuEventQuery)
UNSUPPORTED(cuStreamIsCapturing)
UNSUPPORTED(cuMemHostAlloc)
UNSUPPORTED(cuMemFreeHost)
UNSUPPORTED(cuLaunchCooperativeKernel)
UNSUPPORTED(cuOccupancyMaxActiveBlocksPerMultiprocessor)
UNSUPPORTED(cuGraphCreate)
UNSUPPORTED(cuGraphDestroy)
UNSUPPORTED(cuGraphAddKernelNode)
UNSUPPORTED(cuGraphAddMemsetNode)
UNSUPPORTED(cuGraphInstantiateWithFlags)
UNSUPPORTED(cuGraphExecKernelNodeSetParams)
UNSUPPORTED(cuGraphExecDestroy)
UNSUPPORTED(cuGraphLaunch)
UNSUPPORTED(cuLaunchKernel)
// NOLINTEND(readability-identifier-naming)
}
