#include "Slice.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

BlockArgument matrix::findParameter(Value address) {
  while (auto view = address.getDefiningOp<ViewLikeOpInterface>())
    address = view.getViewSource();
  auto argument = dyn_cast<BlockArgument>(address);
  return argument && isa<func::FuncOp>(argument.getOwner()->getParentOp())
             ? argument
             : nullptr;
}

/// In a kernel whose items meet, only such an array gets `noalias`.
bool matrix::isConstant(Value address) {
  BlockArgument parameter = findParameter(address);
  return parameter && cast<func::FuncOp>(parameter.getOwner()->getParentOp())
                          .getArgAttr(parameter.getArgNumber(),
                                      LLVM::LLVMDialect::getNoAliasAttrName());
}

void Slice::add(Node node) {
  if (nodes.insert(node).second)
    unvisited.push_back(node);
}

void Slice::addSources(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op =
      argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  if (isa<func::FuncOp>(op))
    return;
  add(op);
  unsigned number = argument ? argument.getArgNumber()
                             : cast<OpResult>(value).getResultNumber();
  auto loop = dyn_cast<scf::WhileOp>(op);
  if (loop && value.getParentBlock() == loop.getBeforeBody()) {
    add(loop.getInits()[number]);
    add(loop.getYieldOp().getOperand(number));
  } else if (loop) {
    add(loop.getConditionOp().getArgs()[number]);
    add(Value(loop.getAfterArguments()[number]));
    add(Value(loop.getResult(number)));
  } else if (isa<scf::IfOp>(op)) {
    for (Region &arm : op->getRegions())
      add(arm.front().back().getOperand(number));
  }
}

/// Whether the copier gets the same from `op` as the items do, at any time.
static bool isRepeatable(Operation *op) {
  if (auto load = dyn_cast<ir::LoadOp>(op))
    return isConstant(load.getAddress());
  if (isa<ir::TilesOp, scf::IfOp, scf::WhileOp>(op))
    return llvm::all_of(op->getRegions(), [](Region &region) {
      return llvm::all_of(llvm::make_pointer_range(region.getOps()),
                          isRepeatable);
    });
  auto check = dyn_cast<ir::AssertOp>(op);
  return (check && check.getBounds()) ||
         (isMemoryEffectFree(op) && !ir::isMatrixOp(op));
}

bool Slice::addInputs(Operation *op) {
  if (!isa<func::FuncOp>(op->getParentOp()))
    add(op->getParentOp());
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    add(loop.getConditionOp().getCondition());
    return true;
  }
  if (isa<scf::IfOp, ir::AssertOp>(op)) {
    add(op->getOperand(0));
    return true;
  }
  for (Value operand : op->getOperands())
    add(operand);
  visitUsedValuesDefinedAbove(op->getRegions(),
                              [&](OpOperand *use) { add(use->get()); });
  return isa<ir::NextTilesOp, ir::ExitOp>(op) || isRepeatable(op);
}

std::optional<Slice> Slice::find(func::FuncOp kernel) {
  Slice slice;
  kernel.walk([&](Operation *op) {
    auto check = dyn_cast<ir::AssertOp>(op);
    if (isa<ir::NextTilesOp, ir::ExitOp>(op) || (check && !check.getBounds()))
      slice.add(op);
  });
  while (!slice.unvisited.empty()) {
    Node node = slice.unvisited.pop_back_val();
    if (auto value = dyn_cast<Value>(node))
      slice.addSources(value);
    else if (!slice.addInputs(cast<Operation *>(node)))
      return std::nullopt;
  }
  return slice;
}

SmallVector<Value> Slice::pass(ValueRange values, ValueRange receivers,
                               const IRMapping &copies) const {
  SmallVector<Value> passed;
  for (auto [value, receiver] : llvm::zip_equal(values, receivers))
    if (nodes.contains(receiver))
      passed.push_back(copies.lookupOrDefault(value));
  return passed;
}

void Slice::emitControlFlow(OpBuilder &b, Operation *op,
                            IRMapping &copies) const {
  auto kept = [&](ValueRange values) { return pass(values, values, {}); };
  auto loop = dyn_cast<scf::WhileOp>(op);
  SmallVector<Value> results = kept(op->getResults());
  OperationState state(
      op->getLoc(), op->getName(),
      loop ? pass(loop.getInits(), loop.getBeforeArguments(), copies)
           : SmallVector{copies.lookupOrDefault(op->getOperand(0))},
      ValueRange(results).getTypes());
  for (Region &region : op->getRegions()) {
    Region *copy = state.addRegion();
    if (region.empty())
      continue;
    OpBuilder::InsertionGuard restore(b);
    Block *block = b.createBlock(copy);
    for (Value argument : kept(region.getArguments()))
      copies.map(argument,
                 block->addArgument(argument.getType(), argument.getLoc()));
    emit(b, region.front(), copies);

    Operation &end = region.front().back();
    if (auto test = dyn_cast<scf::ConditionOp>(end))
      scf::ConditionOp::create(b, end.getLoc(),
                               copies.lookupOrDefault(test.getCondition()),
                               pass(test.getArgs(), op->getResults(), copies));
    else
      scf::YieldOp::create(
          b, end.getLoc(),
          pass(end.getOperands(),
               loop ? ValueRange(loop.getBeforeArguments()) : op->getResults(),
               copies));
  }
  copies.map(results, b.create(state)->getResults());
}

void Slice::emit(OpBuilder &b, Block &block, IRMapping &copies) const {
  for (Operation &op : block) {
    if (!nodes.contains(&op))
      continue;
    if (isa<scf::IfOp, scf::WhileOp>(op)) {
      emitControlFlow(b, &op, copies);
    } else if (auto check = dyn_cast<ir::AssertOp>(op)) {
      // The items report it.
      auto branch = scf::IfOp::create(
          b, op.getLoc(), copies.lookupOrDefault(check.getCondition()),
          /*withElseRegion=*/true);
      OpBuilder failing(branch.elseYield());
      ir::ExitOp::create(failing, op.getLoc());
    } else {
      b.clone(op, copies);
    }
  }
}
