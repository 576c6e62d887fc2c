// The command line of kdsl-bench.

#ifndef KDSL_TOOLS_BENCH_OPTIONS_H
#define KDSL_TOOLS_BENCH_OPTIONS_H

#include "Benchmark.h"

namespace kdsl::bench {

struct Options {
  std::string device = "auto";
  int rounds = 15;
  bool json = false, help = false, peers = true, checks = true, spoil = false;
  /// Nothing stands for each benchmark's usual size.
  std::vector<std::optional<Shape>> sizes;
  std::vector<Choices> variants;
  std::vector<Benchmark> chosen;
};

/// Throws std::invalid_argument at wrong usage.
Options parseOptions(int argc, char **argv);

std::string usage();

} // namespace kdsl::bench

#endif // KDSL_TOOLS_BENCH_OPTIONS_H
