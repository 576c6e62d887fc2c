// Python's functions on numbers, and the modules `math` and `cmath`.

#include "Define.h"

#include "../Semantics/Containers.h"
#include "../Semantics/Operators.h"

#include <numbers>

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

/// Keeps the precision of its arguments.
static Value toComplex(Context &context, Arguments a) {
  Number real = operand(context, a[0]);
  Number imag = a[1] ? operand(context, a[1]) : Number::zero(real.type);
  NumberType type = unify(context.active.rules, real, imag);
  bool isIntegral = categoryOf(type.kind) <= Category::Integer;
  type.kind = isIntegral ? Complex128 : complexOf(partOf(type.kind));
  if (!a[1])
    return cast(context, real, type);
  NumberType part(partOf(type.kind), type.open);
  real = cast(context, real, part);
  return makeComplex(context, real, cast(context, imag, part));
}

static Value round(Context &context, Arguments a) {
  const Number &x = operand(context, a[0]);
  if (x.isIntegral())
    return x;
  return castKeepingOpen(context, callMath(context, "roundeven", x), Int64);
}

static void defineExtremum(Module &python, StringRef name,
                           decltype(minimum) *better) {
  define(python, name, "*", [=](Context &context, Arguments a) {
    std::vector<Argument> candidates = a;
    if (a.size() == 1) {
      candidates.clear();
      for (Value &item : iterate(context, a[0]))
        candidates.push_back({std::move(item), a[0].range});
    }
    if (candidates.empty())
      context.fail(diag::emptySequence, name);
    Number best = operand(context, candidates.front());
    for (const Argument &candidate : llvm::drop_begin(candidates))
      best = better(context, best, operand(context, candidate));
    return best;
  });
}

void defineNumberFunctions(Module &python) {
  using enum ast::BinaryOperator;
  define(python, "int", "x", [](Context &context, Arguments a) {
    const Number &x = operand(context, a[0]);
    return x.kind() == UInt64 ? x : castKeepingOpen(context, x, Int64);
  }).asType = Int64;
  define(python, "float", "x", toFloat).asType = Float64;
  define(python, "complex", "real, imag?", toComplex).asType = Complex128;
  define(python, "bool", "x", [](Context &context, Arguments a) {
    return truthOf(context, a[0].value);
  }).asType = Bool;

  define(python, "abs", "x", [](Context &context, Arguments a) {
    return absolute(context, operand(context, a[0]));
  });
  define(python, "round", "number", round);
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

static void defineScaling(Module &math, StringRef name, double factor) {
  define(math, name, "x", [=](Context &context, Arguments a) -> Value {
    const Number &x = operand(context, a[0]);
    NumberType type =
        x.isIntegral() ? NumberType(Float64, x.type.open) : x.type;
    Number scale = cast(context, Number::floatLiteral(factor), type);
    return (Term{context, x} * scale).value;
  });
}

void defineMath(Module &math, Module &cmath) {
  static constexpr StringRef parameters[] = {"x", "x, y", "x, y, z"};
  for (auto [name, arity] : mathFunctions()) {
    if (name == "roundeven") // Python's name for it is `round`.
      continue;
    define(math, name, parameters[arity - 1],
           [name](Context &context, Arguments a) {
             SmallVector<Number, 3> operands;
             for (const Argument &argument : a)
               operands.push_back(operand(context, argument));
             return callMath(context, name, operands);
           });
  }
  using std::numbers::pi;
  defineScaling(math, "degrees", 180 / pi);
  defineScaling(math, "radians", pi / 180);
  for (Module *module : {&math, &cmath}) {
    module->members["pi"] = Number::floatLiteral(pi);
    module->members["tau"] = Number::floatLiteral(2 * pi);
    module->members["e"] = Number::floatLiteral(std::numbers::e);
    module->members["inf"] = Number::floatLiteral(INFINITY);
    module->members["nan"] = Number::floatLiteral(NAN);
  }
  define(cmath, "exp", "z", [](Context &context, Arguments a) {
    return complexExp(context, *toComplex(context, {a[0], {}}).number());
  });
}

} // namespace kdsl::frontend
