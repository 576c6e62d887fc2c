// What the algorithms' planners share.

#ifndef KDSL_PLAN_INTERNAL_PLANNING_H
#define KDSL_PLAN_INTERNAL_PLANNING_H

#include "kdsl/Plan/PlanBuilder.h"
#include "kdsl/Plan/Transform.h"
#include "kdsl/Runtime/Support/Failure.h"

namespace kdsl::planning {

/// For `a >= 0` and `b > 0`.
constexpr int64_t ceilDiv(int64_t a, int64_t b) { return a / b + (a % b != 0); }

/// The coordinates of a temporary that has rows and columns.
inline const Coordinates matrix = {{0}, {1}};

/// The axes from 0 up to `count`.
inline std::vector<unsigned> firstAxes(unsigned count) {
  return Axes().split(count)[1];
}

/// The extents of these axes.
Shape extentsOf(const Shape &shape, const std::vector<unsigned> &axes);

/// Refuses an operand of another shape, as in "the output of a scan".
void requireShape(std::string_view what, const Shape &shape,
                  const Shape &expected);

enum class InPlace : bool { No, Yes };

/// Refuses whatever `algorithm` might write before it has read it. An output's
/// transformation may always read the element that it replaces. With `inPlace`,
/// so may an input.
void requireNoOverlap(PlanBuilder &builder, const char *algorithm,
                      const std::vector<Input> &inputs, const Output &output,
                      InPlace inPlace = InPlace::No);

/// Whether groups run on the host's cores, where tuning differs most.
bool isCpu(const PlanBuilder &builder);
/// Whether to take the kernel that an algorithm has for CPUs. The checker is
/// for finding races, so it takes the GPUs' kernels unless `cpu.kernels` is 1.
bool wantsCpuKernels(const PlanBuilder &builder);
/// The items that a CPU runs as one vector, in a kernel with no wave operation.
constexpr int64_t cpuLanes = 16;
/// Some defaults need NVIDIA's many registers, and would spill elsewhere.
bool isNvidia(const DeviceInfo &device);

/// The largest power of two, up to `preferred`, for which a group of that many
/// items with `sharedBytes(size)` of shared memory is within the limits.
int64_t fitGroupSize(
    const PlanBuilder &builder, int64_t preferred,
    const std::function<int64_t(int64_t)> &sharedBytes = [](int64_t) {
      return 0;
    });

/// The grid for a kernel whose groups stride over this many pieces of work.
inline int64_t gridFor(const PlanBuilder &builder, int64_t pieces) {
  return std::min(pieces, builder.limits().groups);
}

/// For a kernel whose groups take one piece of work each, because a loop round
/// its body would keep too many values in registers. Calls `launch` with the
/// first piece and the grid of as many launches as it takes.
inline void forEachGrid(const PlanBuilder &builder, int64_t pieces,
                        const std::function<void(int64_t, int64_t)> &launch) {
  for (int64_t first = 0; first < pieces; first += gridFor(builder, pieces))
    launch(first, gridFor(builder, pieces - first));
}

/// Builds what `addSteps` plans, on real arrays, and runs it once. Call.h has
/// the way to keep the plan.
void runOnce(const Device &device, const OptionalStream &stream,
             const std::function<void(PlanBuilder &)> &addSteps);

inline Device deviceOf(const Chain &chain) {
  return chain.arrays().front().device();
}

/// Sorts `axes` from the largest stride in `chain` to the smallest, so that a
/// coordinate over them walks through memory in order.
void sortByStride(const Chain &chain, std::vector<unsigned> &axes);

/// Whether the first of two coordinates has the smaller stride in memory.
bool runsAcross(const Chain &chain, const Coordinates &coordinates);

} // namespace kdsl::planning

#endif // KDSL_PLAN_INTERNAL_PLANNING_H
