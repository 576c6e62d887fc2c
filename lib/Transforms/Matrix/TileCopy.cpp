#include "TileCopy.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;
using enum arith::CmpIPredicate;

TileCopy::TileCopy(GroupBuilder &b, ir::TilesOp source, const Reader &reader)
    : TileShape(source),
      alignment(reader.isWarpgroup ? Storage::swizzledAlignment : 1), b(b),
      source(source) {
  layout = Layout::deal(
      order, keepRegisters(reader.isWarpgroup ? order : reader.run), b.machine);
  run = prefixWithin(order, layout.registers() & lineBits(),
                     b.machine.runBits(element));
  storage = reader.isWarpgroup
                ? swizzled()
                : Storage::arrange(layout, reader, element, b.machine);
  unit = b.getUnitType(element, 1 << run.size());
  unitsPerRun = (bytesOf(element) << run.size()) / bytesOf(unit);
}

/// An item should hold both a run of the array and a run of the reader. If the
/// two cross, it transposes them in its registers. Where it holds too few for
/// both, the array's run is cut to a word, since reads outnumber loads.
Index TileCopy::keepRegisters(ArrayRef<Index> readerRun) const {
  unsigned widest = b.machine.runBits(element);
  Bits ofArray = prefixWithin(order, lineBits(), widest);
  Bits wishes(ArrayRef(ofArray).take_front(std::max<int>(int(widest) - 2, 0)));
  llvm::append_range(wishes, readerRun.take_front(widest));
  llvm::append_range(wishes, ofArray);
  Index kept = 0;
  for (Index bit : wishes)
    if (std::popcount(kept) + b.machine.itemBits < order.size())
      kept |= bit;
  return kept;
}

bool TileCopy::canBeAsynchronous() const {
  return b.machine.chip.has(Chip::AsyncCopies) && run == storage.run &&
         bytesOf(element) << run.size() == 16 &&
         !llvm::is_contained(layout.items, 0);
}

Place TileCopy::cornerOf(Value step) {
  Values corner = b.inlineBody(source.getBody(), step);
  return {corner[0], corner[1]};
}

/// A tile is wide if each run is aligned, and wholly inside its line or wholly
/// outside, and if 30 bits reach across it. Its lines must not overlap, so
/// that the limit cuts off exactly those past the end. The window starts where
/// the array's lines do, so that neither it nor this test changes while tiles
/// move along those.
TileCopy::Window TileCopy::openWindow(Place corner, Value isWanted) {
  constexpr int64_t reach = 1 << 30;
  unsigned across = 1 - along, bytes = bytesOf(element);
  Value zero = b.constant(0), stride = source.getStrides()[across];
  auto countInside = [&](unsigned axis) -> Value {
    Value rest =
        arith::SubIOp::create(b, source.getExtents()[axis], corner[axis]);
    return arith::MinSIOp::create(b, arith::MaxSIOp::create(b, rest, zero),
                                  b.constant(sides[axis]));
  };
  Value lines = countInside(across),
        start = arith::MulIOp::create(b, corner[across], stride);
  Value pitch = stride, length = source.getExtents()[along],
        first = corner[along];
  // A single line may be too long to reach across, so it is cut to the tile.
  if (sides[across] == 1) {
    start = arith::AddIOp::create(b, start, std::exchange(first, zero));
    pitch = b.constant(sides[along]);
    length = arith::SelectOp::create(b, b.compare(sge, corner[along], zero),
                                     countInside(along), zero);
  }
  Value isInside =
      b.all({b.compare(sgt, length, zero), b.compare(sge, corner[across], zero),
             b.compare(ne, lines, zero)});

  int64_t runLength = 1 << run.size();
  Window window;
  window.isWide =
      b.all({b.isMultiple(ir::AddressOp::create(b, source.getBase()),
                          runLength * bytes),
             b.compare(eq, source.getStrides()[along], b.constant(1)),
             b.isMultiple(stride, runLength), b.compare(sge, pitch, length),
             b.compare(slt, pitch, b.constant(reach / (sides[across] * bytes))),
             b.isMultiple(length, runLength), isInside,
             b.isMultiple(corner[along], runLength)});

  mlir::Type i32 = b.getI32Type();
  auto inBytes = [&](Value count) {
    return arith::MulIOp::create(b, b.resize(count, i32), b.word(bytes));
  };
  window.pitchBytes = inBytes(pitch);
  window.lineBytes = inBytes(length);
  // A tile that starts further off is wholly outside.
  Value isNear = b.compare(ult, b.add(first, reach / bytes),
                           b.constant(2 * reach / bytes));
  window.firstByte = arith::SelectOp::create(b, b.all({isNear, isWanted}),
                                             inBytes(first), b.word(INT32_MIN));
  window.limit = arith::SelectOp::create(
      b, window.isWide,
      arith::MulIOp::create(b, b.resize(lines, i32), window.pitchBytes),
      b.word(0));
  // An address outside the array would be poison, even if nothing is read.
  window.base =
      b.advance(source.getBase(),
                arith::SelectOp::create(b, isInside, start, zero), bytes);
  return window;
}

