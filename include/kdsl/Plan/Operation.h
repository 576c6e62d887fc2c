#ifndef KDSL_PLAN_OPERATION_H
#define KDSL_PLAN_OPERATION_H

#include "kdsl/Plan/Symbol.h"

namespace kdsl {

/// How reduce and scan combine values.
class KDSL_API Operation {
public:
  /// `combine` is an associative device function of two values, which leaves
  /// either unchanged if the other is `identity`.
  ///
  ///   Operation({module, "compose"}, {module, "Affine(1, 0)"})
  Operation(const Symbol &combine, const Symbol &identity);

  /// As in NumPy, bools and integers are summed in 64 bits.
  static Operation sum();
  /// Keeps the values' type, so integers wrap.
  static Operation add();
  /// NaN if any value is. Complex numbers compare by real part first.
  static Operation min();
  static Operation max();
  /// The int64 position of the first NaN, or else of the first extreme.
  static Operation argmin();
  static Operation argmax();

  /// An operation on values of one type.
  struct Specialized {
    /// `(enter, combine, identity, leave)`, as operations.kdsl describes.
    Symbol parts;
    /// Of what `combine` takes, and of what `leave` gives.
    Type accumulator, result;
  };
  Specialized on(const Type &values) const;

  /// Whether there is no result for no values, as for `min`.
  bool needsValues() const { return kind != Kind::Total; }
  /// Whether the result depends on the values' positions, as for `argmin`.
  bool isPositional() const { return kind == Kind::Position; }

private:
  friend planning::Call;
  enum class Kind { Total, Extreme, Position };
  Operation(Kind kind, const char *name);

  Kind kind;
  /// Empty for the user's.
  std::string name;
  /// From the values' type to the parts.
  Symbol factory;
};

} // namespace kdsl

#endif // KDSL_PLAN_OPERATION_H
