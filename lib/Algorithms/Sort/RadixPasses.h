// Plans the launches of a onesweep radix sort, for any type of element.
// kernels-dsl/sort/onesweep.kdsl explains the algorithm and its terms.

#ifndef KDSL_ALGORITHMS_SORT_RADIXPASSES_H
#define KDSL_ALGORITHMS_SORT_RADIXPASSES_H

#include "kdsl/Plan/Internal/Planning.h"

namespace kdsl::planning {

/// The elements that a group ranks together in shared memory.
struct RadixTile {
  /// The largest tile of `element` that pays for the registers it takes.
  static RadixTile largest(const PlanBuilder &builder, const Type &element);
  /// This, or a smaller tile that is within the limits.
  RadixTile fit(const PlanBuilder &builder, const Type &element) const;
  int64_t size() const { return groupSize * elementsPerItem; }

  int64_t groupSize, elementsPerItem;
};

/// An order of order.kdsl, and the bytes of its radix keys.
struct SortOrder {
  /// Stable sorts by each of these in turn put such keys in order.
  static std::vector<SortOrder> of(const Type &keys, bool descending);
  Type keyType() const {
    return bytes > 4 ? ScalarKind::UInt64 : ScalarKind::UInt32;
  }

  Symbol functions;
  int bytes;
};

struct RadixSort {
  /// What one pass reads and writes.
  struct Pass {
    Accessor source, sink;
    /// Where the batch of rows starts, in the source and in the sink.
    int64_t sourceRow, sinkRow;
    /// The lowest bit of this pass's digit in the radix key.
    int32_t shift;
  };

  int64_t rows, length;
  /// What the digit histogram reads, and its order (see order.kdsl).
  Accessor keys;
  Symbol keyOrder;
  int passes;
  /// What the passes move, with its order.
  Type element;
  Symbol elementOrder;
  /// The bytes of an element in the spare array. Passes go back and forth
  /// between that and the user's array.
  int64_t spareBytes;
  /// The listing of listed_rows.kdsl, if the rows are parts of one row of
  /// `length`. There are then at most `rows`.
  std::optional<std::array<AnyArray, 2>> listing = std::nullopt;

  /// For keys and any arrays that move with them, with these coordinates.
  static RadixSort of(const std::vector<AnyArray> &arrays,
                      const Coordinates &coordinates, const SortOrder &order);
  void addInPlace(PlanBuilder &builder, const std::vector<AnyArray> &arrays,
                  const Coordinates &coordinates);

  Tuning tuning(const PlanBuilder &builder) const;
  RadixTile tile(const PlanBuilder &builder) const;
  /// How many rows are sorted together. The spare array needs that many.
  int64_t rowsPerBatch() const;
  /// `passAt` describes a pass over the batch that starts at `row`.
  void addSteps(PlanBuilder &builder,
                const std::function<Pass(int pass, int64_t row)> &passAt) const;
};

} // namespace kdsl::planning

#endif // KDSL_ALGORITHMS_SORT_RADIXPASSES_H
