// A stand-in for libcuda, with two GPUs that have contexts and memory but run
// nothing. The first is an sm_61, which kdsl cannot compile for.

#ifndef KDSL_TEST_RUNTIME_DRIVERS_CUDA_STANDIN_H
#define KDSL_TEST_RUNTIME_DRIVERS_CUDA_STANDIN_H

#include <array>
#include <cstdint>

/// What the stand-in puts in a tensor map.
struct StandInTensorMap {
  uint64_t base;
  std::array<uint64_t, 4> extents;
  std::array<uint64_t, 3> strides;
  std::array<uint32_t, 4> box;
  int swizzle;
};

/// Of a kernel with nine parameters and two tensor maps.
struct StandInLaunch {
  unsigned threads;
  std::array<StandInTensorMap, 2> maps;
  uint32_t validMaps;
};

extern "C" {

/// The last by `cuLaunchKernelEx`.
[[gnu::visibility("default")]] extern StandInLaunch standInLaunch;

/// How many of the next retains of a context find no memory.
[[gnu::visibility("default")]] extern int standInRetainsToFail;

/// The retains that have succeeded, less the releases.
[[gnu::visibility("default")]] extern int standInRetained;
}

#endif // KDSL_TEST_RUNTIME_DRIVERS_CUDA_STANDIN_H
