// Reductions: the library's, and single kernels'.

#include "Benchmarks.h"
#include "Contenders/Vendor.h"
#include "Data.h"
#include "Launch.h"

#include <cmath>

using namespace kdsl;
using namespace kdsl::bench;

static constexpr uint64_t seed = 1;

static double valueAt(int64_t index) { return randomReal(seed, index); }

/// Some times what float32 rounds off in a sum of random terms, in any order
/// that is parallel, and less than one usual term up to 2^28 of them.
static Tolerance toleranceFor(int64_t terms) {
  return {2e-5 * std::sqrt(terms)};
}

static Job sumInto(const AnyArray &total, int64_t n) {
  auto expect = [=] {
    return std::vector{parallelSum(n, [](int64_t i) { return valueAt(i); })};
  };
  return writing(total, matches(total, expect, toleranceFor(n)));
}

Contest bench::sum(const Setting &setting) {
  int64_t n = setting.count();
  auto x = randomArray<float>(setting.device, n, seed);
  auto total = setting.device.empty<float>(1);
  Job job = sumInto(total, n);
  auto addSteps = [=](PlanBuilder &builder) {
    planReduce(builder, x, total, Operation::sum());
  };
  return {.size = describe(n, "float32"),
          .bytes = 4.0 * n,
          .ours = plansFor(setting, job, addSteps),
          .peers = cudaPeer("CUB", job, [=] { return cubSum(x, total); })};
}

Contest bench::launchSum(const Setting &setting) {
  constexpr int64_t n = 1 << 16;
  auto x = randomArray<float>(setting.device, n, seed);
  auto total = setting.device.empty<float>(1);
  Job job = sumInto(total, n);
  auto ours = [=] {
    PlanBuilder builder(x.device());
    planReduce(builder, x, total, Operation::sum());
    return queueing(job, [plan = builder.build()] { plan.run(); });
  };
  Contest contest = {.size = "sum of " + describe(n, "float32"),
                     .ours = {{"kdsl", ours}}};
  if (isCuda(setting.device))
    contest.peers.push_back(
        {"CUB", [=] { return queueing(job, cubSum(x, total)); }});
  return contest;
}

static Contest sumsAlong(const Setting &setting, std::array<int64_t, 2> shape,
                         int axis) {
  int64_t rows = shape[0], columns = shape[1];
  int64_t terms = shape[axis], count = shape[1 - axis];
  auto x = randomArray<float>(setting.device, {rows, columns}, seed);
  auto sums = setting.device.empty<float>(count);
  auto expect = [=] {
    int64_t step = x.strides()[axis], pitch = x.strides()[1 - axis];
    return tabulate(count, [&](int64_t i) {
      return float(sumOver(
          0, terms, [&](int64_t j) { return valueAt(i * pitch + j * step); }));
    });
  };
  Job job = writing(sums, matches(sums, expect, toleranceFor(terms)));
  auto addSteps = [=](PlanBuilder &builder) {
    planReduce(builder, x, sums, Operation::sum(), axis);
  };
  return {.size = describe({rows, columns}, "float32"),
          .bytes = 4.0 * (x.size() + count),
          .ours = plansFor(setting, job, addSteps),
          .peers = torchPeer("PyTorch", job, "sums",
                             {rows, columns, axis, int64_t(seed)})};
}

Contest bench::rowSums(const Setting &setting) {
  return sumsAlong(setting, setting.matrix(), 1);
}

Contest bench::columnSums(const Setting &setting) {
  return sumsAlong(setting, setting.matrix(), 0);
}

Contest bench::shortRows(const Setting &setting) {
  return sumsAlong(setting, setting.rowsOf(16), 1);
}

Contest bench::reduction(const Setting &setting) {
  int64_t n = setting.count(), group = 256, groups = groupsFor(n, group);
  auto x = randomArray<float>(setting.device, n, seed);
  auto sums = setting.device.empty<float>(groups);
  auto expect = [=] {
    return tabulate(groups, [&](int64_t i) {
      return sumOver(i * group, std::min((i + 1) * group, n), valueAt);
    });
  };
  return withKernels({describe(n, "float32"), 4.0 * n},
                     writing(sums, matches(sums, expect, toleranceFor(group))),
                     {"reduction", groups, group, {}, {x, sums}, {n}});
}

Contest bench::minimum(const Setting &setting) {
  int64_t n = setting.count(), group = 256;
  int64_t groups = std::min<int64_t>(groupsFor(n, group),
                                     8 * setting.device.info().computeUnits);
  auto x = randomArray<float>(setting.device, n, seed);
  auto out = setting.device.empty<float>(groups);
  auto expect = [=] {
    return tabulate(groups, [&](int64_t index) {
      double least = INFINITY;
      for (int64_t start = index * group; start < n; start += groups * group)
        for (int64_t i = start; i < std::min(start + group, n); ++i)
          least = std::min(least, valueAt(i));
      return least;
    });
  };
  return withKernels({describe(n, "float32"), 4.0 * n},
                     writing(out, matches(out, expect)),
                     {"minimum", groups, group, {}, {x, out}, {n}});
}

Contest bench::waveReduce(const Setting &setting) {
  int64_t n = setting.count();
  auto x = randomArray<int32_t>(setting.device, n, seed);
  auto total = setting.device.empty<int32_t>(1);
  auto expect = [=] {
    return std::vector{
        int32_t(parallelSum(n, [](int64_t i) { return randomBits(seed, i); }))};
  };
  return withKernels(
      {describe(n, "int32"), 4.0 * n}, addingTo(total, matches(total, expect)),
      {"wave_reduce", groupsFor(n, 256), 256, {}, {x, total}, {n}});
}

Contest bench::byteHistogram(const Setting &setting) {
  int64_t n = setting.count(), parts = 64;
  auto data = randomArray<uint8_t>(setting.device, n, seed);
  auto counts = setting.device.empty<uint32_t>(256);
  auto expect = [=] {
    auto partial = tabulate(parts, [&](int64_t part) {
      std::array<uint32_t, 256> bins = {};
      for (int64_t i = part; i < n; i += parts)
        ++bins[uint8_t(randomBits(seed, i))];
      return bins;
    });
    return tabulate(256, [&](int64_t bin) {
      return sumOver(0, parts, [&](int64_t i) { return partial[i][bin]; });
    });
  };
  return withKernels(
      {describe(n, "uint8"), 1.0 * n},
      addingTo(counts, matches(counts, expect)),
      {"histogram", groupsFor(n, 8192), 256, {}, {data, counts}, {n}});
}
