#include "Copier.h"

#include "Slice.h"
#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Transforms/Passes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

/// With these, all parameters stay within the 4 KiB that a launch may have.
static constexpr size_t maxTensorMaps = 12, maxParameters = 256;

/// Moves all that follows the prologue, but for the arrays, to the items' arm
/// of a new branch.
static scf::IfOp splitRoles(GroupBuilder &b) {
  b.moveToPrologue();
  Operation *prologueEnd = &*b.getInsertionPoint();
  b.setInsertionPointAfter(prologueEnd);
  auto branch = scf::IfOp::create(b, ir::SplitRolesOp::create(b),
                                  /*withElseRegion=*/true);
  b.setInsertionPoint(branch.elseYield());
  ir::EnterRoleOp::create(b, /*copier=*/false);
  while (!branch->getNextNode()->hasTrait<OpTrait::IsTerminator>()) {
    Operation *op = branch->getNextNode();
    op->moveBefore(isa<ir::SharedArrayOp, ir::LocalArrayOp>(op)
                       ? prologueEnd
                       : branch.elseYield());
  }
  b.setInsertionPoint(branch.thenYield());
  ir::EnterRoleOp::create(b, /*copier=*/true);
  return branch;
}

std::unique_ptr<Copier> Copier::create(GroupBuilder &b, func::FuncOp kernel,
                                       const LayoutPlan &plan) {
  SmallVector<ir::NextTilesOp> pipelines;
  kernel.walk([&](ir::NextTilesOp op) { pipelines.push_back(op); });
  SmallVector<rt::TensorMap> maps;
  for (ir::NextTilesOp op : pipelines) {
    auto own = TileRing::describe(op, plan);
    if (!own)
      return nullptr;
    maps.append(*own);
  }
  if (maps.empty() || maps.size() > maxTensorMaps ||
      kernel.getNumArguments() > maxParameters || !Slice::find(kernel))
    return nullptr;

  kernel->setAttr(ir::tensorMapsName, b.getArrayAttr(llvm::map_to_vector(
                                          maps, [&](auto &map) -> Attribute {
                                            return b.getStringAttr(map.str());
                                          })));
  kernel->setAttr(ir::maxGroupSizeName,
                  b.getI32IntegerAttr(ir::getGroupSize(kernel)));
  auto copier = std::make_unique<Copier>();
  unsigned first = 0;
  for (ir::NextTilesOp op : pipelines) {
    copier->rings[op] = std::make_unique<TileRing>(
        b, op, plan, ArrayRef(maps).slice(first, op.getNumResults()), first);
    first += op.getNumResults();
  }

  Slice slice = *Slice::find(kernel);
  scf::IfOp roles = splitRoles(b);
  IRMapping copies;
  slice.emit(b, *roles.elseBlock(), copies);
  for (ir::NextTilesOp op : pipelines) {
    auto copy = cast<ir::NextTilesOp>(copies.lookup(op.getOperation()));
    b.setLoc(op.getLoc());
    b.setInsertionPoint(copy);
    copier->ringOf(op).fill(copy);
    copy.erase();
  }
  roles.getThenRegion().walk([](ir::TilesOp op) { op.erase(); });
  return copier;
}

void Copier::settle(func::FuncOp kernel, uint64_t limit) {
  auto all = llvm::make_pointee_range(llvm::make_second_range(rings));
  uint64_t bytes = getSharedBytes(kernel);
  for (TileRing &ring : all)
    bytes += ring.stages * ring.stageBytes;
  while (bytes > limit) {
    TileRing &longest =
        *llvm::max_element(all, [](const TileRing &a, const TileRing &b) {
          return a.stages < b.stages;
        });
    if (longest.stages <= 2)
      break;
    --longest.stages;
    bytes -= longest.stageBytes;
  }
  for (TileRing &ring : all)
    ring.settle();
}
