// The hooks that an instrumented kernel calls.

#include "Checker.h"

#include "../Support/Escape.h"
#include "Findings.h"
#include "History.h"

#include "kdsl/Runtime/Support/Failure.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <thread>
#include <utility>

using namespace kdsl;
using namespace kdsl::check;
using Space = Findings::Space;

namespace {

/// The state of one launch.
class Checker : public Hooks {
public:
  explicit Checker(const CheckedLaunch &launch);

  Findings findings;
  /// What a hook has thrown. From then on, the hooks do nothing.
  std::exception_ptr failure;

private:
  /// `method` as a hook, which lets no exception into the kernel's frames.
  template <auto method, typename... Arguments>
  static void hook(Hooks *hooks, Arguments... arguments) noexcept {
    rt::Escape::Shield shield;
    auto &self = *static_cast<Checker *>(hooks);
    try {
      if (self.launch.hasGridBarrier)
        self.followThread();
      if (!self.failure)
        (self.*method)(arguments...);
    } catch (...) {
      self.failure = std::current_exception();
    }
  }

  void onGlobal(Word site, Word item, Word flags, std::byte *address);
  void onShared(Word site, Word item, Word flags, std::byte *address,
                Word position);
  void onLocal(Word site, Word item, Word flags, Word position);
  void onStart(Word wave, Word lanes);
  void onDepart(Word departing, Word site);
  void onPassGrid(Word wave);

  void onFence(Word item, Word flags) { ordering.fence(item, flags); }
  void onAtomicDone(Word item, Word flags, std::byte *address) {
    ordering.atomic(item, flags, address);
  }
  void onOutOfBounds(Word site, Word item, Word axis, int64_t index,
                     int64_t extent) {
    findings.outOfBounds(ordering.stamp(site, item, 0), axis, index, extent);
  }
  void onDivisionByZero(Word site, Word item) {
    findings.divisionByZero(ordering.stamp(site, item, 0));
  }
  void onNegativePower(Word site, Word item) {
    findings.negativePower(ordering.stamp(site, item, 0));
  }
  void onNegativeIndex(Word site, Word item, Word axis, int64_t index) {
    findings.negativeIndex(ordering.stamp(site, item, 0), axis, index);
  }
  void onExit(Word wave, Word lanes) { running.waves[wave].living &= ~lanes; }
  void onWaveBarrier(Word wave, Word lanes) {
    ordering.waveBarrier(wave, lanes);
  }
  void onLockStep(Word wave, Word lanes) { ordering.lockStep(wave, lanes); }
  void onArrive(Word wave, Word lanes) { running.waves[wave].arrived = lanes; }

  /// Gives whether any of the bytes had never been written.
  bool checkAccess(History &history, const Access &access, Word flags,
                   std::byte *address, Findings::Location location);

  struct Wave {
    Lanes living = 0, arrived = 0;
  };

  struct Group {
    std::unique_ptr<History> sharedHistory;
    /// A bit for each byte of each item's local arrays: whether it was written.
    std::vector<uint8_t> writtenLocals;
    std::vector<Wave> waves;
    /// How many grid barriers it has passed.
    uint64_t phase = 0;
  };

  /// Exchanges the running group with the place of the group `number`.
  void swapWith(uint32_t number);
  /// Makes the group of the calling thread the running one.
  void followThread();

  const CheckedLaunch &launch;
  const unsigned items, waveSize;
  /// A multiple of 8.
  const uint64_t localBytes;
  Ordering ordering;
  History globalHistory;
  Group running;
  uint32_t runningNumber = 0, nextGroup = 0;
  /// Only with a grid barrier: each group but the running one.
  std::vector<std::pair<Group, Ordering::Suspended>> suspended;
  std::map<std::thread::id, uint32_t> groupOfThread;
  std::thread::id runningThread;
  /// The most grid barriers that any group has passed.
  uint64_t phase = 0;
};

} // namespace

Checker::Checker(const CheckedLaunch &launch)
    : Hooks{.global = hook<&Checker::onGlobal>,
            .shared = hook<&Checker::onShared>,
            .local = hook<&Checker::onLocal>,
            .fence = hook<&Checker::onFence>,
            .outOfBounds = hook<&Checker::onOutOfBounds>,
            .divisionByZero = hook<&Checker::onDivisionByZero>,
            .atomicDone = hook<&Checker::onAtomicDone>,
            .start = hook<&Checker::onStart>,
            .exit = hook<&Checker::onExit>,
            .waveBarrier = hook<&Checker::onWaveBarrier>,
            .lockStep = hook<&Checker::onLockStep>,
            .arrive = hook<&Checker::onArrive>,
            .depart = hook<&Checker::onDepart>,
            .negativePower = hook<&Checker::onNegativePower>,
            .negativeIndex = hook<&Checker::onNegativeIndex>,
            .passGrid = hook<&Checker::onPassGrid>},
      findings(launch), launch(launch),
      items(launch.block[0] * launch.block[1] * launch.block[2]),
      waveSize(launch.waveSize), localBytes(launch.info.localBytes),
      ordering(items, waveSize),
      globalHistory(ordering, launch.info.synchronizes),
      suspended(launch.hasGridBarrier
                    ? launch.grid[0] * launch.grid[1] * launch.grid[2]
                    : 0) {}

void Checker::swapWith(uint32_t number) {
  std::swap(running, suspended[number].first);
  ordering.swap(suspended[number].second);
}

