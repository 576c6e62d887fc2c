// Simple statements, and recovery from an error in any statement.

#include "Calls.h"
#include "Interpreter.h"
#include "Session.h"

#include "../Builtins/Builtins.h"
#include "../Semantics/Coercion.h"
#include "../Semantics/Containers.h"
#include "../Semantics/Operators.h"
#include "../Semantics/Text.h"

namespace kdsl::frontend {

using Kind = Value::Kind;
using llvm::cast;
using llvm::dyn_cast;

void Interpreter::execute(const ast::Stmt &stmt) {
  auto place = context.at(stmt.range);
  auto level = context.descend();
  llvm::SaveAndRestore<StringRef> name(context.assignedName, "");
  // The loads of a called function belong to the caller's statement as well.
  std::optional<llvm::SaveAndRestore<size_t>> loads;
  if (KernelBuilder *kernel = context.kernelBuilder)
    loads.emplace(kernel->settledLoads, kernel->loads);

  try {
    dispatch(stmt);
  } catch (const Failure &) {
    if (context.diagnostics.isFull())
      throw Abort();
    // A factory that went on could loop for ever on what it failed to compute.
    if (function && !context.active.emits)
      throw;
    for (const Write &write : frame.scope.summaryOf(stmt).writes)
      frame.variables[write.slot] = {Kind::Poisoned};
    proceed();
  }
}

void Interpreter::dispatch(const ast::Stmt &stmt) {
  using Stmt = ast::Stmt::Kind;
  switch (stmt.kind) {
  case Stmt::Expression:
    evaluate(*cast<ast::ExpressionStmt>(stmt).value);
    return;
  case Stmt::Assign:
    return visit(cast<ast::Assign>(stmt));
  case Stmt::AugmentedAssign:
    return visit(cast<ast::AugmentedAssign>(stmt));
  case Stmt::If:
    return visitBranches(cast<ast::If>(stmt), cast<ast::If>(stmt).branches);
  case Stmt::While:
    return visit(cast<ast::While>(stmt));
  case Stmt::For:
    return visit(cast<ast::For>(stmt));
  case Stmt::Break:
    sawBreak = true;
    return jump(/*leavesLoop=*/true);
  case Stmt::Continue:
    return jump(/*leavesLoop=*/false);
  case Stmt::Return:
    return visit(cast<ast::Return>(stmt));
  case Stmt::Pass:
    return;
  case Stmt::Assert:
    return visit(cast<ast::Assert>(stmt));
  case Stmt::FunctionDef:
    return visit(cast<ast::FunctionDef>(stmt));
  case Stmt::ClassDef:
    return visit(cast<ast::ClassDef>(stmt));
  case Stmt::Import:
    return visit(cast<ast::Import>(stmt));
  case Stmt::ImportFrom:
    return visit(cast<ast::ImportFrom>(stmt));
  }
}

void Interpreter::bind(StringRef name, const Value &value) {
  frame.variables[*frame.scope.find(name)] = {applyRules(context, value)};
}

/// Marks a literal in a reassigned variable, such as `s = 0` before a sum, so
/// that it does not narrow to the type of the first value combined with it.
void Interpreter::startVariable(unsigned slot) {
  Value &value = frame.variables[slot].value;
  if (frame.emits && frame.scope.isReassigned(slot))
    value = frontend::startVariable(context, value);
}

void Interpreter::assign(const ast::Expr &target, const Value &value) {
  auto place = context.at(target.range);
  if (const auto *name = dyn_cast<ast::Name>(&target))
    return bind(name->text, value);
  const auto *tuple = dyn_cast<ast::Tuple>(&target);
  if (!tuple)
    return store(target, [&] { return value; }, nullptr);
  std::vector<Value> items = unpack(context, value, tuple->items.size());
  for (auto [item, part] : llvm::zip(tuple->items, items))
    assign(*item, part);
}

/// Replaces the parts of `value` that go to names defined with -D.
Value Interpreter::applyDefinitions(const ast::Expr &target, Value value) {
  if (const auto *name = dyn_cast<ast::Name>(&target))
    if (const std::string *text = context.session.useDefinition(name->text))
      return evaluateText(("<-D " + name->text + ">").str(), *text);
  const auto *tuple = dyn_cast<ast::Tuple>(&target);
  if (!tuple || lengthOf(value) != tuple->items.size())
    return value;
  std::vector<Value> items = iterate(context, {value, target.range});
  for (auto [item, part] : llvm::zip(tuple->items, items))
    part = applyDefinitions(*item, part);
  return makeTuple(context, std::move(items));
}

/// Evaluates `source` so that a new array takes the name that it is assigned
/// to, in `a, b = x, y` too.
static Value
evaluateFor(Context &context, const ast::Expr &target, const ast::Expr &source,
            llvm::function_ref<Value(const ast::Expr &)> evaluate) {
  const auto *targets = dyn_cast<ast::Tuple>(&target),
             *sources = dyn_cast<ast::Tuple>(&source);
  if (!targets || !sources || targets->items.size() != sources->items.size() ||
      llvm::any_of(sources->items, llvm::IsaPred<ast::Starred>)) {
    const auto *name = dyn_cast<ast::Name>(&target);
    context.assignedName = name ? name->text : "";
    return evaluate(source);
  }
  auto place = context.at(source.range);
  std::vector<Value> items;
  for (auto [to, from] : llvm::zip_equal(targets->items, sources->items))
    items.push_back(evaluateFor(context, *to, *from, evaluate));
  return makeTuple(context, std::move(items));
}

void Interpreter::visit(const ast::Assign &stmt) {
  Annotation annotation = evaluateAnnotation(
      context.active.rules == Rules::Cuda ? nullptr : stmt.annotation);
  if (!stmt.value)
    return;
  Value value =
      evaluateFor(context, *stmt.targets.front(), *stmt.value,
                  [&](const ast::Expr &part) { return evaluate(part); });
  for (const ast::Expr *target : stmt.targets) {
    auto place = context.at(stmt.value->range);
    Value given = context.session.isMain(frame)
                      ? applyDefinitions(*target, value)
                      : value;
    assign(*target, conform(context, given, annotation,
                            "'" + textOf(target->range) + "'"));
  }
  for (const Write &write : frame.scope.summaryOf(stmt).writes)
    startVariable(write.slot);
}

void Interpreter::visit(const ast::AugmentedAssign &stmt) {
  auto operand = [&] { return evaluate(*stmt.update.operand); };
  auto update = [&](const Value &old, const Value &given) {
    auto place = context.at(stmt.update.operatorRange);
    if (!old.is(Kind::List) || isConstantArray(old) ||
        stmt.update.op != ast::BinaryOperator::Add)
      return applyAugmented(context, stmt.update.op, old, given);
    call(context, getAttribute(context, old, "extend"),
         Argument{given, stmt.update.operand->range});
    return old;
  };
  if (!llvm::isa<ast::Name>(stmt.target))
    return store(*stmt.target, operand, update);
  Value old = evaluate(*stmt.target);
  assign(*stmt.target, update(old, operand()));
}

void Interpreter::visit(const ast::Assert &stmt) {
  Number holds = evaluateCondition(*stmt.condition);
  Value message;
  emitAssertion(context, holds, [&] {
    return message = stmt.message ? evaluate(*stmt.message) : Value::string("");
  });
  if (!holds.equals(0))
    return;
  failedAssertion = &stmt;
  failedMessage = message;
  markUnreachable();
}

void Interpreter::visit(const ast::Import &stmt) {
  for (const ast::ImportedName &imported : stmt.modules) {
    auto place = context.at(imported.name.range);
    StringRef name = boundName(imported);
    const Module *module =
        &context.session.import(context, frame.module, imported.name.text);
    // `import a.b` binds `a`.
    if (imported.alias.text.empty())
      module = &context.session.import(context, frame.module, name);
    bind(name, Value::refer(*module));
  }
}

void Interpreter::visit(const ast::ImportFrom &stmt) {
  if (stmt.module.text == "__future__")
    return;
  auto place = context.at(stmt.module.range);
  const Module &module =
      context.session.import(context, frame.module, stmt.module.text);
  for (const ast::ImportedName &imported : stmt.names) {
    auto namePlace = context.at(imported.name.range);
    frame.variables[*frame.scope.find(boundName(imported))] = {
        .value = context.session.member(context, module, imported.name.text),
        .isImported = true};
  }
}

} // namespace kdsl::frontend
