#include "Tiles.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

TileShape::TileShape(ir::TilesOp source)
    : element(source.getType().getElement()),
      sides{source.getType().getRows(), source.getType().getColumns()} {
  auto isContiguous = [&](unsigned axis) {
    return sides[axis] > 1 && matchPattern(source.getStrides()[axis], m_One());
  };
  along = sides[1] == 1 || (isContiguous(0) && !isContiguous(1)) ? 0 : 1;
  order = along ? bitsOf(shapeOf(sides[0], sides[1]))
                : transposed(bitsOf(shapeOf(sides[1], sides[0])));
}

std::optional<Tile> Tile::find(Value matrix) {
  bool isTransposed = false;
  while (auto transpose = matrix.getDefiningOp<ir::MatrixTransposeOp>()) {
    matrix = transpose.getInput();
    isTransposed = !isTransposed;
  }
  auto next = matrix.getDefiningOp<ir::NextTilesOp>();
  if (!next)
    return std::nullopt;
  TileShape shape(next.getTiles()[cast<OpResult>(matrix).getResultNumber()]
                      .getDefiningOp<ir::TilesOp>());
  return Tile{shape, isTransposed ? ~shape.lineBits() : shape.lineBits()};
}