void Checker::onStart(Word wave, Word lanes) {
  if (wave == 0) {
    if (launch.hasGridBarrier) {
      swapWith(runningNumber);
      groupOfThread[runningThread] = nextGroup;
    }
    ordering.startGroup(runningNumber = nextGroup++);
    if (!running.sharedHistory)
      running.sharedHistory =
          std::make_unique<History>(ordering, launch.info.synchronizes);
    running.sharedHistory->clear();
    running.writtenLocals.assign(items * localBytes / 8, 0);
    running.waves.resize(ordering.waveOf(items - 1) + 1);
  }
  running.waves[wave].living = lanes;
}

void Checker::followThread() {
  if (std::exchange(runningThread, std::this_thread::get_id()) ==
      std::this_thread::get_id())
    return;
  auto found = groupOfThread.find(runningThread);
  if (found == groupOfThread.end())
    return;
  swapWith(runningNumber);
  swapWith(runningNumber = found->second);
}

/// All that any group has done so far happens before all that follows.
void Checker::onPassGrid(Word wave) {
  if (running.waves[wave].arrived && ++running.phase > phase) {
    phase = running.phase;
    globalHistory.clear();
  }
}

inline bool Checker::checkAccess(History &history, const Access &access,
                                 Word flags, std::byte *address,
                                 Findings::Location location) {
  auto [rival, isFresh, hadAtomicWrite] =
      history.record(location.address, flags / SizeUnit, access);
  if (rival.time)
    findings.race(access, rival, location);
  if (hadAtomicWrite)
    ordering.endSequence(address);
  return isFresh;
}

void Checker::onGlobal(Word site, Word item, Word flags, std::byte *address) {
  Access access = ordering.stamp(site, item, flags);
  Findings::Location location = {Space::Global,
                                 reinterpret_cast<uintptr_t>(address)};
  checkAccess(globalHistory, access, flags, address, location);
  for (const auto &[start, written] : launch.allocations) {
    if (location.address - start >= written.size())
      continue;
    auto marks = written.subspan(location.address - start, flags / SizeUnit);
    if (flags & Reads && std::ranges::count(marks, std::byte()))
      findings.uninitialized(access, location);
    if (flags & Writes)
      std::ranges::fill(marks, std::byte(1));
    return;
  }
}

void Checker::onShared(Word site, Word item, Word flags, std::byte *address,
                       Word position) {
  Access access = ordering.stamp(site, item, flags);
  Findings::Location location = {Space::Shared, position};
  if (!checkAccess(*running.sharedHistory, access, flags, address, location))
    return;
  // What the kernel does next must not depend on what ran here before.
  std::memset(address, 0, flags / SizeUnit);
  if (flags & Reads)
    findings.uninitialized(access, location);
}

void Checker::onLocal(Word site, Word item, Word flags, Word position) {
  // An access is aligned, so its bits lie in one byte.
  uint8_t &written = running.writtenLocals[(item * localBytes + position) / 8];
  unsigned bits = ((1U << flags / SizeUnit) - 1) << position % 8;
  if (flags & Writes)
    written |= bits;
  else if (bits & ~written)
    findings.uninitialized(ordering.stamp(site, item, flags),
                           {Space::Local, position});
}

/// The first wave to leave a barrier checks it for the whole group. A divergent
/// barrier still orders the whole group, so that one mistake gives one report.
void Checker::onDepart(Word departing, Word site) {
  if (!running.waves[departing].arrived)
    return;
  unsigned arrived = 0, expected = 0, present = items, absent = items;
  for (unsigned first = 0; Wave &wave : running.waves) {
    arrived += std::popcount(wave.arrived);
    expected += std::popcount(wave.living);
    if (wave.arrived)
      present = std::min(present, first + std::countr_zero(wave.arrived));
    if (Lanes missing = wave.living & ~wave.arrived)
      absent = std::min(absent, first + std::countr_zero(missing));
    wave.arrived = 0;
    first += waveSize;
  }
  if (absent < items)
    findings.divergentBarrier(ordering.stamp(site, present, 0), absent, arrived,
                              expected);
  ordering.barrier();
}

void check::run(const CheckedLaunch &launch,
                const std::function<void(uint64_t)> &submit) {
  uint64_t groups = uint64_t(launch.grid[0]) * launch.grid[1] * launch.grid[2];
  if (groups > Access::maxGroups)
    rt::fail(Error::Kind::Launch, "the launch has ", groups,
             " groups; the checker's limit is ", Access::maxGroups);

  Checker checker(launch);
  std::optional<Error> ending;
  try {
    submit(reinterpret_cast<uint64_t>(static_cast<Hooks *>(&checker)));
  } catch (const Error &error) {
    if (error.diagnostics().empty())
      throw;
    ending = error;
  }

  // A finding is the likely cause of a failed assertion or a deadlock, so it
  // goes first.
  if (std::vector<Diagnostic> found = checker.findings.take(); !found.empty()) {
    if (ending)
      std::ranges::copy(ending->diagnostics(), std::back_inserter(found));
    throw Error(Error::Kind::Check, std::move(found));
  }
  if (ending)
    throw Error(*ending);
  try {
    if (checker.failure)
      std::rethrow_exception(checker.failure);
  } catch (const std::bad_alloc &) {
    rt::fail(Error::Kind::OutOfMemory,
             "the host has too little memory to check this launch");
  }
}
