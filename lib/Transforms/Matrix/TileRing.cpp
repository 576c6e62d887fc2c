#include "TileRing.h"

#include "Operations.h"
#include "Slice.h"
#include "TileCopy.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;
using enum arith::CmpIPredicate;
using rt::TensorMap;

static constexpr unsigned usualStages = 4, maxStages = 8, mbarrierBytes = 8;

/// Nothing unless the host knows `value` when it launches the kernel.
static std::optional<TensorMap::Value> findOnHost(Value value) {
  if (APInt number; matchPattern(value, m_ConstantInt(&number)))
    return TensorMap::Value{number.getSExtValue()};
  if (BlockArgument parameter = findParameter(value))
    return TensorMap::Value{parameter.getArgNumber(), /*isParameter=*/true};
  return std::nullopt;
}

/// Lanes that read narrow elements across the lines are better served by a copy
/// that transposes.
static bool readsAcross(const Reader &reader, const TileShape &shape) {
  return !reader.isWarpgroup && bytesOf(shape.element) < 4 &&
         !reader.run.empty() && !(reader.run.front() & shape.lineBits());
}

std::optional<SmallVector<TensorMap>>
TileRing::describe(ir::NextTilesOp op, const LayoutPlan &plan) {
  if (op.getStages() == 1 ||
      !llvm::hasSingleElement(op->getBlock()->getOps<ir::NextTilesOp>()) ||
      writesGlobalMemory(op->getParentOp()))
    return std::nullopt;
  SmallVector<TensorMap> maps;
  for (auto [tiles, tile] : llvm::zip_equal(op.getTiles(), op.getResults())) {
    auto source = tiles.getDefiningOp<ir::TilesOp>();
    TileShape shape(source);
    BlockArgument base = findParameter(source.getBase());
    auto length = findOnHost(source.getExtents()[shape.along]),
         lines = findOnHost(source.getExtents()[1 - shape.along]),
         pitch = findOnHost(source.getStrides()[1 - shape.along]);
    std::optional<Reader> reader = plan.findReader(tile);
    if (!base || !length || !lines || !pitch || !shape.canSwizzle() ||
        (reader && readsAcross(*reader, shape)))
      return std::nullopt;
    unsigned bytes = bytesOf(shape.element);
    maps.push_back(
        {base.getArgNumber(), *length, *lines, *pitch, bytes,
         std::min<unsigned>(shape.length(), Storage::panelBytes / bytes),
         std::min<unsigned>(shape.lines(), 256)});
  }
  return maps;
}

static uint64_t getPaddedBytes(const TileShape &shape) {
  return llvm::alignTo(shape.bytes(), Storage::swizzledAlignment);
}

TileRing::TileRing(GroupBuilder &b, ir::NextTilesOp op, const LayoutPlan &plan,
                   ArrayRef<TensorMap> maps, unsigned firstMap)
    : stages(op.getStages() ? std::min(op.getStages(), maxStages)
                            : usualStages),
      b(b), maps(maps), firstMap(firstMap) {
  for (auto [tiles, tile] : llvm::zip_equal(op.getTiles(), op.getResults())) {
    auto source = tiles.getDefiningOp<ir::TilesOp>();
    stageBytes += getPaddedBytes(shapes.emplace_back(source));
    startsEarly &= isConstant(source.getBase());
    for (const std::optional<Reader> &reader : plan.listReaders(tile))
      hasPlainReads |= !reader || !reader->isWarpgroup;
  }
  b.setLoc(op.getLoc());
  b.moveToPrologue();
  memory = b.allocateApart(0, Storage::swizzledAlignment);
  barriers =
      b.allocateApart((Start * maxStages + 1) * mbarrierBytes, mbarrierBytes);
  variables = b.allocateLocal(Variables, 4);
  for (Variable variable : {Stage, Parity, StartParity, TurnParity, Held})
    set(variable, b.word(variable == Held ? -1 : 0));
  stageCount = arith::ConstantIntOp::create(b, 0, 32);
}

