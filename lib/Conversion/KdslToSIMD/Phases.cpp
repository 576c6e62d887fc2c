// One loop over the waves, and how values get from one such loop to the next.

#include "SimdGroup.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::simd;
using Values = SimdWave::Values;

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

void SimdGroup::addStorage(Value value) {
  Type type = getTypes(value).front();
  if (!isGroupUniform(value)) {
    slots[value] = reserve(waveBytes, getSize(type));
    return;
  }
  // If every item has exited, a cell is read without having been written.
  Value cell = cells[value] = allocate(type);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointAfterValue(cell);
  store(getPlaceholder(type), cell);
}

Value SimdGroup::getStorage(Value value) {
  if (Value cell = cells.lookup(value))
    return cell;
  return advance(waveMemory, slots.at(value));
}

void SimdGroup::readCells(ValueRange values) {
  for (Value value : values) {
    if (Value cell = cells.lookup(value)) {
      define(value, load(getTypes(value).front(), cell));
      definedOnce.insert(value);
    }
  }
}

/// Marks index arithmetic to be recomputed: a saved vector loses its `Line`.
void SimdGroup::noteRepeatable(Operation *op) {
  constexpr unsigned maxDepth = 16;
  if (op->getNumRegions() || !isPure(op) || hasNoInstruction(op))
    return;
  Value result = op->getResult(0);
  if (isa<FloatType>(result.getType()) ||
      !(isVarying(result) || isId(op) || isLocalPointer(result)))
    return;
  unsigned depth = 0;
  for (Value operand : op->getOperands()) {
    if (isVarying(operand) && !isRepeatable(operand))
      return;
    depth = std::max(depth, repeatable.lookup(operand));
  }
  if (depth < maxDepth)
    repeatable[result] = depth + 1;
}

/// Makes `value` available to later phases, adding to `saved` what the current
/// one must store for that.
void SimdGroup::keep(Value value, SmallVectorImpl<Value> &saved) {
  if (definedOnce.contains(value) || slots.contains(value) ||
      cells.contains(value) || localArrays.contains(value))
    return;
  if (!isRepeatable(value)) {
    addStorage(value);
    saved.push_back(value);
  } else if (kept.insert(value).second) {
    for (Value operand : value.getDefiningOp()->getOperands())
      keep(operand, saved);
  }
}

/// Defines a value of an earlier phase for the current wave.
void SimdGroup::restore(Value value) {
  if (definedOnce.contains(value) || !restored.insert(value).second)
    return;
  if (auto array = localArrays.find(value); array != localArrays.end())
    return define(value, advance(waveMemory, array->second));
  if (!isRepeatable(value))
    return define(value, load(getTypes(value).front(), getStorage(value)));
  for (Value operand : value.getDefiningOp()->getOperands())
    restore(operand);
  emit(value.getDefiningOp());
}

//===----------------------------------------------------------------------===//
// Phases
//===----------------------------------------------------------------------===//

/// Emits `op` outside the loop over waves, if it is the same for all of them.
bool SimdGroup::tryEmitOnce(Operation *op) {
  if (isa<ir::SharedArrayOp, ir::LocalArrayOp>(op))
    return true;
  // A turn of a loop with a barrier is one turn of all waves.
  if (auto idle = dyn_cast<ir::IdleOp>(op)) {
    emitIdle(idle, constant(i32, 0), constant(i32, 0));
    return true;
  }
  if (op->getNumRegions() || !isPure(op) || !isGroupUniform(op->getResult(0)) ||
      !llvm::all_of(op->getOperands(),
                    [&](Value in) { return definedOnce.contains(in); }))
    return false;
  emit(op);
  definedOnce.insert(op->getResult(0));
  return true;
}

bool SimdGroup::needsWaveCopy(const Handover::Copy &copy) const {
  auto from = slots.find(copy.from), to = slots.find(copy.to);
  return to != slots.end() &&
         (from == slots.end() || from->second != to->second);
}

