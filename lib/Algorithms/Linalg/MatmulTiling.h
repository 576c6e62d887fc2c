// Chooses the block tile, the thread tile and split-K for a matrix product.
// kernels-dsl/linalg/matmul.kdsl explains these.

#ifndef KDSL_ALGORITHMS_LINALG_MATMULTILING_H
#define KDSL_ALGORITHMS_LINALG_MATMULTILING_H

#include "kdsl/Plan/Internal/Planning.h"

namespace kdsl::planning {

struct ProductSize {
  int64_t elements() const { return batches * rows * columns; }
  int64_t tiles(int64_t tileRows, int64_t tileColumns) const {
    return batches * ceilDiv(rows, tileRows) * ceilDiv(columns, tileColumns);
  }

  int64_t batches, rows, columns, k;
};

/// What goes into the `Tiling` of matmul.kdsl. Its sizes are powers of two.
struct MatmulTiling {
  /// `accumulator` is the type of the sums.
  MatmulTiling(const PlanBuilder &builder, const ProductSize &size,
               const Type &accumulator);

  /// Along the rows or the columns of the product.
  struct Side {
    /// How many a group computes, and how many an item.
    int64_t blockTile, threadTile;
    int64_t items() const { return blockTile / threadTile; }
  };

  int64_t groupSize() const { return rows.items() * columns.items(); }
  /// The vector width for global memory, along a contiguous axis of `extent`,
  /// if an item has `perItem` elements to move. A vector must not straddle the
  /// end of the axis.
  int64_t accessWidth(int64_t extent, int64_t perItem) const {
    int64_t widest = std::min(vectorWidth, perItem);
    return extent % widest ? 1 : widest;
  }

  Side rows, columns;
  int64_t blockK, unrollK, vectorWidth, interleave;
  bool readsAhead;
  /// For split-K, how many values of k a group sums: a multiple of `blockK`.
  int64_t kPerSplit;

private:
  void fit(const Limits &limits, int64_t bytes);
};

/// The sizes for cpu_matmul.kdsl.
struct CpuMatmulTiling {
  CpuMatmulTiling(const PlanBuilder &builder, const ProductSize &size,
                  const Type &accumulator);

  int64_t threadRows, rows, columns, depth, kPerSplit;
};

} // namespace kdsl::planning

#endif // KDSL_ALGORITHMS_LINALG_MATMULTILING_H
