// Integer arithmetic: typed values wrap, and open constants are exact.

#include "Arithmetic.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kdsl::frontend {

namespace arith = mlir::arith;
using enum ast::BinaryOperator;

/// Computes modulo 2^128, and tells whether that lost anything. A divisor is
/// not zero.
static bool foldOverflows(ast::BinaryOperator op, Int128 a, Int128 b,
                          Int128 &result) {
  if (op == Add)
    return __builtin_add_overflow(a, b, &result);
  if (op == Sub)
    return __builtin_sub_overflow(a, b, &result);
  if (op == Mul || (op == FloorDiv && b == -1))
    return __builtin_mul_overflow(a, b, &result);
  if (op == FloorDiv || op == Mod) {
    Int128 remainder = b == -1 ? 0 : a % b;
    bool roundsDown = remainder != 0 && (remainder < 0) != (b < 0);
    result = op == Mod ? remainder + (roundsDown ? b : 0) : a / b - roundsDown;
    return false;
  }
  result = op == And ? a & b : op == Or ? a | b : a ^ b;
  return false;
}

/// Squares and multiplies. A negative exponent gives the true power rounded
/// toward zero.
static Number emitPower(Context &context, const Number &base,
                        const Number &exponent) {
  NumberType type = base.type;
  Number zero = Number::zero(type), one = Number::ofInteger(1, type);
  SmallVector<mlir::Value> start = {materialize(context, one),
                                    materialize(context, base),
                                    materialize(context, exponent)};
  SmallVector<mlir::Type> types(start.size(), start[0].getType());
  auto loop = context.create<mlir::scf::WhileOp>(types, start);
  {
    mlir::OpBuilder &builder = context.kernel().builder;
    mlir::OpBuilder::InsertionGuard guard(builder);
    SmallVector<mlir::Location> places(start.size(), loop.getLoc());
    mlir::ValueRange state =
        builder.createBlock(&loop.getBefore(), {}, types, places)
            ->getArguments();
    context.create<mlir::scf::ConditionOp>(
        truth(context, Number::computed(type, state[2])).ssa, state);

    state = builder.createBlock(&loop.getAfter(), {}, types, places)
                ->getArguments();
    mlir::Value unit = start[0];
    mlir::Value lowBit = context.create<arith::AndIOp>(state[2], unit);
    mlir::Value factor = context.create<arith::SelectOp>(
        truth(context, Number::computed(type, lowBit)).ssa, state[1], unit);
    context.create<mlir::scf::YieldOp>(
        mlir::ValueRange{context.create<arith::MulIOp>(state[0], factor),
                         context.create<arith::MulIOp>(state[1], state[1]),
                         context.create<arith::ShRUIOp>(state[2], unit)});
  }
  Term isFraction = Term{context, exponent} < zero;
  Term vanishes = isFraction & (Term{context, absolute(context, base)} != one);
  return vanishes.choose(zero, Number::computed(type, loop.getResult(0)));
}

static mlir::Value emit(Context &context, ast::BinaryOperator op,
                        ScalarKind kind, mlir::Value a, mlir::Value b) {
  switch (op) {
  case Add:
    return context.create<arith::AddIOp>(a, b);
  case Sub:
    return context.create<arith::SubIOp>(a, b);
  case Mul:
    return context.create<arith::MulIOp>(a, b);
  case FloorDiv:
    return context.create<ir::FloorDivOp>(signednessOf(kind), a, b);
  case Mod:
    return context.create<ir::ModOp>(signednessOf(kind), a, b);
  case And:
    return context.create<arith::AndIOp>(a, b);
  case Or:
    return context.create<arith::OrIOp>(a, b);
  case Xor:
    return context.create<arith::XOrIOp>(a, b);
  default:
    llvm_unreachable("not an operator on two integers of one type");
  }
}

Number integerOperation(Context &context, ast::BinaryOperator op,
                        const Number &a, const Number &b) {
  bool known = a.known && b.known;
  if (op == Pow)
    return known ? repeatedProduct(context, a, b.integer)
                 : emitPower(context, a, b);
  // A division by zero stays in the kernel, for the checker to report.
  if (known && !((op == FloorDiv || op == Mod) && b.integer == 0)) {
    Int128 result = 0;
    if (foldOverflows(op, a.integer, b.integer, result) && a.type.open)
      context.fail(diag::constantOverflow);
    return Number::ofInteger(result, a.type);
  }
  if ((op == Mul && b.equals(1)) || ((op == Add || op == Sub) && b.equals(0)))
    return a;
  mlir::Value left = materialize(context, a);
  return Number::computed(
      a.type, emit(context, op, a.kind(), left, materialize(context, b)));
}

static Number foldShift(Context &context, ast::BinaryOperator op,
                        const Number &a, const Number &count) {
  // Only literals are exact: with a typed count, an open `a` has its 64 bits.
  bool exact = a.type.open && count.type.open && count.integer >= 0;
  Int128 width = exact ? 127 : 8 * sizeOf(a.kind());
  int bits = count.integer < 0 ? width : std::min(count.integer, width);
  if (op == Shr)
    return Number::ofInteger(a.integer >> bits, a.type);
  Int128 result = a.integer << bits;
  if (exact && (result >> bits != a.integer || (bits == width && result)))
    context.fail(diag::constantOverflow);
  if (!exact)
    result = Number::ofInteger(result, a.kind()).integer;
  return Number::ofInteger(result, a.type);
}

Number shift(Context &context, ast::BinaryOperator op, const Number &a,
             const Number &count) {
  bool isLiteralCount = count.known && count.type.open;
  if (a.known && !fits(a.integer, a.kind()) && !isLiteralCount)
    return shift(context, op, settle(context, a), count);
  if (a.known && count.known)
    return foldShift(context, op, a, count);
  if (isLiteralCount && (count.integer < 0 || count.integer > 64))
    return shift(context, op, a, Number::literal(64));

  // A negative count is past the width too, as it would be if unsigned.
  Number last = Number::ofInteger(8 * sizeOf(a.kind()) - 1, a.type);
  Term isPast = Term{context, cast(context, count, ScalarKind::UInt64)} >
                cast(context, last, ScalarKind::UInt64);
  Number bits = cast(context, count, a.type);
  mlir::Value value = materialize(context, a);
  if (op == Shr && isSigned(a.kind())) {
    mlir::Value clamped = materialize(context, isPast.choose(last, bits));
    return Number::computed(a.type,
                            context.create<arith::ShRSIOp>(value, clamped));
  }
  mlir::Value amount = materialize(context, bits), result;
  if (op == Shr)
    result = context.create<arith::ShRUIOp>(value, amount);
  else
    result = context.create<arith::ShLIOp>(value, amount);
  // Even a sure zero is no constant: a dropped branch could change types.
  Number zero =
      Number::computed(a.type, materialize(context, Number::zero(a.type)));
  return isPast.choose(zero, Number::computed(a.type, result));
}

} // namespace kdsl::frontend
