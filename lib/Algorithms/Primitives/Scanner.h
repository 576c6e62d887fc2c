// The scan, for algorithms that bring a `load` and a `store` of their own.

#ifndef KDSL_LIB_ALGORITHMS_PRIMITIVES_SCANNER_H
#define KDSL_LIB_ALGORITHMS_PRIMITIVES_SCANNER_H

#include "kdsl/Plan/Internal/Map.h"
#include "kdsl/Plan/Operation.h"

namespace kdsl::planning {

/// Scans (is a head, value) pairs, which `source` gives for (0, position).
/// `sink` gets (whether there was a head, accumulator); see segments.kdsl.
void addSegmentedScan(PlanBuilder &builder, const Accessor &source,
                      const Accessor &sink, int64_t length, int64_t valueBytes,
                      const Operation::Specialized &operation, bool exclusive,
                      bool deterministic);

} // namespace kdsl::planning

#endif // KDSL_LIB_ALGORITHMS_PRIMITIVES_SCANNER_H
