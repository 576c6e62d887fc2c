// In the sum of an NVIDIA matrix instruction, a lane has two neighbours of a
// row, and a wave has eight rows. Stored from there, each access fills a part
// of eight cache lines, which costs a large product a tenth of its time. So
// each wave first passes its elements through shared memory, 128 bytes of a row
// at a time:
//
//     for each round:
//         write that round's registers
//         for each turn:
//             read a few neighbours, and run the body on each
//
// The loop over the rounds runs at run time, which spares LLVM most copies of
// the body.

#include "Operations.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

bool matrix::gainsFromRows(ir::MatrixMapOp op, const Layout &layout,
                           const Machine &machine) {
  Index lanes = unite(ArrayRef(layout.items).take_front(machine.laneBits));
  return machine.chip.vendor == Chip::Vendor::NVIDIA && machine.isNative() &&
         !op.getResult() && op.getInputs().size() == 1 &&
         shapeOf(op.getInputs()[0]) == layout.shape &&
         !llvm::is_contained(layout.items, 0) &&
         std::popcount(lanes & rowBits) >= 3 &&
         std::popcount(layout.registers() & columnBits) >= 3 &&
         writesGlobalMemory(op);
}

/// The cast to a narrower type that is the only use of the element, if there is
/// one. Made before the exchange, it halves the traffic. The casts to 8-bit
/// floats are too long to repeat for each register.
static Operation *findNarrowing(ir::MatrixMapOp op) {
  Value element = op.getBody().getArgument(0);
  Operation *user = element.hasOneUse() ? *element.user_begin() : nullptr;
  return isa_and_present<arith::TruncFOp, arith::TruncIOp>(user) &&
                 !user->getResult(0).getType().isFloat(8)
             ? user
             : nullptr;
}

/// Moves `cast` from the body of `op` to here.
static Fragment narrow(GroupBuilder &b, Operation *cast,
                       const Fragment &input) {
  Value argument = cast->getOperand(0);
  Fragment result = Fragment::tabulate(input.layout, [&](Index index) {
    IRMapping operands;
    operands.map(argument, input.at(index));
    return b.clone(*cast, operands)->getResult(0);
  });
  argument.setType(cast->getResult(0).getType());
  cast->replaceAllUsesWith(ValueRange(argument));
  cast->erase();
  return result;
}

void matrix::forEachInRows(GroupBuilder &b, ir::MatrixMapOp op,
                           const Fragment &input) {
  Operation *cast = findNarrowing(op);
  Fragment source = cast ? narrow(b, cast, input) : input;
  mlir::Type element = source.at(0).getType();
  const Layout &layout = source.layout;
  unsigned laneBits = b.machine.laneBits;

  // What a wave has in one round.
  Index lanes = unite(ArrayRef(layout.items).take_front(laneBits));
  Index own =
      lanes | unite(prefixWithin(
                  bitsOf(lanes | layout.registers()), columnBits,
                  llvm::Log2_32(Storage::panelBytes / bytesOf(element))));
  own |= unite(prefixWithin(bitsOf(layout.registers() & rowBits), rowBits, 1));
  Layout writer = layout.within(own | unite(layout.items));
  Bits rounds = bitsOf(layout.shape & ~writer.shape);

  // Accesses merge only if no branch stands between them. Otherwise the lanes
  // take single neighbours, of several rows in a turn.
  bool isStraight = llvm::none_of(op.getBody().front(), [](Operation &inner) {
    return inner.getNumRegions() != 0;
  });
  Index run = unite(prefixWithin(
      bitsOf(own), columnBits,
      isStraight ? std::min<unsigned>(b.machine.runBits(element),
                                      std::popcount(writer.registers()))
                 : 0));
  Layout reader = writer;
  std::copy_n(bitsOf(own & ~run).begin(), laneBits, reader.items.begin());
  Bits turns = bitsOf(reader.registers() & ~run);
  if (!run)
    turns.resize(std::max<int>(int(turns.size()) - 2, 0));
  reader = reader.within(~unite(turns));

  llvm::SaveAndRestore release(b.top);
  Bits order = bitsOf(own);
  llvm::append_range(order, bitsOf(writer.shape & ~own));
  Stored stored{b.allocate(uint64_t(bytesOf(element)) << order.size()), element,
                Storage::swizzled(order, columnBits, element)};
  std::array<Value, 2> ofItem = b.locateItem(reader.items);

  auto runTurn = [&](Value round, Value turn) {
    Elements elements = b.read(
        stored, reader, b.spreadBits(turn, stored.storage.placesOf(turns)));
    Fragment values = Fragment::tabulate(reader, elements);
    std::array<Value, 2> first = ofItem;
    for (auto [start, ofRound, ofTurn] :
         llvm::zip(first, b.locate(round, rounds), b.locate(turn, turns)))
      start = arith::AddIOp::create(b, arith::AddIOp::create(b, start, ofRound),
                                    ofTurn);
    for (Index index : subsetsOf(reader.registers()))
      b.inlineBody(op.getBody(),
                   {values.at(index), b.add(first[0], index >> 16),
                    b.add(first[1], index & columnBits)});
  };
  b.emitLoop(
      b.constant(0), 1 << rounds.size(), {}, [&](Value round, ValueRange) {
        for (auto [number, first] : llvm::enumerate(listIndices(0, rounds)))
          b.emitIf(
              b.compare(arith::CmpIPredicate::eq, round, b.constant(number)),
              [&] {
                b.write(Fragment::tabulate(writer,
                                           [&](Index index) {
                                             return source.at(first | index);
                                           }),
                        stored);
              });
        ir::WaveBarrierOp::create(b);
        if (isStraight)
          for (unsigned turn : llvm::seq(1U << turns.size()))
            runTurn(round, b.constant(turn));
        else
          b.emitRolledLoop(b.constant(0), 1 << turns.size(),
                           [&](Value turn) { runTurn(round, turn); });
        ir::WaveBarrierOp::create(b);
        return Values();
      });
}
