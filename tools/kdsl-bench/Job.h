// Contenders that queue work on a device, over arrays that they share.

#ifndef KDSL_TOOLS_BENCH_JOB_H
#define KDSL_TOOLS_BENCH_JOB_H

#include "Benchmark.h"

namespace kdsl::bench {

/// Queues work on the device's default stream.
using Work = std::function<void()>;
/// Says whether the output is right.
using Judge = std::function<bool()>;

struct Job {
  Device device;
  /// Poisons the output, or restores what the work changes in place.
  Work reset;
  Judge isRight;
  /// Whether the work's time depends on what `reset` restores.
  bool needsReset = false;
};

/// A job that overwrites `output`, which is contiguous.
Job writing(const AnyArray &output, Judge isRight);
/// A job that adds to `output`, which is contiguous and starts at zero.
Job addingTo(const AnyArray &output, Judge isRight);

Contender contenderFor(const Job &job, Work work);

/// kdsl with its own tuning, and then with each of the setting's variants.
std::vector<Contest::Entry>
plansFor(const Setting &setting, const Job &job,
         const std::function<void(PlanBuilder &)> &addSteps);

/// The peer `name` if the job is on a CUDA device, and otherwise none.
std::vector<Contest::Entry> cudaPeer(std::string name, const Job &job,
                                     std::function<Work()> prepare);

} // namespace kdsl::bench

#endif // KDSL_TOOLS_BENCH_JOB_H
