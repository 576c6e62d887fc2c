#include "Operations.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

/// wgmma needs 64 rows, but takes few columns. So a product of tiles that has
/// fewer rows is computed as the transpose of the transposes' product.
static void widenLeftFactor(ir::MatrixMmaOp op) {
  ir::MatrixType type = op.getType();
  if (type.getRows() >= 64 || type.getRows() < 16 || type.getColumns() < 64 ||
      type.getElement().isF64() || !Tile::find(op.getLeft()) ||
      !Tile::find(op.getRight()))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto transpose = [&](Value matrix) -> Value {
    auto old = cast<ir::MatrixType>(matrix.getType());
    return ir::MatrixTransposeOp::create(
        b,
        b.getType<ir::MatrixType>(old.getColumns(), old.getRows(),
                                  old.getElement()),
        matrix);
  };
  Value left = transpose(op.getRight()), right = transpose(op.getLeft()),
        sum = transpose(op.getSum());
  op.replaceAllUsesWith(transpose(ir::MatrixMmaOp::create(
      b, left, right, sum, op.getTf32(), op.getFlush())));
  op.erase();
}

/// Puts the loop under a copy of its first test. The wait for its last products
/// is then on the loop's own way out. If the way round an empty loop joined
/// before it, ptxas would take the first sums for writes to registers that are
/// in use, and would run one wgmma at a time.
static void guardLoop(scf::WhileOp loop) {
  auto test = loop.getBeforeBody()->without_terminator();
  if (llvm::any_of(test, [](Operation &op) {
        return op.getNumRegions() || ir::isMatrixOp(&op) ||
               !isMemoryEffectFree(&op);
      }))
    return;
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  IRMapping first;
  first.map(loop.getBeforeArguments(), loop.getInits());
  for (Operation &op : test)
    b.clone(op, first);
  Values passed = llvm::map_to_vector(
      loop.getConditionOp().getOperands(),
      [&](Value value) { return first.lookupOrDefault(value); });
  auto guard = scf::IfOp::create(b, loop.getResultTypes(), passed.front(),
                                 /*addThenBlock=*/true, /*addElseBlock=*/true);
  loop.replaceAllUsesWith(guard.getResults());
  loop->moveBefore(guard.thenBlock(), guard.thenBlock()->end());
  b.setInsertionPointAfter(loop);
  scf::YieldOp::create(b, loop.getResults());
  b.setInsertionPointToStart(guard.elseBlock());
  scf::YieldOp::create(b, ArrayRef(passed).drop_front());
}

void matrix::prepareForHopper(func::FuncOp kernel) {
  kernel.walk(widenLeftFactor);
  kernel.walk([](scf::WhileOp loop) {
    if (!loop.getAfterBody()->getOps<ir::NextTilesOp>().empty())
      guardLoop(loop);
  });
}
