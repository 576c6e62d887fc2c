#include "Benchmarks.h"
#include "Contenders/Vendor.h"
#include "Data.h"

using namespace kdsl;
using namespace kdsl::bench;

Contest bench::sortKeys(const Setting &setting) {
  constexpr uint64_t seed = 1;
  const Device &device = setting.device;
  int64_t n = setting.count();
  auto unsorted = randomArray<uint32_t>(device, n, seed);
  auto keys = device.empty<uint32_t>(n);

  uint64_t expected = parallelSum(n, [](int64_t i) {
    return uint64_t(randomBits(0, randomBits(seed, i)));
  });
  auto isRight = [=] {
    auto checksum = device.zeros<uint64_t>(1);
    return findsNoFault(device, "check_order", n, {keys, checksum}) &&
           checksum.download()[0] == expected;
  };
  Job job = {keys, [=] { keys.buffer().copyFrom(unsorted.buffer()); }, isRight,
             /*needsReset=*/true};
  auto addSteps = [=](PlanBuilder &builder) { planSort(builder, keys); };
  return {.size = describe(n, "uint32"),
          .bytes = 8.0 * n,
          .ours = plansFor(setting, job, addSteps),
          .peers =
              cudaPeer("CUB", job, [=] { return cubSort(unsorted, keys); })};
}
