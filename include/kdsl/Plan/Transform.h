// Device functions that are fused into an algorithm's loads and stores.

#ifndef KDSL_PLAN_TRANSFORM_H
#define KDSL_PLAN_TRANSFORM_H

#include "kdsl/Plan/Axes.h"
#include "kdsl/Plan/Operand.h"
#include "kdsl/Plan/Symbol.h"

namespace kdsl {

/// What a transformation's function takes after the value.
struct Extra {
  enum class Kind { Element, Whole, Index };

  /// The matching element of an array, which is broadcast as in NumPy.
  Extra(const AnyArray &array) : kind(Kind::Element), array(array) {}
  /// A scalar or a tuple.
  Extra(Operand value) : kind(Kind::Whole), value(std::move(value)) {}
  template <HostScalar T>
  Extra(T value) : Extra(Operand(value)) {}
  /// An array itself, such as a table to look things up in.
  static Extra whole(const AnyArray &array) { return Operand(array); }
  /// The element's index: a tuple with an int64 for each axis.
  static Extra index() { return {}; }

  Kind kind = Kind::Index;
  std::optional<AnyArray> array;
  std::optional<Operand> value;

private:
  Extra() = default;
};

/// Replaces each value by `function(value, extras...)`, of whatever type.
struct KDSL_API Transform {
  Symbol function;
  std::vector<Extra> extras = {};

  static Transform cast(const Type &type);
  static Transform square();
  static Transform abs();
  /// The square of the absolute value, which is real.
  static Transform norm();
  static Transform isNaN();
  static Transform real();
  static Transform conjugate();
  /// From a complex number to the tuple of its parts, and back.
  static Transform splitComplex();
  static Transform combineComplex();
  /// `value * factor`.
  static Transform scale(Extra factor);
  /// `a * other + b * value`.
  static Transform blend(Extra other, Extra a, Extra b);
  /// The greater of the two, or NaN if either is.
  static Transform max(Extra other);
};

/// What a kernel needs to reach an Input or an Output. Its factory takes
/// `function`, and the kernel takes `argument` and passes it on:
///
///   value = load(source, (i, j))
///   store(sink, (i, j), value)
struct Accessor {
  Symbol function;
  Operand argument;
};

/// Arrays of one shape, and transformations in the order that values meet them.
class KDSL_API Chain {
public:
  const Shape &shape() const { return ends.front().shape(); }
  /// Where values come from or go to. Several arrays make a tuple.
  const std::vector<AnyArray> &arrays() const { return ends; }
  /// Whether values are loaded or stored unchanged, in one array.
  bool isPlain() const { return ends.size() == 1 && steps.empty(); }
  /// The arrays among the transformations' extra arguments of this kind.
  std::vector<AnyArray> extraArrays(Extra::Kind kind) const;
  bool hasTransforms() const { return !steps.empty(); }

protected:
  friend planning::Call;

  struct Step {
    Transform transform;
    /// What its index refers to. A later broadcast does not change it.
    Shape shape;
  };

  explicit Chain(std::vector<AnyArray> arrays);
  Step makeStep(Transform transform) const;
  /// The type of the arrays' elements, or the tuple of these.
  Type storedType() const;
  /// What the transformations make of a value of `type`.
  Type transformed(Type type) const;
  /// `factory` is one of access.kdsl.
  Accessor access(const char *factory, const Coordinates &coordinates) const;

  std::vector<AnyArray> ends;
  std::vector<Step> steps;
};

/// What an algorithm reads: `x`, or `Input(x).then(Transform::square())`.
class KDSL_API Input : public Chain {
public:
  Input(const AnyArray &array) : Chain(std::vector{array}) {}
  /// Reads a tuple of elements. The arrays are broadcast against each other.
  static Input zip(std::vector<AnyArray> arrays);

  /// Applies `transform` after those so far.
  Input then(Transform transform) const;
  Input broadcastTo(Shape shape) const;

  /// Of the values that the algorithm sees.
  Type type() const { return transformed(storedType()); }
  Accessor reader(const Coordinates &coordinates) const;

private:
  explicit Input(std::vector<AnyArray> arrays) : Chain(std::move(arrays)) {}
};

/// What an algorithm writes: `y`, or `Output(y).after(Transform::real())`.
class KDSL_API Output : public Chain {
public:
  Output(const AnyArray &array) : Output(unzip({array})) {}
  /// Writes each member of a tuple to its own array.
  static Output unzip(std::vector<AnyArray> arrays);

  /// Applies `transform` before those so far.
  Output after(Transform transform) const;

  /// Refuses `values` unless the transformations turn them into the arrays'
  /// element types. The one silent cast undoes what a transformation's
  /// arithmetic does to 8- and 16-bit numbers, which is to widen them.
  Accessor writer(const Coordinates &coordinates, const Type &values) const;
  /// This output, for values that have come through `input`.
  Output fedBy(const Input &input) const;

private:
  bool isFedByTransform = false;

  explicit Output(std::vector<AnyArray> arrays) : Chain(std::move(arrays)) {}
};

/// The shape that arrays of shapes `a` and `b` are broadcast to, as in NumPy.
KDSL_API Shape broadcastShapes(const Shape &a, const Shape &b);

} // namespace kdsl

#endif // KDSL_PLAN_TRANSFORM_H
