#include "GuardedLaunch.h"

#include <algorithm>
#include <csetjmp>
#include <ranges>

using namespace kdsl;
using namespace kdsl::rt;

/// A kernel's frames have no unwind tables and own nothing, so it is left by a
/// jump and not by an exception.
struct GuardedLaunch::Run : cpu::GroupRun {
  Run(const GroupRun &groups, GuardedLaunch &launch, Waits::Member &thread)
      : GroupRun(groups), launch(launch), thread(thread) {
    stop = GuardedLaunch::stop;
    idle = GuardedLaunch::idle;
    hasFailed = &launch.failed;
  }

  IndexFault faultAt(int32_t site, uint32_t group, uint32_t row,
                     uint32_t place) const {
    IndexFault found;
    found.site = site;
    found.group = {group, first[1], first[2]};
    uint64_t rest = uint64_t(row) * block[0] + place;
    for (unsigned d = 0; d < 3; rest /= block[d++])
      found.item[d] = found.group[d] * block[d] + rest % block[d];
    return found;
  }
  [[noreturn]] void leave() const {
    std::longjmp(exit, 1); // NOLINT(modernize-avoid-setjmp-longjmp)
  }

  GuardedLaunch &launch;
  Waits::Member &thread;
  mutable std::jmp_buf exit;
};

bool GuardedLaunch::run(const cpu::GroupRun &groups, void *groupMemory,
                        void *waveMemory, Waits::Member &thread) {
  Run run(groups, *this, thread);
  Escape escape(interruption, run.exit);
  if (setjmp(run.exit)) { // NOLINT(modernize-avoid-setjmp-longjmp)
    failed = true;
    return false;
  }
  escape.open();
  entry(arguments, &run, groupMemory, waveMemory);
  return true;
}

void GuardedLaunch::stop(const cpu::GroupRun *groups, int32_t site,
                         int64_t index, int64_t extent, uint32_t group,
                         uint32_t row, uint32_t place) {
  Escape::close();
  const auto &run = *static_cast<const Run *>(groups);
  if (site != cpu::noSite) {
    IndexFault found = run.faultAt(site, group, row, place);
    found.index = index;
    found.extent = extent;
    run.launch.record(found);
  }
  run.leave();
}

void GuardedLaunch::idle(const cpu::GroupRun *groups, int32_t site,
                         uint32_t isNew, uint32_t group, uint32_t row,
                         uint32_t place) {
  Escape::Shield shield;
  const auto &run = *static_cast<const Run *>(groups);
  if (!run.thread.idle(isNew) && !run.launch.hasFailed()) {
    IndexFault found = run.faultAt(site, group, row, place);
    found.isDeadlock = true;
    run.launch.record(found);
  }
  if (run.launch.hasFailed())
    run.leave();
}

void GuardedLaunch::record(const IndexFault &found) {
  std::scoped_lock lock(mutex);
  if (!fault ||
      std::ranges::lexicographical_compare(std::views::reverse(found.group),
                                           std::views::reverse(fault->group)))
    fault = found;
  failed = true;
}

void GuardedLaunch::finish() const {
  Interruption::check();
  if (fault)
    throw IndexFault(*fault);
}
