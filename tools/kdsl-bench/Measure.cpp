#include "Results.h"
#include "Threads.h"

using namespace kdsl;
using namespace kdsl::bench;

namespace {

/// A contender on its way through a contest, which its first failure ends.
struct Runner {
  void attempt(const std::function<void()> &step) {
    try {
      if (failure.empty())
        step();
    } catch (const Error &error) {
      failure = error.what();
      isAbsent = isPeer && error.kind() == Error::Kind::NoDevice;
    } catch (const std::exception &error) {
      failure = error.what();
    }
  }

  void prepare() {
    attempt([&] { contender = entry.prepare(); });
  }

  Timing timing() {
    if (!failure.empty())
      return {.contender = entry.name, .failure = failure};
    std::ranges::sort(times);
    return {entry.name, times.front(), times[times.size() / 2]};
  }

  Contest::Entry entry;
  bool isPeer, isAbsent = false;
  Contender contender = {};
  std::vector<double> times = {};
  std::string failure = {};
};

} // namespace

static std::vector<Runner> race(const Contest &contest,
                                const Options &options) {
  std::vector<Runner> runners;
  for (const Contest::Entry &entry : contest.ours)
    runners.push_back({entry, /*isPeer=*/false});
  parallelFor(std::ssize(runners), [&](int64_t i) { runners[i].prepare(); });
  for (const Contest::Entry &entry : contest.peers)
    runners.emplace_back(Runner{entry, /*isPeer=*/true}).prepare();

  for (Runner &runner : runners)
    runner.attempt([&] {
      if (options.checks && !runner.contender.isRight(options.spoil))
        runner.failure = "the result is wrong";
      else
        runner.contender.time();
    });
  for (int round = 0; round < options.rounds; ++round)
    for (Runner &runner : runners)
      runner.attempt([&] { runner.times.push_back(runner.contender.time()); });
  return runners;
}

Result bench::measure(const Benchmark &benchmark, const Device &device,
                      const std::optional<Shape> &size,
                      const Options &options) {
  Device place = benchmark.isChecked ? Device::open("cpu:check") : device;
  Shape usual = isGpu(place) ? benchmark.gpuSize : benchmark.cpuSize;
  Setting setting = {place, size.value_or(usual), options.variants, !size};
  Contest contest = benchmark.prepare(setting);
  if (!options.peers || benchmark.isChecked)
    contest.peers.clear();

  Result result = {benchmark,       setting.size == usual, setting.count(),
                   contest.size,    contest.bytes,         contest.flops,
                   contest.accesses};
  for (Runner &runner : race(contest, options)) {
    if (runner.isAbsent)
      std::fprintf(stderr, "  %s is skipped: %s\n", runner.entry.name.c_str(),
                   runner.failure.c_str());
    else
      (runner.isPeer ? result.peers : result.ours).push_back(runner.timing());
  }
  return result;
}

bool Result::hasFailure() const {
  auto failed = [](const Timing &timing) { return !timing.failure.empty(); };
  return std::ranges::any_of(ours, failed) ||
         std::ranges::any_of(peers, failed);
}
