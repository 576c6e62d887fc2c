// The autotuner: it tries values of constants on the device, rejects those that
// fail or give other results, and finds the fastest of the rest.

#ifndef KDSL_TUNER_TUNER_H
#define KDSL_TUNER_TUNER_H

#include "kdsl/JIT/Kernel.h"
#include "kdsl/Tuner/Store.h"

#include <functional>

namespace kdsl {

/// One constant, and the values to try for it.
struct Tunable {
  std::string name;
  /// What is used without tuning. It need not be listed again.
  int64_t preferred;
  std::vector<int64_t> candidates;
};

struct Trial {
  Choices choices;
  /// The median of several runs. Absent if the candidate was rejected.
  std::optional<double> milliseconds = std::nullopt;
  /// Why the candidate was rejected, if it was.
  std::string rejection = {};
};

struct TuningResult {
  /// The preferred values and the fastest, timed in turns at the end.
  Trial preferred, best;
  /// In the order in which they were tried.
  std::vector<Trial> trials;
};

struct TuningOptions {
  /// The most candidates to try. If there are no more, all are tried.
  int budget = 100;
  /// Whether to remember the best in tuningFile().
  bool store = true;
  /// How far a float may be from the preferred values' result, relative to that
  /// or to the array's typical magnitude. Left out, it is the square root of
  /// the type's precision.
  std::optional<double> tolerance = std::nullopt;
  /// Replaces that comparison. Called after a run, it tells whether the arrays
  /// hold the right results.
  std::function<bool()> check = {};
  /// Replaces the device's events. Calls `run` once, and gives milliseconds.
  std::function<double(const Choices &, const std::function<void()> &run)>
      timer = {};
  /// Told of each trial when it is over.
  std::function<void(const Trial &)> progress = {};
  /// For tuneKernel: a candidate's LaunchConfig::sharedBytes, if it needs any.
  std::function<uint64_t(const Choices &)> sharedBytes = {};
};

/// Work that has been compiled for one set of choices.
struct Candidate {
  /// Queues the work on the device's default stream.
  std::function<void()> run;
  /// The constants that it depends on, which may differ between candidates, and
  /// their values.
  std::vector<Tunable> tunables;
  Choices choices;
};

/// The search under tuneKernel and tunePlan; it stores nothing. `prepare` takes
/// the preferred value for what its argument leaves out, throws an Error to
/// reject, and is called from several threads at once.
///
/// `arrays` are all that the work may write. Each run finds them as they are
/// now, and so does the caller afterwards.
KDSL_API TuningResult
search(const Device &device, const std::vector<AnyArray> &arrays,
       const std::function<Candidate(const Choices &)> &prepare,
       const TuningOptions &options = {});

struct KernelLaunch {
  Kernel kernel;
  Dim3 grid, block;
};

/// Finds the best launch for `arguments`. `configure` gets a value for each of
/// `tunables`, throws an Error to reject, and is called from several threads.
KDSL_API TuningResult tuneKernel(
    const Device &device, const TuningSubject &subject,
    const std::vector<Tunable> &tunables,
    const std::function<KernelLaunch(const Choices &)> &configure,
    const std::vector<Argument> &arguments, const TuningOptions &options = {});

/// What tuneKernel stored, if that is a candidate for each of `tunables`, and
/// else their preferred values.
KDSL_API Choices tunedChoices(const Device &device,
                              const TuningSubject &subject,
                              const std::vector<Tunable> &tunables);

} // namespace kdsl

#endif // KDSL_TUNER_TUNER_H
