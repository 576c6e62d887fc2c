// Moves elements between registers and shared memory, and between layouts.

#include "GroupBuilder.h"

#include "kdsl/Dialect/Attributes.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

/// A larger matrix changes its layout in several rounds, where it can.
static constexpr uint64_t roundBytes = 8 << 10;

//===----------------------------------------------------------------------===//
// Units
//===----------------------------------------------------------------------===//

mlir::Type GroupBuilder::getUnitType(mlir::Type element, unsigned count) {
  if (bytesOf(element) >= 4 || (count == 1 && !element.isInteger(1)))
    return element;
  return getIntegerType(8 * std::min(bytesOf(element) * count, 4U));
}

Values GroupBuilder::pack(ValueRange elements, mlir::Type unit) {
  mlir::Type element = elements[0].getType();
  if (element == unit)
    return elements;
  unsigned count = bytesOf(unit) / bytesOf(element);
  Values units;
  for (; !elements.empty(); elements = elements.drop_front(count)) {
    ValueRange parts = elements.take_front(count);
    // Most units go from one memory to the next as they are.
    Value whole = origins.lookup(parts[0]).first;
    if (!whole || whole.getType() != unit ||
        llvm::any_of(llvm::seq(count), [&](unsigned i) {
          return origins.lookup(parts[i]) != std::pair(whole, i);
        }))
      for (auto [i, part] : llvm::enumerate(parts)) {
        Value bits = resize(
            reinterpret(part, getIntegerType(element.getIntOrFloatBitWidth())),
            unit);
        if (i != 0) {
          Value shift = arith::ConstantIntOp::create(*this, unit,
                                                     8 * bytesOf(element) * i);
          bits = arith::OrIOp::create(
              *this, whole, arith::ShLIOp::create(*this, bits, shift));
        }
        whole = bits;
      }
    units.push_back(whole);
  }
  return units;
}

Values GroupBuilder::unpack(ValueRange units, mlir::Type element) {
  mlir::Type unit = units[0].getType();
  if (element == unit)
    return units;
  Operation *last = &*std::prev(getInsertionPoint());
  Values elements;
  for (Value whole : units)
    for (unsigned i : llvm::seq(bytesOf(unit) / bytesOf(element))) {
      Value bits = whole;
      if (i != 0)
        bits =
            arith::ShRUIOp::create(*this, bits,
                                   arith::ConstantIntOp::create(
                                       *this, unit, 8 * bytesOf(element) * i));
      elements.push_back(reinterpret(
          resize(bits, getIntegerType(element.getIntOrFloatBitWidth())),
          element));
      origins[elements.back()] = {whole, i};
    }
  for (Operation &op :
       llvm::make_range(std::next(last->getIterator()), getInsertionPoint()))
    unpacking.push_back(&op);
  return elements;
}

static void noteAlignment(Operation *access, unsigned position, unsigned count,
                          mlir::Type unit) {
  if (uint64_t units = llvm::MinAlign(position, count); units > 1)
    access->setAttr(ir::alignmentName,
                    Builder(access).getI64IntegerAttr(units * bytesOf(unit)));
}

Values GroupBuilder::loadUnits(Value address, mlir::Type unit, unsigned count) {
  Values units;
  for (unsigned i : llvm::seq(count)) {
    units.push_back(ir::LoadOp::create(
        *this, unit,
        i ? advance(address, constant(i), bytesOf(unit)) : address));
    noteAlignment(units.back().getDefiningOp(), i, count, unit);
  }
  return units;
}

void GroupBuilder::storeUnits(ValueRange units, Value address) {
  for (auto [i, unit] : llvm::enumerate(units)) {
    Value place =
        i ? advance(address, constant(i), bytesOf(unit.getType())) : address;
    noteAlignment(ir::StoreOp::create(*this, unit, place), i, units.size(),
                  unit.getType());
  }
}

//===----------------------------------------------------------------------===//
// Shared memory
//===----------------------------------------------------------------------===//

