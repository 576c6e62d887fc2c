#ifndef KDSL_RUNTIME_CHECKER_ORDERING_H
#define KDSL_RUNTIME_CHECKER_ORDERING_H

#include "Access.h"

#include <array>
#include <unordered_map>
#include <vector>

namespace kdsl::check {

/// What is known of the order within one group.
struct GroupOrder {
  struct Marks {
    /// Lock step orders only loads, so `loads` may be the later.
    Time all = 0, loads = 0;
  };

  /// The clocks of an item. Those in pairs are for the scopes group and device.
  enum View {
    /// What it has acquired.
    Acquired,
    /// What its relaxed atomics release, thanks to an earlier fence.
    Fenced,
    /// What its relaxed atomics have read, which a later fence acquires.
    Observed = Fenced + 2,
    ViewCount = Observed + 2,
  };

  /// A clock that barriers add to. It joins lazily, since it is often not read.
  class GroupClock {
  public:
    void add(Clock part);
    const Clock &get();

  private:
    Clock joined;
    std::vector<Clock> parts;
  };

  uint32_t group = 0;
  Time now = 0, lastBarrier = 0;
  /// For the meetings of whole waves.
  std::vector<Marks> waves;
  /// Empty until part of a wave meets.
  std::vector<Marks> pairs;
  /// An item's view is the join of its own clock and the group's. `own` is
  /// empty until an item has gained something since the last barrier.
  std::vector<std::array<Clock, ViewCount>> own;
  std::array<GroupClock, ViewCount> common;
};

/// Knows which accesses happen before what an item of the running group does.
///
/// Time goes on at each synchronisation, which leaves a *mark*: whatever has an
/// earlier time is ordered before it. Barriers and wave barriers need only a
/// few such marks. Vector clocks of marks arise only from releases.
class Ordering : GroupOrder {
public:
  Ordering(unsigned items, unsigned waveSize);

  void startGroup(uint32_t number);
  /// A group that waits while others run.
  struct Suspended {
    GroupOrder order;
    std::unordered_map<const void *, Clock> released;
  };
  /// Changes places with the running group.
  void swap(Suspended &other) {
    std::swap<GroupOrder>(*this, other.order);
    released[0].swap(other.released);
  }
  void barrier();
  void waveBarrier(unsigned wave, Lanes lanes);
  void lockStep(unsigned wave, Lanes lanes);
  void fence(unsigned item, uint64_t flags);
  void atomic(unsigned item, uint64_t flags, const void *address);
  /// A store ends the release sequence at its address.
  void endSequence(const void *address);

  /// An access that is made now.
  Access stamp(uint32_t site, uint32_t item, uint64_t flags) const {
    return {group, uint32_t(flags & Access::kindFlags), site, item, now};
  }
  unsigned waveOf(unsigned item) const { return item >> laneBits; }
  unsigned laneOf(unsigned item) const { return item & (waveSize - 1); }

  /// Whether a barrier, or a wave barrier of all lanes, lies between the two.
  bool haveMet(const Access &earlier, const Access &later) const {
    unsigned wave = waveOf(later.item);
    return earlier.group == group &&
           (earlier.time < lastBarrier ||
            (waveOf(earlier.item) == wave && earlier.time < waves[wave].all));
  }
  bool happensBefore(const Access &earlier, const Access &later) {
    return (earlier.group == group && earlier.item == later.item) ||
           haveMet(earlier, later) || isOrderedOtherwise(earlier, later);
  }

private:
  Time tick();
  bool isWhole(unsigned wave, Lanes lanes) const;
  /// What `item` knows of each lane of its wave through partial meetings.
  Marks *pairsOf(unsigned item);
  void meet(unsigned wave, Lanes lanes, bool loadsOnly);
  Clock viewOf(unsigned item, unsigned view);
  void addToView(unsigned item, unsigned view, const Clock &clock);
  /// All that happens before the item's next step.
  Clock snapshot(unsigned item);
  bool knows(const Clock &clock, const Access &access) const;
  bool isOrderedOtherwise(const Access &earlier, const Access &later);

  const unsigned items, waveSize, laneBits;
  /// What an atomic read of an address may acquire: from this group, and from
  /// releases of any group that are wide enough.
  std::array<std::unordered_map<const void *, Clock>, 2> released;
};

} // namespace kdsl::check

#endif // KDSL_RUNTIME_CHECKER_ORDERING_H
