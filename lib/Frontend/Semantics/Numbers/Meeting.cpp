#include "Meeting.h"

#include <cmath>

namespace kdsl::frontend {

using enum ScalarKind;
using enum ast::BinaryOperator;

static ScalarKind widenFloat(ScalarKind kind, const Number &open) {
  if (!open.isFromVariable && holds(kind, open))
    return kind;
  ScalarKind part =
      partOf(kind) != Float64 && holds(Float32, open) ? Float32 : Float64;
  return isComplex(kind) ? complexOf(part) : part;
}

static ScalarKind widenInteger(ScalarKind kind, const Number &open) {
  bool isTooNarrow = open.isFromVariable && sizeOf(kind) < 4;
  if (!isTooNarrow && holds(kind, open))
    return kind;
  if (isTooNarrow && holds(Int32, open))
    return Int32;
  if (isTooNarrow && isUnsigned(kind) && holds(UInt32, open))
    return UInt32;
  // If no type holds both, converting the constant reports an error later.
  bool needsUInt64 = kind == UInt64 || !holds(Int64, open);
  return open.known && isUnsigned(kind) && needsUInt64 ? UInt64 : Int64;
}

NumberType meet(Rules rules, const Number &a, const Number &b) {
  NumberType type = promote(rules, a.type, b.type);
  if (rules != Rules::Native || type.open || a.type.open == b.type.open)
    return type;
  const Number &open = a.type.open ? a : b;
  if (open.known && !open.isFromVariable)
    return type;
  return (isInteger(type.kind) ? widenInteger : widenFloat)(type.kind, open);
}

NumberType unify(Rules rules, const Number &a, const Number &b) {
  return a.type == b.type ? a.type : meet(rules, a, b);
}

bool haveNoCommonType(Rules rules, const Number &a, const Number &b) {
  return (a.kind() == UInt64 || b.kind() == UInt64) &&
         meet(rules, a, b).kind == Int64;
}

namespace {
/// Exact as far as 2^53, which is well past the bounds that matter.
struct Interval {
  double least, greatest;

  static Interval of(ScalarKind kind) {
    double count = std::ldexp(1, kind == Bool ? 1 : 8 * sizeOf(kind));
    double least = isSigned(kind) ? -count / 2 : 0;
    return {least, least + count - 1};
  }
  bool contains(double x) const { return least <= x && x <= greatest; }
};
} // namespace

static bool isLiteral(const Number &number) {
  return number.known && number.type.open;
}

/// An open number that is no literal fits `kind`.
static Interval valuesOf(const Number &number, ScalarKind kind) {
  if (isLiteral(number))
    return {double(number.integer), double(number.integer)};
  return Interval::of(number.type.open ? kind : number.kind());
}

/// As far from zero as the result can be, in its direction.
static double extremeOf(ast::BinaryOperator op, double a, double b) {
  switch (op) {
  case Add:
    return a + b;
  case Sub:
    return a - b;
  case Mul:
    return a * b;
  case Pow:
    return b < 0 ? 0 : std::pow(a, b);
  case Shl:
    return std::ldexp(a, std::clamp(b, 0.0, 64.0));
  default:
    return b < 0 ? -a : a;
  }
}

NumberType widenFor(ast::BinaryOperator op, NumberType type, const Number &a,
                    const Number &b) {
  if (sizeOf(type.kind) >= 4 ||
      !llvm::is_contained({Add, Sub, Mul, FloorDiv, Pow, Shl}, op))
    return type;
  // No type holds every result of `**` or `<<` by a run-time amount.
  if (op == Pow && !isLiteral(b))
    return Int32;
  if (op == Shl && !isLiteral(b))
    return sizeOf(b.kind()) == 8 ? Int64 : isSigned(type.kind) ? Int32 : UInt32;

  Interval x = valuesOf(a, type.kind), y = valuesOf(b, type.kind);
  llvm::SmallVector<double, 12> values;
  for (double left : {x.least, x.greatest})
    for (double right : {y.least, y.greatest})
      values.append({left, right, extremeOf(op, left, right)});
  for (ScalarKind kind : {Int32, UInt32})
    if (llvm::all_of(values, [&](double value) {
          return Interval::of(kind).contains(value);
        }))
      return kind;
  return Int64;
}

} // namespace kdsl::frontend
