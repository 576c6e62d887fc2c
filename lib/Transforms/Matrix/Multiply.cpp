#include "Operations.h"

#include "kdsl/Dialect/ScalarTypes.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

Values matrix::packFactor(GroupBuilder &b, const Instruction &instruction,
                          const Elements &factor, Index first,
                          ArrayRef<Index> registers) {
  Values elements;
  for (Index index : listIndices(first, registers)) {
    Value element = factor(index);
    if (bytesOf(element.getType()) < sizeOf(instruction.left))
      element = arith::ExtFOp::create(
          b, ir::getScalarType(b.getContext(), instruction.left), element);
    elements.push_back(element);
  }
  return b.pack(elements, elements[0].getType().isF64()
                              ? mlir::Type(b.getF64Type())
                              : b.getI32Type());
}

Fragment matrix::multiplyOnCores(GroupBuilder &b, const Product &product,
                                 const Elements &left, const Elements &right,
                                 Fragment sum) {
  const Instruction &instruction = *product.instruction;
  Bits ofSum = product.sumRegisters(), ofLeft = product.leftRegisters(),
       ofRight = product.rightRegisters();
  Index blocks = product.sum.registers() & ~unite(ofSum);
  // The summed axis is outermost, so that neighbouring instructions are
  // independent, and only one slice of each factor is in registers.
  for (Index k : subsetsOf(unite(product.depth) & ~unite(ofLeft))) {
    DenseMap<Index, Values> rows, columns;
    for (Index row : subsetsOf(blocks & rowBits))
      rows[row] = packFactor(b, instruction, left, k | row, ofLeft);
    for (Index column : subsetsOf(blocks & columnBits))
      columns[column] =
          packFactor(b, instruction, right, transposed(k) | column, ofRight);
    for (Index block : subsetsOf(blocks)) {
      SmallVector<Index> indices = listIndices(block, ofSum);
      Values sums = llvm::map_to_vector(
          indices, [&](Index index) { return sum.at(index); });
      auto op = ir::LanesMmaOp::create(
          b, ValueRange(sums).getTypes(), instruction.name,
          rows.at(block & rowBits), columns.at(block & columnBits), sums);
      for (auto [index, result] : llvm::zip_equal(indices, op.getResults()))
        sum.values[index] = result;
    }
  }
  return sum;
}

static Value widen(GroupBuilder &b, Value element, mlir::Type type) {
  if (element.getType() == type)
    return element;
  if (type.isInteger())
    return arith::ExtSIOp::create(b, type, element);
  return arith::ExtFOp::create(b, type, element);
}

static Value multiplyAdd(GroupBuilder &b, Value x, Value y, Value sum) {
  if (sum.getType().isInteger())
    return arith::AddIOp::create(b, sum, arith::MulIOp::create(b, x, y));
  constexpr auto fuses = arith::FastMathFlags::contract;
  return arith::AddFOp::create(b, sum, arith::MulFOp::create(b, x, y, fuses),
                               fuses);
}

/// A loop along the summed axis, which adds one outer product at a time.
Fragment matrix::multiplyByItems(GroupBuilder &b, const Product &product,
                                 const Stored &left, const Stored &right,
                                 const Fragment &sum) {
  SmallVector<Index> indices = subsetsOf(product.sum.registers());
  Values initial =
      llvm::map_to_vector(indices, [&](Index index) { return sum.at(index); });
  auto readLine = [&](const Stored &factor, Index axis, const Bits &inner,
                      Value k) {
    Layout layout = product.sum.within(axis);
    Elements line =
        b.read(factor, layout, b.spreadBits(k, factor.storage.placesOf(inner)));
    return Fragment::tabulate(layout, [&](Index index) {
      return widen(b, line(index), initial[0].getType());
    });
  };
  Values results = b.emitLoop(
      b.constant(0), 1 << product.depth.size(), initial,
      [&](Value k, ValueRange sums) {
        Fragment column = readLine(left, rowBits, product.depth, k);
        Fragment row =
            readLine(right, columnBits, transposed(product.depth), k);
        Values next;
        for (auto [index, old] : llvm::zip_equal(indices, sums))
          next.push_back(multiplyAdd(b, column.at(index), row.at(index), old));
        return next;
      });
  Fragment result{product.sum};
  for (auto [index, value] : llvm::zip_equal(indices, results))
    result.values[index] = value;
  return result;
}
