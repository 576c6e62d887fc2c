// Prefix sums: the library's, and single kernels'.

#include "Benchmarks.h"
#include "Contenders/Vendor.h"
#include "Data.h"
#include "Launch.h"

using namespace kdsl;
using namespace kdsl::bench;

static constexpr uint64_t seed = 1;

/// The sums start anew after each `span` elements.
static Job scanInto(const AnyArray &out, int64_t span, bool exclusive = false) {
  return writing(out, [=] {
    return findsNoFault(out.device(), "check_scan", out.size(),
                        {out, seed, span, int64_t(exclusive)});
  });
}

Contest bench::prefixSums(const Setting &setting) {
  int64_t n = setting.count();
  auto x = randomArray<int32_t>(setting.device, n, seed);
  auto out = setting.device.empty<int32_t>(n);
  Job job = scanInto(out, n);
  auto addSteps = [=](PlanBuilder &builder) {
    planScan(builder, x, out, Operation::add());
  };
  return {.size = describe(n, "int32"),
          .bytes = 8.0 * n,
          .ours = plansFor(setting, job, addSteps),
          .peers = cudaPeer("CUB", job, [=] { return cubScan(x, out); })};
}

/// Each group of `items` takes 256 elements.
static Contest scanKernel(const Setting &setting, const char *kernel,
                          int64_t items, int64_t span, bool exclusive = false) {
  int64_t n = setting.count();
  auto x = randomArray<int32_t>(setting.device, n, seed);
  auto out = setting.device.empty<int32_t>(n);
  return withKernels({describe(n, "int32"), 8.0 * n},
                     scanInto(out, span, exclusive),
                     {kernel, groupsFor(n, 256), items, {}, {x, out}, {n}});
}

Contest bench::waveScan(const Setting &setting) {
  return scanKernel(setting, "wave_scan", 256, waveSizeOf(setting.device));
}

Contest bench::groupScan(const Setting &setting) {
  return scanKernel(setting, "group_scan", 256, 256);
}

Contest bench::treeScan(const Setting &setting) {
  return scanKernel(setting, "tree_scan", 128, 256, /*exclusive=*/true);
}

Contest bench::sharedScan(const Setting &setting) {
  return scanKernel(setting, "scan", 256, 256);
}
