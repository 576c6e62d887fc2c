#include "CheckMatrices.h"
#include "Copier.h"
#include "Operations.h"
#include "kdsl/Analysis/KernelPass.h"
#include "kdsl/Analysis/Uniformity.h"
#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Dialect/Messages.h"
#include "kdsl/Transforms/Passes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace kdsl {
#define GEN_PASS_DEF_LOWERMATRICES
#include "kdsl/Transforms/TransformsPasses.h.inc"
} // namespace kdsl

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

namespace {
/// A bit for each of the spaces that items share.
struct Traffic {
  unsigned reads = 0, writes = 0;

  void add(Operation *op) {
    for (const ir::Access &access : ir::getAccesses(op)) {
      auto space =
          cast<ir::PointerType>(access.address->get().getType()).getSpace();
      unsigned bit = space == ir::Space::Local ? 0 : 1 << unsigned(space);
      reads |= access.reads * bit;
      writes |= access.writes * bit;
    }
  }
};

/// Emits each op's scalar code before it, and erases the old ops at the end.
class MatrixLowering {
public:
  MatrixLowering(func::FuncOp kernel, const Machine &machine, bool savesMemory)
      : kernel(kernel), plan(kernel, machine), b(kernel, machine),
        savesMemory(savesMemory) {}

  void run(uint64_t maxSharedBytes);

private:
  void lowerBlock(Block &block);
  void lowerOp(Operation *op);
  void lower(ir::MatrixMapOp op);
  void lower(ir::MatrixReduceOp op);
  void lower(ir::MatrixTransposeOp op);
  void lower(ir::MatrixMmaOp op) {
    b.emitSparingly([&] { multiply(op); });
  }
  void lower(ir::NextTilesOp op);
  void lower(ir::TilesOp) {}
  void multiply(ir::MatrixMmaOp op);
  Fragment multiplyOnWarpgroups(ir::MatrixMmaOp op, const Fragment &sum);
  SmallVector<Stored> acquireTiles(ir::NextTilesOp op);
  Stored storeLeft(ir::MatrixMmaOp op);
  void storeLeftsBefore(scf::WhileOp loop);
  void lowerControlFlow(Operation *op);
  /// Whether barriers must order the accesses in `op` with the group's others.
  bool needsBarriers(Operation *op) const;

  Elements use(Value matrix, const Layout &layout);
  Fragment take(Value matrix, const Layout &layout) {
    return Fragment::tabulate(layout, use(matrix, layout));
  }
  /// The scalars that stand for `values`, in the layouts of `targets`.
  Values flatten(ValueRange values, ValueRange targets);
  SmallVector<mlir::Type> flattenTypes(ValueRange targets) const;
  /// Lets `scalars` stand for `values`, in the layouts of `targets`.
  void define(ValueRange values, ValueRange targets, ValueRange scalars);

  func::FuncOp kernel;
  LayoutPlan plan;
  GroupBuilder b;
  bool savesMemory;
  std::unique_ptr<Copier> copier;
  /// With a copier, the body of each pipeline's loop.
  struct Step {
    ir::NextTilesOp op;
    Values overlappedSums;
    /// The chains of wgmma that run on into the next step.
    unsigned pending = 0;
  };
  DenseMap<Block *, Step> steps;
  /// What the code outside the matrix ops does.
  Traffic ofItems;
  DenseMap<Value, Fragment> fragments;
  DenseMap<Value, Stored> tiles;
  DenseMap<Operation *, Stored> storedLefts;
  /// For the terminator of each block, the values that it passes its own to.
  DenseMap<Operation *, Values> receivers;
  SmallVector<Operation *> oldOps;
  SmallVector<std::pair<Block *, unsigned>> oldArguments;
};
} // namespace

