// Where the elements of a matrix lie in shared memory.

#ifndef KDSL_TRANSFORMS_MATRIX_STORAGE_H
#define KDSL_TRANSFORMS_MATRIX_STORAGE_H

#include "Layout.h"

namespace kdsl::matrix {

/// Who will read a matrix from shared memory.
struct Reader {
  Layout layout;
  /// The registers that it would like to get by one access, in their order.
  Bits run;
  /// Whether wgmma reads it instead, which needs `Storage::swizzled`.
  bool isWarpgroup = false;

  Reader transposed() const {
    return {layout.transposed(), matrix::transposed(run), isWarpgroup};
  }
};

struct Storage {
  /// The bits that stay together, in this order, for one access to cover.
  Bits run;
  /// An element's place, counted in elements, is the exclusive or of these for
  /// the bits of its index.
  std::array<uint32_t, 32> places = {};

  uint32_t placeOf(Index index) const { return spread(places, index); }
  SmallVector<uint32_t> placesOf(ArrayRef<Index> bits) const;
  Storage transposed() const;
  /// The inverse of `placeOf`.
  Index indexAt(uint32_t place) const;

  /// Suits both the writer and the reader: their accesses are wide, and have no
  /// bank conflicts.
  static Storage arrange(const Layout &writer, const Reader &reader,
                         mlir::Type element, const Machine &machine);
  /// What TMA writes and wgmma reads. `order` starts with the bits along a
  /// line, which are of `lineBits`. Lines are cut into *panels* of up to 128
  /// bytes, and a line's number flips the order of its pieces of 16 bytes.
  static Storage swizzled(ArrayRef<Index> order, Index lineBits,
                          mlir::Type element);
  static constexpr unsigned panelBytes = 128, swizzledAlignment = 1024;
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_STORAGE_H
