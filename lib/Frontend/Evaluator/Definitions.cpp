// Functions, and the types that they declare.

#include "Calls.h"
#include "Interpreter.h"

#include "../Semantics/Coercion.h"

namespace kdsl::frontend {

using Kind = Value::Kind;

Value Interpreter::makeFunction(const ast::FunctionDef &definition,
                                bool isLambda) {
  using Role = Function::Role;
  Function made{&definition, &frame,
                isLambda || context.active.emits ? Role::Lambda : Role::Factory,
                context.active.rules, context.active.fastMath};
  for (const ast::FunctionDef::Parameter &parameter : definition.parameters)
    made.defaults.push_back(
        parameter.defaultValue ? evaluate(*parameter.defaultValue) : Value());
  context.allocate(4 + made.defaults.size());
  return Value::refer(context.heap->add(std::move(made)));
}

/// Like a lambda, a method runs as its caller does.
Value Interpreter::decorate(const ast::FunctionDef &stmt,
                            ArrayRef<Argument> decorators, bool isMethod) {
  Value value = makeFunction(stmt, /*isLambda=*/isMethod);
  for (const Argument &decorator : llvm::reverse(decorators)) {
    auto place = context.at(decorator.range);
    value = call(context, decorator.value, Argument{value, stmt.name.range});
  }
  return value;
}

void Interpreter::visit(const ast::FunctionDef &stmt) {
  auto decorators =
      llvm::map_to_vector(stmt.decorators, [&](const ast::Expr *each) {
        return evaluateArgument(*each);
      });
  Value value = decorate(stmt, decorators, /*isMethod=*/false);
  // A factory's variables may change before the function is used.
  if (const auto *defined = value.as<Function>(); defined && function)
    (void)annotationsOf(context, *defined);
  bind(stmt.name.text, value);
}

/// Evaluates text in a string, and has its errors say where that stands.
static Value evaluateQuoted(Context &context, Interpreter &interpreter,
                            const Argument &string) {
  auto note = [] { return std::string("in this string"); };
  Context::Because cause(context, {string.range, note});
  context.limit(context.causes.size(), maxCallDepth, "levels of strings");
  return interpreter.evaluateText("<string>", string.value.as<String>()->text);
}

Annotation Interpreter::toAnnotation(const Argument &value) {
  auto level = context.descend();
  if (value.value.is(Kind::String))
    return toAnnotation({evaluateQuoted(context, *this, value), value.range});
  const auto *hint = value.value.as<Hint>();
  if (value.value.is(Kind::None) || (hint && hint->meaning == Hint::Void))
    return {.isVoid = true};
  const auto *builtin = value.value.as<Builtin>();
  // `type`, `tuple` and `str` describe values of compile time.
  if (hint || (builtin && !builtin->asType))
    return {};
  Type type = expectType(context, value, "an annotation");
  return {type, builtin && type.scalar() != ScalarKind::Bool};
}

Annotation Interpreter::evaluateAnnotation(const ast::Expr *expr) {
  return expr ? toAnnotation(evaluateArgument(*expr)) : Annotation();
}

std::vector<Value> signatureParameters(const Value &signature) {
  if (const auto *full = signature.as<Signature>())
    return full->parameters;
  if (const auto *tuple = signature.as<Tuple>())
    return tuple->items;
  return {signature};
}

/// Adds what the decorator's signature says to `annotations`.
static void applySignature(Context &context, Interpreter &interpreter,
                           const Function &function,
                           std::vector<Annotation> &annotations) {
  Argument given = function.signature;
  auto place = context.at(given.range);
  if (const auto *list = given.value.as<List>();
      list && list->items.size() == 1)
    given.value = Value(list->items[0]);
  if (given.value.is(Kind::List))
    failExpected(context, given, "a kernel's signature", "a single one");
  if (given.value.is(Kind::String))
    given.value = evaluateQuoted(context, interpreter, given);

  std::vector<Value> types = signatureParameters(given.value);
  if (types.size() + 1 != annotations.size())
    context.fail(diag::signatureLength, types.size(), function.name(),
                 annotations.size() - 1);
  if (const auto *signature = given.value.as<Signature>())
    types.push_back(signature->result);

  for (auto [i, type] : llvm::enumerate(types)) {
    Annotation declared = interpreter.toAnnotation({type, given.range});
    if (annotations[i].type && declared.type != annotations[i].type)
      context.fail(diag::typeMismatch, "a type in this signature",
                   annotations[i].type->str(), describe(type));
    annotations[i] = declared;
  }
}

ArrayRef<Annotation> annotationsOf(Context &context, const Function &function) {
  if (!function.annotations.empty())
    return function.annotations;
  llvm::SaveAndRestore<Activation> atCompileTime(context.active, {});
  // An annotation may read the shape or type of an enclosing kernel's array.
  context.active.emits = function.enclosing->emits;
  Interpreter interpreter(context, *function.enclosing);
  const ast::FunctionDef &definition = *function.definition;
  std::vector<Annotation> annotations;
  auto declared = [&](const ast::Expr *annotation) {
    return interpreter.evaluateAnnotation(
        function.rules == Rules::Cuda ? nullptr : annotation);
  };
  for (const ast::FunctionDef::Parameter &parameter : definition.parameters)
    annotations.push_back(declared(parameter.annotation));
  annotations.push_back(declared(definition.returnAnnotation));
  if (function.signature && !function.signature.value.is(Kind::None))
    applySignature(context, interpreter, function, annotations);
  if (function.role == Function::Role::Kernel && annotations.back().type)
    context.failAt(definition.name.range, diag::kernelReturnsValue);
  return function.annotations = std::move(annotations);
}

/// How bad it is to pass `value` for `type`. Nothing if it cannot be done.
static std::optional<size_t> costOf(const Value &value, const Type &type) {
  std::optional<Type> own = typeOf(value);
  if (!own || own->kind() != type.kind())
    return std::nullopt;
  if (*own == type)
    return 0;
  if (type.isArray())
    return Type::array(own->element(), own->rank(), Layout::Strided) == type
               ? std::optional(1)
               : std::nullopt;
  if (!type.isScalar() ||
      (isComplex(own->scalar()) && !isComplex(type.scalar())))
    return std::nullopt;
  // One conversion of a worse kind outweighs any number of the others.
  constexpr size_t widens = 1, changesKind = 1 << 10, loses = 1 << 20;
  if (promote(Rules::Numba, own->scalar(), type.scalar()).kind !=
          type.scalar() &&
      !(categoryOf(own->scalar()) == categoryOf(type.scalar()) &&
        own->size() < type.size()))
    return loses + (categoryOf(own->scalar()) != categoryOf(type.scalar())) *
                       changesKind;
  return categoryOf(own->scalar()) == categoryOf(type.scalar()) ? widens
                                                                : changesKind;
}

const Function &chooseOverload(Context &context, const Function &function,
                               Arguments arguments) {
  const auto *signatures = function.signature.value.as<List>();
  if (!signatures)
    return function; // NOLINT(bugprone-return-const-ref-from-parameter)
  std::optional<Function> best;
  size_t least = SIZE_MAX;
  for (const Value &signature : signatures->items) {
    Function candidate = function;
    candidate.signature.value = signature;
    std::optional<size_t> total = 0;
    for (auto [argument, declared] :
         llvm::zip(arguments, annotationsOf(context, candidate))) {
      std::optional<size_t> cost =
          declared.type ? costOf(argument.value, *declared.type) : 0;
      total = total && cost ? std::optional(*total + *cost) : std::nullopt;
    }
    if (total && *total < least) {
      least = *total;
      best = std::move(candidate);
    }
  }
  if (!best)
    context.fail(diag::noSignature, function.name(),
                 describeArguments(arguments));
  context.allocate(4);
  return context.heap->add(std::move(*best));
}

} // namespace kdsl::frontend
