// Which item of a group holds which elements of a matrix.
//
// All sides are powers of two, so we can treat each bit of an element's row and
// column by itself. A *layout* gives some of those bits to the bits of the
// item's number. An item holds one element, in a *register*, for each value of
// the other bits. These are the "linear layouts" of Zhou and others (2025), cut
// down to permutations of bits.

#ifndef KDSL_TRANSFORMS_MATRIX_LAYOUT_H
#define KDSL_TRANSFORMS_MATRIX_LAYOUT_H

#include "kdsl/Dialect/Ops.h"
#include "kdsl/Runtime/Chip.h"

namespace kdsl::matrix {

using llvm::ArrayRef;
using llvm::SmallVector;

/// An element's row in the high half, and its column in the low half. It also
/// serves as a set of such bits. A matrix's *shape* is the set of all it has.
using Index = uint32_t;
inline constexpr Index rowBits = 0xffff0000, columnBits = 0xffff;
/// The bits of an item's number within the four waves that share a wgmma.
inline constexpr unsigned warpgroupBits = 7;
/// Each has one bit, or none.
using Bits = SmallVector<Index, 10>;

constexpr Index transposed(Index index) { return std::rotl(index, 16); }
constexpr Index shapeOf(unsigned rows, unsigned columns) {
  return transposed(rows - 1) | (columns - 1);
}
inline bool isMatrix(mlir::Value value) {
  return mlir::isa<ir::MatrixType>(value.getType());
}
Index shapeOf(mlir::Value matrix);
mlir::Type elementOf(mlir::Value matrix);
/// In memory, where a bool takes one.
unsigned bytesOf(mlir::Type element);

/// In ascending order, so columns come first.
Bits bitsOf(Index set);
SmallVector<Index> subsetsOf(Index set);
Bits transposed(ArrayRef<Index> bits);
Index unite(ArrayRef<Index> bits);
/// The exclusive or of those of `images` whose bit is set in `number`.
uint32_t spread(ArrayRef<uint32_t> images, uint32_t number);
/// `first`, joined with each subset of `bits` in the order that these count in.
SmallVector<Index> listIndices(Index first, ArrayRef<Index> bits);
/// The row and the column of each.
std::array<Bits, 2> splitAxes(ArrayRef<Index> indices);
/// The longest start of `bits` that lies in `set` and has at most `most`.
Bits prefixWithin(ArrayRef<Index> bits, Index set, unsigned most = 32);

/// What a kernel's matrices are laid out for.
struct Machine {
  Chip chip;
  /// The bits of a lane's number, and of an item's, which starts with those.
  unsigned laneBits, itemBits;
  /// Whether items exit only all at once. Waves that wait for each other by
  /// counting would otherwise hang.
  bool staysWhole = false;

  /// Whether items are a GPU's own threads, in its own waves. Otherwise they
  /// have no matrix cores, no wide accesses and no banks to care for.
  bool isNative() const {
    return chip.vendor != Chip::Vendor::CPU && chip.waveSize == 1U << laneBits;
  }
  /// Whether TMA and wgmma can serve. The largest groups leave no room for a
  /// copier, and too few registers.
  bool isHopper() const {
    return chip.matrixCores == Chip::MatrixCores::Hopper && isNative() &&
           staysWhole && itemBits < 10;
  }
  /// How many bits of an index one access to memory can cover.
  unsigned runBits(mlir::Type element) const {
    return isNative() ? llvm::Log2_32(16 / bytesOf(element)) : 0;
  }
};

struct Layout {
  Index shape = 0;
  /// For each bit of the item's number. Items that differ only where this is 0
  /// hold copies of the same elements.
  Bits items;

  Index registers() const { return shape & ~unite(items); }
  /// For a matrix that has only these bits, as a reduction leaves it.
  Layout within(Index part) const;
  Layout transposed() const;
  bool operator==(const Layout &) const = default;

  /// Gives the bits of `order` to the items in turn, but for those in `kept`.
  static Layout deal(ArrayRef<Index> order, Index kept, const Machine &machine);
  /// Neighbouring lanes hold neighbouring parts of a row.
  static Layout coalesced(Index shape, const Machine &machine);
};

/// An item's share of a matrix.
struct Fragment {
  explicit Fragment(Layout layout = {}) : layout(std::move(layout)) {}

  Layout layout;
  /// One for each subset of the layout's registers.
  llvm::DenseMap<Index, mlir::Value> values;

  /// Ignores the bits that are no registers, and so broadcasts.
  mlir::Value at(Index index) const {
    return values.at(index & layout.registers());
  }
  static Fragment tabulate(const Layout &layout,
                           llvm::function_ref<mlir::Value(Index)> element);
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_LAYOUT_H
