// What a benchmark is: contenders that do the same work, each with its judge.

#ifndef KDSL_TOOLS_BENCH_BENCHMARK_H
#define KDSL_TOOLS_BENCH_BENCHMARK_H

#include "kdsl/kdsl.h"

#include <chrono>
#include <functional>

namespace kdsl::bench {

struct Setting {
  Device device;
  /// A number of elements, or the extents that the user gave.
  Shape size;
  /// Each makes one more contender of a benchmark that runs a plan.
  std::vector<Choices> variants = {};
  /// Whether the user gave no size.
  bool isUsual = false;

  int64_t count() const { return size.elements(); }
  /// Rows and columns: the given ones, or else about as many of each.
  std::array<int64_t, 2> matrix() const;
  /// The given rows and columns, or else as many rows of `columns` as fit.
  std::array<int64_t, 2> rowsOf(int64_t columns) const;
};

inline bool isCuda(const Device &device) {
  return device.info().id.starts_with("cuda");
}

inline bool isGpu(const Device &device) {
  return isCuda(device) || device.info().id.starts_with("hip");
}

/// kdsl or a peer, with its code compiled and its data in place.
struct Contender {
  /// Does the work from a fresh start, and judges the result. To try the judge,
  /// `spoil` first adds 1 to one of its elements.
  std::function<bool(bool spoil)> isRight;
  /// Gives the milliseconds that the work takes.
  std::function<double()> time;
};

struct Contest {
  struct Entry {
    /// A peer's name, or the choices of a variant of ours, or else "kdsl".
    std::string name;
    /// Throws Error::Kind::NoDevice if a peer is not installed.
    std::function<Contender()> prepare;
  };

  /// For people: "4096x4096 float32".
  std::string size;
  /// What one run must move or compute, or 0.
  double bytes = 0, flops = 0;
  /// How many loads and stores kdsl's kernel makes, or 0 if nobody counted.
  double accesses = 0;
  /// Ours may be prepared on several threads at once.
  std::vector<Entry> ours = {}, peers = {};
};

struct Benchmark {
  std::string_view name, family;
  Contest (*prepare)(const Setting &);
  /// The usual size on a GPU and elsewhere, or 0 if size means nothing to it.
  int64_t gpuSize, cpuSize;
  /// Runs under the checker, whatever the device.
  bool isChecked = false;
};

std::span<const Benchmark> allBenchmarks();

/// As in "2^24x16 float32".
std::string describe(const Shape &extents, std::string_view type);

inline double timeOnHost(const std::function<void()> &work) {
  auto start = std::chrono::steady_clock::now();
  work();
  auto elapsed = std::chrono::steady_clock::now() - start;
  return std::chrono::duration<double, std::milli>(elapsed).count();
}

} // namespace kdsl::bench

#endif // KDSL_TOOLS_BENCH_BENCHMARK_H
