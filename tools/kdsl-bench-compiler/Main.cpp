#include "Benchmarks.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string_view>
#include <vector>

using namespace kdsl::bench;

static constexpr const char *usage =
    R"(usage: kdsl-bench-compiler [--quick] [NAME...]

Runs the named benchmarks of the compiler, or else all. None needs a GPU.

  code     registers and instructions of the examples on AMD, beside clang's
  cold     a whole `kdsl compile` of the tiled matmul, beside clang's
  growth   time and memory for kernels of 1,000 to 10,000 statements
  --quick  does only enough to show that the benchmarks work
)";

/// A child's peak memory starts at its parent's, which `code` raises.
static constexpr std::pair<std::string_view, void (*)(bool)> benchmarks[] = {
    {"cold", timeColdCompile}, {"growth", timeGrowth}, {"code", compareCode}};

int main(int argc, char **argv) {
  std::vector<std::string_view> words(argv + 1, argv + argc);
  bool quick = std::erase(words, "--quick"), runsAll = words.empty();
  std::vector<void (*)(bool)> chosen;
  for (auto [name, benchmark] : benchmarks)
    if (std::erase(words, name) || runsAll)
      chosen.push_back(benchmark);
  if (!words.empty()) {
    bool asked = words.front() == "--help";
    std::fputs(usage, asked ? stdout : stderr);
    return asked ? 0 : 2;
  }

  // Rows appear as they are measured, and every compilation is a real one.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  setenv("KDSL_CACHE_SIZE", "0", /*replace=*/1);
  try {
    for (auto benchmark : chosen)
      benchmark(quick);
  } catch (const std::exception &error) {
    std::fprintf(stderr, "kdsl-bench-compiler: %s\n", error.what());
    return 1;
  }
}
