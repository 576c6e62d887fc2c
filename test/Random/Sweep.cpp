#include "Sweep.h"

#include <atomic>
#include <charconv>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <thread>

using namespace fuzz;

/// The exit status that tells CTest of a skipped test.
static constexpr int skipped = 77;

namespace {
struct Options {
  std::string device = "auto";
  uint64_t seed = 1, count = 0, threads = std::thread::hardware_concurrency();
  /// The sweep ends after this many failures.
  uint64_t failures = UINT64_MAX;
  bool print = false;
};
} // namespace

static uint64_t countFailures(const Sweep &sweep, const kdsl::Device &device,
                              const Options &options) {
  std::atomic<uint64_t> next = 0;
  std::mutex output;
  uint64_t done = 0, failures = 0;
  auto work = [&] {
    for (uint64_t i = next++; i < options.count; i = next++) {
      std::string report = sweep.check(device, options.seed + i);
      std::lock_guard lock(output);
      if (++done % 100 == 0)
        std::cerr << done << " of " << options.count << " kernels have run\n";
      if (report.empty())
        continue;
      if (++failures >= options.failures)
        next = options.count;
      std::cout << report << "FAILED seed " << options.seed + i << std::endl;
    }
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(options.threads, options.count))
    helpers.emplace_back(work);
  work();
  helpers.clear();
  std::cout << done - failures << " of " << done << " " << sweep.noun
            << " agree on " << device.info().id << "\n";
  return failures;
}

static std::optional<Options> parse(const Sweep &sweep,
                                    std::span<char *> words) {
  Options options;
  const char *full = std::getenv("KDSL_FULL_TESTS");
  options.count = full && *full == '1' ? sweep.fullCount : sweep.quickCount;
  for (size_t i = 1; i < words.size(); ++i) {
    std::string_view flag = words[i];
    if (flag == "--print") {
      options.print = true;
      continue;
    }
    if (++i == words.size())
      return std::nullopt;
    std::string_view value = words[i];
    uint64_t *number = flag == "--seed"       ? &options.seed
                       : flag == "--count"    ? &options.count
                       : flag == "--threads"  ? &options.threads
                       : flag == "--failures" ? &options.failures
                                              : nullptr;
    if (flag == "--device")
      options.device = value;
    else if (!number ||
             std::from_chars(value.begin(), value.end(), *number).ptr !=
                 value.end())
      return std::nullopt;
  }
  return options;
}

int Sweep::run(int argc, char **argv) const try {
  std::optional<Options> options = parse(*this, {argv, argv + argc});
  if (!options) {
    std::cerr << "usage: " << program
              << R"( [--device DEV] [--seed N] [--count N] [--threads N]
       [--failures N] [--print]
Runs the kernels of the seeds N, N + 1, ..., until that many have failed.
--print only shows them.
)";
    return 2;
  }
  if (options->print) {
    for (uint64_t i = 0; i < options->count; ++i)
      std::cout << describe(options->seed + i);
    return 0;
  }
  kdsl::Device device = kdsl::Device::open(options->device);
  return countFailures(*this, device, *options) != 0;
} catch (const kdsl::Error &error) {
  bool absent = error.kind() == kdsl::Error::Kind::NoDevice;
  std::cerr << (absent ? "skipped: " : "error: ") << error.what() << "\n";
  return absent ? skipped : 1;
}
