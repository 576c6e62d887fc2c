#include "Layout.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

Index matrix::shapeOf(Value matrix) {
  auto type = cast<ir::MatrixType>(matrix.getType());
  return shapeOf(type.getRows(), type.getColumns());
}

mlir::Type matrix::elementOf(Value matrix) {
  return cast<ir::MatrixType>(matrix.getType()).getElement();
}

unsigned matrix::bytesOf(mlir::Type element) {
  return llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
}

Bits matrix::bitsOf(Index set) {
  Bits bits;
  for (; set; set &= set - 1)
    bits.push_back(set & -set);
  return bits;
}

SmallVector<Index> matrix::subsetsOf(Index set) {
  SmallVector<Index> subsets = {0};
  while (subsets.back() != set)
    subsets.push_back((subsets.back() - set) & set);
  return subsets;
}

Bits matrix::transposed(ArrayRef<Index> bits) {
  Bits result;
  for (Index bit : bits)
    result.push_back(transposed(bit));
  return result;
}

Index matrix::unite(ArrayRef<Index> bits) {
  return llvm::accumulate(bits, Index(0), std::bit_or());
}

uint32_t matrix::spread(ArrayRef<uint32_t> images, uint32_t number) {
  uint32_t result = 0;
  for (; number; number &= number - 1)
    result ^= images[std::countr_zero(number)];
  return result;
}

SmallVector<Index> matrix::listIndices(Index first, ArrayRef<Index> bits) {
  return llvm::map_to_vector(llvm::seq(1U << bits.size()), [&](unsigned i) {
    return first | spread(bits, i);
  });
}

std::array<Bits, 2> matrix::splitAxes(ArrayRef<Index> indices) {
  std::array<Bits, 2> axes;
  for (Index index : indices) {
    axes[0].push_back(index >> 16);
    axes[1].push_back(index & columnBits);
  }
  return axes;
}

Bits matrix::prefixWithin(ArrayRef<Index> bits, Index set, unsigned most) {
  return Bits(
      bits.take_front(most).take_while([&](Index bit) { return bit & set; }));
}

Layout Layout::within(Index part) const {
  Layout result{shape & part, items};
  for (Index &bit : result.items)
    bit &= part;
  return result;
}

Layout Layout::transposed() const {
  return {matrix::transposed(shape), matrix::transposed(items)};
}

Layout Layout::deal(ArrayRef<Index> order, Index kept, const Machine &machine) {
  Layout layout{unite(order)};
  llvm::copy_if(order, std::back_inserter(layout.items),
                [&](Index bit) { return !(bit & kept); });
  layout.items.resize(machine.itemBits);
  return layout;
}

Layout Layout::coalesced(Index shape, const Machine &machine) {
  Bits order = bitsOf(shape);
  int spare = int(order.size()) - int(machine.itemBits);
  unsigned run = machine.isNative() ? std::clamp(spare, 0, 2) : 0;
  return deal(order, unite(prefixWithin(order, columnBits, run)), machine);
}

Fragment Fragment::tabulate(const Layout &layout,
                            function_ref<Value(Index)> element) {
  Fragment fragment{layout};
  for (Index index : subsetsOf(layout.registers()))
    fragment.values[index] = element(index);
  return fragment;
}
