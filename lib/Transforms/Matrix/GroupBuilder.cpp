// Arithmetic, control flow, and the places of items.

#include "GroupBuilder.h"

#include "kdsl/Dialect/Attributes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;
using enum arith::CmpIPredicate;

GroupBuilder::GroupBuilder(func::FuncOp kernel, const Machine &machine)
    : ImplicitLocOpBuilder(kernel.getLoc(), kernel.getContext()),
      machine(machine) {
  setInsertionPointToStart(&kernel.front());
  memory = ir::SharedArrayOp::create(*this, "matrices", 0, 1);
  memory->setAttr(ir::uncheckedArrayName, getUnitAttr());
  lane = realLane = ir::LaneIdOp::create(*this);
  wave = ir::WaveIdOp::create(*this);
  prologueEnd = constant(0).getDefiningOp();
}

void GroupBuilder::finish() {
  prologueEnd->erase();
  for (Operation *op : llvm::reverse(unpacking))
    if (op->use_empty())
      op->erase();
  if (memory->use_empty())
    memory.erase();
}

Value GroupBuilder::constant(int64_t value) {
  return arith::ConstantIntOp::create(*this, value, 64);
}

Value GroupBuilder::word(int32_t value) {
  return arith::ConstantIntOp::create(*this, value, 32);
}

Value GroupBuilder::zero(mlir::Type type) {
  return arith::ConstantOp::create(*this, getZeroAttr(type));
}

Value GroupBuilder::add(Value a, int64_t b) {
  return b ? arith::AddIOp::create(*this, a, constant(b)) : a;
}

Value GroupBuilder::compare(arith::CmpIPredicate predicate, Value a, Value b) {
  return arith::CmpIOp::create(*this, predicate, a, b);
}

Value GroupBuilder::all(ValueRange conditions) {
  Value result = conditions.front();
  for (Value next : conditions.drop_front())
    result = arith::SelectOp::create(*this, result, next, zero(getI1Type()));
  return result;
}

Value GroupBuilder::isMultiple(Value count, int64_t of) {
  return compare(eq, arith::AndIOp::create(*this, count, constant(of - 1)),
                 constant(0));
}

Value GroupBuilder::advance(Value address, Value count, unsigned bytes) {
  return ir::OffsetOp::create(*this, address, count, bytes);
}

void GroupBuilder::emitIf(Value condition, function_ref<void()> whenTrue,
                          function_ref<void()> whenFalse) {
  auto branch = scf::IfOp::create(*this, condition, bool(whenFalse));
  InsertionGuard restore(*this);
  setInsertionPoint(branch.thenYield());
  whenTrue();
  if (!whenFalse)
    return;
  setInsertionPoint(branch.elseYield());
  whenFalse();
}

Values GroupBuilder::emitLoop(Value first, unsigned count, ValueRange state,
                              function_ref<Values(Value, ValueRange)> body) {
  Values initial = {first};
  llvm::append_range(initial, state);
  auto test = [&](OpBuilder &, Location, ValueRange now) {
    scf::ConditionOp::create(*this, compare(slt, now[0], constant(count)), now);
  };
  auto step = [&](OpBuilder &, Location, ValueRange now) {
    Values next = body(now[0], now.drop_front());
    next.insert(next.begin(), add(now[0], 1));
    scf::YieldOp::create(*this, next);
  };
  auto loop = scf::WhileOp::create(*this, ValueRange(initial).getTypes(),
                                   initial, test, step);
  return loop.getResults().drop_front();
}

void GroupBuilder::emitRolledLoop(Value first, unsigned count,
                                  function_ref<void(Value)> body) {
  emitLoop(first, count, {}, [&](Value turn, ValueRange) {
    body(turn);
    return Values();
  });
  if (machine.chip.vendor != Chip::Vendor::NVIDIA)
    return;
  auto never = LLVM::LoopUnrollAttr::get(getContext(), getBoolAttr(true), {},
                                         {}, {}, {}, {}, {});
  std::prev(getInsertionPoint())
      ->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                       getContext(), {}, {}, {}, never, {}, {},
                                       {}, {}, {}, {}, {}, {}, {}, {}, {}));
}

Values GroupBuilder::inlineBody(Region &body, ValueRange arguments) {
  IRMapping copies;
  copies.map(body.getArguments(), arguments);
  for (Operation &op : body.front().without_terminator())
    clone(op, copies);
  return llvm::map_to_vector(
      body.front().back().getOperands(),
      [&](Value value) { return copies.lookupOrDefault(value); });
}

