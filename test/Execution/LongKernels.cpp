// Kernels so long that the compiler leaves out some of LLVM's passes.

#include "Harness.h"

namespace kdsl::test {
namespace {

TEST(LongKernels, GiveTheSameResults) {
  constexpr int turns = 600;
  AnyArray out = run(R"(
@kernel
def test(out):
    t = kdsl.local_id(0)
    a = uint32(t)
    for turn in kdsl.unroll(600):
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

} // namespace
} // namespace kdsl::test
