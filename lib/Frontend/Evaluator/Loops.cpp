// Loops: unrolled, run at compile time, or emitted as `scf.while`.

#include "Counters.h"
#include "Interpreter.h"

#include "../Semantics/Arrays.h"
#include "../Semantics/Containers.h"
#include "../Semantics/Merge.h"
#include "../Semantics/Numbers/Arithmetic.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SmallBitVector.h"

namespace kdsl::frontend {

using Kind = Value::Kind;

/// Finds the types of a loop's variables by emitting it. If the body changes
/// one, that attempt is dropped, and the next starts from the wider type. The
/// first attempt takes integer literals for the constants that they are in the
/// first iteration, so that in `h = h * 31 + x` a literal `h` adapts to `x`.
class Interpreter::LoopEmitter {
public:
  LoopEmitter(Interpreter &interpreter, const ast::Stmt &loop, ast::Block body,
              Counting counting);

  /// `runs` says that there is certainly a first iteration.
  void emit(bool runs);

private:
  Counters enterBlock(mlir::Block *block);
  Counters assignVariables(mlir::ValueRange values);
  SmallVector<mlir::Value> holeValues(const Counters &counters,
                                      ArrayRef<Variable> variables);
  bool emitAttempt();
  void emitBody(const Counters &counters);
  bool widenShapes();
  void postponeDoubles(std::vector<Value> &wider);
  bool leaveFirstIteration();
  void createOp();

  Interpreter &interpreter;
  Context &context;
  Frame &frame;
  const ast::Stmt &loop;
  ast::Block body;
  Counting counting;

  /// The variables that the loop carries; each of these is parallel to `slots`.
  SmallVector<unsigned> slots;
  std::vector<Variable> atEntry, atEnd;
  std::vector<Value> shapes;
  /// Those whose local arrays the body is known to use.
  llvm::SmallBitVector keepsArrays;
  bool foundKeptArray = false;

