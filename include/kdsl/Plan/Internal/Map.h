// What algorithms share that are made of several others.

#ifndef KDSL_PLAN_INTERNAL_MAP_H
#define KDSL_PLAN_INTERNAL_MAP_H

#include "kdsl/Plan/Internal/Planning.h"

namespace kdsl::planning {

/// Copies a matrix, element by element, between accessors of any making.
void addMap(PlanBuilder &builder, const Accessor &source, const Accessor &sink,
            int64_t rows, int64_t length);

/// Adds a launch of a kernel whose items stride over `count` pieces of work.
void addLoop(PlanBuilder &builder, const Symbol &kernel, int64_t count,
             std::vector<Operand> arguments);

/// The narrowest fast type that holds `most`, and one more.
inline Type counterFor(int64_t most) {
  return most < UINT32_MAX ? ScalarKind::UInt32 : ScalarKind::Int64;
}

/// All of a chain's axes as one sequence, in C order.
inline Coordinates sequenceOf(const Chain &chain) {
  return {firstAxes(chain.shape().rank())};
}

inline Shape withExtent(Shape shape, unsigned axis, int64_t extent) {
  shape[axis] = extent;
  return shape;
}

/// As requireNoOverlap, for outputs that must not overlap each other either.
void requireSeparate(PlanBuilder &builder, const char *algorithm,
                     const std::vector<Input> &inputs,
                     const std::vector<Output> &outputs);

} // namespace kdsl::planning

#endif // KDSL_PLAN_INTERNAL_MAP_H
