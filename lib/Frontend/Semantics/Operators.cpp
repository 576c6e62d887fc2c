#include "Operators.h"

#include "Arrays.h"
#include "Coercion.h"
#include "Containers.h"
#include "Matrices.h"
#include "Numbers/Arithmetic.h"
#include "Records.h"
#include "Views.h"

namespace kdsl::frontend {

using Kind = Value::Kind;

static bool isSequence(const Value &value) {
  // Whoever adds two records means their fields, and not a longer tuple.
  if (const auto *tuple = value.as<Tuple>())
    return !tuple->record;
  return (itemsOf(value) && !isConstantArray(value)) || value.is(Kind::String);
}

/// All of `parts` are sequences of one kind.
static Value concatenate(Context &context, ArrayRef<Value> parts,
                         Int128 times) {
  uint64_t count = std::clamp<Int128>(times, 0, UINT64_MAX), length = 0;
  for (const Value &part : parts)
    length += *lengthOf(part);
  count = length ? count : 0;
  context.spend(llvm::SaturatingMultiply(length, count));

  std::string text;
  std::vector<Value> items;
  for (uint64_t i = 0; i < count; ++i) {
    for (const Value &part : parts) {
      if (const auto *string = part.as<String>())
        text += string->text;
      else
        llvm::append_range(items, iterate(context, {part, context.here}));
    }
  }
  if (parts[0].is(Kind::String))
    return Value::string(std::move(text));
  return parts[0].is(Kind::List) ? makeList(context, std::move(items))
                                 : makeTuple(context, std::move(items));
}

Value applyBinary(Context &context, ast::BinaryOperator op, const Value &a,
                  const Value &b) {
  bool isMatMul = op == ast::BinaryOperator::MatMul;
  if (a.number() && b.number() && !isMatMul)
    return binary(context, op, *a.number(), *b.number());
  if (std::optional<Value> result = callSpecial(context, a, specialName(op), b))
    return *result;
  if (std::optional<Value> result =
          callSpecial(context, b, "r" + specialName(op), a))
    return *result;
  if (areElementwise({a, b}) && !isMatMul)
    return mapElements(context, {a, b}, [&](ArrayRef<Value> x) {
      return applyBinary(context, op, x[0], x[1]);
    });
  if (op == ast::BinaryOperator::Add && isSequence(a) && isSequence(b) &&
      a.kind() == b.kind())
    return concatenate(context, {a, b}, 1);
  if (op == ast::BinaryOperator::Mul)
    for (auto [sequence, times] : {std::pair(&a, &b), std::pair(&b, &a)})
      if (isSequence(*sequence) && times->number())
        return concatenate(context, *sequence,
                           expectConstantInteger(context,
                                                 {*times, context.here},
                                                 "the number of repeats"));
  context.fail(diag::badOperands, spelling(op), describe(a), describe(b));
}

Value applyAugmented(Context &context, ast::BinaryOperator op, const Value &a,
                     const Value &b) {
  std::optional<Value> result =
      callSpecial(context, a, "i" + specialName(op), b);
  return result ? *result : applyBinary(context, op, a, b);
}

Value applyUnary(Context &context, ast::UnaryOperator op, const Value &a) {
  if (op == ast::UnaryOperator::Not)
    return unary(context, op, truthOf(context, a));
  if (a.is(Kind::Matrix))
    return mapElements(context, a, [&](ArrayRef<Value> x) {
      return applyUnary(context, op, x[0]);
    });
  if (std::optional<Value> result = callSpecial(context, a, specialName(op)))
    return *result;
  if (!a.number())
    context.fail(diag::badOperand, spelling(op), describe(a));
  return unary(context, op, *a.number());
}

Number truthOf(Context &context, const Value &value) {
  if (const Number *number = value.number())
    return truth(context, *number);
  if (std::optional<Value> result = callSpecial(context, value, "bool"))
    return truth(context, expectNumber(context, {*result, context.here},
                                       "what __bool__ gives"));
  std::optional<Int128> length = lengthOf(value);
  if (isConstantArray(value) || (!length && !isCompileTime(value)))
    failExpected(context, {value, context.here}, "a condition",
                 "a bool or a number");
  if (length)
    return Number::ofBool(*length != 0);
  return Number::ofBool(!value.is(Kind::None));
}

/// By a method of either operand.
static std::optional<Number> compareRecords(Context &context,
                                            ast::CompareOperator op,
                                            const Value &a, const Value &b) {
  using enum ast::CompareOperator;
  constexpr ast::CompareOperator reflected[] = {Eq, Ne, Gt, Ge, Lt, Le};
  std::optional<Value> result = callSpecial(context, a, specialName(op), b);
  if (!result)
    result = callSpecial(context, b, specialName(reflected[size_t(op)]), a);
  if (!result)
    return std::nullopt;
  return truth(context, expectNumber(context, {*result, context.here},
                                     "the result of a comparison"));
}

static Number areEqual(Context &context, const Value &a, const Value &b);

/// With no `__eq__` of their own.
static Number haveEqualParts(Context &context, const Value &a, const Value &b) {
  auto level = context.descend();
  if (a.number() && b.number())
    return Term{context, *a.number()} == *b.number();
  for (const Value *side : {&a, &b})
    if (side->is(Kind::Array) || side->is(Kind::Matrix) ||
        isConstantArray(*side))
      context.fail(diag::badOperands, "==", describe(a), describe(b));
  if (enumerationOf(context, a) != enumerationOf(context, b))
    return Number::ofBool(false);
  if (a.type() || b.type())
    return Number::ofBool(asType(context, a) == asType(context, b));
  if (a.kind() != b.kind() || lengthOf(a) != lengthOf(b))
    return Number::ofBool(false);
  if (const auto *string = a.as<String>()) {
    context.spend(string->text.size() / 16);
    return Number::ofBool(string->text == b.as<String>()->text);
  }
  if (!lengthOf(a) || a.is(Kind::Enumeration))
    return Number::ofBool(a.isSameObject(b));

  Number result = Number::ofBool(true);
  for (Int128 i = 0, n = *lengthOf(a); i < n && !result.equals(0); ++i) {
    Value left = iterationItem(a, i), right = iterationItem(b, i);
    if (const auto *dict = b.as<Dict>()) {
      const Value *found = findKey(context, *dict, left);
      if (!found)
        return Number::ofBool(false);
      left = a.as<Dict>()->values[i];
      right = *found;
    }
    result = Term{context, result} & areEqual(context, left, right);
  }
  return result;
}

static Number areEqual(Context &context, const Value &a, const Value &b) {
  std::optional<Number> result =
      compareRecords(context, ast::CompareOperator::Eq, a, b);
  return result ? *result : haveEqualParts(context, a, b);
}

static Number areIdentical(Context &context, const Value &a, const Value &b) {
  // Numba tells the members of two IntEnums apart, and we see only integers.
  if (context.active.rules == Rules::Cuda && a.number() && b.number() &&
      isInteger(a.number()->kind()) && !a.number()->known && !b.number()->known)
    context.fail(diag::badOperands, "is", describe(a),
                 describe(b) + "; use '=='");
  bool byValue = a.kind() == b.kind() && (a.number() || a.is(Kind::String) ||
                                          enumerationOf(context, a));
  if (byValue || (a.type() && b.type()))
    return haveEqualParts(context, a, b);
  return Number::ofBool(a.isSameObject(b));
}

static Number contains(Context &context, const Value &container,
                       const Value &item) {
  if (const auto *dict = container.as<Dict>())
    return Number::ofBool(findKey(context, *dict, item));
  if (const auto *string = container.as<String>()) {
    context.spend(string->text.size());
    return Number::ofBool(
        StringRef(string->text)
            .contains(expectString(context, {item, context.here},
                                   "the left side of 'in'")));
  }
  Number result = Number::ofBool(false);
  for (const Value &candidate : iterate(context, {container, context.here}))
    result = Term{context, result} | areEqual(context, item, candidate);
  return result;
}

Number applyCompare(Context &context, ast::CompareOperator op, const Value &a,
                    const Value &b) {
  using enum ast::CompareOperator;
  if (op <= Ge && a.number() && b.number())
    return compare(context, op, *a.number(), *b.number());
  if (op <= Ge)
    if (std::optional<Number> result = compareRecords(context, op, a, b))
      return *result;
  if (op >= Lt && op <= Ge)
    context.fail(diag::badOperands, spelling(op), describe(a), describe(b));
  Term result{context, op <= Ne      ? haveEqualParts(context, a, b)
                       : op <= IsNot ? areIdentical(context, a, b)
                                     : contains(context, b, a)};
  return op == Eq || op == Is || op == In ? result : !result;
}

/// `float32[3]`, a tuple.
static Type makeFixedType(Context &context, Type element,
                          ArrayRef<Value> extents, SourceRange range) {
  for (const Value &extent : llvm::reverse(extents)) {
    Int128 count = expectConstantInteger(context, {extent, range},
                                         "the extent of a fixed array");
    if (count < 1)
      context.failAt(range, diag::expected, "the extent of a fixed array",
                     "at least 1", toString(*extent.number()));
    context.limit(std::min<Int128>(count, UINT64_MAX), maxTupleItems,
                  "items in one tuple");
    element =
        checkedType(context, Type::tuple(std::vector(size_t(count), element)));
  }
  return element;
}

/// `float32[:, ::1]`.
static Type makeArrayType(Context &context, const Value &element,
                          const Argument &index) {
  const auto *tuple = index.value.as<Tuple>();
  ArrayRef<Value> axes = tuple ? ArrayRef(tuple->items) : index.value;
  context.limit(axes.size(), maxArrayRank, "axes");
  Type elementType =
      expectElementType(context, {element, context.here}, "an array's element");
  if (!axes.empty() && llvm::all_of(axes, std::mem_fn(&Value::number)))
    return makeFixedType(context, elementType, axes, index.range);
  Layout layout = Layout::Strided;
  for (auto [i, axis] : llvm::enumerate(axes)) {
    const auto *slice = axis.as<Slice>();
    if (!slice || slice->start.number() || slice->stop.number())
      context.failAt(index.range, diag::badArrayType);
    if (!slice->step.number())
      continue;
    bool isLast = i + 1 == axes.size();
    if (!slice->step.equals(1) || layout != Layout::Strided || (i && !isLast))
      context.failAt(index.range, diag::badArrayType);
    layout = isLast ? Layout::C : Layout::Fortran;
  }
  return Type::array(elementType, axes.size(), layout);
}

/// `tuple[int32, float32]`, `Final[int]`, `Callable[...]`.
static Value subscriptHint(Context &context, Hint::Meaning meaning,
                           const Value &index) {
  if (meaning == Hint::Final)
    return index;
  if (meaning == Hint::Tuple) {
    Value members = index.is(Kind::Tuple) ? index : makeTuple(context, {index});
    if (std::optional<Type> type = asType(context, members))
      return *type;
  }
  return Value::make(Hint{Hint::Any});
}

Value applySubscript(Context &context, const Value &object,
                     const Argument &index, StringRef spelling) {
  if (const auto *array = object.as<Array>()) {
    if (const auto *name = index.value.as<String>()) {
      if (std::optional<Array> field = viewField(context, *array, name->text))
        return Value::make(referTo(context, *field));
      context.failAt(index.range, diag::noAttribute, describe(object),
                     name->text, "");
    }
    return readView(context, indexArray(context, *array, index, spelling));
  }
  if (const auto *tuple = object.as<Tuple>(); tuple && tuple->record)
    if (const auto *name = index.value.as<String>())
      if (std::optional<size_t> field = findField(*tuple->record, name->text))
        return tuple->items[*field];
  if (const auto *enumeration = object.as<Enumeration>()) {
    const auto *name = index.value.as<String>();
    if (name && !enumeration->positions.contains(name->text))
      context.failAt(index.range, diag::noAttribute, describe(object),
                     name->text, "");
    return name ? enumeration->members[enumeration->positions.at(name->text)]
                : makeArrayType(context, object, index);
  }
  const auto *builtin = object.as<Builtin>();
  if (object.type() || (builtin && builtin->asType))
    return makeArrayType(context, object, index);
  if (builtin && builtin->name == "tuple")
    return subscriptHint(context, Hint::Tuple, index.value);
  if (const auto *hint = object.as<Hint>())
    return subscriptHint(context, hint->meaning, index.value);
  return getItem(context, object, index, spelling);
}

} // namespace kdsl::frontend
