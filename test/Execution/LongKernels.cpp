// Kernels so long that the compiler leaves out some of LLVM's passes, does part
// of their work itself on AMD, and cuts them into functions on the CPU.

#include "Harness.h"

namespace kdsl::test {
namespace {

TEST(LongKernels, GiveTheSameResults) {
  constexpr int turns = 1010;
  AnyArray out = run(R"(
@kernel
def test(out):
    t = kdsl.local_id(0)
    a = uint32(t)
    for turn in kdsl.unroll(1010):
        for k in range(kdsl.num_groups(0) + turn % 2):
            a = a * 3 + uint32(k)
    out[t] = kdsl.activelanepermute(a, kdsl.lane_id() ^ 1)
)",
                     1, 40);
  expectEach(out, [](uint32_t t) {
    uint32_t a = t ^ 1;
    for (int turn = 0; turn < turns; ++turn)
      for (int k = 0; k < 1 + turn % 2; ++k)
        a = a * 3 + k;
    return a;
  });
}

/// On the CPU, each stretch takes its masks and variables from the last.
TEST(LongKernels, KeepBranchesAndLoopsThatDiverge) {
  constexpr uint32_t turns = 510, items = 70;
  AnyArray out = run(R"(
@kernel
def test(out):
    t = kdsl.local_id(0)
    a = uint32(t)
    zero = kdsl.num_groups(0) - 1
    for again in range(zero + 2):
        for turn in kdsl.unroll(510):
            if a & 4:
                out[t ^ (turn * zero)] += turn
            for k in range(int32(a >> 3) & 3):
                a = a * 3 + uint32(k)
            a += turn
    out[t] += a
)",
                     1, items);
  expectEach(out, [](uint32_t a) {
    int64_t sum = untouched;
    for (uint32_t step = 0; step < 2 * turns; ++step) {
      if (a & 4)
        sum += step % turns;
      for (uint32_t k = 0, count = a >> 3 & 3; k < count; ++k)
        a = a * 3 + k;
      a += step % turns;
    }
    return sum + a;
  });
}

TEST(LongKernels, KeepValuesAcrossBarriers) {
  constexpr uint32_t turns = 255, items = 70;
  AnyArray out = run(R"(
@kernel
def test(out):
    tile = kdsl.shared.array(70, uint32)
    t = kdsl.local_id(0)
    a = uint32(t)
    for turn in kdsl.unroll(255):
        tile[69 - t] = a * 3 + turn
        kdsl.barrier()
        a += tile[t]
        kdsl.barrier()
    out[t] = a
)",
                     1, items);
  expectEach(out, [](uint32_t t) {
    uint32_t a = t, opposite = items - 1 - t;
    for (uint32_t turn = 0; turn < turns; ++turn)
      std::tie(a, opposite) =
          std::pair(a + opposite * 3 + turn, opposite + a * 3 + turn);
    return a;
  });
}

} // namespace
} // namespace kdsl::test
