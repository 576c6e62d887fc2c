#include "CheckMatrices.h"

#include "kdsl/Analysis/Uniformity.h"
#include "kdsl/Dialect/Messages.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace kdsl;

namespace {
class MatrixChecker {
public:
  explicit MatrixChecker(func::FuncOp kernel)
      : kernel(kernel), uniformity(kernel) {}

  LogicalResult check(Operation *op);

private:
  bool differs(Value value) const {
    return uniformity.of(value) != Uniformity::Group;
  }
  bool parts(Operation *op) const;
  void noteExit(ir::ExitOp exit);
  LogicalResult checkControl(Operation *op);
  LogicalResult checkInBody(Operation *op, Operation *owner);

  func::FuncOp kernel;
  UniformityAnalysis uniformity;
  /// A return that only some items may take, from the op being checked on.
  Operation *partialExit = nullptr;
};
} // namespace

/// Whether `op` is a branch or a loop whose condition may differ in a group.
bool MatrixChecker::parts(Operation *op) const {
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return differs(loop.getConditionOp().getCondition());
  return isa<scf::IfOp>(op) && differs(op->getOperand(0));
}

static bool holdsMatrix(Operation *op) {
  return ir::isMatrixOp(op) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<ir::MatrixType>);
}

LogicalResult MatrixChecker::checkControl(Operation *op) {
  Operation *branch = op;
  while (branch != kernel && !parts(branch))
    branch = branch->getParentOp();
  if (branch == kernel && !partialExit)
    return success();
  InFlightDiagnostic error = ir::report(op->getLoc(), ir::diag::divergentMatrix)
                             << "every item of the group holds a part of a "
                                "matrix, but only some may come here";
  if (branch != kernel)
    error.attachNote(branch->getLoc())
        << "this condition may differ between items";
  else
    error.attachNote(partialExit->getLoc())
        << "the others may have returned here";
  return error;
}

/// Whether nothing outside `owner` uses the local array that `address` is in.
static bool isPrivateTo(Operation *owner, Value address) {
  while (auto view = address.getDefiningOp<ViewLikeOpInterface>())
    address = view.getViewSource();
  return address.getDefiningOp<ir::LocalArrayOp>() &&
         llvm::all_of(address.getUsers(),
                      [&](Operation *user) { return owner->isAncestor(user); });
}

LogicalResult MatrixChecker::checkInBody(Operation *op, Operation *owner) {
  auto refuse = [&](StringRef what) -> LogicalResult {
    return ir::report(op->getLoc(), ir::diag::matrixFunction)
           << "this is part of an operation on a matrix, which any item may "
              "run for any element, so it cannot "
           << what;
  };
  if (isa<ir::ConvergentOpInterface, ir::ExitOp>(op))
    return refuse("use barriers, wave operations or other matrices");
  bool differsByItself = isa<ir::UniformityOpInterface>(op);
  for (const ir::Access &access : ir::getAccesses(op)) {
    Value address = access.address->get();
    if (isLocalPointer(address) && isPrivateTo(owner, address))
      continue;
    if (isLocalPointer(address) && access.writes)
      return refuse("write to an item's local array");
    if (access.writes && owner->getNumResults() != 0)
      return refuse("write to an array, unless in for_each");
    differsByItself |= isLocalPointer(address);
  }
  auto isForeign = [&](Value value) {
    return !owner->isAncestor(value.getParentRegion()->getParentOp()) &&
           differs(value);
  };
  if (llvm::any_of(op->getOperands(), isForeign) ||
      (differsByItself && llvm::any_of(op->getResults(), [&](Value result) {
         return differs(result);
       })))
    return refuse("use a value that may differ between items");
  return success();
}

void MatrixChecker::noteExit(ir::ExitOp exit) {
  if (!partialExit &&
      uniformity.ofControl(*exit->getParentRegion()) != Uniformity::Group)
    partialExit = exit;
}

LogicalResult MatrixChecker::check(Operation *op) {
  // In a loop, a return also comes before the ops above it.
  if (isa<scf::WhileOp>(op) && !op->getParentOfType<scf::WhileOp>())
    op->walk([&](ir::ExitOp exit) { noteExit(exit); });
  if (auto exit = dyn_cast<ir::ExitOp>(op))
    noteExit(exit);
  if (ir::isMatrixOp(op) || (holdsMatrix(op) && parts(op)))
    if (failed(checkControl(op)))
      return failure();
  if (!ir::isMatrixOp(op))
    return success();

  if (llvm::any_of(op->getOperands(), [&](Value operand) {
        return !isa<ir::MatrixType>(operand.getType()) && differs(operand);
      }))
    return ir::report(op->getLoc(), ir::diag::divergentMatrix)
           << "the whole group copies these tiles, but their array may differ "
              "between items";
  auto inBody = [&](Operation *inner) -> WalkResult {
    return checkInBody(inner, op);
  };
  return failure(
      op->getNumRegions() &&
      op->getRegion(0).walk<WalkOrder::PreOrder>(inBody).wasInterrupted());
}

LogicalResult matrix::checkMatrices(func::FuncOp kernel) {
  MatrixChecker checker(kernel);
  return failure(
      kernel.getBody()
          .walk<WalkOrder::PreOrder>(
              [&](Operation *op) -> WalkResult { return checker.check(op); })
          .wasInterrupted());
}

bool matrix::staysWhole(func::FuncOp kernel) {
  std::optional<UniformityAnalysis> uniformity;
  bool isWhole = true;
  // A copier would run ahead of it, and read what others have yet to write.
  kernel.walk([&](ir::GridBarrierOp) { isWhole = false; });
  kernel.walk([&](ir::ExitOpInterface exit) {
    auto check = dyn_cast<ir::AssertOp>(*exit);
    if (check && check.getBounds())
      return;
    if (!uniformity)
      uniformity.emplace(kernel);
    isWhole &=
        uniformity->ofControl(*exit->getParentRegion()) == Uniformity::Group &&
        (!check || uniformity->of(check.getCondition()) == Uniformity::Group);
    for (Operation *op = exit; op != kernel; op = op->getParentOp())
      isWhole &= !ir::isMatrixOp(op);
  });
  return isWhole;
}
