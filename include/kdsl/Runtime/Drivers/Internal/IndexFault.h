#ifndef KDSL_RUNTIME_DRIVERS_INTERNAL_INDEXFAULT_H
#define KDSL_RUNTIME_DRIVERS_INTERNAL_INDEXFAULT_H

#include <array>
#include <cstdint>
#include <exception>

namespace kdsl::rt {

/// What the CPU's driver throws when a bounds check or a deadlock has ended a
/// launch.
struct IndexFault : std::exception {
  /// Whether the site is a loop that can never end.
  bool isDeadlock = false;
  /// Among the kernel's report sites.
  uint64_t site = 0;
  int64_t index = 0, extent = 0;
  /// The ids of the item in the launch, and of its group.
  std::array<uint64_t, 3> item = {}, group = {};
};

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_DRIVERS_INTERNAL_INDEXFAULT_H
