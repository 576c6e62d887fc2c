// Copies tiles of global arrays into shared memory, ahead of their use:
//
//     fetch(0)                      # starts the loads
//     for step in range(steps):
//         barrier, unless there are two buffers to use in turn
//         commit(step)              # completes the tiles in shared memory
//         barrier
//         fetch(step + 1)           # its latency hides behind the loop's body
//         ...
//
// If the loop writes global memory, it may be writing its own next tile. Then
// nothing is fetched ahead, so that every device gives the same result.

#include "Operations.h"
#include "TileCopy.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;
using enum arith::CmpIPredicate;

namespace {
class PipelineBuilder {
public:
  PipelineBuilder(GroupBuilder &b, ir::NextTilesOp op, const LayoutPlan &plan,
                  bool savesMemory);
  SmallVector<Stored> emit();

private:
  bool isAsynchronous(const TileCopy &copy) const {
    return alternates && copy.canBeAsynchronous();
  }
  Value bufferOf(size_t tile, Value step);
  void fetch(Value step, Value exists);
  Value wereWide(bool onlyAsynchronous);
  void commit(ArrayRef<Stored> tiles);
  void waitForCopies();

  GroupBuilder &b;
  ir::NextTilesOp op;
  std::vector<TileCopy> copies;
  /// The first buffer of each.
  Values memory;
  /// Whether a tile is fetched a step early, and whether it has two buffers.
  bool prefetches, alternates;
  bool loopWrites, feedsWarpgroups = false;
};
} // namespace

bool matrix::writesGlobalMemory(Operation *op) {
  bool writes = false;
  op->walk([&](Operation *inner) {
    for (const ir::Access &access : ir::getAccesses(inner))
      writes |=
          access.writes &&
          cast<ir::PointerType>(access.address->get().getType()).getSpace() ==
              ir::Space::Global;
  });
  return writes;
}

PipelineBuilder::PipelineBuilder(GroupBuilder &b, ir::NextTilesOp op,
                                 const LayoutPlan &plan, bool savesMemory)
    : b(b), op(op), loopWrites(writesGlobalMemory(op->getParentOp())) {
  uint64_t bytes = 0;
  for (auto [tiles, tile] : llvm::zip_equal(op.getTiles(), op.getResults())) {
    Layout plain = Layout::coalesced(shapeOf(tile), b.machine);
    Reader reader = plan.findReader(tile).value_or(
        Reader{plain, bitsOf(plain.registers())});
    bytes += copies.emplace_back(b, tiles.getDefiningOp<ir::TilesOp>(), reader)
                 .bytes();
    feedsWarpgroups |= reader.isWarpgroup;
  }
  // The registers can be the second stage. A second buffer saves a barrier, but
  // is not worth the room for another group on the compute unit.
  unsigned stages = op.getStages();
  prefetches = b.machine.isNative() && stages != 1 && !loopWrites;
  bool wantsTwo =
      stages > 2 ||
      llvm::any_of(copies, std::mem_fn(&TileCopy::canBeAsynchronous));
  alternates = prefetches && !savesMemory &&
               (stages ? wantsTwo : 4 * bytes <= b.machine.chip.sharedBytes);
}

Value PipelineBuilder::bufferOf(size_t tile, Value step) {
  if (!alternates)
    return memory[tile];
  return b.advance(memory[tile], arith::AndIOp::create(b, step, b.constant(1)),
                   copies[tile].bytes());
}

/// The tiles share their tests, which keeps the loop short. If one that would
/// be copied asynchronously is not wide, none is so copied.
void PipelineBuilder::fetch(Value step, Value exists) {
  auto start = [&] {
    SmallVector<TileCopy::Window> windows;
    for (TileCopy &copy : copies) {
      windows.push_back(copy.prepare(step, exists));
      if (!isAsynchronous(copy))
        copy.loadRuns(windows.back());
    }
    if (Value areWide = wereWide(/*onlyAsynchronous=*/true))
      b.emitIf(areWide, [&] {
        for (auto [tile, copy] : llvm::enumerate(copies))
          if (isAsynchronous(copy))
            copy.copyRuns(windows[tile], bufferOf(tile, step));
      });
  };
  // The function that places a tile may read a table that ends with the steps.
  bool isPure = llvm::all_of(op.getTiles(), [](Value tiles) {
    return isMemoryEffectFree(tiles.getDefiningOp());
  });
  isPure ? start() : b.emitIf(exists, start);
}

/// Null if there are no such tiles.
Value PipelineBuilder::wereWide(bool onlyAsynchronous) {
  Values conditions;
  for (TileCopy &copy : copies)
    if (!onlyAsynchronous || isAsynchronous(copy))
      conditions.push_back(copy.wasWide());
  return conditions.empty() ? nullptr : b.all(conditions);
}

void PipelineBuilder::commit(ArrayRef<Stored> tiles) {
  for (auto [copy, tile] : llvm::zip_equal(copies, tiles))
    copy.commit(tile.address);
  auto nothing = [] {};
  b.emitIf(wereWide(/*onlyAsynchronous=*/false), nothing, [&] {
    for (auto [copy, tile] : llvm::zip_equal(copies, tiles))
      b.emitIf(isAsynchronous(copy) ? wereWide(/*onlyAsynchronous=*/true)
                                    : copy.wasWide(),
               nothing, [&] { copy.copyAgainByElement(tile.address); });
  });
}

void PipelineBuilder::waitForCopies() {
  if (llvm::any_of(copies,
                   [&](const TileCopy &copy) { return isAsynchronous(copy); }))
    ir::WaitCopiesOp::create(b);
}

SmallVector<Stored> PipelineBuilder::emit() {
  {
    OpBuilder::InsertionGuard restore(b);
    b.setInsertionPoint(op->getParentOp());
    for (const TileCopy &copy : copies)
      memory.push_back(b.allocate(copy.bytes() << alternates, copy.alignment));
    ir::BarrierOp::create(b);
    if (prefetches)
      fetch(b.constant(0), b.compare(sgt, op.getSteps(), b.constant(0)));
    // A `break` leaves copies running, into memory that is then used again.
    b.setInsertionPointAfter(op->getParentOp());
    waitForCopies();
  }

  Value step = op.getStep();
  auto meet = [&] {
    if (loopWrites)
      ir::BarrierOp::create(b);
    else
      b.emitHiddenBarrier();
  };
  if (!alternates)
    meet();
  if (b.machine.isNative() && !prefetches)
    fetch(step, arith::ConstantIntOp::create(b, true, 1));
  SmallVector<Stored> tiles;
  for (auto [tile, copy] : llvm::enumerate(copies))
    tiles.push_back(copy.in(bufferOf(tile, step)));
  if (b.machine.isNative())
    commit(tiles);
  else
    for (auto [copy, tile] : llvm::zip_equal(copies, tiles))
      copy.copyByElement(step, tile.address);
  waitForCopies();
  if (feedsWarpgroups)
    ir::AsyncFenceOp::create(b, ir::Space::Shared);
  meet();
  if (prefetches)
    b.emitSparingly([&] {
      Value next = b.add(step, 1);
      fetch(next, b.compare(ne, next, op.getSteps()));
    });
  return tiles;
}

SmallVector<Stored> matrix::nextTiles(GroupBuilder &b, ir::NextTilesOp op,
                                      const LayoutPlan &plan,
                                      bool savesMemory) {
  return PipelineBuilder(b, op, plan, savesMemory).emit();
}
