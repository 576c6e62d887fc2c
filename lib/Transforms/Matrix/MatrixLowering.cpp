#include "MatrixLowering.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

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

bool matrix::carriesMatrices(Operation *op) {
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
  if (steps.contains(&block))
    endStep(block);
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
      steps.try_emplace(op->getBlock(), copier->ringOf(op), Schedule(op, plan));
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
