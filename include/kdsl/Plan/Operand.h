#ifndef KDSL_PLAN_OPERAND_H
#define KDSL_PLAN_OPERAND_H

#include "kdsl/Runtime/Core/Argument.h"

#include <functional>

namespace kdsl {

namespace planning {
class Call;
} // namespace planning

/// A kernel's argument in a plan: a scalar, an array, a tuple, a record or
/// None, any part of which may stand for one of the plan's parameters or
/// temporaries.
class KDSL_API Operand {
public:
  template <HostScalar T>
  Operand(T value) : valueType(scalarKindOf<T>()), scalar(value) {}
  Operand(const AnyArray &array) : valueType(array.type()), view(array) {}
  Operand(std::nullopt_t) : Operand(record(detail::noneNames(), {})) {}
  template <HostRecord T>
  Operand(const T &value)
      : Operand(record(kdslNames(&value), membersOf(kdslFields(value)))) {}
  template <detail::TupleLike T>
  Operand(const T &value) : Operand(tuple(membersOf(value))) {}
  /// A record whose members may stand for something. `names` must outlive the
  /// plan, as those of a KDSL_RECORD do.
  static Operand record(const detail::RecordNames &names,
                        std::vector<Operand> members);
  static Operand tuple(std::vector<Operand> members);
  /// A tuple of int64.
  static Operand tuple(const Shape &values);

  const Type &type() const { return valueType; }
  /// The arrays in this operand, including those in nested tuples.
  std::vector<AnyArray> arrays() const;
  /// Converts numbers as a kernel's declared parameter does.
  Operand convertTo(const Type &type) const;

private:
  friend class Plan;
  friend class PlanBuilder;
  friend planning::Call;
  explicit Operand(Type type) : valueType(std::move(type)) {}

  static std::vector<Operand> membersOf(const auto &values) {
    return std::apply(
        [](const auto &...each) {
          return std::vector<Operand>{Operand(each)...};
        },
        values);
  }

  /// Replaces each scalar and each array by what `bind` makes of it.
  Argument map(const std::function<Argument(const Operand &)> &bind) const;

  Type valueType;
  std::optional<Argument> scalar;
  /// Over a placeholder if the operand stands for something, even for a scalar.
  std::optional<AnyArray> view;
  std::vector<Operand> members;
  const detail::RecordNames *names = nullptr;
};

} // namespace kdsl

#endif // KDSL_PLAN_OPERAND_H
