// kdsl-bench: times kdsl and its peers side by side.

#include "Results.h"

#include <unistd.h>

using namespace kdsl;
using namespace kdsl::bench;

namespace {

struct Run {
  Benchmark benchmark;
  std::optional<Shape> size;
};

} // namespace

static std::vector<Run> runsOf(const Options &options) {
  std::vector<Run> runs;
  for (const Benchmark &benchmark : options.chosen) {
    if (benchmark.cpuSize == 0)
      runs.push_back({benchmark, std::nullopt});
    else
      for (const std::optional<Shape> &size : options.sizes)
        runs.push_back({benchmark, size});
  }
  return runs;
}

/// Says whether every contender worked.
static bool runAll(const Options &options) {
  Device device = Device::open(options.device);
  std::FILE *table = options.json ? stderr : stdout;
  printHeading(table, device.info());
  std::vector<Run> runs = runsOf(options);
  std::vector<Result> results;
  // On a terminal, what is printed next replaces the line of progress.
  const char *lineEnd = isatty(STDERR_FILENO) ? "\r" : "\n";
  for (const auto &[benchmark, size] : runs) {
    std::fprintf(stderr, "[%zu/%zu] %s%s", results.size() + 1, runs.size(),
                 std::string(benchmark.name).c_str(), lineEnd);
    try {
      results.push_back(measure(benchmark, device, size, options));
    } catch (const std::exception &error) {
      results.push_back({benchmark, !size});
      results.back().ours = {{.contender = "kdsl", .failure = error.what()}};
    }
    printRows(table, results.back());
  }
  printMeans(table, results);
  if (options.json)
    printJson(device.info(), options, results);
  return std::ranges::none_of(results, &Result::hasFailure);
}

int main(int argc, char **argv) try {
  Options options = parseOptions(argc, argv);
  if (options.help) {
    std::fputs(usage().c_str(), stdout);
    return 0;
  }
  return runAll(options) ? 0 : 1;
} catch (const std::invalid_argument &error) {
  std::fprintf(stderr, "kdsl-bench: error: %s; see --help\n", error.what());
  return 2;
} catch (const std::exception &error) {
  std::fprintf(stderr, "kdsl-bench: error: %s\n", error.what());
  return 1;
}
