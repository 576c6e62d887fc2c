// One-off calls of the library, which keep their plans for the next such call.

#ifndef KDSL_PLAN_INTERNAL_CALL_H
#define KDSL_PLAN_INTERNAL_CALL_H

#include "kdsl/Plan/Internal/Planning.h"
#include "kdsl/Plan/Operation.h"

namespace kdsl::planning {

/// A C-contiguous array that is first used on `stream`.
inline AnyArray emptyOn(const Device &device, const OptionalStream &stream,
                        const Type &element, Shape shape) {
  return {device.allocate(AnyArray::bytesFor(element, shape), stream), element,
          shape};
}

/// Builds the plan of a one-off call.
class CallBuilder : public PlanBuilder {
public:
  using PlanBuilder::PlanBuilder;

  /// Stands for the new array that the call returns.
  AnyArray result(const Type &element, Shape shape) {
    return made.emplace(parameter("result", element, shape));
  }

  std::optional<AnyArray> made;
};

/// Walks over a call's arguments. Their arrays and the scalars of their
/// transformations become the plan's parameters, and all else its key.
class Call {
public:
  /// The address `algorithm` tells planners apart.
  explicit Call(const void *algorithm);

  void add(AnyArray &array);
  void add(Operand &operand);
  void add(Chain &chain);
  void add(Transform &transform);
  void add(const Symbol &symbol);
  void add(const Operation &operation);
  void add(const Axes &axes);
  void add(const Shape &shape);
  template <typename T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void add(const T &value) {
    key.append(reinterpret_cast<const char *>(&value), sizeof value);
  }
  template <typename T>
  void add(std::optional<T> &value) {
    add(value.has_value());
    if (value)
      add(*value);
  }
  /// Options list their fields in a function `addFields`.
  template <typename T>
    requires requires(Call &call, T &options) { addFields(call, options); }
  void add(T &options) {
    addFields(*this, options);
  }
  void addAll(auto &...parts) { (add(parts), ...); }

  /// Runs the plan of the arguments so far. If there is none, `plan` must add
  /// copies of them again, which then turn into placeholders, and add the
  /// steps.
  std::optional<AnyArray> run(const OptionalStream &stream,
                              const std::function<void(CallBuilder &)> &plan);

private:
  struct Entry;
  class Cache;

  void add(const std::string &text);
  void add(const Type &type);
  void add(const Constant &constant);
  std::shared_ptr<const Entry>
  build(const std::function<void(CallBuilder &)> &plan,
        const OptionalStream &stream);

  std::string key;
  /// The key has only their places.
  std::vector<Module> modules;
  /// The key has their addresses.
  std::vector<std::shared_ptr<const HostObject>> objects;
  std::optional<Device> device;
  std::vector<Operand> arguments;
  /// Set while a plan is built.
  CallBuilder *builder = nullptr;
};

/// Runs what `addSteps(builder, arguments...)` plans, and gives the array that
/// it has asked for with `builder.result`, if any.
template <typename AddSteps, typename... Arguments>
std::optional<AnyArray> call(const OptionalStream &stream, AddSteps addSteps,
                             const Arguments &...arguments) {
  static_assert(std::is_empty_v<AddSteps>,
                "a capture would be missing from the key");
  static char algorithm;
  Call walk(&algorithm);
  // This walk changes nothing.
  walk.addAll(const_cast<Arguments &>(arguments)...);
  auto plan = [&](CallBuilder &builder) {
    std::tuple<Arguments...> copies(arguments...);
    std::apply(
        [&](Arguments &...each) {
          walk.addAll(each...);
          addSteps(builder, each...);
        },
        copies);
  };
  return walk.run(stream, std::ref(plan));
}

/// The same, for steps that always ask for a result.
template <typename... Parts>
AnyArray callForResult(const OptionalStream &stream, const Parts &...parts) {
  return call(stream, parts...).value();
}

} // namespace kdsl::planning

#endif // KDSL_PLAN_INTERNAL_CALL_H