Value TileCopy::offsetIn(const Window &window, ArrayRef<Index> items,
                         Index first) {
  // The item's bits, flipped by those of the run that it has too, and the rest.
  Place own;
  std::array<uint32_t, 2> rest;
  for (unsigned axis : {0, 1}) {
    Offset offset = b.spreadItem(splitAxes(items)[axis]);
    uint32_t bits = splitAxes(first)[axis][0],
             flips = axis == along ? bits : bits & offset.bits;
    own[axis] = b.resize(b.join(offset, {b.constant(flips), flips}).value,
                         b.getI32Type());
    rest[axis] = bits - flips;
  }
  Value inLine = arith::AddIOp::create(
      b, arith::MulIOp::create(b, own[along], b.word(bytesOf(element))),
      window.firstByte);
  Value offset = arith::SelectOp::create(
      b, b.compare(ult, inLine, window.lineBytes),
      arith::AddIOp::create(
          b, arith::MulIOp::create(b, own[1 - along], window.pitchBytes),
          inLine),
      b.word(INT32_MIN));
  return arith::AddIOp::create(
      b, offset,
      arith::MulIOp::create(b, b.word(rest[1 - along]), window.pitchBytes));
}

void TileCopy::forEachRun(function_ref<void(Index, Value)> body) {
  SmallVector<Index> firsts = subsetsOf(layout.registers() & ~unite(run));
  if (!staged)
    staged = b.allocateLocal(firsts.size() * unitsPerRun, bytesOf(unit));
  for (auto [number, first] : llvm::enumerate(firsts))
    body(first,
         b.advance(staged, b.constant(number * unitsPerRun), bytesOf(unit)));
}

/// On AMD a branch would make the wave wait for the loads where its arms join.
/// NVIDIA's loads take a predicate.
void TileCopy::loadRuns(const Window &window) {
  forEachRun([&](Index first, Value registers) {
    Value offset = offsetIn(window, layout.items, first);
    if (b.machine.chip.vendor == Chip::Vendor::AMD) {
      auto load = ir::BufferLoadOp::create(b, SmallVector(unitsPerRun, unit),
                                           window.base, offset, window.limit);
      return b.storeUnits(load.getResults(), registers);
    }
    b.storeUnits(Values(unitsPerRun, b.zero(unit)), registers);
    b.emitIf(b.compare(ult, offset, window.limit), [&] {
      Value address =
          b.advance(window.base, b.resize(offset, b.getI64Type()), 1);
      b.storeUnits(b.loadUnits(address, unit, unitsPerRun), registers);
    });
  });
}

