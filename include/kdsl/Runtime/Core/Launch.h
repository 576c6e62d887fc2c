// The shape of a launch, and the `kernel[config](arguments...)` notation.

#ifndef KDSL_RUNTIME_CORE_LAUNCH_H
#define KDSL_RUNTIME_CORE_LAUNCH_H

#include "kdsl/Runtime/Core/Argument.h"

namespace kdsl {

/// Sizes in one to three dimensions: `n`, `{x, y}` or `{x, y, z}`.
struct Dim3 {
  template <std::integral... Rest>
    requires(sizeof...(Rest) < 3)
  Dim3(std::integral auto x, Rest... rest) : rank(1 + sizeof...(rest)) {
    int64_t *next = sizes.data();
    *next = int64_t(x);
    ((*++next = int64_t(rest)), ...);
  }

  /// 1 beyond `rank`.
  std::array<int64_t, 3> sizes = {1, 1, 1};
  /// How many dimensions were named, which is what `work_dim()` tells.
  unsigned rank;
};

struct LaunchConfig {
  /// How many groups, and how many items in each.
  Dim3 grid, block;
  /// A stream, or a device for its default stream. If left out, the default
  /// stream of the device that holds the array arguments.
  OptionalStream stream = std::nullopt;
  /// How much memory `kdsl.shared.dynamic` gives each group.
  uint64_t sharedBytes = 0;
};

namespace rt {
class Executable;
} // namespace rt

namespace detail {
/// The shape for `forall`. The two sizes are the kernel's, or 0 if it has none.
inline LaunchConfig cover(int64_t items, int64_t groupSize,
                          int64_t maxGroupSize, OptionalStream stream) {
  constexpr int64_t usual = 256;
  if (!groupSize)
    groupSize = maxGroupSize && maxGroupSize < usual ? maxGroupSize : usual;
  return {items > 0 ? (items - 1) / groupSize + 1 : items, groupSize,
          std::move(stream)};
}
} // namespace detail

/// A kernel with the shape of a launch. Calling it queues the launch.
template <typename Launchable>
class Launcher {
public:
  Launcher(Launchable kernel, LaunchConfig config)
      : kernel(std::move(kernel)), config(std::move(config)) {}

  /// Each argument is a scalar, an array, or a std::tuple, std::pair,
  /// std::array or KDSL_RECORD struct of such.
  template <typename... Arguments>
  void operator()(const Arguments &...arguments) const {
    kernel.launchSlots(config, detail::makeSlots(arguments...));
  }

  const LaunchConfig &shape() const { return config; }

  /// The most groups that such a launch may have if the kernel has a grid
  /// barrier: as many as the device can run at once. Queues nothing.
  template <typename... Arguments>
  int64_t maxGroups(const Arguments &...arguments) const {
    return kernel.maxGroupsFor(config, detail::makeSlots(arguments...));
  }

private:
  Launchable kernel;
  LaunchConfig config;
};

} // namespace kdsl

#endif // KDSL_RUNTIME_CORE_LAUNCH_H
