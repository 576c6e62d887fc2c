#include "Schedule.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

/// Nothing unless the sum of `op` goes straight to the next step, in its
/// layout.
static std::optional<Schedule::Overlap>
findOverlap(ir::MatrixMmaOp op, scf::WhileOp loop, const LayoutPlan &plan) {
  const Product &product = plan.of(op);
  if (!product.canRunOn() || op->getParentOp() != loop || !op->hasOneUse() ||
      op->use_begin()->getOwner() != loop.getYieldOp())
    return std::nullopt;
  Value tested = loop.getBeforeArguments()[op->use_begin()->getOperandNumber()];
  if (!tested.hasOneUse() || *tested.user_begin() != loop.getConditionOp())
    return std::nullopt;
  unsigned number = tested.use_begin()->getOperandNumber() - 1;
  Value result = loop.getResult(number);
  if (plan.of(tested) != product.sum || plan.of(result) != product.sum)
    return std::nullopt;
  return Schedule::Overlap{op, loop.getAfterArguments()[number], result};
}

static bool onlyAdds(Schedule::Overlap overlap, const LayoutPlan &plan) {
  return plan.of(overlap.product).left.isWarpgroup &&
         overlap.product.getSum() == overlap.carried &&
         overlap.carried.hasOneUse();
}

Schedule::Schedule(ir::NextTilesOp op, const LayoutPlan &plan) {
  auto loop = cast<scf::WhileOp>(op->getParentOp());
  SmallVector<ir::MatrixMmaOp> products;
  unsigned pipelines = 0;
  bool mayExit = false;
  loop.walk([&](Operation *inner) {
    if (auto product = dyn_cast<ir::MatrixMmaOp>(inner))
      products.push_back(product);
    pipelines += isa<ir::NextTilesOp>(inner);
    auto check = dyn_cast<ir::AssertOp>(inner);
    mayExit |= isa<ir::ExitOp>(inner) || (check && !check.getBounds());
  });
  if (mayExit)
    return;
  for (ir::MatrixMmaOp product : products)
    if (auto overlap = findOverlap(product, loop, plan);
        overlap && onlyAdds(*overlap, plan))
      overlaps.push_back(*overlap);
  if (overlaps.size() == products.size())
    return;

  overlaps.clear();
  ir::MatrixMmaOp head = products.front();
  std::optional<Overlap> last = findOverlap(products.back(), loop, plan);
  auto followsHead = [&](Operation *user) {
    return head->isBeforeInBlock(
        head->getBlock()->findAncestorOpInBlock(*user));
  };
  if (products.size() < 2 || !last || head->getParentOp() != loop ||
      !plan.of(head).isOnWarpgroups() ||
      !llvm::all_of(last->carried.getUsers(), followsHead))
    return;
  overlaps = {*last};
  first = head;
  takesTurns = pipelines == 1;
}