static void align(ir::SharedArrayOp array, uint64_t alignment) {
  if (alignment > ir::SharedArrayOp::alignment)
    array->setAttr(ir::alignmentName,
                   Builder(array).getI64IntegerAttr(alignment));
}

/// Those with a large alignment come first, so that they need no padding.
ir::SharedArrayOp GroupBuilder::allocateApart(uint64_t bytes,
                                              uint64_t alignment) {
  InsertionGuard restore(*this);
  alignment > ir::SharedArrayOp::alignment ? setInsertionPoint(memory)
                                           : setInsertionPointAfter(memory);
  auto array = ir::SharedArrayOp::create(*this, "tiles", bytes, 1);
  array->setAttr(ir::uncheckedArrayName, getUnitAttr());
  align(array, alignment);
  return array;
}

Value GroupBuilder::allocate(uint64_t bytes, uint64_t alignment) {
  align(memory, alignment);
  top = llvm::alignTo(top, alignment);
  Value address = advance(memory, constant(top), 1);
  top += llvm::alignTo(bytes, ir::SharedArrayOp::alignment);
  if (top > memory.getCount()) {
    memory.setCount(top);
    // If the array turns out too large, the error points here.
    memory->setLoc(getLoc());
  }
  return address;
}

void GroupBuilder::emitHiddenBarrier() {
  ir::BarrierOp::create(*this)->setAttr(ir::hiddenBarrierName, getUnitAttr());
}

/// Of a run's own place, the bits that the item's cannot have are a constant to
/// add, which goes into the instruction. The rest take one register for each
/// of their values.
std::function<Value(Index)> GroupBuilder::locateRuns(const Stored &stored,
                                                     const Layout &layout,
                                                     Offset shift) {
  Offset own = join(spreadItem(stored.storage.placesOf(layout.items)), shift);
  return [=, this, starts = DenseMap<uint32_t, Value>()](Index index) mutable {
    uint32_t place = stored.storage.placeOf(index), flips = place & own.bits;
    unsigned bytes = bytesOf(stored.element);
    Value &start = starts[flips];
    if (!start)
      start = advance(stored.address, join(own, {constant(flips), flips}).value,
                      bytes);
    return advance(start, constant(place - flips), bytes);
  };
}

Elements GroupBuilder::read(const Stored &from, const Layout &layout,
                            Offset shift) {
  Bits run = prefixWithin(from.storage.run, layout.registers());
  unsigned count = 1 << run.size();
  mlir::Type unit = getUnitType(from.element, count);
  return [=, this, locate = locateRuns(from, layout, shift),
          known = DenseMap<Index, Value>()](Index index) mutable {
    index &= layout.registers();
    if (!known.contains(index)) {
      Index first = index & ~unite(run);
      Values units = loadUnits(locate(first), unit,
                               count * bytesOf(from.element) / bytesOf(unit));
      for (auto [i, element] : llvm::enumerate(unpack(units, from.element)))
        known[first | spread(run, i)] = element;
    }
    return known.at(index);
  };
}

void GroupBuilder::write(const Fragment &fragment, const Stored &to) {
  Bits run = prefixWithin(to.storage.run, fragment.layout.registers());
  emitForOwners(fragment.layout, [&] {
    auto locate = locateRuns(to, fragment.layout, {});
    for (Index first : subsetsOf(fragment.layout.registers() & ~unite(run))) {
      Values elements;
      for (unsigned i : llvm::seq(1U << run.size()))
        elements.push_back(fragment.at(first | spread(run, i)));
      Values units = pack(elements, getUnitType(to.element, elements.size()));
      storeUnits(units, locate(first));
    }
  });
}

Stored GroupBuilder::spill(const Fragment &fragment, const Reader &reader) {
  mlir::Type element = fragment.at(0).getType();
  Stored stored{allocate(uint64_t(bytesOf(element))
                         << std::popcount(fragment.layout.shape)),
                element,
                Storage::arrange(fragment.layout, reader, element, machine)};
  write(fragment, stored);
  return stored;
}

