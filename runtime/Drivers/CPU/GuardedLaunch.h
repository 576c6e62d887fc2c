#ifndef KDSL_RUNTIME_DRIVERS_CPU_GUARDEDLAUNCH_H
#define KDSL_RUNTIME_DRIVERS_CPU_GUARDEDLAUNCH_H

#include "Waits.h"

#include "../../Support/Escape.h"
#include "kdsl/Runtime/CpuKernel.h"
#include "kdsl/Runtime/Drivers/Internal/IndexFault.h"

#include <mutex>
#include <optional>

namespace kdsl::rt {

/// Calls a kernel's entry, from any threads, and is the way out of it when a
/// bounds check fails, the threads are deadlocked, or the launch is
/// interrupted.
class GuardedLaunch {
public:
  GuardedLaunch(cpu::Entry entry, const void *arguments)
      : entry(entry), arguments(arguments) {}

  /// False if the groups were stopped.
  bool run(const cpu::GroupRun &groups, void *groupMemory, void *waveMemory,
           Waits::Member &thread);
  bool hasFailed() const { return failed.load(std::memory_order_relaxed); }
  /// Throws the fault of the earliest group that had one, if any did.
  void finish() const;

private:
  struct Run;
  static cpu::GroupRun::Stop stop;
  static cpu::GroupRun::Idle idle;
  void record(const IndexFault &found);

  cpu::Entry entry;
  const void *arguments;
  const Interruption *interruption = Interruption::current();
  std::atomic<bool> failed = false;
  std::mutex mutex;
  std::optional<IndexFault> fault;
};

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_DRIVERS_CPU_GUARDEDLAUNCH_H
