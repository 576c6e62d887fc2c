// Arithmetic on real and complex floats.

#include "Arithmetic.h"

namespace kdsl::frontend {

namespace arith = mlir::arith;
using enum ast::BinaryOperator;

/// Python's `//` and `%`, which start from the exact remainder.
static Number floorDivide(Context &context, ast::BinaryOperator op,
                          const Term &a, const Term &b) {
  auto constant = [&](double x) { return Number::ofFloat(x, a.value.type); };
  Number zero = constant(0), one = constant(1);
  Term remainder{context, callMath(context, "fmod", {a, b})};
  Term isInexact = remainder != zero;
  Term isNegative = remainder < zero;
  Term roundsDown = isInexact & (isNegative ^ (b < zero));
  if (op == Mod) {
    Number signedZero = callMath(context, "copysign", {zero, b});
    Number sum = remainder + b;
    return roundsDown.choose(sum, isInexact.choose(remainder, signedZero));
  }

  // The quotient is within rounding of a whole number.
  Term truncated = (a - remainder) / b;
  Term near = roundsDown.choose(truncated - one, truncated);
  Term whole{context, callMath(context, "roundeven", near.value)};
  Number exact = a / b;
  Number signedWhole = callMath(context, "copysign", {whole, exact});
  return (b == zero).choose(exact, signedWhole);
}

Number floatOperation(Context &context, ast::BinaryOperator op, const Number &a,
                      const Number &b) {
  if (op == Pow)
    return callMath(context, "pow", {a, b});
  if (op == FloorDiv || op == Mod)
    return floorDivide(context, op, {context, a}, {context, b});

  if (a.known && b.known) {
    // A double has over twice the digits of the narrower types, so rounding
    // its result again gives what those would have computed.
    double x = a.real, y = b.real;
    return Number::ofFloat(op == Add   ? x + y
                           : op == Sub ? x - y
                           : op == Mul ? x * y
                                       : x / y,
                           a.type);
  }
  mlir::Value x = materialize(context, a), y = materialize(context, b), result;
  if (op == Add)
    result = context.create<arith::AddFOp>(x, y);
  else if (op == Sub)
    result = context.create<arith::SubFOp>(x, y);
  else if (op == Mul)
    result = context.create<arith::MulFOp>(x, y);
  else
    result = context.create<arith::DivFOp>(x, y);
  return Number::computed(a.type, result);
}

namespace {
/// The parts of a complex number. Braces evaluate them in order, so the IR does
/// not depend on the C++ compiler.
struct Parts {
  Term real, imag;

  Number join() const { return makeComplex(real.context, real, imag); }
};
} // namespace

static Parts split(Context &context, const Number &z) {
  return {{context, realPart(z)}, {context, imagPart(z)}};
}

/// Smith's method, which overflows only if the result does.
static Parts divide(Context &context, const Parts &x, const Parts &y) {
  Term realSize{context, absolute(context, y.real)};
  Term swaps = realSize < absolute(context, y.imag);
  Term large = swaps.choose(y.imag, y.real);
  Term small = swaps.choose(y.real, y.imag);
  Term first = swaps.choose(x.imag, x.real);
  Term second = swaps.choose(x.real, x.imag);
  Term ratio = small / large;
  Term scale = large + small * ratio;
  // Negating one difference for the other would give a zero the wrong sign.
  Term part = first * ratio;
  Term imag = swaps.choose(part - second, second - part);
  return {(first + second * ratio) / scale, imag / scale};
}

static Number complexExp(Context &context, const Number &z) {
  Term size{context, callMath(context, "exp", realPart(z))};
  Term angle{context, imagPart(z)};
  Term real = size * callMath(context, "cos", angle.value);
  Term imag = size * callMath(context, "sin", angle.value);
  // On the real axis an infinite size must not make the other part NaN.
  return Parts{real,
               (angle == Number::zero(angle.value.type)).choose(angle, imag)}
      .join();
}

static Number complexPower(Context &context, const Number &a, const Number &b) {
  Parts x = split(context, a);
  Parts logarithm{
      {context, callMath(context, "log", absolute(context, x.join()))},
      {context, callMath(context, "atan2", {x.imag, x.real})}};
  Number power = complexExp(context, Term{context, logarithm.join()} * b);
  Number ofZero = cast(context, !Term{context, b}, power.type);
  return select(context, truth(context, a), power, ofZero);
}

Number complexOperation(Context &context, ast::BinaryOperator op,
                        const Number &a, const Number &b) {
  Parts x = split(context, a), y = split(context, b);
  // A real operand has no imaginary part to compute with: a zero there would
  // cost time, and turn infinities into NaN.
  bool isRealA = !isComplex(a.kind()), isRealB = !isComplex(b.kind());
  switch (op) {
  case Add:
    if (isRealA || isRealB)
      return Parts{x.real + y.real, isRealA ? y.imag : x.imag}.join();
    return Parts{x.real + y.real, x.imag + y.imag}.join();
  case Sub:
    return Parts{x.real - y.real, isRealB ? x.imag : x.imag - y.imag}.join();
  case Mul: {
    if (isRealA)
      return Parts{x.real * y.real, x.real * y.imag}.join();
    if (isRealB)
      return Parts{x.real * y.real, x.imag * y.real}.join();
    Parts straight{x.real * y.real, x.real * y.imag};
    return Parts{straight.real - x.imag * y.imag,
                 straight.imag + x.imag * y.real}
        .join();
  }
  case Div:
    if (isRealB)
      return Parts{x.real / y.real, x.imag / y.real}.join();
    return divide(context, x, y).join();
  default:
    return complexPower(context, a, b);
  }
}

} // namespace kdsl::frontend
