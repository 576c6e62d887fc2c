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
  void commit(ArrayRef<Stored> tiles);
  /// Whether there can be any.
  bool waitForCopies();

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

void PipelineBuilder::fetch(Value step, Value exists) {
  for (auto [tile, copy] : llvm::enumerate(copies)) {
    auto start = [&] {
      TileCopy::Window window = copy.prepare(step, exists);
      if (!isAsynchronous(copy))
        return copy.loadRuns(window);
      auto copyRuns = [&] { copy.copyRuns(window, bufferOf(tile, step)); };
      // NVIDIA's copy wants an aligned address, even to read nothing.
      b.machine.chip.vendor == Chip::Vendor::AMD
          ? copyRuns()
          : b.emitIf(window.isWide, copyRuns);
    };
    // The function that places a tile may read a table that ends with the
    // steps.
    isMemoryEffectFree(op.getTiles()[tile].getDefiningOp())
        ? start()
        : b.emitIf(exists, start);
  }
}

/// The usual way has one test for all tiles, which keeps the loop short.
void PipelineBuilder::commit(ArrayRef<Stored> tiles) {
  Values areWide;
  for (auto [copy, tile] : llvm::zip_equal(copies, tiles)) {
    copy.commit(tile.address);
    areWide.push_back(copy.wasWide());
  }
  auto nothing = [] {};
  b.emitIf(b.all(areWide), nothing, [&] {
    // Other items' copies may still be filling these tiles with zeros.
    if (waitForCopies())
      b.emitHiddenBarrier();
    for (auto [copy, tile, isWide] : llvm::zip_equal(copies, tiles, areWide))
      b.emitIf(isWide, nothing, [&] { copy.copyAgainByElement(tile.address); });
  });
}

bool PipelineBuilder::waitForCopies() {
  bool hasAny = llvm::any_of(
      copies, [&](const TileCopy &copy) { return isAsynchronous(copy); });
  if (hasAny)
    ir::WaitCopiesOp::create(b);
  return hasAny;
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
