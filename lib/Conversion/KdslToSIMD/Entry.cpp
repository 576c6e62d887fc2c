// The function around a kernel: its arguments, its memory, and the loops over
// groups and waves.

#include "SimdGroup.h"
#include "Stretches.h"
#include "kdsl/Dialect/Attributes.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::simd;

static constexpr auto noWrap =
    arith::IntegerOverflowFlags::nsw | arith::IntegerOverflowFlags::nuw;

uint64_t SimdGroup::reserve(uint64_t &used, uint64_t bytes) {
  uint64_t start = llvm::alignTo(
      used, std::min<uint64_t>(llvm::bit_ceil(bytes), cpu::memoryAlignment));
  used = start + bytes;
  return start;
}

cpu::Layout SimdGroup::emitEntry() {
  b.setInsertionPointAfter(kernel);
  auto entry = func::FuncOp::create(
      b, (kernel.getName() + cpu::entrySuffix).str(),
      b.getFunctionType(SmallVector<Type>(4, pointerType), {}));
  for (unsigned index : llvm::seq(entry.getNumArguments()))
    entry.setArgAttr(index, LLVM::LLVMDialect::getNoAliasAttrName(),
                     b.getUnitAttr());
  entryBlock = entry.addEntryBlock();
  b.setInsertionPointToStart(entryBlock);
  groupMemory = entry.getArgument(2);
  allWavesMemory = entry.getArgument(3);
  waveStride = arith::ConstantOp::create(b, b.getI64IntegerAttr(0));
  if (regions.holdsBarrier(kernel))
    reserve(waveBytes, headerBytes);

  Value groups = groupRun = entry.getArgument(1);
  readLaunch(entry.getArgument(0), groups);
  placeArrays();
  Value count = load(i32, advance(groups, offsetof(cpu::GroupRun, count)));
  Value first = group[0];
  repeat(count, [&](Value index) {
    group[0] = make<arith::AddIOp>(first, index);
    emitGroup();
  });
  func::ReturnOp::create(b);

  waveBytes = llvm::alignTo(waveBytes, cpu::memoryAlignment);
  waveStride.setValueAttr(b.getI64IntegerAttr(waveBytes));
  eraseDeadCode(entry);
  outlineStretches(entry);
  return {cpu::formatVersion, lanes, wavesAreRows, groupBytes, waveBytes};
}

void SimdGroup::readLaunch(Value arguments, Value groups) {
  uint64_t used = 0;
  for (BlockArgument parameter : kernel.getArguments()) {
    Type type = getUniformType(parameter.getType());
    Value address = advance(arguments, reserve(used, getSize(type)));
    Value value = LLVM::LoadOp::create(b, type, address, 1);
    if (auto range = kernel.getArgAttrOfType<LLVM::ConstantRangeAttr>(
            parameter.getArgNumber(), LLVM::LLVMDialect::getRangeAttrName()))
      LLVM::AssumeOp::create(
          b, compare(arith::CmpIPredicate::ult, value,
                     constant(type, range.getUpper().getZExtValue())));
    define(parameter, value);
    definedOnce.insert(parameter);
  }

  for (unsigned d : llvm::seq(3)) {
    auto field = [&](size_t offset) {
      return load(i32, advance(groups, offset + d * sizeof(uint32_t)));
    };
    grid[d] = field(offsetof(cpu::GroupRun, grid));
    group[d] = field(offsetof(cpu::GroupRun, first));
    // The bound changes nothing, but shows LLVM that no id is negative.
    block[d] = make<arith::MinUIOp>(field(offsetof(cpu::GroupRun, block)),
                                    constant(i32, cpu::maxItemsPerGroup));
  }
  rowLength = block[0];
  rowCount = make<arith::MulIOp>(block[1], block[2]);
  if (!wavesAreRows) {
    rowLength = make<arith::MulIOp>(rowLength, rowCount);
    rowCount = constant(i32, 1);
  }
  wavesPerRow = make<arith::DivUIOp>(
      make<arith::AddIOp>(rowLength, constant(i32, lanes - 1)),
      constant(i32, lanes));
}