  /// Of the latest attempt.
  SmallVector<mlir::Type> types;
  mlir::Block *head = nullptr, *tail = nullptr;
  Counters advanced;
  bool isEndless = false;
};

Interpreter::LoopEmitter::LoopEmitter(Interpreter &interpreter,
                                      const ast::Stmt &loop, ast::Block body,
                                      Counting counting)
    : interpreter(interpreter), context(interpreter.context),
      frame(interpreter.frame), loop(loop), body(body),
      counting(std::move(counting)) {
  for (const Write &write : frame.scope.summaryOf(loop).writes) {
    if (!write.carried && !frame.scope.isCaptured(write.slot))
      continue;
    slots.push_back(write.slot);
    shapes.push_back(
        firstIterationShape(context, frame.variables[write.slot].value));
  }
  // The flags are expected to stay constant.
  for (Flow which : {Flow::Breaking, Flow::Returning, Flow::Result}) {
    slots.push_back(frame.slotOf(which));
    shapes.push_back(interpreter.flow(which));
  }
  for (unsigned slot : slots)
    atEntry.push_back(frame.variables[slot]);
  keepsArrays.resize(slots.size());
}

/// Unpacks the loop's state into the frame, and gives the counters.
Counters Interpreter::LoopEmitter::assignVariables(mlir::ValueRange values) {
  Counters counters;
  for (const Number &initial : counting.initial)
    counters.push_back(Number::computed(initial.type, values[counters.size()]));
  values = values.drop_front(counters.size());
  for (const Write &write : frame.scope.summaryOf(loop).writes)
    frame.variables[write.slot] = {Kind::Dead};
  for (auto [slot, shape, entry] : llvm::zip(slots, shapes, atEntry))
    frame.variables[slot] = {fillHoles(context, shape, values),
                             entry.mayBeUnassigned()};
  return counters;
}

Counters Interpreter::LoopEmitter::enterBlock(mlir::Block *block) {
  block->addArguments(types, SmallVector(types.size(), context.location()));
  context.kernel().operationCount += types.size();
  return assignVariables(block->getArguments());
}

SmallVector<mlir::Value>
Interpreter::LoopEmitter::holeValues(const Counters &counters,
                                     ArrayRef<Variable> variables) {
  SmallVector<mlir::Value> values;
  for (const Number &counter : counters)
    values.push_back(materialize(context, counter));
  for (auto [shape, variable] : llvm::zip(shapes, variables))
    appendHoleValues(context, shape, variable.value, values);
  return values;
}

/// False if the loop's condition never holds.
bool Interpreter::LoopEmitter::emitAttempt() {
  types.clear();
  for (const Number &counter : counting.initial)
    types.push_back(irType(context, counter.kind()));
  for (const Value &shape : shapes)
    appendHoleTypes(context, shape, types);

  {
    KernelBuilder::BlockScope scope(context.kernel());
    Counters counters = enterBlock(head = scope.block());
    Term isBreaking{context, *interpreter.flow(Flow::Breaking).number()};
    Value holds = conditional(
        context, !isBreaking,
        [&]() -> Value {
          Number hasNext = counting.hasNext(counters);
          isEndless = hasNext.equals(1);
          return hasNext;
        },
        []() -> Value { return Number::ofBool(false); });
    if (holds.equals(0))
      return false;
    context.create<mlir::scf::ConditionOp>(
        materialize(context, *holds.number()), head->getArguments());
  }

  KernelBuilder::BlockScope scope(context.kernel());
  emitBody(enterBlock(tail = scope.block()));
  return true;
}

/// Appends the local arrays in `value` that a run-time loop has made.
static void findArraysOfLoops(const Value &value, std::vector<Array> &arrays) {
  if (const auto *array = value.as<Array>(); array && !array->origins.empty())
    arrays.push_back(*array);
  else if (const auto *tuple = value.as<Tuple>())
    for (const Value &item : tuple->items)
      findArraysOfLoops(item, arrays);
}

void Interpreter::LoopEmitter::emitBody(const Counters &counters) {
  KernelBuilder &kernel = context.kernel();
  llvm::SaveAndRestore depth(kernel.loopDepth, kernel.loopDepth + 1);
  llvm::SaveAndRestore outerArrays(kernel.keptArrays);
  std::vector<std::vector<Array>> arriving(slots.size());
  for (auto [i, slot] : llvm::enumerate(slots)) {
    findArraysOfLoops(frame.variables[slot].value, arriving[i]);
    if (keepsArrays[i])
      llvm::append_range(kernel.keptArrays, arriving[i]);
  }

  interpreter.proceed();
  if (const auto *stmt = llvm::dyn_cast<ast::For>(&loop))
    interpreter.assign(*stmt->target, counting.item
                                          ? counting.item(counters.front())
                                          : counters.front());
  interpreter.execute(body);
  advanced = counting.advance(counters);

  atEnd.clear();
  std::vector<Array> leaving;
  for (unsigned slot : slots) {
    atEnd.push_back(interpreter.isUnreachable() ? Variable{Kind::Dead}
                                                : frame.variables[slot]);
    findArraysOfLoops(atEnd.back().value, leaving);
  }
  auto isUsed = [&](const Array &array) {
    return !array.base.use_empty() ||
           std::ranges::count(leaving, array.base, &Array::base);
  };
  for (auto [i, arrays] : llvm::enumerate(arriving))
    if (!keepsArrays[i] && llvm::any_of(arrays, isUsed))
      keepsArrays[i] = foundKeptArray = true;
}

/// The precision of a typed float or complex number.
static std::optional<ScalarKind> precisionOf(const Value &shape) {
  const Number *number = shape.number();
  if (!number || number->type.open || number->isIntegral())
    return std::nullopt;
  return partOf(number->kind());
}

/// A variable may have become float64 only because another one was still an
/// integer, which has now turned out to be float32. It gets another attempt.
void Interpreter::LoopEmitter::postponeDoubles(std::vector<Value> &wider) {
  auto becomes = [&](size_t i, ScalarKind precision) {
    return !precisionOf(shapes[i]) && precisionOf(wider[i]) == precision;
  };
  auto all = llvm::seq(shapes.size());
  if (llvm::none_of(all,
                    [&](size_t i) { return becomes(i, ScalarKind::Float32); }))
    return;
  for (size_t i : all)
    if (becomes(i, ScalarKind::Float64))
      wider[i] = shapes[i];
  for (auto &[inner, remembered] : context.kernel().loopShapes)
    for (Value &shape : remembered)
      if (precisionOf(shape) == ScalarKind::Float64)
        shape = {};
}

/// False if the shapes already held what the body ends with.
bool Interpreter::LoopEmitter::widenShapes() {
  std::vector<Value> wider;
  for (auto [shape, end] : llvm::zip(shapes, atEnd))
    // Ignore a poisoned value, or the next attempt would not report its error.
    wider.push_back(end.value.is(Kind::Poisoned)
                        ? shape
                        : mergeShapes(context, shape, end.value));
  postponeDoubles(wider);
  bool changed = !llvm::equal(wider, shapes, isSameShape);
  shapes = std::move(wider);
  return std::exchange(foundKeptArray, false) || changed;
}

/// False if no variable was still taken for a constant.
bool Interpreter::LoopEmitter::leaveFirstIteration() {
  bool changed = false;
  for (auto [slot, shape] : llvm::zip(slots, shapes)) {
    if (slot >= frame.slotOf(Flow::Skipping))
      break;
    Value general = loopShape(context, shape);
    changed |= !isSameShape(general, shape);
    shape = std::move(general);
  }
  return changed;
}

void Interpreter::LoopEmitter::createOp() {
  KernelBuilder &kernel = context.kernel();
  auto op = context.create<mlir::scf::WhileOp>(
      types, holeValues(counting.initial, atEntry));
  kernel.adopt(op.getBefore(), head);
  kernel.adopt(op.getAfter(), tail);
  assignVariables(op.getResults());

  mlir::OpBuilder::InsertionGuard guard(kernel.builder);
  kernel.builder.setInsertionPointToEnd(tail);
  context.create<mlir::scf::YieldOp>(holeValues(advanced, atEnd));
}

void Interpreter::LoopEmitter::emit(bool runs) {
  llvm::SaveAndRestore sawBreak(interpreter.sawBreak, false);
  std::vector<Value> &remembered =
      context.kernel().loopShapes[{context.active.copy, &loop}];
  for (auto [shape, earlier] : llvm::zip(shapes, remembered))
    if (earlier.number() && !earlier.number()->known)
      shape = mergeShapes(context, shape, earlier);

  // This ends, since a shape can widen only a few times.
  size_t reported = context.diagnostics.size();
  for (;; context.diagnostics.truncate(reported)) {
    llvm::SaveAndRestore depth(interpreter.loopDepth,
                               interpreter.loopDepth + 1);
    bool isEntered = emitAttempt(), hasWidened = isEntered && widenShapes();
    if (leaveFirstIteration() || hasWidened)
      continue;
    if (isEntered)
      break;
    for (auto [slot, entry] : llvm::zip(slots, atEntry))
      frame.variables[slot] = entry;
    return;
  }
  remembered = shapes;
  createOp();

  for (auto [slot, end] : llvm::zip(slots, atEnd)) {
    if (end.value.is(Kind::Poisoned))
      frame.variables[slot] = end;
    else if (runs || isEndless)
      frame.variables[slot].isPartial = end.mayBeUnassigned();
  }
  if (isEndless && !interpreter.sawBreak) {
    if (interpreter.flow(Flow::Returning).equals(0))
      return interpreter.markUnreachable();
    interpreter.flow(Flow::Returning) = Number::ofBool(true);
  }
  interpreter.leaveLoop();
}

/// Of the jumps inside a loop, only a `return` has an effect after it.
void Interpreter::leaveLoop() {
  flow(Flow::Skipping) = flow(Flow::Returning);
  flow(Flow::Breaking) = loopDepth || isUnreachable() ? flow(Flow::Returning)
                                                      : Number::ofBool(false);
}

void Interpreter::unroll(const ast::Stmt &loop, ast::Block body,
                         llvm::function_ref<bool(Int128)> hasNext,
                         llvm::function_ref<void(Int128)> enter) {
  auto writes = frame.scope.summaryOf(loop).writes;
  for (Write &write : writes)
    write.liveAfter = write.liveAtLoop = write.carried;
  {
    llvm::SaveAndRestore depth(loopDepth, loopDepth + 1);
    llvm::SaveAndRestore outerBreak(sawBreak);
    llvm::SaveAndRestore copy(context.active.copy);
    unsigned errors = context.diagnostics.errorCount();
    for (Int128 i = 0;; ++i) {
      flow(Flow::Skipping) = flow(Flow::Breaking);
      // Each further iteration would repeat an error.
      if (context.diagnostics.errorCount() != errors)
        throw Failure();
      if (isCertainlySkipping() || !hasNext(i))
        break;
      context.active.copy = llvm::hash_combine(copy.get(), &loop, uint64_t(i));
      unlessSkipping(writes, [&] {
        enter(i);
        execute(body);
      });
    }
  }
  leaveLoop();
}

void Interpreter::visit(const ast::While &stmt) {
  if (!context.active.emits)
    return unroll(
        stmt, stmt.body,
        [&](Int128) { return evaluateCondition(*stmt.condition).equals(1); },
        [](Int128) {});
  Counting counting{
      {},
      [&](const Counters &) { return evaluateCondition(*stmt.condition); },
      [](const Counters &none) { return none; }};
  auto place = context.at(stmt.condition->range);
  LoopEmitter(*this, stmt, stmt.body, counting).emit(/*runs=*/false);
}

void Interpreter::visit(const ast::For &stmt) {
  Value iterable = evaluate(*stmt.iterable);
  auto place = context.at(stmt.iterable->range);
  if (const auto *pipeline = iterable.as<Pipeline>()) {
    if (!pipeline->steps.known || pipeline->steps.integer > 0)
      LoopEmitter(*this, stmt, stmt.body, countThrough(context, *pipeline))
          .emit(/*runs=*/pipeline->steps.known);
    return;
  }
  if (iterable.is(Value::Kind::Rows) ||
      (iterable.as<Array>() && !iterable.as<Array>()->shape.empty())) {
    Rows rows = rowsOf(context, iterable);
    Range positions{Number::literal(0), rows.count, Number::literal(1)};
    if (positions.stop.equals(0))
      return;
    Counting counting = countThrough(context, positions);
    counting.item = [&](const Number &position) {
      return rows.item(context, position);
    };
    return LoopEmitter(*this, stmt, stmt.body, counting)
        .emit(/*runs=*/positions.isKnown());
  }
  const auto *range = iterable.as<Range>();
  if (context.active.emits && range && !range->unrolled) {
    if (!range->isKnown() || range->size() != 0)
      LoopEmitter(*this, stmt, stmt.body, countThrough(context, *range))
          .emit(/*runs=*/range->isKnown());
    return;
  }

  Int128 count = iterationCount(context, iterable);
  if (context.active.emits)
    context.limit(std::min<Int128>(count, UINT64_MAX), maxUnroll,
                  "iterations of an unrolled loop");
  // A list may grow or shrink meanwhile.
  unroll(
      stmt, stmt.body, [&](Int128 i) { return i < *lengthOf(iterable); },
      [&](Int128 i) {
        context.spend(1);
        assign(*stmt.target, iterationItem(iterable, i));
      });
}

} // namespace kdsl::frontend
