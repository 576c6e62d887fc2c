// Chooses the type in which each operator works.

#include "Arithmetic.h"

namespace kdsl::frontend {

namespace arith = mlir::arith;
using enum ast::BinaryOperator;

static bool isBitwise(ast::BinaryOperator op) {
  return op == And || op == Or || op == Xor;
}

static bool accepts(ast::BinaryOperator op, Category category) {
  if (isBitwise(op) || op == Shl || op == Shr)
    return category <= Category::Integer;
  return category != Category::Complex || (op != FloorDiv && op != Mod);
}

/// The type that an operator gives `a` when `a` alone decides.
static NumberType promoteAlone(Context &context, const Number &a) {
  return promote(context.active.rules, a.type, a.type);
}

static NumberType operationType(Context &context, ast::BinaryOperator op,
                                const Number &a, const Number &b) {
  if (isBitwise(op) && a.kind() == ScalarKind::Bool && a.type == b.type)
    return a.type;
  // An integer exponent widens only the 16-bit floats.
  if (op == Pow && !a.isIntegral() && b.isIntegral() && !a.type.open &&
      (sizeOf(a.kind()) > 2 || b.type.open ||
       context.active.rules != Rules::Native))
    return promoteAlone(context, a);
  NumberType type = meet(context.active.rules, a, b);
  if (!isInteger(type.kind))
    return type;
  bool isFraction = op == Pow && b.known && b.integer < 0;
  // Python gives a float here, but the same exponent at run time could not.
  if (isFraction && context.active.emits)
    context.fail(diag::negativePower);
  if (op == Div || isFraction)
    return {ScalarKind::Float64, type.open};
  return widenFor(op, type, a, b);
}

static Number compute(Context &context, ast::BinaryOperator op, const Number &a,
                      const Number &b) {
  if (!accepts(op, std::max(a.category(), b.category())))
    context.fail(diag::badOperands, spelling(op), describe(a), describe(b));
  if (op == Shl || op == Shr) {
    NumberType type = widenFor(op, promoteAlone(context, a), a, b);
    return shift(context, op, cast(context, a, type), b);
  }

  bool divides = op == Div || op == FloorDiv || op == Mod;
  if (divides && !context.active.emits && truth(context, b).equals(0))
    context.fail(diag::divisionByZero);
  if (divides && op != Div && haveNoCommonType(context.active.rules, a, b))
    return divideMixed(context, op, a, b);

  NumberType type = operationType(context, op, a, b);
  if (op == Pow && b.known && b.isIntegral()) {
    // Beyond the fourth power, a float product is less exact than pow.
    bool isSmall = b.integer >= -2 && b.integer <= 4;
    if (fits(b.integer, ScalarKind::Int64) && (isSmall || !isFloat(type.kind)))
      return repeatedProduct(context, convert(context, a, type), b.integer);
  }

  auto operand = [&](const Number &number) {
    bool staysReal = !isComplex(number.kind());
    return convert(context, number,
                   {staysReal ? partOf(type.kind) : type.kind, type.open});
  };
  Number left = operand(a);
  if (isFloat(type.kind) && op == Pow && isInteger(b.kind()))
    return cast(context, callMath(context, "pow", {left, b}), type);
  Number right = operand(b);
  if (isComplex(type.kind))
    return complexOperation(context, op, left, right);
  if (isFloat(type.kind))
    return floatOperation(context, op, left, right);
  return integerOperation(context, op, left, right);
}

Number binary(Context &context, ast::BinaryOperator op, const Number &a,
              const Number &b) {
  Number result = compute(context, op, a, b);
  result.isFromVariable =
      result.type.open && (a.isFromVariable || b.isFromVariable);
  return result;
}

/// `a` in the type of `-a`.
static Number widenForSign(Context &context, const Number &a) {
  NumberType type = promoteAlone(context, a);
  bool isNarrow = isInteger(type.kind) && sizeOf(type.kind) < 4;
  return cast(context, a, isNarrow ? ScalarKind::Int32 : type);
}

static Number negate(Context &context, const Number &a) {
  if (a.isIntegral())
    return integerOperation(context, Sub, Number::zero(a.type), a);
  if (isComplex(a.kind())) {
    Number real = negate(context, realPart(a));
    return makeComplex(context, real, negate(context, imagPart(a)));
  }
  if (a.known)
    return Number::ofFloat(-a.real, a.type);
  return Number::computed(a.type, context.create<arith::NegFOp>(a.ssa));
}

Number unary(Context &context, ast::UnaryOperator op, const Number &a) {
  using Op = ast::UnaryOperator;
  if (op == Op::Not || (op == Op::Invert && a.kind() == ScalarKind::Bool))
    return integerOperation(context, Xor, truth(context, a),
                            Number::ofBool(true));
  if (op == Op::Invert && !a.isIntegral())
    context.fail(diag::badOperand, spelling(op), describe(a));

  if (op == Op::Minus)
    return negate(context, widenForSign(context, a));
  Number operand = cast(context, a, promoteAlone(context, a));
  if (op == Op::Invert)
    return integerOperation(context, Xor, operand,
                            Number::ofInteger(-1, operand.type));
  return operand;
}

Number truth(Context &context, const Number &a) {
  if (!isComplex(a.kind()))
    return cast(context, a, ScalarKind::Bool);
  Term real{context, truth(context, realPart(a))};
  return real | truth(context, imagPart(a));
}

Number select(Context &context, const Number &condition, const Number &a,
              const Number &b) {
  NumberType type = unify(context.active.rules, a, b);
  if (condition.known)
    return convert(context, condition.integer ? a : b, type);
  Number left = convert(context, a, type), right = convert(context, b, type);
  if (isComplex(type.kind)) {
    Number real = select(context, condition, realPart(left), realPart(right));
    return makeComplex(
        context, real,
        select(context, condition, imagPart(left), imagPart(right)));
  }
  mlir::Value whenTrue = materialize(context, left);
  mlir::Value chosen = context.create<arith::SelectOp>(
      condition.ssa, whenTrue, materialize(context, right));
  return chosenFrom(Number::computed(type, chosen), a, b);
}

Number minimum(Context &context, const Number &a, const Number &b) {
  return (Term{context, b} < a).choose(b, a);
}

Number maximum(Context &context, const Number &a, const Number &b) {
  Term isGreater = Term{context, b} > a;
  if (!haveNoCommonType(context.active.rules, a, b))
    return isGreater.choose(b, a);
  Number first = cast(context, a, ScalarKind::UInt64);
  return isGreater.choose(cast(context, b, ScalarKind::UInt64), first);
}

Number absolute(Context &context, const Number &a) {
  if (isComplex(a.kind()))
    return callMath(context, "hypot", {realPart(a), imagPart(a)});
  if (isFloat(a.kind()))
    return callMath(context, "fabs", a);
  if (a.kind() == ScalarKind::Bool)
    return cast(context, a, promoteAlone(context, a));
  Number wide =
      context.active.rules == Rules::Native ? widenForSign(context, a) : a;
  if (isUnsigned(a.kind()))
    return wide;
  Term isNegative = Term{context, wide} < Number::zero(wide.type);
  return isNegative.choose(negate(context, wide), wide);
}

} // namespace kdsl::frontend
