// The functions of C's math library, each with its fold and its op.

#include "Arithmetic.h"

#include "mlir/Dialect/Math/IR/Math.h"

namespace kdsl::frontend {

namespace math = mlir::math;

namespace {
struct MathFunction {
  StringRef name;
  unsigned arity;
  double (*fold)(const double *x);
  mlir::Value (*emit)(Context &, mlir::ValueRange);
  bool isPredicate = false;
};
} // namespace

template <typename Op>
static mlir::Value upstream(Context &context, mlir::ValueRange operands) {
  return context.create<Op>(operands);
}

template <ir::MathFunction Function>
static mlir::Value own(Context &context, mlir::ValueRange operands) {
  return context.create<ir::MathOp>(operands[0].getType(), Function, operands);
}

/// std::lgamma writes a global.
static double logGamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

#define FOLD(expression) [](const double *x) -> double { return expression; }
#define UNARY(name, Op) {#name, 1, FOLD(std::name(x[0])), upstream<math::Op>}
#define BINARY(name, emit) {#name, 2, FOLD(std::name(x[0], x[1])), emit}
#define PREDICATE(name, Op)                                                    \
  {#name, 1, FOLD(std::name(x[0])), upstream<math::Op>, true}

static constexpr MathFunction functions[] = {
    UNARY(sqrt, SqrtOp),
    UNARY(cbrt, CbrtOp),
    UNARY(exp, ExpOp),
    UNARY(exp2, Exp2Op),
    UNARY(expm1, ExpM1Op),
    UNARY(log, LogOp),
    UNARY(log2, Log2Op),
    UNARY(log10, Log10Op),
    UNARY(log1p, Log1pOp),
    UNARY(sin, SinOp),
    UNARY(cos, CosOp),
    UNARY(tan, TanOp),
    UNARY(asin, AsinOp),
    UNARY(acos, AcosOp),
    UNARY(atan, AtanOp),
    UNARY(sinh, SinhOp),
    UNARY(cosh, CoshOp),
    UNARY(tanh, TanhOp),
    UNARY(asinh, AsinhOp),
    UNARY(acosh, AcoshOp),
    UNARY(atanh, AtanhOp),
    UNARY(erf, ErfOp),
    UNARY(erfc, ErfcOp),
    UNARY(floor, FloorOp),
    UNARY(ceil, CeilOp),
    UNARY(trunc, TruncOp),
    UNARY(fabs, AbsFOp),
    {"roundeven", 1, FOLD(std::nearbyint(x[0])), upstream<math::RoundEvenOp>},
    {"gamma", 1, FOLD(std::tgamma(x[0])), own<ir::MathFunction::Tgamma>},
    {"lgamma", 1, FOLD(logGamma(x[0])), own<ir::MathFunction::Lgamma>},
    BINARY(pow, upstream<math::PowFOp>),
    BINARY(atan2, upstream<math::Atan2Op>),
    BINARY(copysign, upstream<math::CopySignOp>),
    BINARY(fmod, upstream<mlir::arith::RemFOp>),
    BINARY(hypot, own<ir::MathFunction::Hypot>),
    {"fma", 3, FOLD(std::fma(x[0], x[1], x[2])), upstream<math::FmaOp>},
    PREDICATE(isnan, IsNaNOp),
    PREDICATE(isinf, IsInfOp),
    PREDICATE(isfinite, IsFiniteOp),
};

std::vector<std::pair<StringRef, unsigned>> mathFunctions() {
  std::vector<std::pair<StringRef, unsigned>> result;
  for (const MathFunction &function : functions)
    result.emplace_back(function.name, function.arity);
  return result;
}

NumberType mathType(Context &context, StringRef name,
                    ArrayRef<Number> arguments) {
  Rules rules = context.active.rules;
  // Literals come last, so that they meet the type of all the others.
  SmallVector<Number, 3> ordered(arguments);
  std::ranges::partition(ordered, [](const Number &x) { return !x.type.open; });
  Number common = ordered.front();
  for (const Number &argument : ordered) {
    if (isComplex(argument.kind()))
      context.fail(diag::badOperand, name, describe(argument));
    common.type = unify(rules, common, argument);
  }
  // As with `**`, an integer exponent widens only the 16-bit floats.
  NumberType type = common.type, base = arguments.front().type;
  if (name == "pow" && isFloat(base.kind) && !base.open &&
      arguments.back().isIntegral() && rules != Rules::Native)
    type = base;
  if (isFloat8(type.kind))
    return ScalarKind::Float32;
  return isFloat(type.kind) ? type : NumberType(ScalarKind::Float64, type.open);
}

/// The operands have the type `working`.
static Number apply(Context &context, StringRef name, NumberType working,
                    ArrayRef<Number> operands) {
  const MathFunction &function = *llvm::find_if(
      functions, [&](const MathFunction &f) { return f.name == name; });
  if (llvm::all_of(operands, [](const Number &x) { return x.known; })) {
    auto values =
        llvm::map_to_vector(operands, [](const Number &x) { return x.real; });
    // By way of a double, this one would be rounded twice.
    double result = name == "fma" && working.kind == ScalarKind::Float32
                        ? std::fmaf(values[0], values[1], values[2])
                        : function.fold(values.data());
    if (function.isPredicate)
      return Number::ofBool(result != 0);
    return Number::ofFloat(result, working);
  }
  mlir::Value result = function.emit(
      context, llvm::map_to_vector(operands, [&](const Number &x) {
        return materialize(context, x);
      }));
  return Number::computed(function.isPredicate ? ScalarKind::Bool : working,
                          result);
}

/// `exponent` is an integer, or has the type of `base`.
static Number raise(Context &context, const Number &base,
                    const Number &exponent) {
  return exactPowerOr(context, base, exponent, [&] {
    Number power = apply(context, "pow", base.type,
                         {base, cast(context, exponent, base.type)});
    if (!exponent.isIntegral())
      return power;
    // An odd exponent may round to an even float, so the sign comes from the
    // integer.
    Number size = callMath(context, "fabs", {power});
    Number isOdd = truth(context, Term{context, exponent} & Number::literal(1));
    return select(context, isOdd, callMath(context, "copysign", {size, base}),
                  size);
  });
}

Number callMath(Context &context, StringRef name, ArrayRef<Number> arguments) {
  NumberType type = mathType(context, name, arguments);
  NumberType working(atLeastSingle(type.kind), type.open);
  SmallVector<Number, 3> operands;
  for (const Number &argument : arguments) {
    bool isExponent = name == "pow" && !operands.empty();
    operands.push_back(
        isExponent && isInteger(argument.kind())
            ? argument
            : cast(context, convert(context, argument, type), working));
  }
  Number result = name == "pow" ? raise(context, operands[0], operands[1])
                                : apply(context, name, working, operands);
  return result.isIntegral() ? result : cast(context, result, type);
}

} // namespace kdsl::frontend
