// Loops on all of the host's cores.

#ifndef KDSL_TOOLS_BENCH_THREADS_H
#define KDSL_TOOLS_BENCH_THREADS_H

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <thread>
#include <vector>

namespace kdsl::bench {

/// Calls `body`, which does not throw, for each index below `count`.
void parallelFor(int64_t count, const auto &body,
                 int64_t threads = std::thread::hardware_concurrency()) {
  int64_t parts = std::max<int64_t>(std::min(threads, count), 1);
  auto runPart = [&](int64_t part) {
    int64_t end = count * (part + 1) / parts;
    for (int64_t i = count * part / parts; i < end; ++i)
      body(i);
  };
  std::vector<std::jthread> workers;
  for (int64_t part = 1; part < parts; ++part)
    workers.emplace_back(runPart, part);
  runPart(0);
}

auto tabulate(int64_t count, const auto &valueAt) {
  std::vector<decltype(valueAt(count))> values(count);
  parallelFor(count, [&](int64_t i) { values[i] = valueAt(i); });
  return values;
}

/// On the calling thread.
auto sumOver(int64_t begin, int64_t end, const auto &termAt) {
  decltype(termAt(begin)) total = {};
  for (int64_t i = begin; i < end; ++i)
    total += termAt(i);
  return total;
}

auto parallelSum(int64_t count, const auto &termAt) {
  constexpr int64_t parts = 256;
  auto sums = tabulate(parts, [&](int64_t part) {
    return sumOver(count * part / parts, count * (part + 1) / parts, termAt);
  });
  return std::reduce(sums.begin(), sums.end());
}

} // namespace kdsl::bench

#endif // KDSL_TOOLS_BENCH_THREADS_H