Elements MatrixLowering::use(Value matrix, const Layout &layout) {
  if (tiles.contains(matrix))
    return b.read(tiles.at(matrix), layout);
  return [fragment = b.move(fragments.at(matrix), layout)](Index index) {
    return fragment.at(index);
  };
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

/// Whether the body is more than a little arithmetic.
static bool isLong(ir::MatrixMapOp op) {
  Block &body = op.getBody().front();
  return body.getOperations().size() > 8 ||
         llvm::any_of(body.without_terminator(), [](Operation &inner) {
           return !isa_and_present<arith::ArithDialect>(inner.getDialect()) ||
                  isa<arith::TruncFOp, arith::DivFOp>(inner);
         });
}

bool MatrixLowering::needsBarriers(Operation *op) const {
  Traffic own;
  op->walk([&](Operation *inner) { own.add(inner); });
  return own.writes || own.reads & ofItems.writes;
}

void MatrixLowering::lower(ir::MatrixMapOp op) {
  const Layout &layout = plan.of(op);
  if (!savesMemory && gainsFromRows(op, layout, b.machine)) {
    Fragment input = take(op.getInputs()[0], layout);
    return b.emitInPlace([&] { forEachInRows(b, op, input); });
  }
  SmallVector<Elements> inputs;
  for (Value input : op.getInputs())
    inputs.push_back(use(input, layout.within(shapeOf(input))));
  Value result = op.getResult();
  auto runBody = [&](ValueRange arguments) {
    return b.inlineBody(op.getBody(), arguments);
  };

  Fragment fragment;
  auto runForEach = [&] {
    if (b.machine.chip.vendor == Chip::Vendor::CPU &&
        std::popcount(layout.registers()) > 2 && isLong(op)) {
      fragment = b.tabulateInLoop(
          layout, inputs, result ? elementOf(result) : nullptr, runBody);
      return;
    }
    auto own = b.locateItem(layout.items);
    fragment = Fragment::tabulate(layout, [&](Index index) {
      Values arguments;
      for (const Elements &input : inputs)
        arguments.push_back(input(index));
      for (unsigned axis : {0, 1})
        arguments.push_back(
            op.getBody().getArgument(arguments.size()).use_empty()
                ? own[axis]
                : b.add(own[axis], splitAxes(index)[axis][0]));
      Values yielded = runBody(arguments);
      return result ? yielded[0] : nullptr;
    });
  };
  auto runOnce = [&] {
    result ? runForEach() : b.emitForOwners(layout, runForEach);
  };
  bool usesPlace = llvm::any_of(op.getBody().getArguments().take_back(2),
                                [](Value index) { return !index.use_empty(); });
  usesPlace && op->getParentOfType<scf::WhileOp>() ? b.emitInPlace(runOnce)
                                                   : runOnce();
  if (result)
    fragments[result] = std::move(fragment);
}

void MatrixLowering::lower(ir::MatrixReduceOp op) {
  Value input = op.getInput();
  Fragment result =
      reduce(b,
             tiles.contains(input)
                 ? take(input, Layout::coalesced(shapeOf(input), b.machine))
                 : fragments.at(input),
             isMatrix(op) ? shapeOf(op) : 0, op.getBody());
  if (isMatrix(op))
    fragments[op] = std::move(result);
  else // All items have the number, but only a load shows later passes so.
    op.replaceAllUsesWith(b.moveThroughShared(result, result.layout).at(0));
}

void MatrixLowering::lower(ir::MatrixTransposeOp op) {
  if (tiles.contains(op.getInput())) {
    Stored tile = tiles.at(op.getInput());
    tiles[op] = {tile.address, tile.element, tile.storage.transposed()};
    return;
  }
  const Fragment &input = fragments.at(op.getInput());
  fragments[op] =
      Fragment::tabulate(input.layout.transposed(), [&](Index index) {
        return input.at(transposed(index));
      });
}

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
  unsigned chains = 0;
  Fragment result = matrix::multiplyOnWarpgroups(
      b, product, left, tiles.at(op.getRight()), sum, chains);
  auto step = steps.find(op->getBlock());
  if (step != steps.end() && !step->second.overlappedSums.empty())
    step->second.pending += chains;
  else if (!elementOf(op.getLeft()).isFloat(8))
    result = awaitSums(b, result);
  return result;
}

void MatrixLowering::multiply(ir::MatrixMmaOp op) {
  const Product &product = plan.of(op);
  Fragment sum = take(op.getSum(), product.sum);
  if (product.isOnWarpgroups()) {
    fragments[op] = multiplyOnWarpgroups(op, sum);
    return;
  }
  if (product.instruction) {
    Elements left = use(op.getLeft(), product.left.layout);
    Elements right = use(op.getRight(), product.right.layout);
    fragments[op] = multiplyOnCores(b, product, left, right, sum);
    return;
  }

  llvm::SaveAndRestore release(b.top);
  auto store = [&](Value factor, const Reader &reader) {
    return tiles.contains(factor) ? tiles.at(factor)
                                  : b.spill(fragments.at(factor), reader);
  };
  bool spills = !tiles.contains(op.getLeft()) || !tiles.contains(op.getRight());
  if (spills)
    b.emitHiddenBarrier();
  Stored left = store(op.getLeft(), product.left),
         right = store(op.getRight(), product.right);
  if (spills)
    b.emitHiddenBarrier();
  fragments[op] = multiplyByItems(b, product, left, right, sum);
}