void TileRing::settle() {
  memory.setCount(stages * stageBytes);
  stageCount.setValueAttr(b.getI32IntegerAttr(stages));
  b.setInsertionPoint(stageCount);
  unsigned waves = 1 << (b.machine.itemBits - b.machine.laneBits);
  for (int stage : llvm::seq<int>(stages)) {
    ir::InitMbarrierOp::create(b, barrierOf(Full, b.word(stage)), 1);
    ir::InitMbarrierOp::create(b, barrierOf(Empty, b.word(stage)), waves);
  }
  for (int group = 0; !turns.empty() && 4 * group < int(waves); ++group)
    ir::InitMbarrierOp::create(b, barrierOf(Turn, b.word(group)), 4);
  if (!startsEarly)
    ir::InitMbarrierOp::create(b, barrierOf(Start, b.word(0)), waves);
}

Value TileRing::get(Variable variable) {
  return ir::LoadOp::create(b, b.getI32Type(),
                            b.advance(variables, b.constant(variable), 4));
}

void TileRing::set(Variable variable, Value value) {
  ir::StoreOp::create(b, value, b.advance(variables, b.constant(variable), 4));
}

Value TileRing::barrierOf(Barrier kind, Value stage) {
  return b.advance(barriers,
                   b.add(b.resize(stage, b.getI64Type()), kind * maxStages),
                   mbarrierBytes);
}

SmallVector<Stored> TileRing::tilesOf(Value stage) {
  SmallVector<Stored> tiles;
  Value address =
      b.advance(memory, b.resize(stage, b.getI64Type()), stageBytes);
  for (const TileShape &shape : shapes) {
    tiles.push_back({address, shape.element, shape.swizzled()});
    address = b.advance(address, b.constant(getPaddedBytes(shape)), 1);
  }
  return tiles;
}

void TileRing::advance() {
  Value next = arith::AddIOp::create(b, get(Stage), b.word(1));
  Value wraps = b.compare(eq, next, stageCount);
  set(Stage, arith::SelectOp::create(b, wraps, b.word(0), next));
  set(Parity,
      arith::XOrIOp::create(b, get(Parity), b.resize(wraps, b.getI32Type())));
}

/// Not before the loop: without steps, nothing would hold the items back, and
/// they could pass the barrier twice before the copier looks.
void TileRing::atFirstStep(Value step, function_ref<void()> body) {
  if (!startsEarly)
    b.emitIf(b.compare(eq, step, b.constant(0)), body);
}

//===----------------------------------------------------------------------===//
// The copier
//===----------------------------------------------------------------------===//

void TileRing::copy(unsigned number, ir::TilesOp source, Value step,
                    const Stored &target, Value full) {
  const TileShape &shape = shapes[number];
  const TensorMap &map = maps[number];
  Values corner = b.inlineBody(source.getBody(), step);
  Value distance = arith::SubIOp::create(
      b, ir::AddressOp::create(b, source.getBase()),
      ir::AddressOp::create(b, findParameter(source.getBase())));
  Value suitsTma =
      b.all({ir::HasTensorMapOp::create(b, firstMap + number),
             b.compare(eq, source.getStrides()[shape.along], b.constant(1)),
             b.isMultiple(corner[shape.along], 16 / map.elementBytes),
             b.isMultiple(distance, TensorMap::planeStrides[0]),
             b.compare(ult, distance,
                       b.constant(TensorMap::planeStrides[1] *
                                  TensorMap::planeCounts[1]))});

  auto copyBoxes = [&] {
    // A tile that starts beyond these bounds is wholly outside, as one there
    // is.
    auto coordinate = [&](unsigned axis, int64_t offset) {
      Value clamped = arith::MinSIOp::create(
          b,
          arith::MaxSIOp::create(b, corner[axis],
                                 b.constant(-int64_t(ir::maxMatrixSide))),
          b.constant(TensorMap::maxExtent));
      return b.resize(b.add(clamped, offset), b.getI32Type());
    };
    auto plane = [&](unsigned axis) {
      Value count = arith::DivUIOp::create(
          b, distance, b.constant(TensorMap::planeStrides[axis]));
      return b.resize(arith::RemUIOp::create(
                          b, count, b.constant(TensorMap::planeCounts[axis])),
                      b.getI32Type());
    };
    for (int64_t x = 0; x < shape.length(); x += map.boxLength)
      for (int64_t y = 0; y < shape.lines(); y += map.boxLines)
        ir::CopyBoxOp::create(
            b, firstMap + number, coordinate(shape.along, x),
            coordinate(1 - shape.along, y), plane(0), plane(1),
            b.advance(target.address,
                      b.constant(x * shape.lines() + y * map.boxLength),
                      map.elementBytes),
            map.boxLength * map.boxLines * map.elementBytes, full);
  };
  b.emitIf(suitsTma, copyBoxes, [&] {
    Layout ofLanes{unite(shape.order),
                   Bits(ArrayRef(shape.order).take_front(b.machine.laneBits))};
    ofLanes.items.resize(b.machine.itemBits);
    b.emitInPlace([&] {
      copyElements(b, source, {corner[0], corner[1]}, ofLanes, target);
    });
    ir::AsyncFenceOp::create(b, ir::Space::Shared);
  });
}

