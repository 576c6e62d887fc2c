// Barriers that part of a group misses.

#include "Harness.h"

namespace kdsl::test {
namespace {

std::string inKernel(const std::string &body) {
  return "\n@kdsl.kernel\ndef k(out):\n    t = local_id(0)" + body;
}

TEST(Barriers, DivergeOnlyIfItHappens) {
  std::string source = inKernel(R"(
    if global_id(0) < 192:
        barrier()  # divergent-barrier
)");
  expectClean(source, {3, 96});
  EXPECT_EQ(expectMarked(source, {2, 128}).findings.at(0).message,
            "divergent barrier: only 64 of 128 items reach it together; item "
            "128 (local 0) of group 1 does, but item 192 (local 64) of group 1 "
            "does not");
  expectMarked(source, {1, 193});
}

TEST(Barriers, DivergeBetweenLanes) {
  expectMarked(inKernel(R"(
    if t != 5:
        barrier()  # divergent-barrier
)"),
               {1, 8});
}

TEST(Barriers, DifferentOnesDoNotMatch) {
  expectMarked(inKernel(R"(
    if wave_id() == 0:
        barrier()  # divergent-barrier
    else:
        barrier()  # divergent-barrier
)"),
               {1, 128});
}

TEST(Barriers, DifferentIterationsDoNotMatch) {
  expectMarked(inKernel(R"(
    for i in range(2):
        if i == t % 2:
            barrier()  # divergent-barrier
    for i in range(1 + wave_id()):
        barrier()  # divergent-barrier
)"),
               {1, 128});
}

TEST(Barriers, ReturnedItemsDoNotCount) {
  expectClean(inKernel(R"(
    if t >= 90:
        return
    barrier()
    for i in range(100):
        if t < i:
            return
        barrier()
)"),
              {2, 128});
  expectClean(inKernel(R"(
    if t % 3:
        barrier()
    else:
        return
)"),
              {2, 128});
}

TEST(Barriers, AReturnFromAFunctionIsNoExit) {
  expectMarked(R"(
@kdsl.device
def wait(t):
    if t > 3:
        return
    barrier()  # divergent-barrier
)" + inKernel("\n    wait(t)\n"),
               {1, 8});
}

TEST(Barriers, AFailedAssertionIsAnExit) {
  std::string source = inKernel(R"(
    assert t != 5
    barrier()
)");
  try {
    run(source, {1, 8});
    ADD_FAILURE() << "the assertion held";
  } catch (const Error &error) {
    EXPECT_EQ(error.kind(), Error::Kind::Assertion) << error.what();
  }
}

TEST(GridBarriers, EachIsNeeded) {
  expectNeeded(R"(
@kdsl.kernel
def k(out, x):
    i = global_id(0)
    for turn in range(3):
        x[i] = turn
        kdsl.grid_barrier()  # needed
        out[i] += x[(i + 40) % 120]
        kdsl.grid_barrier()  # needed
)",
               {3, 40});
}

TEST(GridBarriers, TheWholeGroupMustReachThem) {
  expectMarked(R"(
@kdsl.kernel
def k(out):
    if local_id(0) < 8:
        kdsl.grid_barrier()  # divergent-barrier deadlock
    out[global_id(0)] = 1
)",
               {1, 8 + 1});
}

} // namespace
} // namespace kdsl::test
