// The two promotion tables of the language.

#ifndef KDSL_FRONTEND_SEMANTICS_NUMBERS_PROMOTION_H
#define KDSL_FRONTEND_SEMANTICS_NUMBERS_PROMOTION_H

#include "kdsl/Runtime/ABI/Type.h"

namespace kdsl::frontend {

/// Which table a function follows: that of `@kdsl.kernel`, or of `@hsa.jit`.
/// `@cuda.jit` has Numba's table too. It also ignores annotations, and a record
/// that it takes from an array is a reference.
enum class Rules { Native, Numba, Cuda };

/// In this order, each category can hold the values of those before it.
enum class Category { Bool, Integer, Float, Complex };

Category categoryOf(ScalarKind kind);

struct NumberType {
  NumberType(ScalarKind kind = ScalarKind::Bool, bool open = false)
      : kind(kind), open(open) {}

  ScalarKind kind;
  /// Made of literals only. It may take the type of a value that it meets, and
  /// until then is held as int64, float64 or complex128.
  bool open;

  bool operator==(const NumberType &) const = default;
};

/// The type in which `a` and `b` meet, by their types alone. Meeting.h also
/// looks at what an open number may be.
NumberType promote(Rules rules, NumberType a, NumberType b);

/// The float type in which the float type `kind` is computed with others:
/// float32, unless it is wider.
ScalarKind atLeastSingle(ScalarKind kind);

/// The narrowest complex type whose parts hold the float type `part`.
ScalarKind complexOf(ScalarKind part);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_SEMANTICS_NUMBERS_PROMOTION_H
