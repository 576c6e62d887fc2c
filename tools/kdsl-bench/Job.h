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
  Device device() const { return output.device(); }

  /// Real numbers or integers, contiguous.
  AnyArray output;
  /// Poisons the output, or restores what the work changes in place.
  Work reset;
  Judge isRight;
  /// Whether the work's time depends on what `reset` restores.
  bool needsReset = false;
};

/// A job that overwrites `output`.
Job writing(const AnyArray &output, Judge isRight);
/// A job that adds to `output`, which starts at zero.
Job addingTo(const AnyArray &output, Judge isRight);

/// Is timed by the device.
Contender contenderFor(const Job &job, Work work);
/// Is timed by how long the host takes to queue the work.
Contender queueing(const Job &job, Work work);
/// Is timed by the host, from the first of many runs until the last has ended.
/// `timed` stands in for `work` there.
Contender inARow(const Job &job, Work work, Work timed);

/// kdsl with its own tuning, and then with each of the setting's variants.
std::vector<Contest::Entry>
plansFor(const Setting &setting, const Job &job,
         const std::function<void(PlanBuilder &)> &addSteps);

/// The peer `name` if the job is on a CUDA device, and otherwise none.
std::vector<Contest::Entry> cudaPeer(std::string name, const Job &job,
                                     std::function<Work()> prepare);

} // namespace kdsl::bench

#endif // KDSL_TOOLS_BENCH_JOB_H