/// Whether `value` is used after the phase that ends at `next`. That op's own
/// operands are handed over within the phase, unless they go through a cell.
static bool outlivesPhase(Value value, Operation *next, bool hasCell) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    if (user == next)
      return hasCell;
    return !next->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(
        next);
  });
}

void SimdGroup::emitPhase(ArrayRef<Operation *> ops, Operation *next,
                          MaskSlot members, const Handover &end) {
  SmallVector<Operation *> perWave;
  SmallVector<Value> saved;
  for (Operation *op : ops) {
    if (tryEmitOnce(op))
      continue;
    perWave.push_back(op);
    noteRepeatable(op);
    for (Value result : op->getResults())
      if (outlivesPhase(result, next, isGroupUniform(result)))
        keep(result, saved);
  }

  bool hasWork = !saved.empty() || end.ifTrue ||
                 !llvm::all_of(perWave, isMemoryEffectFree) ||
                 llvm::any_of(end.copies, [&](const Handover::Copy &copy) {
                   return needsWaveCopy(copy);
                 });
  if (hasWork)
    forEachWave([&] { runWave(perWave, saved, members, end); });

  readCells(saved);
  for (auto [from, to] : end.copies)
    if (Value cell = cells.lookup(to))
      store(getUniform(from), cell);
}

/// The values that `ops` and `end` take from earlier phases.
static SetVector<Value> findInputs(ArrayRef<Operation *> ops,
                                   ArrayRef<Value> handedOver) {
  SetVector<Value> used(handedOver.begin(), handedOver.end());
  DenseSet<Operation *> inside;
  for (Operation *top : ops) {
    top->walk([&](Operation *op) {
      inside.insert(op);
      used.insert_range(op->getOperands());
    });
  }
  used.remove_if([&](Value value) {
    Operation *owner = value.getDefiningOp();
    return inside.contains(owner ? owner
                                 : value.getParentBlock()->getParentOp());
  });
  return used;
}

void SimdGroup::runWave(ArrayRef<Operation *> ops, ArrayRef<Value> saved,
                        MaskSlot members, const Handover &end) {
  lines.clear();
  depths.clear();
  restored.clear();
  Values handedOver(end.condition ? 1 : 0, end.condition);
  for (const Handover::Copy &copy : end.copies)
    if (needsWaveCopy(copy))
      handedOver.push_back(copy.from);

  Value entering = loadMembers(members);
  Values nobody(2, constant(maskType, 0));
  Values masks = ifAny(entering, nobody, [&] {
    for (Value input : findInputs(ops, handedOver))
      restore(input);
    return emitOps(ops, nobody, [&] { return finishWave(saved, end); });
  });

  Value finishing = masks[0], chosen = masks[1];
  if (llvm::any_of(ops, [&](Operation *op) { return regions.mayExit(op); })) {
    Value address = advance(waveMemory, living);
    Value gone = make<arith::XOrIOp>(entering, finishing);
    store(make<arith::XOrIOp>(load(maskType, address), gone), address);
  }
  if (end.ifTrue)
    store(chosen, advance(waveMemory, *end.ifTrue));
  if (end.ifFalse)
    store(make<arith::XOrIOp>(finishing, chosen),
          advance(waveMemory, *end.ifFalse));
}

/// Gives the lanes that got this far, and those that meet the condition.
Values SimdGroup::finishWave(ArrayRef<Value> saved, const Handover &end) {
  for (Value value : saved)
    store(getAs(value, value).front(), getStorage(value));
  for (const Handover::Copy &copy : end.copies) {
    if (!needsWaveCopy(copy))
      continue;
    Value part = getAs(copy.from, copy.to).front();
    if (end.merges && isVarying(copy.to))
      storeBlended(part, getStorage(copy.to));
    else
      store(part, getStorage(copy.to));
  }
  return {mask, end.condition ? getLanesWhere(end.condition) : mask};
}
