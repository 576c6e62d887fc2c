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

#include "mlir/Dialect/SCF/IR/SCF.h"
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

/// The branch that all of the body's effects stand under, as at an array's
/// edge.
static scf::IfOp findGuard(Block &body) {
  auto guard = dyn_cast_if_present<scf::IfOp>(body.back().getPrevNode());
  bool isOnly =
      guard && guard.getNumResults() == 0 &&
      (!guard.elseBlock() || llvm::hasSingleElement(*guard.elseBlock())) &&
      llvm::all_of(body, [&](Operation &op) {
        return &op == guard || isMemoryEffectFree(&op);
      });
  return isOnly ? guard : nullptr;
}

/// Runs `body` on each list of arguments. Their accesses can merge only if no
/// branch stands between them, so a guard is tested for all at once, and leads
/// to `oneByOne` if it fails for any.
static void runTogether(GroupBuilder &b, Region &body, ArrayRef<Values> calls,
                        function_ref<void()> oneByOne) {
  scf::IfOp guard = findGuard(body.front());
  if (!guard) {
    for (const Values &arguments : calls)
      b.inlineBody(body, arguments);
    return;
  }
  SmallVector<IRMapping> copies(calls.size());
  Values conditions;
  for (auto [copy, arguments] : llvm::zip_equal(copies, calls)) {
    copy.map(body.getArguments(), arguments);
    for (Operation &op :
         llvm::make_range(body.front().begin(), guard->getIterator()))
      b.clone(op, copy);
    conditions.push_back(copy.lookupOrDefault(guard.getCondition()));
  }
  auto unguarded = [&] {
    for (IRMapping &copy : copies)
      for (Operation &op : guard.thenBlock()->without_terminator())
        b.clone(op, copy);
  };
  b.emitIf(b.all(conditions), unguarded, oneByOne);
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

  // The neighbours that a lane takes in one turn.
  Index run = unite(
      prefixWithin(bitsOf(own), columnBits,
                   std::min<unsigned>(b.machine.runBits(element),
                                      std::popcount(writer.registers()))));
  Layout reader = writer;
  std::copy_n(bitsOf(own & ~run).begin(), laneBits, reader.items.begin());
  Bits turns = bitsOf(reader.registers() & ~run);
  reader = reader.within(~unite(turns));

  llvm::SaveAndRestore release(b.top);
  Bits order = bitsOf(own);
  llvm::append_range(order, bitsOf(writer.shape & ~own));
  Stored stored{b.allocate(uint64_t(bytesOf(element)) << order.size()), element,
                Storage::swizzled(order, columnBits, element)};
  std::array<Value, 2> ofItem = b.locateItem(reader.items);

  auto runTurn = [&](Value round, Value turn) {
    // The arguments of the body for the elements of `part`, moved by `number`.
    auto listArguments = [&](const Layout &part, Value number,
                             const Bits &bits) {
      Elements elements = b.read(
          stored, part, b.spreadBits(number, stored.storage.placesOf(bits)));
      std::array<Value, 2> first = ofItem;
      for (auto [start, ofRound, ofNumber] :
           llvm::zip(first, b.locate(round, rounds), b.locate(number, bits)))
        start = arith::AddIOp::create(
            b, arith::AddIOp::create(b, start, ofRound), ofNumber);
      return llvm::map_to_vector(
          subsetsOf(part.registers()), [&](Index column) {
            return Values{elements(column), first[0], b.add(first[1], column)};
          });
    };
    runTogether(b, op.getBody(), listArguments(reader, turn, turns), [&] {
      Bits both = turns;
      both.append(bitsOf(run));
      b.emitRolledLoop(b.constant(0), 1 << std::popcount(run), [&](Value i) {
        Value number = arith::AddIOp::create(
            b, turn,
            arith::MulIOp::create(b, i, b.constant(1 << turns.size())));
        b.inlineBody(op.getBody(),
                     listArguments(reader.within(~run), number, both).front());
      });
    });
  };
  bool isStraight = llvm::none_of(op.getBody().front(), [](Operation &inner) {
    return inner.getNumRegions() != 0;
  });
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
