#include "Promotion.h"

#include <algorithm>

namespace kdsl::frontend {

using enum ScalarKind;

Category categoryOf(ScalarKind kind) {
  if (isInteger(kind))
    return Category::Integer;
  if (isFloat(kind))
    return Category::Float;
  return isComplex(kind) ? Category::Complex : Category::Bool;
}

static ScalarKind wider(ScalarKind a, ScalarKind b) {
  return sizeOf(a) < sizeOf(b) ? b : a;
}

ScalarKind atLeastSingle(ScalarKind kind) { return wider(Float32, kind); }

ScalarKind complexOf(ScalarKind part) {
  return findScalarKind(ScalarTraits::Complex, 2 * sizeOf(part),
                        traitsOf(part).fractionBits)
      .value_or(Complex64);
}

static ScalarKind signedOfSize(size_t bytes) {
  return findScalarKind(ScalarTraits::Signed, bytes).value_or(Int64);
}

static ScalarKind promoteIntegers(Rules rules, ScalarKind a, ScalarKind b) {
  if (rules != Rules::Native) {
    bool isAnySigned = isSigned(a) || isSigned(b);
    return !isAnySigned && (isUnsigned(a) || isUnsigned(b)) ? UInt64 : Int64;
  }
  if (isSigned(a) == isSigned(b))
    return wider(a, b);
  auto signedSize = [](ScalarKind k) { return sizeOf(k) << isUnsigned(k); };
  return signedOfSize(std::max(signedSize(a), signedSize(b)));
}

/// `real` is a float type, and `other` any real type.
static ScalarKind promoteFloat(Rules rules, ScalarKind real, ScalarKind other) {
  if (isFloat(other))
    return real == other ? real : atLeastSingle(wider(real, other));
  if (rules == Rules::Native)
    return atLeastSingle(real);
  // Numba keeps a float type only if it holds every value of the integer.
  if (sizeOf(other) < sizeOf(real))
    return real;
  return sizeOf(other) <= 2 ? Float32 : Float64;
}

NumberType promote(Rules rules, NumberType a, NumberType b) {
  if (rules != Rules::Native)
    a.open = b.open = false;
  else
    for (NumberType *type : {&a, &b})
      if (type->kind == Bool)
        *type = {Int64, /*open=*/true};
  for (NumberType *type : {&a, &b})
    if (isFloat8(type->kind))
      type->kind = Float32;

  if (categoryOf(a.kind) < categoryOf(b.kind))
    std::swap(a, b);
  if (a.open && b.open)
    return a;
  if (b.open)
    return a.kind;
  if (a.open && categoryOf(a.kind) == categoryOf(b.kind))
    return b.kind;
  if (a.open)
    return isFloat(b.kind) ? complexOf(b.kind) : a.kind;

  if (categoryOf(a.kind) <= Category::Integer)
    return promoteIntegers(rules, a.kind, b.kind);
  ScalarKind part = promoteFloat(rules, partOf(a.kind), partOf(b.kind));
  return isComplex(a.kind) ? complexOf(part) : part;
}

} // namespace kdsl::frontend
