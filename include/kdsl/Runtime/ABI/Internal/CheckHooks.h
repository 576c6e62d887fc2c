// What an instrumented kernel and the checker agree on.

#ifndef KDSL_RUNTIME_ABI_INTERNAL_CHECKHOOKS_H
#define KDSL_RUNTIME_ABI_INTERNAL_CHECKHOOKS_H

#include <cstddef>
#include <cstdint>

namespace kdsl::check {

/// An access is a set of these, plus its size in bytes times `SizeUnit`.
enum Flag : uint64_t {
  Writes = 1,
  Atomic = 2,
  /// An atomic or a fence whose scope reaches other groups.
  Wide = 4,
  Reads = 8,
  Acquires = 16,
  Releases = 32,
  SizeUnit = 256,
};

/// An instrumented kernel gets a pointer to this table, and passes it back. An
/// `item` counts within its group, `lanes` has a bit for each lane that takes
/// part, and a `site` is an index into `CheckInfo::sites`.
struct Hooks {
  using Word = uint64_t;

  // Each item calls these, before what they announce.
  void (*global)(Hooks *, Word site, Word item, Word flags, std::byte *address);
  void (*shared)(Hooks *, Word site, Word item, Word flags, std::byte *address,
                 Word position);
  void (*local)(Hooks *, Word site, Word item, Word flags, Word position);
  void (*fence)(Hooks *, Word item, Word flags);
  void (*outOfBounds)(Hooks *, Word site, Word item, Word axis, int64_t index,
                      int64_t extent);
  void (*divisionByZero)(Hooks *, Word site, Word item);
  /// After an atomic, when it is known whether it wrote, and only in a kernel
  /// that synchronises.
  void (*atomicDone)(Hooks *, Word item, Word flags, std::byte *address);

  // One lane calls these for its wave.
  void (*start)(Hooks *, Word wave, Word lanes);
  void (*exit)(Hooks *, Word wave, Word lanes);
  void (*waveBarrier)(Hooks *, Word wave, Word lanes);
  void (*lockStep)(Hooks *, Word wave, Word lanes);
  /// Before and after a barrier. No wave departs until all that will arrive
  /// have done so, but one may arrive at the next before another departs.
  void (*arrive)(Hooks *, Word wave, Word lanes);
  void (*depart)(Hooks *, Word wave, Word site);

  // Stored kernels know the places above, so a new hook goes last.
  void (*negativePower)(Hooks *, Word site, Word item);
  /// For a computed index that counts from the end.
  void (*negativeIndex)(Hooks *, Word site, Word item, Word axis,
                        int64_t index);
  /// After a grid barrier, and before its `depart`.
  void (*passGrid)(Hooks *, Word wave);
};

} // namespace kdsl::check

#endif // KDSL_RUNTIME_ABI_INTERNAL_CHECKHOOKS_H