/// LLVM neither moves an exchange between lanes, nor knows what it gives.
void GroupBuilder::emitInPlace(function_ref<void()> body) {
  if (!machine.isNative())
    return body();
  Value neighbour = arith::XOrIOp::create(
      *this, ir::LocalIdOp::create(*this, ir::Dimension::X), constant(1));
  Value item =
      resize(exchange(resize(neighbour, getI32Type()), 0), getI64Type());
  llvm::SaveAndRestore<Value> ownZero(
      hiddenZero,
      arith::ShRUIOp::create(*this, item, constant(machine.itemBits)));
  item =
      arith::AndIOp::create(*this, item, constant((1 << machine.itemBits) - 1));
  llvm::SaveAndRestore<Value> ownLane(
      lane, arith::AndIOp::create(*this, item,
                                  constant((1 << machine.laneBits) - 1)));
  llvm::SaveAndRestore<Value> ownWave(
      wave, arith::ShRUIOp::create(*this, item, constant(machine.laneBits)));
  body();
}

void GroupBuilder::emitSparingly(function_ref<void()> body) {
  savesRegisters ? emitInPlace(body) : body();
}

/// Bits that move by the same distance share one mask and one shift.
Offset GroupBuilder::spreadBits(Value number, ArrayRef<uint32_t> images) {
  std::map<int, uint32_t> masks;
  for (auto [from, image] : llvm::enumerate(images))
    for (uint32_t to : bitsOf(image))
      masks[std::countr_zero(to) - int(from)] |= 1 << from;
  Offset result{constant(0)};
  for (auto [distance, mask] : masks) {
    Offset part{number, distance < 0 ? mask >> -distance : mask << distance};
    if (mask + 1 != 1U << images.size())
      part.value = arith::AndIOp::create(*this, part.value, constant(mask));
    if (distance < 0)
      part.value =
          arith::ShRUIOp::create(*this, part.value, constant(-distance));
    else if (distance > 0)
      part.value = arith::ShLIOp::create(*this, part.value, constant(distance));
    result = join(result, part);
  }
  return result;
}

Offset GroupBuilder::spreadItem(ArrayRef<uint32_t> images) {
  Offset ofLane = spreadBits(lane, images.take_front(machine.laneBits));
  return join(ofLane, spreadBits(wave, images.drop_front(machine.laneBits)));
}

Offset GroupBuilder::spreadWave(ArrayRef<uint32_t> images) {
  if (!uniformWave) {
    InsertionGuard restore(*this);
    moveToPrologue();
    Value own = resize(ir::WaveIdOp::create(*this), getI32Type());
    uniformWave =
        resize(ir::ActiveLanePermuteOp::create(*this, own, word(0), own),
               getI64Type());
  }
  return spreadBits(uniformWave, images);
}

/// An exclusive or, but later passes see more in a sum.
Offset GroupBuilder::join(Offset a, Offset b) {
  if (!a.bits || !b.bits)
    return b.bits ? b : a;
  if (a.bits & b.bits)
    return {arith::XOrIOp::create(*this, a.value, b.value), a.bits | b.bits};
  return {arith::AddIOp::create(*this, a.value, b.value,
                                arith::IntegerOverflowFlags::nsw),
          a.bits | b.bits};
}

std::array<Value, 2> GroupBuilder::locate(Value number, ArrayRef<Index> bits) {
  auto [rows, columns] = splitAxes(bits);
  return {spreadBits(number, rows).value, spreadBits(number, columns).value};
}

std::array<Value, 2> GroupBuilder::locateItem(ArrayRef<Index> bits) {
  auto [rows, columns] = splitAxes(bits);
  return {spreadItem(rows).value, spreadItem(columns).value};
}

void GroupBuilder::emitForOwners(const Layout &layout,
                                 function_ref<void()> body) {
  Bits copies;
  for (auto [position, bit] : llvm::enumerate(layout.items))
    copies.push_back(bit ? 0 : 1 << position);
  if (!unite(copies))
    return body();
  Value copy = spreadItem(copies).value;
  emitIf(compare(eq, copy, constant(0)), body);
}

Value GroupBuilder::exchange(Value value, unsigned laneBit) {
  Value other = arith::XOrIOp::create(*this, realLane, constant(1 << laneBit));
  return ir::ActiveLanePermuteOp::create(*this, value,
                                         resize(other, getI32Type()), value);
}

Fragment GroupBuilder::gather(const Fragment &fragment, unsigned laneBit) {
  Fragment result{fragment.layout};
  Index bit = std::exchange(result.layout.items[laneBit], 0);
  Value own = arith::AndIOp::create(*this, realLane, constant(1 << laneBit));
  Value isLow = compare(eq, own, constant(0));
  for (Index index : subsetsOf(fragment.layout.registers())) {
    Value mine = fragment.at(index), theirs = exchange(mine, laneBit);
    result.values[index] = arith::SelectOp::create(*this, isLow, mine, theirs);
    result.values[index | bit] =
        arith::SelectOp::create(*this, isLow, theirs, mine);
  }
  return result;
}

Value GroupBuilder::reinterpret(Value value, mlir::Type type) {
  return value.getType() == type ? value
                                 : arith::BitcastOp::create(*this, type, value);
}

Value GroupBuilder::resize(Value integer, mlir::Type type) {
  if (integer.getType() == type)
    return integer;
  if (integer.getType().getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return arith::ExtUIOp::create(*this, type, integer);
  return arith::TruncIOp::create(*this, type, integer);
}
