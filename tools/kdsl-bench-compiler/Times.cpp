// How long the compiler takes, and how much memory.

#include "Benchmarks.h"
#include "Process.h"

#include <algorithm>
#include <cstdio>
#include <fstream>

using namespace kdsl;
using namespace kdsl::bench;

static Cost median(std::vector<Cost> costs) {
  Cost middle = {};
  for (auto figure : {&Cost::wallMs, &Cost::cpuMs, &Cost::peakMegabytes}) {
    std::ranges::sort(costs, {}, figure);
    middle.*figure = costs[costs.size() / 2].*figure;
  }
  return middle;
}

void bench::timeColdCompile(bool quick) {
  int rounds = quick ? 1 : 21;
  std::printf("\nThe tiled matmul for gfx942, whole process, median of %d\n"
              "%-8s %9s %9s %9s\n",
              rounds, "", "wall ms", "CPU ms", "peak MB");
  std::vector<Cost> ours, theirs;
  for (int round = 0; round < rounds; ++round) {
    ours.push_back(run(kdslCommand(exampleFile("matmul"), "gfx942")));
    theirs.push_back(run(clangCommand("matmul", "gfx942")));
  }
  Cost kdsl = median(ours), clang = median(theirs);
  for (auto [name, cost] : {std::pair{"kdsl", kdsl}, {"clang", clang}})
    std::printf("%-8s %9.1f %9.1f %9.0f\n", name, cost.wallMs, cost.cpuMs,
                cost.peakMegabytes);
  std::printf("%-8s %9.2f %9.2f %9.2f\n", "ratio", kdsl.wallMs / clang.wallMs,
              kdsl.cpuMs / clang.cpuMs,
              kdsl.peakMegabytes / clang.peakMegabytes);
}

namespace {
/// Lines that a kernel repeats, with the number of the repetition for each `#`.
struct Statements {
  const char *name;
  std::vector<std::string> lines;
  /// A line under which they all stand.
  std::string header = {};
};
} // namespace

static const Statements kinds[] = {
    {"arithmetic", {"a = a * b + #", "b = b - a * 0.#1"}},
    {"memory", {"a += x[i + #]", "y[i + # * 64] = a"}},
    {"ifs", {"if a > #:", "    y[i + #] = a", "a = a * b + 1"}},
    {"loops", {"for k in range(n):", "    a = a * b + x[k + #]"}},
    {"barriers",
     {"tile[255 - t] = a + #", "kdsl.barrier()", "a += tile[t]",
      "kdsl.barrier()"}},
    {"continues",
     {"if a > #:", "    continue", "a = a * b + 1"},
     "for k in range(n):"}};

static std::filesystem::path writeKernel(const Statements &kind, size_t count) {
  std::filesystem::path path = scratchFolder() / "long.kdsl";
  std::ofstream file(path);
  file << R"(import kdsl
from kdsl import float32, int32

@kdsl.kernel
def long(x: float32[::1], y: float32[::1], n: int32):
    tile = kdsl.shared.array(256, float32)
    i, t = kdsl.global_id(0), kdsl.local_id(0)
    a, b = x[i], y[i]
    )" << kind.header
       << "\n";
  for (size_t turn = 0; turn < count / kind.lines.size(); ++turn)
    for (const std::string &line : kind.lines) {
      file << (kind.header.empty() ? "    " : "        ");
      for (char c : line)
        file << (c == '#' ? std::to_string(turn) : std::string(1, c));
      file << "\n";
    }
  file << "    y[i] = a + b\n";
  return path;
}

void bench::timeGrowth(bool quick) {
  size_t few = quick ? 10 : 1000, many = 10 * few;
  std::printf("\nKernels of %zu and %zu statements, whole process\n"
              "%-11s %-7s %8s %8s %7s %8s %8s %7s\n",
              few, many, "statements", "target", "CPU s", "CPU s", "growth",
              "peak MB", "peak MB", "growth");
  for (const Statements &kind : kinds)
    for (const char *target : {"gfx942", "sm_90", "cpu"}) {
      Cost small = run(kdslCommand(writeKernel(kind, few), target));
      Cost large = run(kdslCommand(writeKernel(kind, many), target));
      std::printf("%-11s %-7s %8.2f %8.2f %7.1f %8.0f %8.0f %7.1f\n", kind.name,
                  target, small.cpuMs / 1e3, large.cpuMs / 1e3,
                  large.cpuMs / small.cpuMs, small.peakMegabytes,
                  large.peakMegabytes,
                  large.peakMegabytes / small.peakMegabytes);
    }
}
