// The part of `MatrixLowering` that follows a `Schedule`.

#include "MatrixLowering.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

Stored MatrixLowering::storeLeft(ir::MatrixMmaOp op) {
  Value left = op.getLeft();
  return storeForWarpgroups(b, tiles.contains(left)
                                   ? take(left, plan.of(op).left.layout)
                                   : fragments.at(left));
}

/// Once for the whole loop, if they do not change in it.
void MatrixLowering::storeLeftsBefore(scf::WhileOp loop) {
  loop.walk([&](ir::MatrixMmaOp op) {
    if (plan.of(op).storesLeft && !storedLefts.contains(op) &&
        (fragments.contains(op.getLeft()) || tiles.contains(op.getLeft())))
      storedLefts[op] = storeLeft(op);
  });
}

Fragment MatrixLowering::multiplyOnWarpgroups(ir::MatrixMmaOp op,
                                              const Fragment &sum) {
  const Product &product = plan.of(op);
  llvm::SaveAndRestore release(b.top);
  std::variant<Stored, Elements> left;
  if (product.left.isWarpgroup)
    left = tiles.at(op.getLeft());
  else if (product.storesLeft)
    left = storedLefts.contains(op) ? storedLefts.at(op) : storeLeft(op);
  else
    left = use(op.getLeft(), product.left.layout);

  auto found = steps.find(op->getBlock());
  Step *step = found == steps.end() ? nullptr : &found->second;
  bool runsOn = step && step->schedule.runsOn(op),
       isFirst = step && step->schedule.first == op;
  // A turn is short only if all that the product needs is ready before it.
  auto takeTurn = [&](ValueRange operands) {
    if (!runsOn || !step->takesTurns())
      return Values(operands);
    Values ready =
        ir::WarpgroupWaitOp::create(b, operands.getTypes(), 0, operands)
            .getResults();
    step->ring.takeTurn();
    return ready;
  };
  unsigned chains = 0;
  Fragment result = matrix::multiplyOnWarpgroups(
      b, product, left, tiles.at(op.getRight()), sum, [&](ValueRange operands) {
        return chains++ == 0 ? takeTurn(operands) : Values(operands);
      });
  if (runsOn) {
    step->pending += chains;
    return result;
  }
  if (isFirst && step->takesTurns())
    step->ring.passTurn();
  if (!product.awaitsChains)
    result = awaitSums(b, result);
  if (isFirst) {
    Value carried = step->schedule.overlaps.front().carried;
    fragments[carried] = awaitSums(b, fragments.at(carried));
    step->ring.releaseHeld();
  }
  return result;
}

/// Leaves the builder where the loop has ended, and its products with it.
SmallVector<Stored> MatrixLowering::acquireTiles(ir::NextTilesOp op) {
  Step &step = steps.at(op->getBlock());
  SmallVector<Stored> stored = step.ring.acquire(op.getStep());
  b.setInsertionPoint(op->getParentOp());
  if (ofItems.writes)
    ir::BarrierOp::create(b);
  if (step.takesTurns())
    step.ring.takeTurn();
  b.setInsertionPointAfter(op->getParentOp());
  if (step.takesTurns())
    step.ring.passTurn();
  for (const Schedule::Overlap &overlap : step.schedule.overlaps)
    fragments[overlap.result] = awaitSums(b, fragments.at(overlap.result));
  if (!step.schedule.overlaps.empty())
    step.ring.releaseHeld();
  return stored;
}

void MatrixLowering::endStep(Block &body) {
  Step &step = steps.at(&body);
  b.setInsertionPoint(body.getTerminator());
  if (step.pending && !step.schedule.first) {
    ir::WarpgroupWaitOp::create(b, TypeRange(), step.pending, ValueRange());
    step.ring.releaseHeld();
  }
  step.ring.release(/*isStillRead=*/step.pending != 0);
  if (body.getParentOp()
          ->walk([](ir::BarrierOp) { return WalkResult::interrupt(); })
          .wasInterrupted())
    step.ring.dropTurns();
}
