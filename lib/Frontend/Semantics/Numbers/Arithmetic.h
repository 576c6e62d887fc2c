// Operators on numbers. Each folds if its operands are constants, and otherwise
// emits IR, with the same result.

#ifndef KDSL_FRONTEND_SEMANTICS_NUMBERS_ARITHMETIC_H
#define KDSL_FRONTEND_SEMANTICS_NUMBERS_ARITHMETIC_H

#include "../Context.h"
#include "Meeting.h"

namespace kdsl::frontend {

/// Promotes the operands by the running function's rules.
Number binary(Context &context, ast::BinaryOperator op, const Number &a,
              const Number &b);
Number unary(Context &context, ast::UnaryOperator op, const Number &a);
/// `op` is one of the six that order or equate.
Number compare(Context &context, ast::CompareOperator op, const Number &a,
               const Number &b);

/// `a if condition else b`, with both already evaluated.
Number select(Context &context, const Number &condition, const Number &a,
              const Number &b);
/// Python's: `a`, unless `b` is strictly better.
Number minimum(Context &context, const Number &a, const Number &b);
Number maximum(Context &context, const Number &a, const Number &b);
Number absolute(Context &context, const Number &a);
/// Whether `a` is not zero.
Number truth(Context &context, const Number &a);

/// A function of C's math library, or `isnan` and its kin. Integers count as
/// float64, and the 16-bit floats are computed in float32.
Number callMath(Context &context, StringRef name, ArrayRef<Number> arguments);
/// The float type that such a function gives.
NumberType mathType(Context &context, StringRef name,
                    ArrayRef<Number> arguments);
/// The names that callMath knows, with their numbers of arguments.
std::vector<std::pair<StringRef, unsigned>> mathFunctions();

/// The parts of `binary`, each for operands of one type.
Number integerOperation(Context &context, ast::BinaryOperator op,
                        const Number &a, const Number &b);
Number floatOperation(Context &context, ast::BinaryOperator op, const Number &a,
                      const Number &b);
/// Here a real operand may stay real, with the type of the other's parts.
Number complexOperation(Context &context, ast::BinaryOperator op,
                        const Number &a, const Number &b);
Number shift(Context &context, ast::BinaryOperator op, const Number &a,
             const Number &count);
/// `//` or `%` of a uint64 and a signed integer, in either order.
Number divideMixed(Context &context, ast::BinaryOperator op, const Number &a,
                   const Number &b);
/// Both have one integer type. A negative exponent gives the true power rounded
/// toward zero.
Number integerPower(Context &context, const Number &base,
                    const Number &exponent);
/// `base` is a float32 or a float64, and `exponent` an integer or of that type.
/// Where the exponent is whole and the type holds the power, gives exactly
/// that, and otherwise what `approximate` does.
Number exactPowerOr(Context &context, const Number &base,
                    const Number &exponent,
                    llvm::function_ref<Number()> approximate);
/// `base` multiplied by itself, in its own type.
Number repeatedProduct(Context &context, const Number &base, Int128 count);

/// A number that C++ operators work on, so that formulas read as formulas.
struct Term {
  Context &context;
  Number value;

  operator const Number &() const { return value; }

#define KDSL_OPERATOR(symbol, function, op)                                    \
  Term operator symbol(const Number &b) const {                                \
    return {context, function(context, ast::op, value, b)};                    \
  }
  KDSL_OPERATOR(+, binary, BinaryOperator::Add)
  KDSL_OPERATOR(-, binary, BinaryOperator::Sub)
  KDSL_OPERATOR(*, binary, BinaryOperator::Mul)
  KDSL_OPERATOR(/, binary, BinaryOperator::Div)
  KDSL_OPERATOR(&, binary, BinaryOperator::And)
  KDSL_OPERATOR(|, binary, BinaryOperator::Or)
  KDSL_OPERATOR(^, binary, BinaryOperator::Xor)
  KDSL_OPERATOR(<, compare, CompareOperator::Lt)
  KDSL_OPERATOR(>, compare, CompareOperator::Gt)
  KDSL_OPERATOR(==, compare, CompareOperator::Eq)
  KDSL_OPERATOR(!=, compare, CompareOperator::Ne)
#undef KDSL_OPERATOR

  Term operator-() const {
    return {context, unary(context, ast::UnaryOperator::Minus, value)};
  }
  Term operator!() const {
    return {context, unary(context, ast::UnaryOperator::Not, value)};
  }
  Term floorDiv(const Number &b) const {
    return {context, binary(context, ast::BinaryOperator::FloorDiv, value, b)};
  }
  /// `a if this else b`.
  Term choose(const Number &a, const Number &b) const {
    return {context, select(context, value, a, b)};
  }
};

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_SEMANTICS_NUMBERS_ARITHMETIC_H
