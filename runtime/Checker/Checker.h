#ifndef KDSL_RUNTIME_CHECKER_CHECKER_H
#define KDSL_RUNTIME_CHECKER_CHECKER_H

#include "kdsl/Runtime/ABI/Check.h"
#include "kdsl/Runtime/ABI/Shape.h"

#include <array>
#include <functional>

namespace kdsl::check {

struct GlobalArray {
  /// Of the element whose indices are all 0.
  uint64_t address;
  int64_t elementSize;
  Shape shape, strides;
};

/// Memory whose contents start undefined.
struct Allocation {
  uint64_t address;
  /// For each byte, whether it has been written.
  std::span<std::byte> written;
};

struct CheckedLaunch {
  const CheckInfo &info;
  unsigned waveSize;
  std::array<int64_t, 3> grid, block;
  /// How many dimensions of an id reports give.
  unsigned rank;
  CheckOptions options;
  bool hasGridBarrier;
  /// One for each of `info.globalArrays`.
  std::vector<GlobalArray> arrays = {};
  std::vector<Allocation> allocations = {};
};

/// Calls `submit` with the address of the hooks, and throws Error::Kind::Check
/// if they find anything. `submit` must run one group at a time, and start them
/// with dimension 0 fastest. With a grid barrier they may take turns, each on
/// one thread.
void run(const CheckedLaunch &launch,
         const std::function<void(uint64_t)> &submit);

} // namespace kdsl::check

#endif // KDSL_RUNTIME_CHECKER_CHECKER_H
