// The stores to global memory of one launch, and which was last to each word.

#ifndef KDSL_EMULATOR_CHECKS_STORES_H
#define KDSL_EMULATOR_CHECKS_STORES_H

#include "Counters.h"

#include "llvm/ADT/DenseMap.h"

#include <deque>

namespace kdsl::emu {

inline constexpr Time never = UINT64_MAX;

/// One store or atomic instruction of one wave.
struct Store {
  const Effects *effects;
  Time issued;
  /// When its own group could rely on it, and when every group could.
  Time finished = never, published = never;
  /// The group's place in the grid's order, and the wave's in the group.
  uint64_t group;
  unsigned wave;
  LdsWindow unfinishedLds;
};

class Stores {
public:
  /// Whatever another wave may synchronise with gets a new time: a store, or a
  /// barrier. So what happened before it has an earlier one.
  Time tick() { return ++clock; }
  Time now() const { return clock; }

  /// Makes `store` the last to the bytes of `lanes`.
  void add(const Store &store, LaneMask lanes,
           std::span<std::byte *const> places, unsigned bytes);
  /// Stores are numbered from 1.
  uint64_t latest() const { return forgotten + list.size(); }
  /// Null if the store has been forgotten.
  Store *at(uint64_t number) {
    return number > forgotten ? &list[number - forgotten - 1] : nullptr;
  }

  /// A word that an access reaches, and that has been stored to.
  struct Hit {
    Store &store;
    unsigned lane;
    const std::byte *word;
    /// One bit for each byte of the word.
    unsigned storedBytes, accessedBytes;
  };
  void forEachHit(LaneMask lanes, std::span<std::byte *const> places,
                  unsigned bytes, llvm::function_ref<void(const Hit &)> body);

private:
  static constexpr unsigned wordsPerPage = 1024;
  /// For each word of the host's memory: the store's place in `list`, counted
  /// from 1, and below that four bits for the bytes that it wrote.
  using Page = std::array<uint32_t, wordsPerPage>;

  std::deque<Store> list;
  Time clock = 0;
  uint64_t forgotten = 0;
  llvm::DenseMap<uintptr_t, std::unique_ptr<Page>> pages;
};

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_CHECKS_STORES_H
