#include "Ordering.h"

#include "kdsl/Runtime/CpuKernel.h"
#include "kdsl/Runtime/Support/Failure.h"

#include <algorithm>
#include <limits>

using namespace kdsl;
using namespace kdsl::check;

namespace {
/// Whose accesses a mark in a clock is about.
enum class Subject { Group, Wave, Item, AtomicsOfItem, Count };
} // namespace

static uint64_t keyOf(uint64_t group, Subject subject, unsigned number = 0) {
  return (group * uint64_t(Subject::Count) + uint64_t(subject)) *
             cpu::maxItemsPerGroup +
         number;
}

/// An operation acts at the group's scope, and perhaps at the device's too.
static unsigned countScopes(uint64_t flags) { return flags & Wide ? 2 : 1; }

Ordering::Ordering(unsigned items, unsigned waveSize)
    : items(items), waveSize(waveSize), laneBits(std::countr_zero(waveSize)) {}

void Ordering::startGroup(uint32_t number) {
  group = number;
  now = 1;
  lastBarrier = 0;
  waves.assign(waveOf(items - 1) + 1, {});
  pairs.clear();
  own.clear();
  common = {};
  released[0].clear();
}

Time Ordering::tick() {
  if (now == std::numeric_limits<Time>::max())
    rt::fail(Error::Kind::Launch, "a group synchronised more than ", now,
             " times, which is the checker's limit");
  return ++now;
}

//===----------------------------------------------------------------------===//
// Meetings
//===----------------------------------------------------------------------===//

void Ordering::barrier() {
  lastBarrier = tick();
  pairs.clear();
  for (auto &clocks : own)
    for (unsigned view = 0; view < ViewCount; ++view)
      common[view].add(std::move(clocks[view]));
  own.clear();
}

bool Ordering::isWhole(unsigned wave, Lanes lanes) const {
  return unsigned(std::popcount(lanes)) ==
         std::min(waveSize, items - wave * waveSize);
}

Ordering::Marks *Ordering::pairsOf(unsigned item) {
  pairs.resize(items * waveSize);
  return &pairs[item * waveSize];
}

void Ordering::meet(unsigned wave, Lanes lanes, bool loadsOnly) {
  Marks mark = {.all = loadsOnly ? 0 : now + 1, .loads = tick()};
  auto raise = [](Marks &marks, const Marks &to) {
    marks = {std::max(marks.all, to.all), std::max(marks.loads, to.loads)};
  };
  if (isWhole(wave, lanes))
    return raise(waves[wave], mark);

  // Orders the lanes with each other. A wave barrier does so transitively.
  std::array<Marks, 64> learnt;
  forEachLane(lanes, [&](unsigned lane) {
    const Marks *known = pairsOf(wave * waveSize + lane);
    for (unsigned other = 0; !loadsOnly && other < waveSize; ++other)
      raise(learnt[other], known[other]);
    raise(learnt[lane], mark);
  });
  forEachLane(lanes, [&](unsigned lane) {
    Marks *known = pairsOf(wave * waveSize + lane);
    for (unsigned other = 0; other < waveSize; ++other)
      raise(known[other], learnt[other]);
  });
}

void Ordering::lockStep(unsigned wave, Lanes lanes) {
  meet(wave, lanes, /*loadsOnly=*/true);
}

void Ordering::waveBarrier(unsigned wave, Lanes lanes) {
  meet(wave, lanes, /*loadsOnly=*/false);
  if (own.empty())
    return;
  auto *clocks = &own[wave * waveSize];
  std::array<Clock, ViewCount> joined;
  forEachLane(lanes, [&](unsigned lane) {
    for (unsigned view = 0; view < ViewCount; ++view)
      joined[view].join(clocks[lane][view]);
  });
  forEachLane(lanes, [&](unsigned lane) { clocks[lane] = joined; });
}

//===----------------------------------------------------------------------===//
// Acquire and release
//===----------------------------------------------------------------------===//

