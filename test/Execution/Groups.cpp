// Launch shapes, shared arrays and barriers.

#include "Harness.h"

namespace kdsl::test {
namespace {

KDSL_SUITE(Groups, native, hsa);

TEST(Ids, BeyondTheLaunchsDimensions) {
  AnyArray out = filled(Int64, {3, 7});
  compile(R"(
@kernel
def test(out):
    if kdsl.global_id(0) != 5:
        return
    queries = (kdsl.global_id, kdsl.local_id, kdsl.group_id,
               kdsl.global_size, kdsl.local_size, kdsl.num_groups)
    for row, d in enumerate((0, 2, 3)):
        for column, query in enumerate(queries):
            out[row, column] = query(d)
        out[row, 6] = kdsl.typeof(kdsl.local_id(d)) == int64
)")[{2, 4}](out);
  expectValues(out, {5, 1, 1,    8, 4, 2, true, 0, 0, 0,   1,
                     1, 1, true, 0, 0, 0, 1,    1, 1, true});
}

TEST(Ids, Past31Bits) {
  if (isEmulated())
    GTEST_SKIP() << "the emulator would take hours";
  AnyArray out = filled(Int64, 1);
  compile(R"(
@hsa.jit
def test(out):
    g = hsa.get_global_id(0)
    if g == hsa.get_global_size(0) - 1:
        out[0] = g
)")[{8388609, 256}](out);
  expectValues(out, {2147483903});
}

TEST(Launches, EmptyOnesDoNothing) {
  Kernel kernel = compile("@kernel\ndef test(out):\n    out[0] = 1");
  AnyArray out = filled(Int64, 1);
  kernel[{0, 64}](out);
  kernel[{{3, 0}, 64}](out);
  kernel[{1, 0}](out);
  expectValues(out, {0});
}

TEST(Launches, RunInOrder) {
  Kernel kernel = compile(R"(
@kernel
def test(x, digit):
    x[kdsl.global_id(0)] = 10 * x[kdsl.global_id(0)] + digit
)");
  AnyArray x = filled(Int64, 600);
  for (int digit = 1; digit <= 6; ++digit)
    kernel[{digit * 2, 300 / digit}](x, digit);
  expectEach(x, [](int) { return 123456; });
}

TEST_P(Groups, BarrierAfterUnevenWork) {
  expectEach(run(R"(
@kernel
def test(out):
    s = hsa.shared.array(128, int64)
    t = hsa.get_local_id(0)
    x = 0
    if t % 2 == 1:
        while x < t:
            x += 1
    s[t] = x
    hsa.barrier()
    out[t] = s[127 - t]
)",
                 1, 128, GetParam()),
             [](int t) { return t % 2 ? 0 : 127 - t; });
}

TEST_P(Groups, LoadsStayBehindBarriers) {
  expectValues(run(R"(
@kernel
def test(out):
    s = hsa.shared.array(2, int64)
    t = hsa.get_local_id(0)
    s[t] = 5
    hsa.barrier()
    if t == 0:
        s[1] = 8
    hsa.barrier()
    if t == 1:
        out[t] = s[t]
)",
                   1, 2, GetParam()),
               {untouched, 8});
}

TEST_P(Groups, ContinueBesideABarrier) {
  expectEach(run(R"(
@kernel
def test(out):
    t = hsa.get_local_id(0)
    acc = 0
    for i in range(4):
        hsa.barrier()
        if (t + i) % 2 == 1:
            continue
        acc += i
    out[t] = acc
)",
                 1, 64, GetParam()),
             [](int t) { return t % 2 ? 4 : 2; });
}

TEST_P(Groups, ReturnBeforeABarrier) {
  expectValues(run(R"(
@kernel
def test(out):
    g = hsa.get_global_id(0)
    if g >= 6:
        return
    hsa.barrier()
    out[g] = 10 * g + 3
)",
                   2, 4, GetParam()),
               {3, 13, 23, 33, 43, 53, untouched, untouched});
}

TEST_P(Groups, ItemsAndWholeWavesReturnBetweenBarriers) {
  Module module = load(R"(
@kernel
def test(out):
    s = kdsl.shared.array(256, int64)
    t = kdsl.local_id(0)
    s[t] = t
    for half in (128, 64, 32, 16, 8, 4, 2, 1):
        kdsl.barrier()
        if t >= half:
            return
        s[t] += s[t + half]
    out[kdsl.global_id(0)] = s[0]
)",
                       GetParam());
  expectEach(run(module.kernel(), 2, 256),
             [](int g) { return g % 256 ? untouched : 255 * 128; });
  EXPECT_EQ(format(module.warnings()), "");
}

TEST_P(Groups, ReturnFromALoopWithBarriers) {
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
                 1, 200, GetParam()),
             [](int t) { return 5 * ((219 - t) / 30); });
}

