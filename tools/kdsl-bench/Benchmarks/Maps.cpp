// Work in which an element of the output depends on a few of the input.

#include "Benchmarks.h"
#include "Contenders/Vendor.h"
#include "Data.h"
#include "Launch.h"

#include <bit>

using namespace kdsl;
using namespace kdsl::bench;

Contest bench::transposition(const Setting &setting) {
  constexpr uint64_t seed = 1;
  auto [rows, columns] = setting.matrix();
  auto x = randomArray<float>(setting.device, {rows, columns}, seed);
  auto out = setting.device.empty<float>({columns, rows});
  Job job = writing(out, [=] {
    return findsNoFault(out.device(), "check_transpose", out.size(),
                        {out, seed});
  });
  auto addSteps = [=](PlanBuilder &builder) { planTranspose(builder, x, out); };
  return {.size = describe({rows, columns}, "float32"),
          .bytes = 8.0 * x.size(),
          .ours = plansFor(setting, job, addSteps),
          .peers =
              cudaPeer("cuBLAS", job, [=] { return cublasTranspose(x, out); })};
}

static constexpr float factor = 0.75;

/// What a C++ programmer writes without any kernel language.
static void saxpyOnThreads(const AnyArray &x, const AnyArray &y) {
  const auto *from = std::bit_cast<const float *>(x.address());
  auto *to = std::bit_cast<float *>(y.address());
  parallelFor(
      y.size(), [=](int64_t i) { to[i] += factor * from[i]; },
      y.device().info().computeUnits);
}

static Job saxpyInto(const AnyArray &y) {
  auto expect = [=] {
    return tabulate(y.size(), [](int64_t i) {
      return float(randomReal(2, i) + factor * randomReal(1, i));
    });
  };
  return {y, [=] { randomize(y, 2); }, matches(y, expect, {3e-7})};
}

Contest bench::saxpy(const Setting &setting) {
  int64_t n = setting.count();
  auto x = randomArray<float>(setting.device, n, 1);
  auto y = randomArray<float>(setting.device, n, 2);
  Job job = saxpyInto(y);
  Contest contest = withKernels(
      {.size = describe(n, "float32"), .bytes = 12.0 * n, .accesses = 3.0 * n},
      job, {"saxpy", groupsFor(n, 256), 256, {factor}, {x, y}, {n}});
  if (setting.device.info().id == "cpu")
    contest.peers.push_back(
        {"C++ threads",
         [=] { return contenderFor(job, [=] { saxpyOnThreads(x, y); }); }});
  return contest;
}

Contest bench::launchSaxpy(const Setting &setting) {
  constexpr int64_t n = 256;
  auto x = randomArray<float>(setting.device, n, 1);
  auto y = randomArray<float>(setting.device, n, 2);
  Job job = saxpyInto(y);
  auto ours = [=] {
    Kernel kernel = Module::fromString(sourceOf("saxpy.kdsl")).kernel();
    return queueing(job, [=] { kernel[{1, n}](factor, x, y); });
  };
  auto bare = [=] {
    return queueing(job, bareLaunch({"saxpy", 1, n, {factor}, {x, y}, {n}},
                                    sourceOf("saxpy.cu")));
  };
  Contest contest = {.size = "saxpy, one group", .ours = {{"kdsl", ours}}};
  if (isCuda(setting.device))
    contest.peers.push_back({"cuLaunchKernel", bare});
  return contest;
}

Contest bench::stencil(const Setting &setting) {
  auto [rows, columns] = setting.matrix();
  auto x = randomArray<float>(setting.device, {rows, columns}, 1);
  auto out = setting.device.empty<float>({rows, columns});
  auto expect = [=] {
    return tabulate(rows * columns, [&](int64_t i) {
      int64_t row = i / columns, column = i % columns;
      double total = 0;
      if (0 < row && row < rows - 1 && 0 < column && column < columns - 1)
        for (int64_t at : {i, i - 1, i + 1, i - columns, i + columns})
          total += randomReal(1, at);
      return float(total / 5);
    });
  };
  return withKernels({describe({rows, columns}, "float32"), 8.0 * x.size()},
                     addingTo(out, matches(out, expect, {1e-6})),
                     {"stencil",
                      {groupsFor(columns, 64), groupsFor(rows, 4)},
                      {64, 4},
                      {},
                      {x, out},
                      {rows, columns}});
}
