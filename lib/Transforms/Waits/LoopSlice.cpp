#include "LoopSlice.h"

using namespace mlir;
using namespace kdsl;

/// The condition of a branch or a loop.
static Value getTest(Operation *op) {
  auto loop = dyn_cast<scf::WhileOp>(op);
  return loop ? loop.getConditionOp().getCondition() : op->getOperand(0);
}

LoopSlice::LoopSlice(scf::WhileOp loop) : loop(loop) {
  pending.push_back(getTest(loop));
  loop.walk([&](ir::ExitOpInterface exit) { add(exit); });
  add(loop);
}

bool LoopSlice::isInside(Value value) const {
  return loop->isAncestor(value.getParentBlock()->getParentOp());
}

void LoopSlice::add(Operation *op) {
  llvm::append_range(pending, op->getOperands());
  while (op != loop)
    pending.push_back(getTest(op = op->getParentOp()));
  while (!pending.empty())
    if (Value value = pending.pop_back_val();
        isInside(value) && values.insert(value).second)
      addSources(value);
}

void LoopSlice::addSources(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op =
      argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  unsigned number = argument ? argument.getArgNumber()
                             : cast<OpResult>(value).getResultNumber();
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    pending.append({getTest(op), branch.thenYield().getOperand(number),
                    branch.elseYield().getOperand(number)});
  } else if (auto inner = dyn_cast<scf::WhileOp>(op)) {
    pending.push_back(getTest(op));
    if (argument && argument.getOwner() == inner.getBeforeBody())
      pending.append(
          {inner.getInits()[number], inner.getYieldOp().getOperand(number)});
    else
      pending.push_back(inner.getConditionOp().getArgs()[number]);
  } else {
    llvm::append_range(pending, op->getOperands());
    if (isa<ir::AccessOpInterface>(op))
      reads.push_back(op);
  }
}

bool LoopSlice::isInvariant(Value value, unsigned depth) const {
  constexpr unsigned maxDepth = 8;
  if (!isInside(value))
    return true;
  Operation *op = value.getDefiningOp();
  return op && depth < maxDepth && !op->getNumRegions() &&
         (isPure(op) || isa<ir::LoadOp>(op)) &&
         llvm::all_of(
             op->getOperands(),
             [&](Value operand) { return isInvariant(operand, depth + 1); });
}
