#include "Calls.h"
#include "Interpreter.h"
#include "Session.h"

#include "../Builtins/Builtins.h"
#include "../Semantics/Coercion.h"
#include "../Semantics/Containers.h"
#include "../Semantics/Merge.h"
#include "../Semantics/Numbers/Arithmetic.h"
#include "../Semantics/Operators.h"
#include "../Semantics/Text.h"

namespace kdsl::frontend {

using Kind = Value::Kind;
using llvm::cast;
using llvm::dyn_cast;

Value Interpreter::evaluate(const ast::Expr &expr) {
  auto place = context.at(expr.range);
  auto level = context.descend();
  return complete(dispatch(expr));
}

Value Interpreter::complete(Value value) {
  if (const auto *unusable = value.as<Unusable>())
    context.fail(diag::unusableCapture, textOf(context.here), unusable->reason);
  if (const auto *builtin = value.as<Builtin>(); builtin && builtin->isProperty)
    value = builtin->body(context, {});
  return value.number() ? applyRules(context, value) : value;
}

Value Interpreter::evaluateText(StringRef origin, StringRef text) {
  unsigned errors = context.diagnostics.errorCount();
  const ast::Expr *expr =
      context.session.parseExpression(context, origin, text);
  if (!expr || context.diagnostics.errorCount() != errors) {
    context.noteCauses();
    throw Failure();
  }
  llvm::SaveAndRestore typeNames(knowsTypeNames, true);
  return evaluate(*expr);
}

static Number floatLiteral(const ast::FloatLiteral &literal) {
  if (!literal.imaginary)
    return Number::floatLiteral(literal.value);
  return {.type = {ScalarKind::Complex128, /*open=*/true},
          .known = true,
          .imag = literal.value};
}

Value Interpreter::dispatch(const ast::Expr &expr) {
  using Expr = ast::Expr::Kind;
  switch (expr.kind) {
  case Expr::Name:
    return visit(cast<ast::Name>(expr));
  case Expr::Int:
    return Number::literal(cast<ast::IntLiteral>(expr).value);
  case Expr::Float:
    return floatLiteral(cast<ast::FloatLiteral>(expr));
  case Expr::Bool:
    return Number::ofBool(cast<ast::BoolLiteral>(expr).value);
  case Expr::None:
    return Value::none();
  case Expr::Ellipsis:
    return Value::make(Hint{Hint::Any});
  case Expr::String:
    return makeString(context, cast<ast::StringLiteral>(expr).value.str());
  case Expr::FormatString:
    return visit(cast<ast::FormatString>(expr));
  case Expr::Tuple:
    return makeTuple(context, evaluateItems(cast<ast::Tuple>(expr).items));
  case Expr::List:
    return makeList(context, evaluateItems(cast<ast::List>(expr).items));
  case Expr::Dict:
    return visit(cast<ast::Dict>(expr));
  case Expr::Comprehension:
    return visit(cast<ast::Comprehension>(expr));
  case Expr::Starred:
    context.fail(diag::badOperand, "*", "a value here");
  case Expr::Unary:
    return visit(cast<ast::Unary>(expr));
  case Expr::Binary:
    return visit(cast<ast::Binary>(expr));
  case Expr::Logical:
    return visitLogical(cast<ast::Logical>(expr), /*asCondition=*/false);
  case Expr::Compare: {
    const auto &chain = cast<ast::Compare>(expr);
    return compareChain(evaluate(*chain.first), chain.links);
  }
  case Expr::Conditional: {
    const auto &choice = cast<ast::Conditional>(expr);
    return conditional(
        context, evaluateCondition(*choice.condition),
        [&] { return evaluate(*choice.whenTrue); },
        [&] { return evaluate(*choice.whenFalse); });
  }
  case Expr::Lambda:
    return makeFunction(*cast<ast::Lambda>(expr).function, /*isLambda=*/true);
  case Expr::Call:
    return visit(cast<ast::Call>(expr));
  case Expr::Attribute:
  case Expr::Subscript:
    return read(locate(expr));
  case Expr::Slice:
    return visit(cast<ast::Slice>(expr));
  }
}

Number Interpreter::evaluateCondition(const ast::Expr &expr) {
  auto place = context.at(expr.range);
  // Here the operands of `and` and `or` need no common type.
  if (const auto *logical = dyn_cast<ast::Logical>(&expr))
    return *visitLogical(*logical, /*asCondition=*/true).number();
  return truthOf(context, evaluate(expr));
}

std::vector<Value> Interpreter::evaluateItems(ast::ExprList items) {
  // Check the limit early: the container checks only after allocating.
  context.limit(items.size(), maxSteps / 8, "items in one expression");
  std::vector<Value> values;
  for (const ast::Expr *item : items) {
    if (const auto *starred = dyn_cast<ast::Starred>(item))
      llvm::append_range(values,
                         iterate(context, evaluateArgument(*starred->operand)));
    else
      values.push_back(evaluate(*item));
  }
  return values;
}

Value Interpreter::read(const Frame &owner, unsigned slot) {
  const Variable &variable = owner.variables[slot];
  StringRef name = owner.scope.names()[slot];
  if (variable.value.is(Kind::Poisoned) && context.diagnostics.errorCount())
    throw Failure();
  requireAgreement(context, variable.value, "'" + name + "'");
  if (variable.value.kind() < Kind::None)
    context.fail(diag::unassigned, name);
  if (variable.isPartial)
    context.report(diag::maybeUnassigned, name);
  if (&owner != &frame && owner.emits)
    forEachSSA(variable.value, [&](mlir::Value ssa) {
      if (!context.kernel().isInScope(ssa))
        context.fail(diag::staleCapture, name);
    });
  return variable.value;
}

Value Interpreter::visit(const ast::Name &expr) {
  for (const Frame *owner = &frame; owner; owner = owner->parent) {
    std::optional<unsigned> slot = owner->scope.find(expr.text);
    // A global does not hide a builtin until it is assigned.
    if (slot &&
        (owner->parent || !owner->variables[*slot].value.is(Kind::Unassigned)))
      return read(*owner, *slot);
  }
  SmallVector<const Module *, 2> fallbacks = {&pythonBuiltins()};
  if (knowsTypeNames)
    fallbacks.push_back(&signatureNames());
  for (const Module *module : fallbacks)
    if (module->members.contains(expr.text))
      return module->members.at(expr.text);
  if (expr.text == "__name__")
    return Value::string(frame.module.name);

  std::vector<StringRef> candidates;
  for (const Frame *owner = &frame; owner; owner = owner->parent)
    llvm::append_range(candidates, owner->scope.names());
  if (llvm::is_contained(candidates, expr.text))
    context.fail(diag::unassigned, expr.text);
  for (const Module *module : fallbacks)
    llvm::append_range(candidates, module->members.keys());
  std::string hint = suggestImport(expr.text);
  context.fail(diag::undefinedName, expr.text,
               hint.empty() ? suggest(expr.text, candidates) : hint);
}

Value Interpreter::visit(const ast::FormatString &expr) {
  Message message;
  for (auto [part, spec] : llvm::zip_equal(expr.parts, expr.specs)) {
    Value value = evaluate(*part);
    auto place = context.at(part->range);
    message.parts.push_back(spec.empty() ? value
                                         : applyFormat(context, value, spec));
  }
  return flatten(context, Value::make(std::move(message)));
}

Value Interpreter::visit(const ast::Dict &expr) {
  Value dict = makeDict(context);
  for (auto [key, value] : llvm::zip(expr.keys, expr.values)) {
    Value evaluatedKey = evaluate(*key);
    setKey(context, *dict.as<Dict>(), evaluatedKey, evaluate(*value));
  }
  return dict;
}

void Interpreter::runClauses(ArrayRef<ast::Comprehension::Clause> clauses,
                             Action produce) {
  if (clauses.empty())
    return produce();
  auto level = context.descend();
  const ast::Comprehension::Clause &clause = clauses.front();
  llvm::SaveAndRestore copy(context.active.copy);
  std::vector<Value> items =
      iterate(context, evaluateArgument(*clause.iterable));
  for (auto [i, item] : llvm::enumerate(items)) {
    context.active.copy = llvm::hash_combine(copy.get(), &clause, i);
    assign(*clause.target, item);
    if (llvm::all_of(clause.conditions, [&](const ast::Expr *condition) {
          return expectConstantBool(
              context, {evaluateCondition(*condition), condition->range},
              "a condition that decides a tuple's length");
        }))
      runClauses(clauses.drop_front(), produce);
  }
}

Value Interpreter::visit(const ast::Comprehension &expr) {
  if (context.active.emits && expr.key)
    context.fail(diag::compileTimeOnly, "a dict comprehension");
  const Scope &scope = context.session.scopeOf(expr);
  context.allocate(scope.names().size() + std::size(allFlows));
  Frame &own = context.heap->add(Frame(scope, &frame, frame.module));
  // Until the first clause binds them, its names are still the outer ones.
  for (auto [slot, name] : llvm::enumerate(scope.names()))
    for (const Frame *outer = &frame; outer; outer = outer->parent)
      if (std::optional<unsigned> found = outer->scope.find(name)) {
        own.variables[slot] = outer->variables[*found];
        break;
      }

  own.emits = frame.emits;
  Interpreter inner(context, own);
  if (context.active.emits) {
    std::vector<Value> items;
    inner.runClauses(expr.clauses,
                     [&] { items.push_back(inner.evaluate(*expr.element)); });
    return makeTuple(context, std::move(items));
  }
  Value result = expr.key ? makeDict(context) : makeList(context, {});
  inner.runClauses(expr.clauses, [&] {
    if (!expr.key)
      return result.as<List>()->items.push_back(inner.evaluate(*expr.element));
    Value key = inner.evaluate(*expr.key);
    setKey(context, *result.as<Dict>(), key, inner.evaluate(*expr.element));
  });
  return result;
}

Value Interpreter::visit(const ast::Unary &expr) {
  if (expr.op == ast::UnaryOperator::Not)
    return unary(context, expr.op, evaluateCondition(*expr.operand));
  // The least int64 is one literal, though its digits alone are no int64.
  const auto *literal = dyn_cast<ast::IntLiteral>(expr.operand);
  if (literal && expr.op == ast::UnaryOperator::Minus)
    return Number::literal(-literal->value);
  return applyUnary(context, expr.op, evaluate(*expr.operand));
}

Value Interpreter::visit(const ast::Binary &expr) {
  Value result = evaluate(*expr.first);
  for (const auto &link : expr.links) {
    Value right = evaluate(*link.operand);
    auto place = context.at(link.operatorRange);
    result = applyBinary(context, link.op, result, right);
  }
  return result;
}

Value Interpreter::visitLogical(const ast::Logical &expr, bool asCondition) {
  auto operand = [&](const ast::Expr *item) {
    return asCondition ? evaluateCondition(*item) : evaluate(*item);
  };
  Value result = operand(expr.operands.front());
  for (const ast::Expr *item : expr.operands.drop_front()) {
    auto next = [&] { return operand(item); };
    auto same = [&]() -> Value {
      const Number *number = result.number();
      bool isBool = number && number->kind() == ScalarKind::Bool;
      return isBool ? Number::ofBool(!expr.isAnd) : result;
    };
    Number holds = truthOf(context, result);
    result = expr.isAnd ? conditional(context, holds, next, same)
                        : conditional(context, holds, same, next);
  }
  return result;
}

Value Interpreter::compareChain(
    const Value &left, ArrayRef<ast::Link<ast::CompareOperator>> links) {
  auto level = context.descend();
  Value right = evaluate(*links.front().operand);
  auto place = context.at(links.front().operatorRange);
  Number holds = applyCompare(context, links.front().op, left, right);
  if (links.size() == 1)
    return holds;
  return conditional(
      context, holds, [&] { return compareChain(right, links.drop_front()); },
      []() -> Value { return Number::ofBool(false); });
}

Value Interpreter::visit(const ast::Call &expr) {
  Value callee = evaluate(*expr.callee);
  std::vector<Argument> arguments;
  ArrayRef<ast::Call::Argument> rest = expr.arguments;
  const auto *builtin = callee.as<Builtin>();
  if (builtin && builtin->takesGenerators && context.active.emits &&
      !rest.empty())
    if (const auto *generator =
            dyn_cast<ast::Comprehension>(rest.front().value);
        generator && generator->fold) {
      Generator made{makeFunction(*generator->fold, /*isLambda=*/true),
                     evaluate(*generator->clauses.front().iterable)};
      arguments.push_back({Value::make(std::move(made)), generator->range,
                           rest.consume_front().keyword.text});
    }
  for (const ast::Call::Argument &argument : rest)
    for (Value &value : evaluateItems(argument.value))
      arguments.push_back(
          {std::move(value), argument.value->range, argument.keyword.text});
  return call(context, callee, arguments);
}

Value Interpreter::visit(const ast::Slice &expr) {
  auto part = [&](const ast::Expr *bound) {
    if (!bound)
      return Value::none();
    Argument argument = evaluateArgument(*bound);
    if (!argument.value.is(Kind::None))
      expectInteger(context, argument, "a slice's bound");
    return argument.value;
  };
  return Value::make(Slice{part(expr.start), part(expr.stop), part(expr.step)});
}

} // namespace kdsl::frontend