TEST_P(Groups, BarriersUnderConditionsThatAGroupShares) {
  Module module = load(R"(
@device
def rotate(s, value):
    t = kdsl.local_id(0)
    s[t] = value
    kdsl.barrier()
    value = s[(t + 67) % kdsl.local_size(0)]
    kdsl.barrier()
    return value

@kernel
def test(out):
    s = kdsl.shared.array(150, int64)
    value, group = kdsl.global_id(0), kdsl.group_id(0)
    if group != 2:
        for i in range(10):
            if i == group:
                break
            value = rotate(s, value)
    out[kdsl.global_id(0)] = value
)",
                       GetParam());
  expectEach(run(module.kernel(), 5, 150), [](int g) {
    int group = g / 150;
    return group == 2 ? g : group * 150 + (g + 67 * group) % 150;
  });
  EXPECT_EQ(format(module.warnings()), "");
}

TEST(Barriers, WarnWhereAConditionMayDiffer) {
  Module module = load(R"(
@kernel
def test(out):
    t = kdsl.local_id(0)
    if out[t] < 0:
        kdsl.barrier()
    out[t] = t
)");
  expectValues(run(module.kernel(), 1, 3), {0, 1, 2});
  std::vector<Diagnostic> warnings = module.warnings();
  ASSERT_EQ(warnings.size(), 1u);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "barrier", warnings[0].message);
}

TEST(Barriers, OrderGlobalMemoryWhateverTheFlags) {
  expectEach(run(R"(
@hsa.jit
def test(out):
    t = hsa.get_local_id(0)
    out[t] = t + 1000 * hsa.CLK_GLOBAL_MEM_FENCE + 5000 * hsa.CLK_LOCAL_MEM_FENCE
    hsa.barrier(hsa.CLK_LOCAL_MEM_FENCE)
    other = out[1023 - t]
    hsa.barrier(hsa.CLK_LOCAL_MEM_FENCE | hsa.CLK_GLOBAL_MEM_FENCE)
    out[t] = other
)",
                 1, 1024),
             [](int t) { return 2023 - t; });
}

TEST_P(Groups, EachSharedArrayExpressionIsAnArrayOfItsOwn) {
  expectValues(run(R"(
@device
def callee():
    s = hsa.shared.array(1, int64)
    s[0] = 22
    return s[0]

@kernel
def test(out):
    s = hsa.shared.array(1, int64)
    twin = hsa.shared.array(1, int64)
    s[0], twin[0] = 11, 33
    inner = callee()
    out[0] = 10000 * s[0] + 100 * inner + twin[0]
)",
                   1, 1, GetParam()),
               {112233});
}

TEST_P(Groups, CallsOfOneSpecialisationShareItsArray) {
  expectValues(run(R"(
@device
def cell(example):
    return kdsl.shared.array(shape=(1,), dtype=int64)

@kernel
def test(out):
    small, large = int32(out[0]), out[0]
    cell(small)[0] = 1
    cell(large)[0] = 2
    out[0] = 10 * cell(int32(small + small))[0] + cell(large + 1)[0]
)",
                   1, 1, GetParam()),
               {12});
}

TEST_P(Groups, SharedArraysOfMixedSizesInThreeDimensions) {
  expectEach(run(R"(
@kernel
def test(out):
    odd = kdsl.shared.array(3, int8)
    cube = kdsl.shared.array((3, 5, 7), float64)
    large = kdsl.shared.array(10000, int32)
    x, y, z = kdsl.local_id(0), kdsl.local_id(1), kdsl.local_id(2)
    t, group = (z * 5 + y) * 7 + x, kdsl.group_id(2)
    cube[z, y, x] = t + 1000 * group
    large[9999 - 90 * t] = t
    if t < 3:
        odd[t] = t
    kdsl.barrier()
    out[105 * group + t] = cube[2 - z, 4 - y, 6 - x] + odd[z] * large[9909]
)",
                 {1, 1, 3}, {7, 5, 3}, GetParam()),
             [](int g) {
               int t = g % 105;
               return 104 - t + 1000 * (g / 105) + t / 35;
             });
}

TEST(SharedArrays, TakeAllThatTheDeviceHas) {
  int64_t words = device().info().sharedBytesPerGroup / 4 - 4;
  std::string source = R"(
@kernel
def test(out):
    small, large = kdsl.shared.array(4, int32), kdsl.shared.array(WORDS, int32)
    t = kdsl.local_id(0)
    for i in range(t, WORDS, 4):
        large[i] = i
    small[t] = -t
    kdsl.barrier()
    out[kdsl.global_id(0)] = large[t] + 2 * large[WORDS - 1 - t] + small[3 - t]
)";
  expectEach(run(replaceAll(source, "WORDS", std::to_string(words)), 2, 4),
             [&](int64_t) { return 2 * words - 5; });
}

TEST_P(Groups, WorkBeforeAReturnPrecedesTheBarrier) {
  // Each item reads what a neighbour in its wave wrote on its way out.
  for (std::string leaves : {"t % 2 == 0", "not t % 2 != 0"})
    expectEach(run(replaceAll(R"(
@kernel
def test(out):
    cells = kdsl.shared.array(96, int64)
    t = kdsl.local_id(0)
    cells[t] = -1
    kdsl.barrier()
    if LEAVES:
        out[t] = cells[t + 1]
        cells[t] = 10 * t
        return
    kdsl.barrier()
    cells[t] = 5
    out[t] = cells[t - 1]
)",
                              "LEAVES", leaves),
                   1, 96, GetParam()),
               [](int t) { return t % 2 ? 10 * (t - 1) : -1; });
}

} // namespace
} // namespace kdsl::test