void GroupOrder::GroupClock::add(Clock part) {
  constexpr size_t maxParts = 4 * cpu::maxItemsPerGroup;
  if (!part.empty())
    parts.push_back(std::move(part));
  if (parts.size() > maxParts)
    get();
}

const Clock &GroupOrder::GroupClock::get() {
  for (const Clock &part : parts)
    joined.join(part);
  parts.clear();
  return joined;
}

Clock Ordering::viewOf(unsigned item, unsigned view) {
  Clock clock = common[view].get();
  if (!own.empty())
    clock.join(own[item][view]);
  return clock;
}

void Ordering::addToView(unsigned item, unsigned view, const Clock &clock) {
  if (clock.empty())
    return;
  own.resize(items);
  own[item][view].join(clock);
}

Clock Ordering::snapshot(unsigned item) {
  unsigned wave = waveOf(item);
  Clock clock(keyOf(group, Subject::Item, item), tick());
  clock.join({keyOf(group, Subject::Wave, wave), waves[wave].all});
  clock.join({keyOf(group, Subject::Group), lastBarrier});
  for (unsigned lane = 0; !pairs.empty() && lane < waveSize; ++lane)
    clock.join({keyOf(group, Subject::Item, wave * waveSize + lane),
                pairsOf(item)[lane].all});
  clock.join(viewOf(item, Acquired));
  return clock;
}

void Ordering::fence(unsigned item, uint64_t flags) {
  for (unsigned scope = 0; scope < countScopes(flags); ++scope)
    addToView(item, Acquired, viewOf(item, Observed + scope));
  Clock clock = snapshot(item);
  for (unsigned scope = 0; scope < countScopes(flags); ++scope)
    addToView(item, Fenced + scope, clock);
}

void Ordering::endSequence(const void *address) {
  for (auto &clocks : released)
    if (!clocks.empty())
      clocks.erase(address);
}

void Ordering::atomic(unsigned item, uint64_t flags, const void *address) {
  if (!(flags & Reads))
    endSequence(address);
  for (unsigned scope = 0; scope < countScopes(flags); ++scope)
    if (auto read = released[scope].find(address);
        read != released[scope].end())
      addToView(item, flags & Acquires ? Acquired : Observed + scope,
                read->second);
  if (!(flags & Writes))
    return;

  Clock everything = flags & Releases ? snapshot(item) : Clock();
  for (unsigned scope = 0; scope < countScopes(flags); ++scope) {
    Clock clock = flags & Releases ? everything : viewOf(item, Fenced + scope);
    if (clock.empty())
      continue;
    // A fence releases only what precedes it, so add the atomic itself too.
    if (!(flags & Releases))
      clock.join({keyOf(group, Subject::AtomicsOfItem, item), tick()});
    released[scope][address].join(clock);
  }
}

bool Ordering::knows(const Clock &clock, const Access &access) const {
  auto covers = [&](Subject subject, unsigned number) {
    return access.time < clock.at(keyOf(access.group, subject, number));
  };
  return !clock.empty() &&
         (covers(Subject::Group, 0) || covers(Subject::Item, access.item) ||
          covers(Subject::Wave, waveOf(access.item)) ||
          (access.kind & Atomic &&
           covers(Subject::AtomicsOfItem, access.item)));
}

bool Ordering::isOrderedOtherwise(const Access &earlier, const Access &later) {
  unsigned wave = waveOf(later.item);
  if (earlier.group == group && waveOf(earlier.item) == wave) {
    auto covers = [&](const Marks &marks) {
      return earlier.time < (earlier.kind & Writes ? marks.all : marks.loads);
    };
    if (covers(waves[wave]) ||
        (!pairs.empty() && covers(pairsOf(later.item)[laneOf(earlier.item)])))
      return true;
  }
  return (!own.empty() && knows(own[later.item][Acquired], earlier)) ||
         knows(common[Acquired].get(), earlier);
}
