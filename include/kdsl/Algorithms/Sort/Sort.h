// Stable sorts of bools and numbers. Complex ones have NumPy's order.

#ifndef KDSL_ALGORITHMS_SORT_SORT_H
#define KDSL_ALGORITHMS_SORT_SORT_H

#include "kdsl/Plan/Axes.h"
#include "kdsl/Plan/PlanBuilder.h"

namespace kdsl {

/// Equal keys keep their order, and NaN comes last, in either direction.
struct SortOptions {
  /// Flattened in the order given, these form a sequence. The rest are batch.
  Axes axes = -1;
  bool descending = false;
};

/// Sorts in place.
KDSL_API void planSort(PlanBuilder &builder, const AnyArray &keys,
                       const SortOptions &options = {});
KDSL_API void sort(const AnyArray &keys, const SortOptions &options = {},
                   const OptionalStream &stream = {});

/// Sorts `keys` in place, and moves `values`, of any element type, with them.
KDSL_API void planSortPairs(PlanBuilder &builder, const AnyArray &keys,
                            const AnyArray &values,
                            const SortOptions &options = {});
KDSL_API void sortPairs(const AnyArray &keys, const AnyArray &values,
                        const SortOptions &options = {},
                        const OptionalStream &stream = {});

/// Sets the int64 `indices` to the positions that would sort `keys`.
KDSL_API void planArgsort(PlanBuilder &builder, const AnyArray &keys,
                          const AnyArray &indices,
                          const SortOptions &options = {});
/// Queues an argsort into a new array.
KDSL_API Array<int64_t> argsort(const AnyArray &keys,
                                const SortOptions &options = {},
                                const OptionalStream &stream = {});

/// Sorts each segment of the vector `keys` in place, and moves `values` with
/// them if there are any. Segments.h explains the offsets.
KDSL_API void planSegmentedSort(PlanBuilder &builder, const AnyArray &keys,
                                const std::optional<AnyArray> &values,
                                const AnyArray &offsets,
                                bool descending = false);
KDSL_API void segmentedSort(const AnyArray &keys,
                            const std::optional<AnyArray> &values,
                            const AnyArray &offsets, bool descending = false,
                            const OptionalStream &stream = {});

} // namespace kdsl

#endif // KDSL_ALGORITHMS_SORT_SORT_H
