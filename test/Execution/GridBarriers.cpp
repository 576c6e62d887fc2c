// Barriers for the whole launch.

#include "Harness.h"

namespace kdsl::test {
namespace {

/// Each round, an item adds its neighbour's number in the next group to its
/// own.
constexpr const char *relay = R"(
@kernel
def test(x, rounds):
    i, n = kdsl.global_id(0), kdsl.global_size(0)
    for _ in range(rounds):
        other = x[(i + kdsl.local_size(0) + 1) % n]
        kdsl.grid_barrier()
        x[i] = (x[i] + other) % 1009
        kdsl.grid_barrier()
)";

void expectRelay(const Kernel &kernel, int64_t groups, int64_t items,
                 int rounds) {
  int64_t n = groups * items;
  AnyArray x = iota(Int32, n);
  kernel[{groups, items}](x, rounds);
  Numbers expected = tabulate(n, std::identity());
  while (rounds--)
    expected = tabulate(n, [&](int64_t i) {
      return int64_t(expected[i] + expected[(i + items + 1) % n]) % 1009;
    });
  expectValues(x, expected);
}

TEST(GridBarriers, SumsOfNeighboursSeeEveryRound) {
  Kernel kernel = compile(relay);
  expectRelay(kernel, 1, 1, 3);
  expectRelay(kernel, 5, 70, 9);
}

TEST(GridBarriers, TheLargestGridRunsAndALargerIsRefused) {
  Kernel kernel = compile(relay);
  AnyArray x = iota(Int32, 1);
  int64_t most = kernel[{1, 64}].maxGroups(x, 1);
  ASSERT_GE(most, device().info().computeUnits);
  expectRelay(kernel, most, 64, 3);
  expectError(Error::Kind::Launch, {"has a grid barrier", "can run only"},
              [&] { expectRelay(kernel, 2 * most + 1, 64, 1); });
}

TEST(GridBarriers, ItemsThatHaveReturnedDoNotCount) {
  for (const char *decorator : {"@kernel", "@kdsl.kernel(wave_size=64)"}) {
    // Item i writes in its last round, which is i % 5, and group 2 has none.
    AnyArray cells = filled(Int64, 400), out = filled(Int64, 400);
    compile(decorator + std::string(R"(
def test(cells, out):
    i = kdsl.group_id(1) * 200 + kdsl.group_id(0) * 100 + kdsl.local_id(0)
    if i // 100 == 2:
        return
    for turn in range(5):
        if turn == i % 5:
            cells[i] = i + 1
            return
        kdsl.grid_barrier()
        out[i] += cells[(i + 100) % 400 // 5 * 5 + turn]
)"))[{{2, 2}, 100}](cells, out);
    expectEach(out, [](int64_t i) {
      int64_t sum = 0, first = (i + 100) % 400 / 5 * 5;
      for (int64_t turn = 0; turn < i % 5 && i / 100 != 2 && first / 100 != 2;
           ++turn)
        sum += first + turn + 1;
      return sum;
    });
  }
}

TEST(GridBarriers, ItemsWithNothingLeftToDoDoNotCount) {
  if (device().info().checks)
    GTEST_SKIP() << "the checker reports such a barrier as divergent";
  AnyArray cells = filled(Int64, 210), out = filled(Int64, 210);
  compile(R"(
@kernel
def test(cells, out):
    i = kdsl.global_id(0)
    if i % 3 == 0:
        cells[i] = i + 1
        kdsl.grid_barrier()
        out[i] = cells[(i + 90) % 210]
)")[{3, 70}](cells, out);
  expectEach(out, [](int64_t i) { return i % 3 ? 0 : (i + 90) % 210 + 1; });
}

TEST(GridBarriers, KeepEachGroupsOwnArraysAndSkipGroupsThatHaveEnded) {
  expectEach(run(R"(
@kernel
def test(out):
    g, t = kdsl.group_id(0), kdsl.local_id(0)
    ours, mine = kdsl.shared.array(40, int64), kdsl.local.array(2, int64)
    ours[t], mine[t % 2] = 100 * g + t, 1000 * g
    kdsl.barrier()
    for _ in range(g):
        kdsl.grid_barrier()
    out[kdsl.global_id(0)] = ours[39 - t] + mine[t % 2]
)",
                 4, 40),
             [](int64_t i) { return i / 40 * 1100 + 39 - i % 40; });
}

TEST(GridBarriers, AFailedAssertionLetsTheOthersEnd) {
  expectError(Error::Kind::Assertion, {"item 77 "}, [] {
    run(R"(
@kernel
def test(out):
    assert kdsl.global_id(0) != 77
    kdsl.grid_barrier()
    out[kdsl.global_id(0)] = 1
)",
        3, 64);
  });
}

} // namespace
} // namespace kdsl::test
