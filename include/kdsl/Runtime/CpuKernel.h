// What a kernel compiled for the CPU and the runtime agree on.
//
// The kernel `name` is a shared object that exports an `Entry` as `name.run`
// and a `Layout` as `name.layout`. It needs nothing from the runtime.

#ifndef KDSL_RUNTIME_CPUKERNEL_H
#define KDSL_RUNTIME_CPUKERNEL_H

#include <atomic>
#include <cstdint>
#include <cstdlib>

namespace kdsl::cpu {

inline constexpr char entrySuffix[] = ".run", layoutSuffix[] = ".layout";
inline constexpr uint64_t formatVersion = 1;
inline constexpr unsigned maxItemsPerGroup = 1024;
inline constexpr uint64_t maxSharedBytes = 1 << 20;
/// Of a kernel's working memory.
inline constexpr unsigned memoryAlignment = 64;

/// The working memory that a kernel needs on each thread.
struct Layout {
  uint64_t version;
  /// A wave is `lanes` consecutive items, or fewer at the end of the group.
  uint64_t lanes;
  /// If set, each row of the group starts a new wave too.
  uint64_t wavesAreRows;
  uint64_t groupBytes, waveBytes;
};

/// The site of a group that stops only because another has.
inline constexpr int32_t noSite = -1;
inline const std::atomic<bool> neverFails = false;

/// One or more consecutive groups along `x`.
struct GroupRun {
  uint32_t grid[3], block[3], first[3], count;

  /// Is called at an index out of bounds, and must not return. `site` is among
  /// the kernel's report sites, and `group` counts along `x`. The item's number
  /// in its group is `row * block[0] + place`.
  using Stop = void(const GroupRun *, int32_t site, int64_t index,
                    int64_t extent, uint32_t group, uint32_t row,
                    uint32_t place);
  Stop *stop = [](auto...) { std::abort(); };
  /// Once this is set, a loop that may be waiting for another group stops too.
  const std::atomic<bool> *hasFailed = &neverFails;

  /// Is called after every `idleTurns` turns in a row in which a loop has
  /// changed nothing, so that only another group can end it. It need not
  /// return. `isNew` says that this is the first call since the last change.
  using Idle = void(const GroupRun *, int32_t site, uint32_t isNew,
                    uint32_t group, uint32_t row, uint32_t place);
  static constexpr uint32_t idleTurns = 64;
  Idle *idle = [](auto...) {};
};

/// Runs the groups in order. `arguments` are those of the kernel ABI, and the
/// two memories hold `groupBytes`, and `waveBytes` for each wave. Shared memory
/// that the launch sizes adds to `groupBytes`.
using Entry = void (*)(const void *arguments, const GroupRun *groups,
                       void *groupMemory, void *waveMemory);

} // namespace kdsl::cpu

#endif // KDSL_RUNTIME_CPUKERNEL_H
