// The pool, graphs and deferred assertions, on a HIP whose streams do no more
// than they must.

#include "Fixture.h"

using namespace kdsl;
using test::Ints;

static Kernel kernelNamed(const char *name) {
  return Module::fromString(R"(
import kdsl

@kdsl.kernel
def add(x, y, amount):
    y[kdsl.global_id(0)] = x[kdsl.global_id(0)] + amount

@kdsl.kernel
def limit(x, most):
    assert x[0] <= most, f"{x[0]} is over {most}"
)")
      .kernel(name);
}

static int countWaits() {
  int count = 0;
  for (const char *function : {"hipDeviceSynchronize", "hipStreamSynchronize",
                               "hipEventSynchronize", "hipFree", "hipHostFree"})
    count += standInCountCalls(function);
  return count;
}

TEST_F(Hip, DroppingNeverWaits) {
  Device device = Device::open("hip");
  Kernel add = kernelNamed("add");
  Stream stream = device.createStream();
  auto out = device.zeros<int32_t>(2);
  std::optional own = device.upload({1, 2});
  auto lent = device.upload({10, 20});
  std::optional pinned = device.pinned<int32_t>(2);
  std::optional wrapped =
      wrapArray(device, static_cast<int32_t *>(nativePointer(lent)), 2, {},
                std::make_shared<AnyArray>(lent));
  add[{1, 2, stream}](*own, *wrapped, 5);
  add[{1, 2, stream}](*wrapped, out, 100);
  out.readAsync(*pinned, stream);

  int waits = countWaits();
  own.reset();
  wrapped.reset();
  pinned.reset();
  EXPECT_EQ(countWaits(), waits);
  EXPECT_EQ(out.download(stream), (Ints{106, 107}));
}

TEST_F(Hip, TheNextUserOfABlockFollowsItsLast) {
  Device device = Device::open("hip");
  Kernel add = kernelNamed("add");
  Stream first = device.createStream(), second = device.createStream();
  auto out = device.zeros<int32_t>(2), source = device.upload({7, 8});
  DeviceAddress address = 0;
  {
    auto x = device.upload({1, 2});
    address = x.address();
    add[{1, 2, first}](x, out, 0);
  }
  auto y = device.empty<int32_t>(2);
  ASSERT_EQ(y.address(), address);
  add[{1, 2, second}](source, y, 0);
  EXPECT_EQ(y.download(second), (Ints{7, 8}));
  EXPECT_EQ(out.download(first), (Ints{1, 2}));
}

TEST_F(Hip, ThePoolIsBoundedAndGivesWayWhenMemoryIsShort) {
  Device device = Device::open("hip");
  device.setPoolLimit(1 << 20);
  int allocations = standInCountCalls("hipMalloc");
  for (int i = 0; i < 100; ++i)
    device.allocate(1000).fill(1);
  EXPECT_EQ(standInCountCalls("hipMalloc"), allocations + 1);

  for (size_t bytes = 1000; bytes < (4 << 20); bytes += bytes / 4) {
    device.allocate(bytes).fill(1);
    EXPECT_LE(device.pooledBytes(), 1U << 20);
  }
  EXPECT_GT(device.pooledBytes(), 0U);
  Buffer all = device.allocate(device.info().memoryBytes);
  EXPECT_EQ(device.pooledBytes(), 0U);
}

TEST_F(Hip, CopiesOfPinnedMemoryAndQueriesDoNotWait) {
  Device device = Device::open("hip");
  Stream stream = device.createStream();
  auto x = device.empty<int32_t>(3);
  Pinned<int32_t> in = device.pinned<int32_t>(3),
                  out = device.pinned<int32_t>(3);
  std::ranges::copy(Ints{4, 5, 6}, in.begin());
  int waits = countWaits();
  x.writeAsync(in, stream);
  x.readAsync(out, stream);
  Event done = stream.record();
  EXPECT_FALSE(done.query());
  while (!done.query()) {
  }
  EXPECT_EQ(countWaits(), waits);
  EXPECT_EQ(Ints(out.begin(), out.end()), (Ints{4, 5, 6}));
}

/// Clears a temporary, adds 1 to it and `amount` to `x`, and checks `x`.
static Plan makeStep(const Device &device) {
  PlanBuilder builder(device);
  AnyArray x = builder.parameter<int32_t>("x", 1),
           scratch = builder.temporary(ScalarKind::Int32, 1);
  Operand amount = builder.scalar("amount", ScalarKind::Int32);
  builder.clear(scratch);
  builder.launch(kernelNamed("add"), 1, 1, {scratch, scratch, 1});
  builder.launch(kernelNamed("add"), 1, 1, {x, x, amount});
  builder.launch(kernelNamed("limit"), 1, 1, {x, 100});
  return builder.build();
}

TEST_F(Hip, APlanBecomesAGraphForEachSetOfArguments) {
  Device device = Device::open("hip");
  Plan step = makeStep(device);
  auto a = device.upload({0}), b = device.upload({50});
  step.run({a, 0});
  int waits = countWaits(), graphs = standInCountCalls("hipGraphCreate"),
      replays = standInCountCalls("hipGraphLaunch");
  for (int i = 0; i < 10; ++i) {
    step.run({a, 1});
    step.run({b, 2});
  }
  step.run({a, 7});
  EXPECT_EQ(countWaits(), waits);
  EXPECT_EQ(standInCountCalls("hipGraphCreate"), graphs + 2);
  EXPECT_EQ(standInCountCalls("hipGraphLaunch"), replays + 16);
  EXPECT_EQ(a.item(), 17);
  EXPECT_EQ(b.item(), 70);
}

TEST_F(Hip, APlanRunsOnWithoutAGraphThatCannotBeMade) {
  Device device = Device::open("hip");
  Plan step = makeStep(device);
  auto x = device.upload({0});
  standInFailOnce("hipGraphInstantiateWithFlags", hipErrorOutOfMemory);
  for (int i = 0; i < 5; ++i)
    step.run({x, 3});
  EXPECT_EQ(x.item(), 15);
}

TEST_F(Hip, AFailedStepSurfacesOnceAtTheNextWait) {
  Device device = Device::open("hip");
  Stream stream = device.createStream(), other = device.createStream();
  auto x = device.upload({0});
  Plan step = makeStep(device);
  for (int i = 0; i < 5; ++i)
    step.run({x, 25}, stream);
  // This wait does not cover the plan, and must not make a later one skip it.
  other.wait();
  EXPECT_ERROR(Assertion, "125 is over 100", stream.wait());
  EXPECT_EQ(x.item(stream), 125);

  makeStep(device).run({x, 1}, stream);
  EXPECT_ERROR(Assertion, "126 is over 100", device.wait());
}

TEST(HipDeathTest, AFailureThatNothingWaitsForIsPrinted) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto leave = [] {
    Device device = Device::open("hip");
    Plan step = makeStep(device);
    step.run({device.upload({0}), 101});
    std::exit(0);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "101 is over 100");
}
