// The modules `math` and `cmath`. What is no single call of a vendor's library
// is written in the language, in kernels-dsl/builtin.

#include "Define.h"

#include <numbers>

namespace kdsl::frontend {

using enum ScalarKind;

static SmallVector<Number, 3> operands(Context &context, Arguments arguments) {
  return llvm::map_to_vector<3>(arguments, [&](const Argument &each) {
    return expectNumber(context, each, "the argument");
  });
}

static constexpr StringRef parameters[] = {"x", "x, y", "x, y, z"};

Value callInLibrary(Context &context, StringRef module, StringRef name,
                    ArrayRef<Value> arguments) {
  auto given = llvm::map_to_vector(arguments, [&](const Value &each) {
    return Argument{each, context.here};
  });
  return context.call(
      context, context.findInLibrary(context, "builtin." + module.str(), name),
      given);
}

/// Gives the floats and complex numbers in `result` the precision of `type`.
/// What is computed from literals stays like one.
static Value restore(Context &context, const Value &result, NumberType type) {
  if (const auto *tuple = result.as<Tuple>()) {
    std::vector<Value> items;
    for (const Value &item : tuple->items)
      items.push_back(restore(context, item, type));
    return makeTuple(context, std::move(items));
  }
  const Number &number = *result.number();
  if (isInteger(number.kind()) && number.known && type.open)
    return Number::literal(number.integer);
  if (number.isIntegral())
    return number;
  ScalarKind part = partOf(type.kind);
  return cast(context, number,
              {isComplex(number.kind()) ? complexOf(part) : part, type.open});
}

/// `others` follow the floats as they are. With `widens`, 16-bit floats are
/// computed in float32.
static Value callOnFloats(Context &context, StringRef module, StringRef name,
                          Arguments floats, ArrayRef<Value> others = {},
                          bool widens = true) {
  SmallVector<Number, 3> given = operands(context, floats);
  NumberType type = mathType(context, name, given);
  SmallVector<Value> arguments;
  for (const Number &each : given)
    arguments.push_back(cast(context, convert(context, each, type),
                             widens ? atLeastSingle(type.kind) : type.kind));
  llvm::append_range(arguments, others);
  return restore(context, callInLibrary(context, module, name, arguments),
                 type);
}

static void defineReal(Module &math, StringRef name, unsigned arity,
                       bool widens = true) {
  define(math, name, parameters[arity - 1], [=](Context &context, Arguments a) {
    return callOnFloats(context, "reals", name, a, {}, widens);
  });
}

static Value callOnComplex(Context &context, StringRef name,
                           const Argument &argument) {
  Number z = toComplex(context, argument);
  return restore(context,
                 callInLibrary(context, "complexes", name,
                               Value(cast(context, z, z.kind()))),
                 z.type);
}

static Value isClose(Context &context, Arguments a) {
  SmallVector<Value> arguments;
  llvm::append_range(arguments, operands(context, a.take_front(2)));
  for (const auto &[given, usual] :
       {std::pair(a[2], 1e-9), std::pair(a[3], 0.0)})
    arguments.push_back(given ? expectNumber(context, given, "a tolerance")
                              : Number::floatLiteral(usual));
  return callInLibrary(context, "reals", "isclose", arguments);
}

static void defineScaling(Module &math, StringRef name, double factor) {
  define(math, name, "x", [=](Context &context, Arguments a) -> Value {
    Number x = operands(context, a)[0];
    NumberType type =
        x.isIntegral() ? NumberType(Float64, x.type.open) : x.type;
    Number scale = cast(context, Number::floatLiteral(factor), type);
    return (Term{context, x} * scale).value;
  });
}

/// As in Python, a literal is rounded to an integer.
static Number callRounding(Context &context, StringRef name, const Number &x) {
  bool isLiteral = x.known && x.type.open;
  if (isLiteral && x.isIntegral())
    return x;
  Number result = callMath(context, name, x);
  return isLiteral && std::abs(result.real) < 0x1p127
             ? Number::literal(Int128(result.real))
             : result;
}

static void defineVendorFunctions(Module &math) {
  for (auto [name, arity] : mathFunctions()) {
    if (name == "roundeven") // Python's name for it is `round`.
      continue;
    bool rounds = llvm::is_contained({"floor", "ceil", "trunc"}, name);
    define(math, name, parameters[arity - 1],
           [name, rounds](Context &context, Arguments a) {
             SmallVector<Number, 3> given = operands(context, a);
             return rounds ? callRounding(context, name, given[0])
                           : callMath(context, name, given);
           });
  }
}

static void defineComplexFunctions(Module &cmath) {
  for (StringRef name :
       {"exp",   "sqrt",  "log10", "sin",   "cos",   "tan",     "asin",
        "acos",  "atan",  "sinh",  "cosh",  "tanh",  "asinh",   "acosh",
        "atanh", "phase", "polar", "isnan", "isinf", "isfinite"})
    define(cmath, name, "z", [name](Context &context, Arguments a) {
      return callOnComplex(context, name, a[0]);
    });
  define(cmath, "log", "z, base?", [](Context &context, Arguments a) {
    Term result{context, *callOnComplex(context, "log", a[0]).number()};
    return a[1] ? (result / *callOnComplex(context, "log", a[1]).number()).value
                : result.value;
  });
  define(cmath, "rect", "r, phi", [](Context &context, Arguments a) {
    return callOnFloats(context, "complexes", "rect", a);
  });
  for (auto [name, value] :
       {std::pair("infj", INFINITY), std::pair("nanj", NAN)})
    cmath.members[name] = Number{
        .type = {Complex128, /*open=*/true}, .known = true, .imag = value};
}

static Value highProduct(Context &context, Arguments a) {
  const Number &x = expectInteger(context, a[0], "the argument"),
               &y = expectInteger(context, a[1], "the argument");
  ScalarKind kind = unify(context.active.rules, x, y).kind;
  if (kind == Bool || haveNoCommonType(context.active.rules, x, y))
    context.fail(diag::badOperands, "mulhi", describe(x), describe(y));
  return callInLibrary(context, "reals", "mulhi",
                       {convert(context, x, kind), convert(context, y, kind)});
}

void defineMath(Module &math, Module &cmath, Module &operations) {
  defineVendorFunctions(math);
  for (StringRef name : {"frexp", "modf", "erfinv"})
    defineReal(math, name, 1);
  defineReal(math, "remainder", 2);
  defineReal(math, "nextafter", 2, /*widens=*/false);
  define(math, "ldexp", "x, i", [](Context &context, Arguments a) {
    return callOnFloats(context, "reals", "ldexp", a[0],
                        Value(expectInteger(context, a[1], "the exponent")));
  });
  define(math, "rsqrt", "x", [](Context &context, Arguments a) {
    Number x = operands(context, a)[0];
    NumberType type = mathType(context, "rsqrt", x),
               working(atLeastSingle(type.kind), type.open);
    Term one{context, Number::ofFloat(1, working)};
    return cast(context,
                one / callMath(context, "sqrt", cast(context, x, working)),
                type);
  });
  define(operations, "mulhi", "a, b", highProduct);
  for (StringRef name : {"rsqrt", "erfinv"})
    operations.members[name] = math.members[name];

  using std::numbers::pi;
  defineScaling(math, "degrees", 180 / pi);
  defineScaling(math, "radians", pi / 180);
  for (Module *module : {&math, &cmath}) {
    define(*module, "isclose", "a, b, rel_tol?, abs_tol?", isClose);
    module->members["pi"] = Number::floatLiteral(pi);
    module->members["tau"] = Number::floatLiteral(2 * pi);
    module->members["e"] = Number::floatLiteral(std::numbers::e);
    module->members["inf"] = Number::floatLiteral(INFINITY);
    module->members["nan"] = Number::floatLiteral(NAN);
  }
  defineComplexFunctions(cmath);
}

} // namespace kdsl::frontend
