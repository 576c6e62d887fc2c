#include "kdsl/Analysis/RegionSummary.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace kdsl;

RegionSummary::RegionSummary(Operation *kernel) {
  // In post-order, the regions of an op are complete before it is visited.
  kernel->walk([&](Operation *op) {
    auto exit = dyn_cast<ir::ExitOpInterface>(op);
    Facts own{.mayExit = bool(exit),
              .alwaysExits = exit && exit.alwaysExits(),
              .holdsBarrier = ir::isGroupBarrier(op)};
    for (Region &region : op->getRegions()) {
      own.mayExit |= mayExit(region);
      own.holdsBarrier |= holdsBarrier(region);
    }
    if (auto branch = dyn_cast<scf::IfOp>(op))
      own.alwaysExits = alwaysExits(branch.getThenRegion()) &&
                        alwaysExits(branch.getElseRegion());
    if (!own.mayExit && !own.holdsBarrier)
      return;
    facts[op] = own;
    if (op == kernel)
      return;
    Facts &outer = facts[op->getParentRegion()];
    outer.mayExit |= own.mayExit;
    outer.alwaysExits |= own.alwaysExits;
    outer.holdsBarrier |= own.holdsBarrier;
  });
}

bool kdsl::observesWaves(Operation *kernel) {
  auto visit = [](Operation *op) {
    bool observes =
        isa<ir::LaneIdOp, ir::WaveIdOp, ir::GridBarrierOp>(op) ||
        ir::isMatrixOp(op) ||
        (isa<ir::ConvergentOpInterface>(op) && !ir::isGroupBarrier(op));
    return observes ? WalkResult::interrupt() : WalkResult::advance();
  };
  return kernel->walk(visit).wasInterrupted();
}
