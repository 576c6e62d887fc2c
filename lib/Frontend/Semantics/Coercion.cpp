#include "Coercion.h"

#include "Containers.h"
#include "Numbers/Arithmetic.h"

#include "kdsl/Frontend/Parser.h"

namespace kdsl::frontend {

void failExpected(Context &context, const Argument &argument,
                  const llvm::Twine &what, StringRef wanted) {
  const auto *string = argument.value.as<String>();
  context.failAt(argument.range, diag::expected, what.str(), wanted,
                 string ? "'" + string->text.substr(0, 40) + "'"
                        : describe(argument.value));
}

const Number &expectNumber(Context &context, const Argument &argument,
                           StringRef what) {
  if (!argument.value.number())
    failExpected(context, argument, what, "a number");
  return *argument.value.number();
}

const Number &expectInteger(Context &context, const Argument &argument,
                            StringRef what) {
  const Number *number = argument.value.number();
  if (!number || !number->isIntegral())
    failExpected(context, argument, what, "an integer");
  return *number;
}

void expectCompileTime(Context &context, const Argument &argument,
                       StringRef what) {
  if (!isCompileTime(argument.value))
    context.failAt(argument.range, diag::needsConstant, what);
}

Int128 expectConstantInteger(Context &context, const Argument &argument,
                             StringRef what) {
  const Number &number = expectInteger(context, argument, what);
  expectCompileTime(context, argument, what);
  return number.integer;
}

bool expectConstantBool(Context &context, const Argument &argument,
                        StringRef what) {
  return argument && expectConstantInteger(context, argument, what) != 0;
}

StringRef expectString(Context &context, const Argument &argument,
                       StringRef what) {
  if (!argument.value.is(Value::Kind::String))
    failExpected(context, argument, what, "a string");
  return argument.value.as<String>()->text;
}

const Array &expectArray(Context &context, const Argument &argument,
                         StringRef what) {
  if (!argument.value.is(Value::Kind::Array))
    failExpected(context, argument, what, "an array");
  return *argument.value.as<Array>();
}

static void countParts(Context &context, const Type &type, uint64_t depth,
                       uint64_t &count) {
  context.spend(1);
  context.limit(depth, maxNesting, "levels of nested types");
  context.limit(++count, maxTupleItems, "parts of one type");
  if (type.isArray())
    countParts(context, type.element(), depth + 1, count);
  else if (!type.isScalar())
    for (const Type &member : type.members())
      countParts(context, member, depth + 1, count);
}

Type checkedType(Context &context, Type type) {
  uint64_t count = 0;
  countParts(context, type, 1, count);
  return type;
}

std::optional<Type> asType(Context &context, const Value &value) {
  if (const Type *type = value.type())
    return *type;
  if (const auto *builtin = value.as<Builtin>())
    return builtin->asType;
  if (const auto *enumeration = value.as<Enumeration>())
    return enumeration->type;
  const auto *tuple = value.as<Tuple>();
  if (!tuple || tuple->record)
    return std::nullopt;
  std::vector<Type> members;
  for (const Value &item : tuple->items) {
    std::optional<Type> member = asType(context, item);
    if (!member)
      return std::nullopt;
    members.push_back(std::move(*member));
  }
  return checkedType(context, Type::tuple(std::move(members)));
}

Type expectType(Context &context, const Argument &argument, StringRef what) {
  std::optional<Type> type = asType(context, argument.value);
  if (!type)
    failExpected(context, argument, what, "a type");
  return *type;
}

Type expectElementType(Context &context, const Argument &argument,
                       StringRef what) {
  Type type = expectType(context, argument, what);
  if (type.holdsArray() || type.size() == 0)
    failExpected(context, argument, what,
                 "a type of numbers, or of records of numbers");
  return type;
}

Value makeAggregate(Context &context, std::vector<Value> items,
                    const Type &type) {
  return makeTuple(context, std::move(items),
                   type.isRecord() ? std::optional(type) : std::nullopt);
}

using NumberRule =
    llvm::function_ref<std::optional<Number>(const Number &, ScalarKind)>;

/// Gives `value` the structure of `type`, converting its numbers by `rule`.
static std::optional<Value> coerce(Context &context, const Value &value,
                                   const Type &type, NumberRule rule) {
  if (type.isScalar())
    return value.number() ? rule(*value.number(), type.scalar()) : std::nullopt;
  if (type.isArray()) {
    const auto *array = value.as<Array>();
    if (!array || array->type.element() != type.element() ||
        array->type.rank() != type.rank())
      return std::nullopt;
    if (type.layout() != Layout::Strided && array->type != type)
      return std::nullopt;
    return value;
  }
  // Under `@cuda.jit`, a record in an array is a view with no axes.
  if (const auto *reference = value.as<Array>();
      reference && context.active.rules == Rules::Cuda &&
      reference->shape.empty() && reference->type.element() == type)
    return value;
  const auto *tuple = value.as<Tuple>();
  const std::vector<Value> *given = itemsOf(value);
  if (!given || given->size() != type.members().size() ||
      (tuple && tuple->record && type.isRecord() && *tuple->record != type))
    return std::nullopt;
  std::vector<Value> items;
  for (auto [item, member] : llvm::zip(*given, type.members())) {
    std::optional<Value> converted = coerce(context, item, member, rule);
    if (!converted)
      return std::nullopt;
    items.push_back(std::move(*converted));
  }
  return makeAggregate(context, std::move(items), type);
}

Value castValue(Context &context, const Value &value, const Type &type) {
  std::optional<Value> result =
      coerce(context, value, type, [&](const Number &number, ScalarKind kind) {
        return kind == ScalarKind::Bool ? truth(context, number)
                                        : cast(context, number, kind);
      });
  if (!result)
    context.fail(diag::cannotCast, describe(value), type.str());
  return *result;
}

Value conform(Context &context, const Value &value,
              const Annotation &annotation, const llvm::Twine &what) {
  if (annotation.isVoid && !value.is(Value::Kind::None))
    context.fail(diag::typeMismatch, what.str(), "None", describe(value));
  if (!annotation.type)
    return value;
  auto rule = [&](const Number &number,
                  ScalarKind kind) -> std::optional<Number> {
    // Numba cast to whatever a signature said.
    if (context.active.rules != Rules::Native && !isComplex(number.kind()))
      return cast(context, number, kind);
    if (number.category() > categoryOf(kind))
      return std::nullopt;
    if (annotation.keepsLiterals && kind == ScalarKind::Int64 &&
        number.kind() == ScalarKind::UInt64)
      return number;
    return convert(context, number,
                   {kind, number.type.open && annotation.keepsLiterals});
  };
  std::optional<Value> result = coerce(context, value, *annotation.type, rule);
  if (!result)
    context.fail(diag::typeMismatch, what.str(), annotation.type->str(),
                 describe(value));
  return *result;
}

static bool holdsOpenNumber(const Value &value) {
  if (const auto *tuple = value.as<Tuple>())
    return tuple->holdsOpenNumber;
  return value.number() && value.number()->type.open;
}

Value startVariable(Context &context, const Value &value) {
  if (!holdsOpenNumber(value))
    return value;
  if (value.number()) {
    Number marked = *value.number();
    marked.isFromVariable = true;
    return marked;
  }
  std::vector<Value> items;
  for (const Value &item : value.as<Tuple>()->items)
    items.push_back(startVariable(context, item));
  return makeTuple(context, std::move(items));
}

Value applyRules(Context &context, const Value &value) {
  if (context.active.rules == Rules::Native || !holdsOpenNumber(value))
    return value;
  if (const Number *number = value.number())
    return settle(context, *number);
  std::vector<Value> items;
  for (const Value &item : value.as<Tuple>()->items)
    items.push_back(applyRules(context, item));
  return makeTuple(context, std::move(items));
}

} // namespace kdsl::frontend