/// Leaves the builder where the loop has ended, and its products with it.
SmallVector<Stored> MatrixLowering::acquireTiles(ir::NextTilesOp op) {
  TileRing &ring = copier->ringOf(op);
  SmallVector<Stored> stored = ring.acquire(op.getStep());
  b.setInsertionPoint(op->getParentOp());
  if (ofItems.writes)
    ir::BarrierOp::create(b);
  b.setInsertionPointAfter(op->getParentOp());
  const Values &sums = steps.at(op->getBlock()).overlappedSums;
  for (Value sum : sums)
    fragments[sum] = awaitSums(b, fragments.at(sum));
  if (!sums.empty())
    ring.finish();
  return stored;
}

void MatrixLowering::lower(ir::NextTilesOp op) {
  for (auto [result, tile] : llvm::zip_equal(
           op.getResults(),
           copier ? acquireTiles(op) : nextTiles(b, op, plan, savesMemory)))
    tiles[result] = tile;
  if (!copier)
    b.setInsertionPointAfter(op->getParentOp());
  if (ofItems.writes)
    ir::BarrierOp::create(b);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

Values MatrixLowering::flatten(ValueRange values, ValueRange targets) {
  Values scalars;
  for (auto [value, target] : llvm::zip_equal(values, targets)) {
    if (!isMatrix(value)) {
      scalars.push_back(value);
      continue;
    }
    const Layout &layout = plan.of(target);
    llvm::append_range(
        scalars,
        llvm::map_to_vector(subsetsOf(layout.registers()), use(value, layout)));
  }
  return scalars;
}

SmallVector<mlir::Type> MatrixLowering::flattenTypes(ValueRange targets) const {
  SmallVector<mlir::Type> types;
  for (Value target : targets)
    if (isMatrix(target))
      types.append(size_t(1) << std::popcount(plan.of(target).registers()),
                   elementOf(target));
    else
      types.push_back(target.getType());
  return types;
}

void MatrixLowering::define(ValueRange values, ValueRange targets,
                            ValueRange scalars) {
  auto next = scalars.begin();
  for (auto [value, target] : llvm::zip_equal(values, targets))
    if (isMatrix(value))
      fragments[value] =
          Fragment::tabulate(plan.of(target), [&](Index) { return *next++; });
    else
      value.replaceAllUsesWith(*next++);
}

/// Moves the regions of a branch or a loop into one that carries scalars.
void MatrixLowering::lowerControlFlow(Operation *op) {
  auto loop = dyn_cast<scf::WhileOp>(op);
  Values results = op->getResults();
  Values entry =
      loop ? ValueRange(loop.getBeforeArguments()) : op->getOperands();
  OperationState state(op->getLoc(), op->getName(),
                       flatten(op->getOperands(), entry),
                       flattenTypes(results));
  for (Region &region : op->getRegions()) {
    bool isBody = loop && region.getRegionNumber() == 1;
    for (Block &block : region) {
      receivers[block.getTerminator()] = isBody ? entry : results;
      if (!loop)
        continue;
      Values old = ValueRange(block.getArguments());
      ValueRange targets = isBody ? results : entry;
      SmallVector<mlir::Type> types = flattenTypes(targets);
      block.addArguments(types, SmallVector(types.size(), op->getLoc()));
      define(old, targets, block.getArguments().drop_front(old.size()));
      oldArguments.emplace_back(&block, old.size());
    }
    state.addRegion()->takeBody(region);
  }
  Operation *flat = b.OpBuilder::create(state);
  define(results, results, flat->getResults());
  oldOps.push_back(op);
  for (Region &region : flat->getRegions())
    for (Block &block : region)
      lowerBlock(block);
}

static bool carriesMatrices(Operation *op) {
  return llvm::any_of(op->getOperands(), isMatrix) ||
         llvm::any_of(op->getResults(), isMatrix);
}

void MatrixLowering::lowerOp(Operation *op) {
  b.setLoc(op->getLoc());
  b.setInsertionPoint(op);
  std::optional<llvm::SaveAndRestore<uint64_t>> release;
  if (auto loop = dyn_cast<scf::WhileOp>(op); loop && b.machine.isHopper()) {
    release.emplace(b.top);
    storeLeftsBefore(loop);
  }
  if (ir::isMatrixOp(op)) {
    // A pipeline has barriers of its own.
    bool isFenced = !isa<ir::TilesOp>(op) && needsBarriers(op);
    if (isFenced)
      ir::BarrierOp::create(b);
    llvm::TypeSwitch<Operation *>(op)
        .Case<ir::MatrixMapOp, ir::MatrixReduceOp, ir::MatrixTransposeOp,
              ir::MatrixMmaOp, ir::NextTilesOp, ir::TilesOp>(
            [&](auto typed) { lower(typed); });
    if (isFenced)
      ir::BarrierOp::create(b);
    oldOps.push_back(op);
  } else if (receivers.contains(op)) {
    unsigned first = isa<scf::ConditionOp>(op);
    Values passed =
        flatten(op->getOperands().drop_front(first), receivers.at(op));
    op->setOperands(first, op->getNumOperands() - first, passed);
  } else if (carriesMatrices(op)) {
    lowerControlFlow(op);
  } else {
    for (Region &region : op->getRegions())
      for (Block &block : region)
        lowerBlock(block);
  }
}

void MatrixLowering::lowerBlock(Block &block) {
  // The tiles of a loop's body end with it.
  llvm::SaveAndRestore release(b.top);
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
    lowerOp(op);
  if (auto step = steps.find(&block); step != steps.end()) {
    b.setInsertionPoint(block.getTerminator());
    copier->ringOf(step->second.op).release(step->second.pending);
  }
}

void MatrixLowering::run(uint64_t maxSharedBytes) {
  // On RDNA, a factor in registers leaves no room for all the addresses.
  const Chip &chip = b.machine.chip;
  if (chip.vendor == Chip::Vendor::AMD && chip.generation >= 10)
    kernel.walk([&](ir::MatrixMmaOp op) {
      b.savesRegisters |= !Tile::find(op.getLeft());
    });
  kernel.walk<WalkOrder::PreOrder>([&](Operation *op) {
    ofItems.add(op);
    return ir::isMatrixOp(op) ? WalkResult::skip() : WalkResult::advance();
  });
  if (b.machine.isHopper() && !savesMemory)
    copier = Copier::create(b, kernel, plan);
  if (copier)
    kernel.walk([&](ir::NextTilesOp op) {
      steps[op->getBlock()] = {op, findOverlappedSums(op, plan)};
    });
  lowerBlock(kernel.front());
  for (Operation *op : oldOps)
    op->dropAllReferences();
  for (Operation *op : oldOps)
    op->erase();
  for (auto [block, count] : oldArguments)
    block->eraseArguments(0, count);
  if (copier)
    copier->settle(kernel, maxSharedBytes);
  b.finish();
}

namespace {
struct LowerMatrices
    : KernelPass<kdsl::impl::LowerMatricesBase<LowerMatrices>> {
  using KernelPass::KernelPass;

  bool takesMatrices() const override { return true; }

  bool refuses(Operation *op) const override {
    return carriesMatrices(op) &&
           !isa<scf::IfOp, scf::WhileOp, scf::YieldOp, scf::ConditionOp>(op);
  }

  void runOnKernel() override {
    func::FuncOp kernel = getOperation();
    if (!kernel
             .walk([](Operation *op) {
               return ir::isMatrixOp(op) ? WalkResult::interrupt()
                                         : WalkResult::advance();
             })
             .wasInterrupted())
      return markAllAnalysesPreserved();
    std::optional<Chip> known = Chip::find(chip.getValue());
    if (!known || !ir::canHoldMatrices(ir::getGroupSize(kernel))) {
      ir::report(kernel.getLoc(), ir::diag::unsupportedIR)
          << getArgument() << " needs a known chip, and a '"
          << ir::groupSizeName << "' that is a power of two from 64 on";
      return signalPassFailure();
    }
    if (failed(checkMatrices(kernel)))
      return signalPassFailure();

    Machine machine{*known, llvm::Log2_32(ir::getWaveSize(kernel)),
                    llvm::Log2_32(ir::getGroupSize(kernel)),
                    !checksBounds && staysWhole(kernel)};
    OwningOpRef<func::FuncOp> original = kernel.clone();
    MatrixLowering(kernel, machine, /*savesMemory=*/false).run(maxSharedBytes);
    if (getSharedBytes(kernel) <= maxSharedBytes)
      return;
    kernel.getBody().takeBody(original->getBody());
    kernel->removeAttr(ir::tensorMapsName);
    machine.staysWhole = false;
    MatrixLowering(kernel, machine, /*savesMemory=*/true).run(maxSharedBytes);
  }
};
} // namespace