void TileRing::fill(ir::NextTilesOp op) {
  atFirstStep(op.getStep(), [&] {
    Value parity = get(StartParity);
    ir::AwaitOp::create(b, barrierOf(Start, b.word(0)), parity);
    set(StartParity, arith::XOrIOp::create(b, parity, b.word(1)));
  });
  // In its first phase, a barrier counts as past the one before.
  Value stage = get(Stage), full = barrierOf(Full, stage);
  ir::AwaitOp::create(b, barrierOf(Empty, stage),
                      arith::XOrIOp::create(b, get(Parity), b.word(1)));
  if (hasPlainReads)
    ir::AsyncFenceOp::create(b, ir::Space::Shared);
  for (auto [number, tiles, target] :
       llvm::enumerate(op.getTiles(), tilesOf(stage)))
    copy(number, tiles.getDefiningOp<ir::TilesOp>(), op.getStep(), target,
         full);
  ir::ArriveOp::create(b, full);
  advance();
}

//===----------------------------------------------------------------------===//
// The items
//===----------------------------------------------------------------------===//

SmallVector<Stored> TileRing::acquire(Value step) {
  atFirstStep(step, [&] {
    ir::AsyncFenceOp::create(b, ir::Space::Global);
    ir::ArriveOp::create(b, barrierOf(Start, b.word(0)));
  });
  Value stage = get(Stage);
  ir::AwaitOp::create(b, barrierOf(Full, stage), get(Parity));
  return tilesOf(stage);
}

void TileRing::release(bool isStillRead) {
  if (isStillRead)
    set(Held, get(Stage));
  else
    ir::ArriveOp::create(b, barrierOf(Empty, get(Stage)));
  advance();
}

void TileRing::releaseHeld() {
  Value held = get(Held);
  b.emitIf(b.compare(sge, held, b.word(0)),
           [&] { ir::ArriveOp::create(b, barrierOf(Empty, held)); });
  set(Held, b.word(-1));
}

Value TileRing::getWarpgroup() {
  Bits images = {0, 0, 1, 2};
  images.resize(b.machine.itemBits - b.machine.laneBits);
  return b.resize(b.spreadWave(images).value, b.getI32Type());
}

/// The first warpgroup waits for the phase before, and so starts with the turn.
void TileRing::takeTurn() {
  Value own = getWarpgroup(), parity = get(TurnParity);
  Value isFirst = b.resize(b.compare(eq, own, b.word(0)), b.getI32Type());
  turns.push_back(ir::AwaitOp::create(
      b, barrierOf(Turn, own), arith::XOrIOp::create(b, parity, isFirst)));
  set(TurnParity, arith::XOrIOp::create(b, parity, b.word(1)));
}

void TileRing::passTurn() {
  Value next = arith::AndIOp::create(
      b, arith::AddIOp::create(b, getWarpgroup(), b.word(1)),
      b.word((1 << (b.machine.itemBits - warpgroupBits)) - 1));
  turns.push_back(ir::ArriveOp::create(b, barrierOf(Turn, next)));
}

void TileRing::dropTurns() {
  for (Operation *op : std::exchange(turns, {}))
    op->erase();
}
