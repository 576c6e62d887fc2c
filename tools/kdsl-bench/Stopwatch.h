// Times work on a GPU so that neither the host's pace nor the events' own cost
// counts: the device is kept busy until all is queued, and short work repeats.

#ifndef KDSL_TOOLS_BENCH_STOPWATCH_H
#define KDSL_TOOLS_BENCH_STOPWATCH_H

#include <algorithm>
#include <cmath>
#include <functional>

namespace kdsl::bench {

/// All times are in milliseconds.
class Stopwatch {
public:
  /// Between two events round the work, and of the host's queueing it.
  struct Times {
    double device, host;
  };
  /// Occupies the device for `lead`, and then times the work `repeats` times
  /// in a row.
  using Batch = std::function<Times(int repeats, double lead)>;

  explicit Stopwatch(Batch batch, bool mayRepeat = true)
      : batch(std::move(batch)), mostRepeats(mayRepeat ? 20 : 1) {}

  /// Times the work, and learns from that how to time it next.
  double operator()() {
    Times times = batch(repeats, std::min(0.1 + 2 * repeats * queueing, 5.0));
    double time = times.device / repeats;
    queueing = times.host / repeats;
    repeats = int(std::clamp(std::ceil(0.25 / time), 1.0, mostRepeats));
    return time;
  }

private:
  Batch batch;
  double mostRepeats, queueing = 0;
  int repeats = 1;
};

} // namespace kdsl::bench

#endif // KDSL_TOOLS_BENCH_STOPWATCH_H
