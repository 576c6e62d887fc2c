// Bounds checks: by default on the CPU, and on request elsewhere.

#include "Harness.h"

namespace kdsl::test {
namespace {

bool isCpu() { return device().info().id == "cpu"; }

Kernel checked(const std::string &body) {
  ModuleOptions options;
  if (!isCpu())
    options.boundsChecks = true;
  return Module::fromString(
             "import kdsl\n@kdsl.kernel\ndef test(x):\n"
             "    i, j = kdsl.global_id(0), kdsl.global_id(1)\n    " +
                 body,
             options)
      .kernel();
}

void expectFault(const std::string &body, const AnyArray &x, Dim3 grid,
                 Dim3 block, std::initializer_list<std::string> words) {
  SCOPED_TRACE(body);
  expectError(Error::Kind::Assertion, words,
              [&] { checked(body)[{grid, block}](x); });
}

TEST(Bounds, NothingOutsideTheArrayIsTouched) {
  AnyArray all = filled(Int32, 300);
  expectFault("x[i] = 7", all.slice(0, {0, 100}), 1, 256,
              {":5:", "out of bounds: index ", "extent is 100"});
  expectValues(all.slice(0, {100, 300}), Numbers(200, 0));
}

TEST(Bounds, NameTheItemAndTheIndex) {
  for (auto [body, message] :
       std::initializer_list<std::array<const char *, 2>>{
           {"x[i + 1] = 0", "item 63 of group 1: out of bounds: index 64 "},
           {"x[i - 65] = 0", "item 0 of group 0: out of bounds: index -65 "},
           {"v = x[x[i] * (1 + (i == 40))]", "item 40 of group 1"},
           {"v = x[i * (2**60 if i == 5 else 0)]", "item 5 of group 0"},
           {"if i == 33: x[x.size] = 0", "item 33 of group 1"},
           {"if i < x.size: x[i - 65] = 0", "index -65 "},
           {"if i <= x[1:].size: x[1:][i] = 0", "index 63 "},
           {"x[i] = (10, 20, 30)[103 * (i == 9)]",
            "index 103 on axis 0 of '(10"},
           {"t = kdsl.local.array(4, int); t[i // 63 * 4] = 1", "index 4 "},
           {"t = kdsl.shared.array(63, int); t[i] = 1", "of 't'"}})
    expectFault(body, iota(Int32, 64), 2, 32, {message});
  expectFault("x[j, i + (i == 5) * (j == 3)] = 0", filled(Int32, {4, 6}),
              {2, 2}, {3, 2},
              {"item (5, 3) of group (1, 1)", "index 6 on axis 1"});
}

TEST(Bounds, PassOverInactiveItemsAndNegativeIndices) {
  AnyArray x = filled(Int32, 10);
  checked("if i % 7 == 0 and i < 70: x[-1 - i // 7] = i")[{1, 256}](x);
  expectEach(x, [](int k) { return 7 * (9 - k); });
}

/// Such waves are tested lane by lane, in a call that vectors must survive.
TEST(Bounds, LeaveTheValuesOfAWaveThatIsPartlyOutside) {
  AnyArray x = iota(Float32, 27);
  checked(R"(v = x[min(i, 26)] * 3
    kdsl.barrier()
    for k in range(i, x.size, 32):
        x[k - 27] = v + x[k])")[{1, 32}](x);
  expectEach(x, [](int k) { return 4 * k; });
}

TEST(Bounds, EndALaunchThatWaitsForTheFailedGroup) {
  if (!isCpu())
    GTEST_SKIP() << "only the CPU ends the whole launch";
  expectFault(R"(if i == 0:
        for k in range(3_000_000):
            kdsl.atomic.add(x, 1, 1)
        kdsl.atomic.store(x, x.size, 1)
    while kdsl.atomic.load(x, 0) == 0:
        pass)",
              filled(Int32, 2), 64, 1, {"item 0 of group 0"});
}

TEST(Bounds, CanBeSwitchedOff) {
  auto sites = [](ModuleOptions options) {
    return Module::fromString("import kdsl\n@kdsl.kernel\n"
                              "def test(x: kdsl.int32[::1]): x[9] = 0",
                              options)
        .kernel()
        .compile("cpu")
        .reportSites.size();
  };
  EXPECT_EQ(sites({}), 1U);
  EXPECT_EQ(sites({.boundsChecks = false}), 0U);
}

} // namespace
} // namespace kdsl::test
