// What the algorithms on segments share. segments.kdsl explains the offsets.

#ifndef KDSL_LIB_ALGORITHMS_PRIMITIVES_OFFSETS_H
#define KDSL_LIB_ALGORITHMS_PRIMITIVES_OFFSETS_H

#include "kdsl/Plan/Internal/Map.h"
#include "kdsl/Plan/Operation.h"

namespace kdsl::planning {

/// Refuses offsets that cannot be those of a vector of this shape.
int64_t countSegments(const Shape &values, const AnyArray &offsets);

/// Checks the offsets, and gives a bit for each position: whether a segment
/// starts there.
AnyArray addHeadBits(PlanBuilder &builder, const AnyArray &offsets,
                     int64_t length);

struct SegmentedValues {
  /// Its function takes a tuple of positions, and gives their values.
  Accessor source;
  int64_t length;
  /// Whether a value takes one load, so that an item has registers for many.
  bool isPlain;
  AnyArray offsets;
  /// The number of segments, if the device knows it to be fewer than `offsets`
  /// has room for.
  std::optional<AnyArray> segments = std::nullopt;
};

/// Makes such a source of one for single positions.
inline Accessor inBatches(const Accessor &source) {
  return {Symbol::library("primitives.segment_reduce",
                          "in_batches")(source.function),
          source.argument};
}

void addSegmentedReduce(PlanBuilder &builder, const SegmentedValues &values,
                        const Accessor &sink,
                        const Operation::Specialized &operation);

} // namespace kdsl::planning

#endif // KDSL_LIB_ALGORITHMS_PRIMITIVES_OFFSETS_H
