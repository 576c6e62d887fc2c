// Python's own functions on numbers.

#include "Define.h"

#include "../Semantics/Containers.h"
#include "../Semantics/Operators.h"
#include "../Semantics/Records.h"
#include "../Semantics/Text.h"

#include "llvm/ADT/SmallSet.h"

namespace kdsl::frontend {

using enum ScalarKind;

static const Number &operand(Context &context, const Argument &argument) {
  return expectNumber(context, argument, "the argument");
}

/// `int` and `float` leave a literal a literal.
static Number castKeepingOpen(Context &context, const Number &number,
                              ScalarKind kind) {
  return cast(context, number, {kind, number.type.open});
}

static Value toFloat(Context &context, Arguments a) {
  const auto *string = a[0].value.as<String>();
  if (!string)
    return castKeepingOpen(context, operand(context, a[0]), Float64);
  std::string text = StringRef(string->text).trim().lower();
  double value = 0;
  if (!llvm::to_float(text, value) || text.empty())
    failExpected(context, a[0], "the argument", "a number");
  return Number::floatLiteral(value);
}

Number toComplex(Context &context, const Argument &first,
                 const Argument &second) {
  Number real = operand(context, first);
  Number imag = second ? operand(context, second) : Number::zero(real.type);
  NumberType type = unify(context.active.rules, real, imag);
  bool isIntegral = categoryOf(type.kind) <= Category::Integer;
  type.kind = isIntegral ? Complex128 : complexOf(partOf(type.kind));
  if (!second)
    return cast(context, real, type);
  NumberType part(partOf(type.kind), type.open);
  real = cast(context, real, part);
  return makeComplex(context, real, cast(context, imag, part));
}

static Value round(Context &context, Arguments a) {
  const Number &x = operand(context, a[0]);
  if (!a[1] || a[1].value.is(Value::Kind::None))
    return x.isIntegral()
               ? x
               : castKeepingOpen(context, callMath(context, "roundeven", x),
                                 Int64);
  const Number &digits = expectInteger(context, a[1], "'ndigits'");
  if (isComplex(x.kind()))
    context.fail(diag::badOperand, "round", describe(x));
  Value result = x.isIntegral()
                     ? callInLibrary(context, "reals", "round_integer",
                                     {settle(context, x), digits})
                     : callInLibrary(context, "reals", "round_float",
                                     {cast(context, x, Float64), digits});
  return cast(context, *result.number(), x.type);
}

static void defineExtremum(Module &python, StringRef name,
                           decltype(minimum) *better) {
  define(python, name, "*", [=](Context &context, Arguments a) -> Value {
    if (a.empty())
      context.fail(diag::emptySequence, name);
    if (a.size() > 1) {
      Number best = operand(context, a[0]);
      for (const Argument &candidate : a.drop_front())
        best = better(context, best, operand(context, candidate));
      return best;
    }
    // The state is whether there has been an item, and the best one. That
    // starts as a bool, which any number holds.
    llvm::SmallSet<ScalarKind, 2> kinds;
    auto step = [&](const Value &state, const Value &item) {
      ArrayRef<Value> parts = state.as<Tuple>()->items;
      Number best = operand(context, {item, a[0].range});
      kinds.insert(best.kind());
      if (!parts[0].equals(0))
        best = select(context, *parts[0].number(),
                      better(context, *parts[1].number(), best), best);
      return makeTuple(context, {Number::ofBool(true), best});
    };
    Value last =
        fold(context, a[0],
             makeTuple(context, {Number::ofBool(false), Number::ofBool(false)}),
             step);
    ArrayRef<Value> parts = last.as<Tuple>()->items;
    if (parts[0].equals(0))
      context.fail(diag::emptySequence, name);
    requireShape(context, *parts[0].number(), "'{}' needs at least one item",
                 Value::string(name.str()));
    // By Numba's rules, an integer that has met the bool has 64 bits.
    const Number &best = *parts[1].number();
    return kinds.size() == 1 && !kinds.contains(best.kind())
               ? cast(context, best, *kinds.begin())
               : best;
  }).takesGenerators = true;
}

void defineNumberFunctions(Module &python) {
  using enum ast::BinaryOperator;
  define(python, "int", "x", [](Context &context, Arguments a) {
    const Number &x = operand(context, a[0]);
    return x.kind() == UInt64 ? x : castKeepingOpen(context, x, Int64);
  }).asType = Int64;
  define(python, "float", "x", toFloat).asType = Float64;
  define(python, "complex", "real, imag?", [](Context &context, Arguments a) {
    return toComplex(context, a[0], a[1]);
  }).asType = Complex128;
  define(python, "bool", "x", [](Context &context, Arguments a) {
    return truthOf(context, a[0].value);
  }).asType = Bool;

  define(python, "abs", "x", [](Context &context, Arguments a) {
    std::optional<Value> own = callSpecial(context, a[0].value, "abs");
    return own ? *own : absolute(context, operand(context, a[0]));
  });
  define(python, "round", "number, ndigits?", round);
  define(python, "pow", "base, exp", [](Context &context, Arguments a) {
    return applyBinary(context, Pow, a[0].value, a[1].value);
  });
  define(python, "divmod", "a, b", [](Context &context, Arguments a) {
    return makeTuple(context,
                     {applyBinary(context, FloorDiv, a[0].value, a[1].value),
                      applyBinary(context, Mod, a[0].value, a[1].value)});
  });
  defineExtremum(python, "min", minimum);
  defineExtremum(python, "max", maximum);
}

} // namespace kdsl::frontend
