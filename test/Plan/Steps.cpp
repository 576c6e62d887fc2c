// Plans of a program's own kernels, run again and again. A GPU replays them.

#include "Algorithms/Support.h"

using namespace kdsl;
using namespace kdsl::test;

namespace {
struct Line {
  int32_t slope, offset;
};
KDSL_RECORD(Line, slope, offset)
} // namespace

static Module kernels() {
  return load(R"(
@kernel
def apply(x, y, line, bias):
    i, room = kdsl.global_id(0), kdsl.shared.dynamic(int32)
    y[i] = (line.slope * x[i] + line.offset + room.size + (bias or 0)) % 1009

@kernel
def limit(x, most):
    assert x[0] <= most, f"{x[0]} is over {most}"

@kernel
def show(x):
    print(x[0])

@kernel
def mirror(x):
    value = x[-1 - kdsl.global_id(0)]
    kdsl.grid_barrier()
    x[kdsl.global_id(0)] = value
)");
}

TEST(Steps, FollowTheirArraysScalarsAndStreams) {
  Kernel apply = kernels().kernel("apply");
  PlanBuilder builder(device());
  AnyArray x = builder.parameter<int32_t>("x", 2),
           y = builder.parameter<int32_t>("y", 2);
  AnyArray between = builder.temporary(Int32, 2);
  Operand time = builder.scalar("time", Int32);
  builder.clear(between);
  builder.launch(apply, 1, 2, {between, y, Line{5, 1}, std::nullopt});
  builder.launch(apply, 1, 2, {x, between, Line{3, 0}, time},
                 /*sharedBytes=*/8);
  builder.launch(
      apply, 1, 2,
      {between, y,
       Operand::record(kdslNames(static_cast<Line *>(nullptr)), {2, time}),
       std::nullopt});
  Plan step = builder.build();

  // More arrays than a plan keeps graphs for, and then just two.
  std::vector<AnyArray> states(12, upload(Int32, {1, 2}));
  for (AnyArray &state : states)
    state = state.copy();
  std::array<int64_t, 2> expected = {1, 2};
  std::array streams = {device().createStream(), device().createStream()};
  size_t from = 0;
  for (int run = 0; run < 100; ++run) {
    size_t to = (from + 1) % (run < 48 ? states.size() : 2);
    int now = run < 70 ? 7 : run / 3;
    step.run({states[from], states[to], now}, streams[run / 40 % 2]);
    from = to;
    for (int64_t &value : expected)
      value = (2 * ((3 * value + 2 + now) % 1009) + now) % 1009;
  }
  device().wait();
  expectValues(states[from], {Number(expected[0]), Number(expected[1])});
}

TEST(Steps, AFailureIsThrownOnceByTheRunOrTheNextWait) {
  Module module = kernels();
  AnyArray x = filled(Int32, 1);
  PlanBuilder builder(device());
  Operand most = builder.scalar("most", Int32);
  for (int i = 0; i < 2; ++i)
    builder.launch(module.kernel("apply"), 1, 1,
                   {x, x, Line{1, 1}, std::nullopt});
  builder.launch(module.kernel("limit"), 1, 1, {x, most});
  Plan step = builder.build();
  for (int i = 0; i < 5; ++i)
    step.run({10});
  expectValues(x, {10});
  expectError(Error::Kind::Assertion, {"12 is over 10"}, [&] {
    step.run({10});
    step.run({100});
    download(x);
  });
  step.run({100});
  EXPECT_NO_THROW(device().wait());
}

TEST(Steps, MayPrintAndHaveGridBarriers) {
  Module module = kernels();
  AnyArray x = iota(Int32, 8);
  PlanBuilder builder(device());
  builder.launch(module.kernel("limit"), 1, 1, {x, 7});
  builder.launch(module.kernel("mirror"), 2, 4, {x});
  builder.launch(module.kernel("show"), 1, 1, {x});
  Plan step = builder.build();
  std::string printed;
  device().setPrintOptions(
      {.sink = [&](std::string_view text) { printed += text; }});
  for (int i = 0; i < 5; ++i)
    step.run();
  device().setPrintOptions({});
  EXPECT_EQ(printed, "7\n0\n7\n0\n7\n");
}
