// Reductions and scans of each segment of a vector.
//
// Segment `s` goes from `offsets[s]` up to `offsets[s + 1]`. The offsets are
// integers that start at 0, never fall, and end at the vector's length, as
// SciPy's `indptr`. The device checks that, and fails like an `assert`.

#ifndef KDSL_ALGORITHMS_PRIMITIVES_SEGMENTS_H
#define KDSL_ALGORITHMS_PRIMITIVES_SEGMENTS_H

#include "kdsl/Plan/Operation.h"
#include "kdsl/Plan/PlanBuilder.h"
#include "kdsl/Plan/Transform.h"

namespace kdsl {

/// An empty segment gives its identity, and
/// positions count from the start of the vector. Every run gives the same bits.
KDSL_API void planSegmentedReduce(PlanBuilder &builder, const Input &values,
                                  const AnyArray &offsets, const Output &totals,
                                  const Operation &operation);
KDSL_API AnyArray segmentedReduce(const Input &values, const AnyArray &offsets,
                                  const Operation &operation,
                                  const OptionalStream &stream = {});

/// As those of ScanOptions.
struct SegmentedScanOptions {
  bool exclusive = false;
  bool deterministic = false;
};

/// `output` may be `values`.
KDSL_API void planSegmentedScan(PlanBuilder &builder, const Input &values,
                                const AnyArray &offsets, const Output &output,
                                const Operation &operation,
                                const SegmentedScanOptions &options = {});
KDSL_API AnyArray segmentedScan(const Input &values, const AnyArray &offsets,
                                const Operation &operation,
                                const SegmentedScanOptions &options = {},
                                const OptionalStream &stream = {});

} // namespace kdsl

#endif // KDSL_ALGORITHMS_PRIMITIVES_SEGMENTS_H