void SimdGroup::placeArrays() {
  // On the stack, LLVM can keep an array in registers.
  constexpr uint64_t maxStackBytes = 32 << 10;
  uint64_t stackBytes = 0;
  auto placeInGroup = [&](Value array, uint64_t bytes) {
    define(array, advance(groupMemory, reserve(groupBytes, bytes)));
    definedOnce.insert(array);
  };

  // A vector with one lane inside an array stays within these margins.
  uint64_t margin = lanes * sizeof(double);
  reserve(groupBytes, margin);
  SmallVector<Value> dynamicArrays;
  for (auto array : kernel.getOps<ir::SharedArrayOp>())
    if (ir::isDynamic(array))
      dynamicArrays.push_back(array);
    else
      placeInGroup(array, llvm::alignTo(array.getBytes(), array.alignment));
  reserve(groupBytes, margin);

  for (auto array : kernel.getOps<ir::LocalArrayOp>()) {
    uint64_t bytes = array.getBytes() * lanes;
    if (regions.holdsBarrier(kernel)) {
      localArrays[array] = reserve(waveBytes, bytes);
    } else if (stackBytes + bytes > maxStackBytes) {
      placeInGroup(array, bytes);
    } else {
      stackBytes += bytes;
      define(array, allocate(b.getI8Type(), bytes));
      definedOnce.insert(array);
    }
  }

  // The launch adds its bytes at the end, where they push the margin along.
  if (dynamicArrays.empty())
    return;
  Value start = advance(groupMemory, reserve(groupBytes, margin));
  for (Value array : dynamicArrays) {
    define(array, start);
    definedOnce.insert(array);
  }
}

void SimdGroup::emitLeaf(Operation *op) {
  if (!isa<ir::SharedArrayOp, ir::LocalArrayOp>(op))
    SimdWave::emitLeaf(op);
}

void SimdGroup::emitGroup() {
  if (!regions.holdsBarrier(kernel)) {
    walkRows([&](Value) {
      emitOps(getBodyOps(kernel.front()), {}, [] { return Values(); });
    });
    return;
  }
  walkRows([&](Value index) {
    Value memory = getWaveMemory(index);
    store(mask, advance(memory, living));
    store(resize(wave.row, b.getI16Type()), advance(memory, rowSlot));
    store(resize(wave.start, b.getI16Type()), advance(memory, startSlot));
  });
  emitBlock(kernel.front(), living, {});
}

Value SimdGroup::getWaveMemory(Value index) {
  // Must not be folded: `waveStride` is a placeholder that is set later.
  Value bytes = arith::MulIOp::create(b, resize(index, i64), waveStride);
  return advance(allWavesMemory, bytes, 1);
}

/// Emits a do-while loop. LLVM would rotate a while loop into that form itself,
/// but its loop rotation takes quadratic time for many loops in a row.
void SimdGroup::repeat(Value count, function_ref<void(Value)> body) {
  if (matchPattern(count, m_One()))
    return body(constant(i32, 0));
  auto run = [&](OpBuilder &, Location, ValueRange index) {
    body(index.front());
    Value next = make<arith::AddIOp>(index.front(), constant(i32, 1), noWrap);
    scf::ConditionOp::create(b, compare(arith::CmpIPredicate::ult, next, count),
                             next);
  };
  auto again = [&](OpBuilder &, Location, ValueRange index) {
    scf::YieldOp::create(b, index);
  };
  scf::WhileOp::create(b, i32, constant(i32, 0), run, again);
}

void SimdGroup::enterWave(Value row, Value start) {
  wave = {row, start,
          make<arith::MinUIOp>(make<arith::SubIOp>(rowLength, start),
                               constant(i32, lanes))};
}

void SimdGroup::walkRows(function_ref<void(Value)> body) {
  Value width = constant(i32, lanes);
  repeat(rowCount, [&](Value row) {
    repeat(wavesPerRow, [&](Value column) {
      enterWave(row, make<arith::MulIOp>(column, width, noWrap));
      Value absent = make<arith::SubIOp>(width, wave.itemCount);
      mask = make<arith::ShRUIOp>(constant(maskType, -1),
                                  resize(absent, maskType));
      body(make<arith::AddIOp>(make<arith::MulIOp>(row, wavesPerRow), column));
    });
  });
}

void SimdGroup::forEachWave(function_ref<void()> body) {
  repeat(make<arith::MulIOp>(rowCount, wavesPerRow), [&](Value index) {
    waveMemory = getWaveMemory(index);
    auto recall = [&](uint64_t slot) {
      return resize(load(b.getI16Type(), advance(waveMemory, slot)), i32);
    };
    enterWave(recall(rowSlot), recall(startSlot));
    body();
  });
}