/// The items fill the buffer in order, so the swizzle moves to what they read.
void TileCopy::copyRuns(const Window &window, Value buffer) {
  Bits places, items;
  for (unsigned bit : llvm::seq(b.machine.itemBits)) {
    places.push_back(1 << (run.size() + bit));
    items.push_back(storage.indexAt(places.back()));
  }
  // AMD's instruction wants the first lane's target in a scalar register.
  Value start =
      b.machine.chip.vendor == Chip::Vendor::AMD
          ? b.spreadWave(ArrayRef(places).drop_front(b.machine.laneBits)).value
          : b.spreadItem(places).value;
  Value own = b.advance(buffer, start, bytesOf(element));
  for (uint32_t place = 0; place < 1U << order.size();
       place += 2 * places.back())
    ir::CopyAsyncOp::create(
        b, window.base, offsetIn(window, items, storage.indexAt(place)),
        window.limit, b.advance(own, b.constant(place), bytesOf(element)));
}

TileCopy::Window TileCopy::prepare(Value step, Value isWanted) {
  Place corner = cornerOf(step);
  Window window = openWindow(corner, isWanted);
  if (!state)
    state = b.allocateLocal(3, 8);
  for (auto [slot, fact] : llvm::enumerate(Values{
           corner[0], corner[1], b.resize(window.isWide, b.getI64Type())}))
    ir::StoreOp::create(b, fact, stateAt(slot));
  return window;
}

void TileCopy::commit(Value buffer) {
  if (!staged)
    return;
  Fragment fragment{layout};
  forEachRun([&](Index first, Value registers) {
    for (auto [i, value] : llvm::enumerate(
             b.unpack(b.loadUnits(registers, unit, unitsPerRun), element)))
      fragment.values[first | spread(run, i)] = value;
  });
  b.write(fragment, in(buffer));
}

Value TileCopy::recall(unsigned slot) {
  return ir::LoadOp::create(b, b.getI64Type(), stateAt(slot));
}

Value TileCopy::wasWide() { return b.compare(ne, recall(2), b.constant(0)); }

/// Each item writes the same elements as in `commit`, which left zeros there.
void TileCopy::copyAgainByElement(Value buffer) {
  b.emitInPlace([&] { copyElements({recall(0), recall(1)}, buffer); });
}

void TileCopy::copyByElement(Value step, Value buffer) {
  copyElements(cornerOf(step), buffer);
}

void TileCopy::copyElements(Place corner, Value buffer) {
  b.emitForOwners(layout, [&] {
    matrix::copyElements(b, source, corner, layout, in(buffer));
  });
}

void matrix::copyElements(GroupBuilder &b, ir::TilesOp source, Place corner,
                          const Layout &layout, const Stored &target) {
  auto [buffer, element, storage] = target;
  Bits turns = bitsOf(layout.registers());
  Place own = b.locateItem(layout.items);
  Offset ownPlace = b.spreadItem(storage.placesOf(layout.items));
  b.emitRolledLoop(b.opaqueZero(), 1 << turns.size(), [&](Value turn) {
    Place place = b.locate(turn, turns);
    Values conditions;
    for (auto [index, start, mine, extent] :
         llvm::zip(place, corner, own, source.getExtents())) {
      index = arith::AddIOp::create(b, arith::AddIOp::create(b, start, index),
                                    mine);
      conditions.append({b.compare(sgt, index, b.constant(-1)),
                         b.compare(slt, index, extent)});
    }
    Offset offset =
        b.join(ownPlace, b.spreadBits(turn, storage.placesOf(turns)));
    Value cell = b.advance(buffer, offset.value, bytesOf(element));
    auto copy = [&] {
      Value address = ir::ElementOp::create(
          b, source.getName(), source.getBase(), place, ArrayRef{0, 1},
          source.getExtents(), source.getStrides(), bytesOf(element));
      b.storeUnits(b.loadUnits(address, element, 1), cell);
    };
    b.emitIf(b.all(conditions), copy,
             [&] { b.storeUnits(b.zero(element), cell); });
  });
}
