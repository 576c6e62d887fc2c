// Indices out of bounds, and reads of what was never written.

#include "Harness.h"

namespace kdsl::test {
namespace {

TEST(Bounds, EachAxisInEachSpace) {
  Findings findings = expectMarked(R"(
@kdsl.kernel
def k(out):
    t = local_id(0)
    s, own = shared.array((4, 4), int32), local.array(3, int32)
    out[t + 4094] = 1  # out-of-bounds
    out[-4094 - t] = 2  # out-of-bounds
    s[0, t + 1] = 1  # out-of-bounds
    s[t + 1, t - 5] = 1  # out-of-bounds
    own[t] = 1  # out-of-bounds
    atomic.add(out, 9 + (t << 40), 1)  # out-of-bounds
)",
                                   {1, 4})
                          .findings;
  ASSERT_EQ(findings.size(), 7U);
  EXPECT_EQ(findings[2].message, "out of bounds: item 3 of group 0 uses index "
                                 "4 on axis 1 of 's', whose extent is 4");
}

TEST(Bounds, AComputedNegativeIndexOnRequest) {
  std::string source = R"(
@kdsl.kernel
def k(out, x):
    i = global_id(0)
    out[i] = x[-1] + x[i + 1]
    out[i] += x[i - 1]  # negative-index
)";
  expectClean(source, {1, 4});
  checker().setCheckOptions({.negativeIndices = true});
  Findings findings = expectMarked(source, {1, 4}).findings;
  checker().setCheckOptions({});
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].message,
            "negative index: item 0 of group 0 computes index -1 on axis 0 of "
            "'x', which counts from the end");
}

TEST(GlobalMemory, IsUninitializedUntilAKernelOrTheHostWritesIt) {
  Kernel shift = compile(R"(
@kdsl.kernel
def k(out, x):
    out[global_id(0)] = x[global_id(0)]
)");
  auto x = checker().empty<int32_t>(8), y = checker().empty<int32_t>(8),
       out = checker().empty<int32_t>(8);
  auto findings = [&](const AnyArray &from, int items) {
    return findingsOf(shift, {1, items}, {out, from});
  };
  x.slice(0, {0, 3}).write(std::array{1, 2, 3});
  EXPECT_TRUE(findings(x, 3).empty());
  y.copyFrom(out);
  EXPECT_TRUE(findings(y, 3).empty());
  Findings found = findings(y, 4);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].id, "uninitialized");
  EXPECT_NE(found[0].message.find("'x[3]'"), std::string::npos)
      << found[0].message;

  // The host may write through a pointer at any time.
  std::fill_n(static_cast<int32_t *>(nativePointer(x)), 8, 0);
  EXPECT_TRUE(findings(x, 8).empty());
}

TEST(Bounds, TheAccessIsNeverMade) {
  Kernel kernel = compile(R"(
@kdsl.kernel
def k(a, out):
    t = local_id(0)
    row = a[0] if t == 0 else a[t]
    for i in range(2):
        out[t] += row[::-1][i]
        row[i] = -1
        row = a[t + 1000000000000]
)");
  auto all = checker().upload({1, 2, 3, 4, 5, 6}).reshape({3, 2});
  auto out = checker().zeros<int32_t>(3);
  EXPECT_EQ(findingsOf(kernel, {1, 3}, {all.slice(0, {0, 2}), out}).size(), 2U);
  EXPECT_EQ(all.download(), (std::vector{-1, 2, -1, 4, 5, 6}));
  EXPECT_EQ(out.download(), (std::vector{2, 4, 0}));
}

TEST(Bounds, ASliceHasItsOwn) {
  expectMarked(R"(
@kdsl.kernel
def k(out):
    out[8:12][local_id(0)] = 1  # out-of-bounds
    unused = out[5:5][0]  # out-of-bounds
)",
               {1, 5});
}

TEST(Bounds, AFindingComesBeforeTheAssertionThatItCauses) {
  expectMarked(R"(
@kdsl.kernel
def k(out):
    value = out[5000]  # out-of-bounds
    assert value == 1  # assertion-failed
)",
               {1, 1});
}

TEST(Uninitialized, SharedMemoryIsFreshInEachGroup) {
  auto [findings, output] = expectMarked(R"(
@kdsl.kernel
def k(out):
    s = shared.array((2, 4), int32)
    t = local_id(0)
    if global_id(0) != 14:
        s[t // 4, t % 4] = 7
    barrier()
    out[global_id(0)] = s[1][::-1][t % 4]  # uninitialized
)",
                                         {2, 8});
  EXPECT_EQ(findings.at(0).message,
            "uninitialized read: item 9 (local 1) of group 1 reads 's[1, 2]', "
            "which nothing has written");
  EXPECT_EQ(output[9], 0);
}

TEST(Uninitialized, LocalMemoryIsFreshInEachItem) {
  std::string source = R"(
@kdsl.kernel
def k(out):
    a, b = local.array(3, int8), local.array(2, int64)
    g = global_id(0)
    a[0], a[2], b[0] = 1, 1, 1
    if g != 150:
        a[1], b[1] = 1, 1
    out[g] = a[g % 3]
    out[g] += a[1]  # uninitialized
    out[b[-1] * 1000 + g] += 1  # uninitialized
)";
  expectClean(source, {2, 75});
  expectMarked(source, {2, 100});
  expectMarked(source + "    barrier()\n", {2, 100});
}

TEST(Uninitialized, PaddingIsNotRead) {
  expectClean(R"(
class Padded(NamedTuple):
    tag: int8
    value: int64
    flag: bool

@kdsl.kernel
def k(out):
    s, own = shared.array(8, Padded), local.array(2, Padded)
    t = local_id(0)
    s[t] = Padded(1, t, True)
    barrier()
    own[t % 2] = s[7 - t]
    out[t] = own[t % 2].value
)",
              {1, 8});
}

TEST(Uninitialized, AtomicsReadUnlessTheyOnlyStore) {
  expectMarked(R"(
@kdsl.kernel
def k(out):
    s = shared.array(5, int32)
    atomic.add(s, 0, 1)  # uninitialized
    out[0] = atomic.exchange(s, 1, 1)  # uninitialized
    out[0] = atomic.load(s, 2)  # uninitialized
    atomic.exchange(s, 3, 1)
    atomic.store(s, 4, 1)
    out[0] = s[3] + s[4]
)",
               {1, 1});
}

} // namespace
} // namespace kdsl::test
