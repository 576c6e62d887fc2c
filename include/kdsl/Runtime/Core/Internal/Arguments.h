// From the arguments of a launch to their types, and to the kernel ABI. Nothing
// here allocates unless it returns a type or throws.

#ifndef KDSL_RUNTIME_CORE_INTERNAL_ARGUMENTS_H
#define KDSL_RUNTIME_CORE_INTERNAL_ARGUMENTS_H

#include "kdsl/Runtime/Core/Argument.h"

namespace kdsl::rt {

using detail::Slot;

/// Just past the argument that starts at `slot`.
KDSL_API const Slot *skipArgument(const Slot *slot);
/// The type of the argument that starts at `slot`.
KDSL_API Type typeOfArgument(const Slot *slot);
/// The same as `typeOfArgument(slot) == type`.
KDSL_API bool argumentHasType(const Slot *slot, const Type &type);
/// Throws unless `slots` hold `expected` arguments.
KDSL_API void requireArgumentCount(std::span<const Slot> slots, size_t expected,
                                   const std::string &kernel);

enum class Conversion { Done, LosesKind, OutOfRange };

/// Stores `scalar` in `result` as a `kind`. Values go up the ladder of bool,
/// integer, float and complex, never down, and may be rounded but not overflow.
KDSL_API Conversion convertScalar(const Slot &scalar, ScalarKind kind,
                                  Slot &result);

/// Lays arguments out by the kernel ABI.
class KDSL_API ArgumentPacker {
public:
  /// What CUDA and HIP both allow.
  static constexpr size_t capacity = 4096;

  explicit ArgumentPacker(const std::string &kernel) : kernel(kernel) {}

  /// Converts the argument that starts at `slot` to `type`, and adds it.
  void add(const std::string &parameter, const Type &type, const Slot *slot);

  template <typename T>
  void append(T value) {
    append(&value, sizeof value);
  }

  /// Throws if there are more than `capacity`.
  std::span<const std::byte> bytes() const;
  /// Where each parameter starts.
  std::span<const uint16_t> offsets() const { return {starts.data(), count}; }

private:
  /// `size` is a power of two, and also the alignment.
  void append(const void *value, size_t size);
  // Each says whether the value converts, and may leave why not in `reason`.
  bool addValue(const Type &type, const Slot *slot);
  bool addScalar(ScalarKind kind, const Slot &slot);
  bool addArray(const Type &type, const AnyArray &array);

  const std::string &kernel;
  std::string reason;
  size_t used = 0, count = 0;
  std::array<uint16_t, capacity> starts;
  alignas(16) std::array<std::byte, capacity> storage;
};

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_CORE_INTERNAL_ARGUMENTS_H