Fragment GroupBuilder::moveThroughShared(const Fragment &from,
                                         const Layout &to) {
  Index common = from.layout.registers() & to.registers(), part = to.shape;
  uint64_t bytes = bytesOf(from.at(0).getType());
  while (bytes << std::popcount(part) > roundBytes && common & part)
    part &= ~std::bit_floor(common & part);

  Fragment result{to};
  Reader reader{to.within(part), bitsOf(common & part)};
  for (Index round : subsetsOf(to.shape & ~part)) {
    llvm::SaveAndRestore release(top);
    emitHiddenBarrier();
    Stored stored = spill(
        Fragment::tabulate(from.layout.within(part),
                           [&](Index index) { return from.at(round | index); }),
        reader);
    emitHiddenBarrier();
    Elements elements = read(stored, reader.layout);
    for (Index index : subsetsOf(reader.layout.registers()))
      result.values[round | index] = elements(index);
  }
  return result;
}

Fragment GroupBuilder::move(Fragment from, const Layout &to) {
  Layout gathered = from.layout;
  for (unsigned laneBit : llvm::seq(machine.laneBits))
    if (!to.items[laneBit])
      gathered.items[laneBit] = 0;
  if (gathered != to)
    return moveThroughShared(from, to);
  for (unsigned laneBit : llvm::seq(machine.laneBits))
    if (from.layout.items[laneBit] != to.items[laneBit])
      from = gather(from, laneBit);
  return from;
}

//===----------------------------------------------------------------------===//
// Local memory
//===----------------------------------------------------------------------===//

Value GroupBuilder::allocateLocal(unsigned count, unsigned bytes) {
  InsertionGuard restore(*this);
  setInsertionPoint(memory);
  auto array = ir::LocalArrayOp::create(*this, "matrices", count, bytes);
  array->setAttr(ir::uncheckedArrayName, getUnitAttr());
  return array;
}

/// The table has a column for each input and one for the result, with 8 bytes
/// for each element.
Fragment
GroupBuilder::tabulateInLoop(const Layout &layout, ArrayRef<Elements> inputs,
                             mlir::Type result,
                             function_ref<Values(ValueRange)> element) {
  SmallVector<Index> indices = subsetsOf(layout.registers());
  unsigned count = indices.size(), width = inputs.size() + 1;
  if (!table)
    table = allocateLocal(0, 8).getDefiningOp<ir::LocalArrayOp>();
  table.setCount(std::max<uint64_t>(table.getCount(), count * width));
  auto cell = [&](size_t column, Value row) {
    return advance(table, add(row, column * count), 8);
  };
  auto put = [&](Value value, Value address) {
    storeUnits(pack(value, getUnitType(value.getType(), 1)), address);
  };
  auto get = [&](mlir::Type type, Value address) {
    return unpack(loadUnits(address, getUnitType(type, 1), 1), type)[0];
  };

  for (auto [column, input] : llvm::enumerate(inputs))
    for (auto [row, index] : llvm::enumerate(indices))
      put(input(index), cell(column, constant(row)));
  std::array<Value, 2> own = locateItem(layout.items);
  emitLoop(constant(0), count, {}, [&](Value row, ValueRange) {
    Values arguments;
    for (auto [column, input] : llvm::enumerate(inputs))
      arguments.push_back(get(input(0).getType(), cell(column, row)));
    for (auto [start, more] :
         llvm::zip(own, locate(row, bitsOf(layout.registers()))))
      arguments.push_back(arith::AddIOp::create(*this, start, more));
    for (Value value : element(arguments))
      put(value, cell(inputs.size(), row));
    return Values();
  });
  unsigned row = 0;
  return result
             ? Fragment::tabulate(
                   layout,
                   [&](Index) {
                     return get(result, cell(inputs.size(), constant(row++)));
                   })
             : Fragment();
}
