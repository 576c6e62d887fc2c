// The arguments of a launch.

#ifndef KDSL_RUNTIME_CORE_ARGUMENT_H
#define KDSL_RUNTIME_CORE_ARGUMENT_H

#include "kdsl/Runtime/Core/Array.h"

#include <cstring>

namespace kdsl {

namespace detail {

/// One node of an argument. A launch lists the nodes of all its arguments in
/// preorder, on the stack, so that tuples cost no allocation.
struct Slot {
  Type::Kind kind = Type::Kind::Scalar;
  ScalarKind scalar = ScalarKind::Bool;
  /// How many members a tuple or a record has.
  uint32_t members = 0;
  union {
    std::byte bytes[16] = {};
    const AnyArray *array;
    const RecordNames *names;
  };
};

template <typename T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <typename T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

/// Those of Type::none().
KDSL_API const RecordNames &noneNames();

template <typename T>
constexpr size_t countSlots() {
  if constexpr (HostScalar<T> || std::derived_from<T, AnyArray> ||
                std::same_as<T, std::nullopt_t>) {
    return 1;
  } else if constexpr (Optional<T>) {
    static_assert(countSlots<typename T::value_type>() == 1,
                  "an optional argument is a scalar or a kdsl::Array");
    return 1;
  } else if constexpr (HostRecord<T>) {
    return countSlots<FieldsOf<T>>();
  } else {
    static_assert(
        TupleLike<T>,
        "a kernel's argument is a scalar, a kdsl::Array, std::nullopt, "
        "a std::tuple or a struct with KDSL_RECORD");
    return []<size_t... I>(std::index_sequence<I...>) {
      return (1 + ... +
              countSlots<std::remove_cvref_t<std::tuple_element_t<I, T>>>());
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  }
}

template <typename T>
void fillSlots(Slot *&next, const T &value) {
  Slot &slot = *next++;
  [[maybe_unused]] auto fillMembers = [&](const auto &...members) {
    slot.members = sizeof...(members);
    (fillSlots(next, members), ...);
  };
  if constexpr (HostScalar<T>) {
    slot.scalar = scalarKindOf<T>();
    std::memcpy(slot.bytes, &value, sizeof(T));
  } else if constexpr (std::derived_from<T, AnyArray>) {
    slot.kind = Type::Kind::Array;
    slot.array = &value;
  } else if constexpr (std::same_as<T, std::nullopt_t>) {
    slot.kind = Type::Kind::Record;
    slot.names = &noneNames();
  } else if constexpr (Optional<T>) {
    value ? fillSlots(--next, *value) : fillSlots(--next, std::nullopt);
  } else if constexpr (HostRecord<T>) {
    slot.kind = Type::Kind::Record;
    slot.names = &kdslNames(&value);
    std::apply(fillMembers, kdslFields(value));
  } else {
    slot.kind = Type::Kind::Tuple;
    std::apply(fillMembers, value);
  }
}

/// The slots point into `values`.
template <typename... Values>
auto makeSlots(const Values &...values) {
  std::array<Slot, (0 + ... + countSlots<Values>())> slots;
  [[maybe_unused]] Slot *next = slots.data();
  (fillSlots(next, values), ...);
  return slots;
}

} // namespace detail

/// An argument whose type is known only at run time.
class KDSL_API Argument {
public:
  template <HostScalar T>
  Argument(T value) : root(detail::makeSlots(value)[0]) {}
  Argument(AnyArray array);
  /// Python's `None`.
  Argument(std::nullopt_t) : root(detail::makeSlots(std::nullopt)[0]) {}
  /// `names` must outlive the argument, as those of a KDSL_RECORD do.
  static Argument record(const detail::RecordNames &names,
                         std::vector<Argument> members);
  /// Converts to a record, where the parameter is one.
  static Argument tuple(std::vector<Argument> members);

  /// This scalar as a `kind`, by the rules for a parameter of that type.
  Argument convertTo(ScalarKind kind) const;

  /// The slots point into `arguments`.
  static std::vector<detail::Slot> flatten(std::span<const Argument> arguments);

private:
  Argument() = default;

  detail::Slot root;
  std::optional<AnyArray> array;
  std::vector<Argument> members;
};

} // namespace kdsl

#endif // KDSL_RUNTIME_CORE_ARGUMENT_H
