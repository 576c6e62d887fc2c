// Plans, and the memory pool, used from several threads at once.

#include "Execution/Harness.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <thread>

using namespace kdsl;
using namespace kdsl::test;

using Values = std::vector<int32_t>;

/// `addSteps` works in place, as `reference` does on the host.
static void expectShared(void (*addSteps)(PlanBuilder &, const AnyArray &),
                         void (*reference)(Values &)) {
  bool isSlow =
      device().info().target.starts_with("gfx") || device().info().checks;
  int64_t count = isSlow ? 20'000 : 300'000;
  PlanBuilder builder(device());
  addSteps(builder, builder.parameter<int32_t>("x", count));
  const Plan plan = builder.build();
  ASSERT_GT(plan.temporaryBytes(), 0U);

  auto work = [&](unsigned seed) {
    std::minstd_rand engine(seed);
    Stream stream = device().createStream();
    for (int round = 0; round < (isSlow ? 2 : 10); ++round) {
      Values values(count);
      std::ranges::generate(values, [&] { return engine() % 1000; });
      Array<int32_t> x = device().upload(values);
      plan.run({x}, stream);
      reference(values);
      EXPECT_TRUE(x.download(stream) == values) << "in thread " << seed;
    }
  };
  std::vector<std::jthread> threads;
  for (unsigned seed : {1, 2, 3})
    threads.emplace_back(work, seed);
}

TEST(Threads, ShareAScan) {
  expectShared(
      [](PlanBuilder &b, const AnyArray &x) {
        planScan(b, x, x, Operation::add());
      },
      [](Values &v) { std::partial_sum(v.begin(), v.end(), v.begin()); });
}

TEST(Threads, ShareASort) {
  expectShared([](PlanBuilder &b, const AnyArray &x) { planSort(b, x); },
               [](Values &v) { std::ranges::sort(v); });
}

TEST(Threads, AllocateLaunchAndDropOnSeveralStreams) {
  constexpr size_t poolLimit = 64 << 10;
  device().setPoolLimit(poolLimit);
  Kernel step = compile(R"(
@kernel
def test(x, y):
    if kdsl.global_id(0) == 0:
        y[0] = y[-1] = x[0] + 1
)");
  int rounds = runsFullTests() ? 3000 : 150;
  Stream common = device().createStream();
  auto work = [&](unsigned seed) {
    std::minstd_rand engine(seed);
    Stream stream = device().createStream();
    Array<int32_t> x = device().upload({0});
    for (int round = 1; round <= rounds; ++round) {
      // The old array goes while its launch is still queued.
      Array<int32_t> y = device().empty<int32_t>(1 + engine() % 5000);
      step[{1, 1, stream}](x, y);
      x = engine() % 4 ? y : y.slice(0, {.step = 5000}).copy(stream);
      if (engine() % 8 == 0) {
        Event done = stream.record();
        stream = engine() % 2 ? device().createStream() : common;
        stream.after(done);
      }
      if (round % 50 == 0) {
        Pinned<int32_t> seen = device().pinned<int32_t>(1);
        x.slice(0, {0, 1}).readAsync(seen, stream);
        stream.wait();
        EXPECT_EQ(seen[0], round);
      }
    }
  };
  {
    std::vector<std::jthread> threads;
    for (unsigned seed : {1, 2, 3, 4})
      threads.emplace_back(work, seed);
  }
  device().wait();
  EXPECT_LE(device().pooledBytes(), poolLimit);
  device().setPoolLimit(device().info().memoryBytes / 16);
}
