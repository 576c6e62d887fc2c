// How a pipeline's tiles lie in their arrays.

#ifndef KDSL_TRANSFORMS_MATRIX_TILES_H
#define KDSL_TRANSFORMS_MATRIX_TILES_H

#include "Storage.h"

namespace kdsl::matrix {

/// A tile is a number of *lines*, along the axis on which its array is taken to
/// be contiguous.
struct TileShape {
  explicit TileShape(ir::TilesOp source);

  Index lineBits() const { return along ? columnBits : rowBits; }
  int64_t length() const { return sides[along]; }
  int64_t lines() const { return sides[1 - along]; }
  uint64_t bytes() const { return uint64_t(bytesOf(element)) << order.size(); }
  /// Whether it is large enough for `swizzled`.
  bool canSwizzle() const {
    return lines() >= 8 && length() * bytesOf(element) >= 32;
  }
  Storage swizzled() const {
    return Storage::swizzled(order, lineBits(), element);
  }

  mlir::Type element;
  std::array<int64_t, 2> sides;
  unsigned along;
  /// The bits of an index, as the array orders them.
  Bits order;
};

/// A matrix that stays in shared memory, where any layout can read it.
struct Tile {
  /// Nothing unless `matrix` is a pipeline's tile, or the transpose of one.
  static std::optional<Tile> find(mlir::Value matrix);

  TileShape shape;
  /// The axis of the matrix along which the lines run.
  Index lineBits;
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_TILES_H
