// The size at which speed starts to count for more than sharing a compilation.

#ifndef KDSL_JIT_INTERNAL_LARGELAUNCH_H
#define KDSL_JIT_INTERNAL_LARGELAUNCH_H

#include <cstdint>

namespace kdsl::jit {

/// A launch with this many items, or elements in one array, gets a private
/// version. Below it, the general version costs less than one more launch.
inline constexpr int64_t largeLaunch = 1 << 12;

} // namespace kdsl::jit

#endif // KDSL_JIT_INTERNAL_LARGELAUNCH_H
