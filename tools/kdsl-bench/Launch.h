// Contests between one kernel's versions in kdsl, OpenCL C and CUDA C.

#ifndef KDSL_TOOLS_BENCH_LAUNCH_H
#define KDSL_TOOLS_BENCH_LAUNCH_H

#include "Job.h"

namespace kdsl::bench {

/// The kernel's parameters are the scalars, the arrays and then, in C, the
/// sizes as `int`.
struct Launch {
  /// Names the kernel, and its file in each language.
  std::string kernel;
  Dim3 grid, block;
  std::vector<float> scalars;
  std::vector<AnyArray> arrays;
  std::vector<int64_t> sizes;
};

/// Adds kdsl, and each peer that has the kernel and runs on the device.
Contest withKernels(Contest contest, const Job &job, const Launch &launch);

/// Puts a new number, too small to matter, in place of the 0 in `start`. So no
/// cache in memory or on disk knows the source or the code.
std::string withFreshConstant(std::string source, std::string_view start);

/// These compile `source` and give the launch of its kernel.
Work inKdsl(const Launch &launch, const std::string &source);
Work inOpenCL(const Launch &launch, const std::string &source);
Work inCudaC(const Launch &launch, const std::string &source);

} // namespace kdsl::bench

#endif // KDSL_TOOLS_BENCH_LAUNCH_H
