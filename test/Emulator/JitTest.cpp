// The checks on our own compiler's code.

#include "Execution/Harness.h"

#include "kdsl/Emulator/Emulator.h"
#include "kdsl/Runtime/Chip.h"
#include "kdsl/Runtime/Core/Internal/State.h"

using namespace kdsl;
using namespace kdsl::test;

static Chip chip() { return Chip::find(device().info().target).value(); }

static Kernel kernelOf(std::string_view source) {
  return Module::fromString(source, {}, "test.kdsl").kernel();
}

/// `launch` compiles and runs a kernel, which only `workaround` makes right.
static void expectReportedWithout(const char *workaround,
                                  std::initializer_list<std::string> words,
                                  const std::function<void()> &launch) {
  launch();
  setenv("KDSL_SKIP_WORKAROUNDS", workaround, /*overwrite=*/1);
  expectError(Error::Kind::Device, words, launch);
  unsetenv("KDSL_SKIP_WORKAROUNDS");
}

TEST(Jit, FaultsHaveTheirSourceLines) {
  Kernel relay = kernelOf(R"(import kdsl

@kdsl.device
def fetch(x, i):
    return x[i]

@kdsl.kernel
def relay(x, flag):
    i = kdsl.global_id(0)
    if kdsl.group_id(0) == 0:
        x[i] = 1
        kdsl.atomic.store(flag, i, 1)
    else:
        while kdsl.atomic.load(flag, i - 32) == 0:
            pass
        x[i] = fetch(x, i - 32)
)");
  expectError(Error::Kind::Device,
              {"stale data", "test.kdsl:5:", "called from test.kdsl:16:"}, [&] {
                relay[{2, 32}](device().zeros<int32_t>(64),
                               device().zeros<int32_t>(32));
              });
}

TEST(Jit, ReleaseIsUnorderedWithoutItsWorkaround) {
  if (!chip().has(Chip::SeparateL2s))
    GTEST_SKIP() << "a release within this device writes nothing back";
  expectReportedWithout(
      "release-wait", {"unordered release", "buffer_wbl2", "test.kdsl:8:"}, [] {
        auto flag = device().zeros<uint32_t>(2);
        kernelOf(R"(import kdsl
from kdsl import float32, uint32

@kdsl.kernel
def publish(x: float32[::1], part: float32[::1], flag: uint32[::1]):
    i = kdsl.global_id(0)
    part[i] = 1.0
    kdsl.atomic.store(flag, i, uint32(x[i]), order="release")
)")[{1, 2}](device().upload({3.0f, 4.0f}), device().zeros<float>(2), flag);
        expectValues(flag, {3, 4});
      });
}

TEST(Jit, BarrierInALoopLacksItsWaitWithoutItsWorkaround) {
  if (!chip().has(Chip::UnifiedRegisters))
    GTEST_SKIP() << "this kernel shows the fault only on gfx90a and after";
  expectReportedWithout("loop-wait", {"missing wait: LDS", "the barrier"}, [] {
    expectEach(run(R"(
@kernel
def test(out):
    s = kdsl.shared.array(200, int64)
    t = kdsl.local_id(0)
    s[t] = 0
    rounds = 0
    while True:
        kdsl.barrier()
        seen = s[0]
        kdsl.barrier()
        if t >= 190 - 30 * rounds:
            out[t] = seen
            return
        s[t] += 5
        rounds += 1
)",
                   1, 200),
               [](int t) { return 5 * ((219 - t) / 30); });
  });
}

static bool usesMatrixCores() {
  return device().info().target != "gfx908" && chip().generation != 10;
}

TEST(Jit, MatrixExamplesUseTheCoresWithNoScratchOrBankConflicts) {
  if (!usesMatrixCores())
    GTEST_SKIP() << "kdsl uses no matrix cores on this chip";
  auto expectClean = [](const char *file,
                        std::initializer_list<Argument> arguments) {
    SCOPED_TRACE(file);
    Module::fromFile(root() / "examples" / file)
        .kernel()
        .launch({1, 256}, arguments);
    emu::LaunchFigures figures =
        emu::lastLaunch(*rt::Access::stateOf(device()).driver);
    EXPECT_GT(figures.matrixInstructions, 0U);
    EXPECT_EQ(figures.scratchBytes, 0U);
    EXPECT_EQ(figures.bankConflicts, 0U);
  };
  auto ones = [](const Shape &shape) {
    return filled(ScalarKind::BFloat16, shape, 1);
  };
  AnyArray x = ones({128, 128}), heads = ones({1, 128, 128});
  expectClean("gemm.kdsl", {x, x, ones(x.shape())});
  expectClean("attention.kdsl", {heads, heads, heads, ones(heads.shape())});
}

/// The bounds are the instructions in Triton's loop; see docs/performance.md.
TEST(Jit, TheGemmLoopIsNoLongerThanTritons) {
  if (!usesMatrixCores())
    GTEST_SKIP() << "kdsl uses no matrix cores on this chip";
  Kernel gemm = Module::fromFile(root() / "examples/gemm.kdsl").kernel();
  auto count = [&](int64_t steps) {
    AnyArray x = filled(ScalarKind::BFloat16, {128, 64 * steps}, 1);
    gemm[{1, 256}](x, x, filled(ScalarKind::BFloat16, {128, 128}));
    return emu::lastLaunch(*rt::Access::stateOf(device()).driver).instructions;
  };
  const std::map<std::string, uint64_t> perGroup = {{"gfx90a", 4 * 152},
                                                    {"gfx942", 4 * 152},
                                                    {"gfx950", 4 * 120},
                                                    {"gfx1100", 8 * 163},
                                                    {"gfx1201", 8 * 148}};
  EXPECT_LE(count(5) - count(4), perGroup.at(device().info().target));
}

TEST(Jit, MatmulTakesTheCoresByItself) {
  if (!usesMatrixCores())
    GTEST_SKIP() << "kdsl uses no matrix cores on this chip";
  AnyArray x = filled(ScalarKind::BFloat16, {64, 64}, 1);
  expectValues(matmul(x, x), Numbers(64 * 64, 64));
  emu::LaunchFigures figures =
      emu::lastLaunch(*rt::Access::stateOf(device()).driver);
  // Each instruction has 16 x 16 x 16 products, or twice as many on gfx950.
  EXPECT_EQ(figures.matrixInstructions,
            device().info().target == "gfx950" ? 32U : 64U);
  EXPECT_EQ(figures.bankConflicts, 0U);
}
