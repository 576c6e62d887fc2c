// What only C++ can ask of selections, segments, top-k and the norms: lower
// limits, and the resources of their kernels. test/PythonPackage compares their
// results with NumPy's.

#include "Algorithms/Support.h"

using namespace kdsl;
using namespace kdsl::test;

static constexpr Limits tight = {
    .groupSize = 16, .sharedBytes = 1024, .groups = 3};

TEST(Select, WithinTightLimits) {
  Numbers values = Random().integers(1001, 0, 2), expected;
  std::ranges::copy_if(values, std::back_inserter(expected),
                       [](Number value) { return value != 0; });
  AnyArray x = upload(Int32, values), selected = filled(Int32, 1001),
           count = filled(Int64, 1);
  runPlan([&](PlanBuilder &b) { planSelect(b, x, x, selected, count); }, tight);
  expectValues(count, {Number(expected.size())});
  expected.resize(1001);
  expectValues(selected, expected);
}

TEST(Select, RefusesOutputsThatOverlap) {
  AnyArray x = iota(Int64, 8), out = filled(Int64, 8);
  PlanBuilder builder(device());
  expectError(Error::Kind::Argument, {"overlaps its input"},
              [&] { planFlatNonzero(builder, x, x, filled(Int64, 1)); });
  expectError(Error::Kind::Argument, {"two outputs"},
              [&] { planFlatNonzero(builder, x, out, out.select(0, 7)); });
}

TEST(Segments, WithinTightLimits) {
  AnyArray x = iota(Int64, 5000),
           offsets = upload(Int32, {0, 3, 3, 4500, 5000});
  AnyArray totals = filled(Int64, 4), sums = filled(Int64, 5000);
  runPlan(
      [&](PlanBuilder &b) {
        planSegmentedReduce(b, x, offsets, totals, Operation::sum());
        planSegmentedScan(b, x, offsets, sums, Operation::sum());
      },
      tight);
  auto below = [](int64_t n) { return Number(n) * (n - 1) / 2; };
  expectValues(totals, {3, 0, below(4500) - 3, below(5000) - below(4500)});
  expectEach(sums, [&](int64_t i) {
    return below(i + 1) - below(i < 3 ? 0 : i < 4500 ? 3 : 4500);
  });
}

TEST(TopK, WithinTightLimits) {
  AnyArray x = iota(Int32, {5, 700}), values = filled(Int32, {5, 20}),
           positions = filled(Int64, {5, 20});
  runPlan([&](PlanBuilder &b) { planTopK(b, x, values, positions, {20}); },
          tight);
  expectEach(positions, [](int64_t i) { return 699 - i % 20; });
  expectEach(values, [](int64_t i) { return i / 20 * 700 + 699 - i % 20; });
}

/// The plan is of the size that gets the largest tiles, and is never run.
TEST(Segments, NoAlgorithmUsesScratch) {
  if (!isEmulated())
    GTEST_SKIP() << "needs an emulated AMD chip";
  constexpr int64_t length = 1 << 22;
  for (ScalarKind kind : {ScalarKind::BFloat16, Float64}) {
    PlanBuilder b(device());
    auto array = [&](ScalarKind element, Shape shape) {
      return b.parameter("array", element, shape);
    };
    AnyArray x = array(kind, length), y = array(kind, length),
             z = array(kind, length), wide = array(Int64, length);
    AnyArray count = array(Int64, 1), offsets = array(Int32, 4097);
    planPartition(b, x, x, y, count);
    planRunLengths(b, x, y, wide, count);
    planReduceByKey(b, x, x, y, z, count, Operation::sum());
    planSegmentedScan(b, x, offsets, y, Operation::sum());
    planSegmentedSort(b, x, wide, offsets);
    planCsrMatvec(b, {x, wide, offsets}, y, array(kind, 4096));
    planSearchSorted(b, x, y, wide);
    planTopK(b, x, array(kind, 1000), array(Int64, 1000), {1000});
    planSoftmax(b, x.reshape({-1, 16384}), y.reshape({-1, 16384}));
    planLayerNorm(b, x.reshape({-1, 8192}), y.reshape({-1, 8192}),
                  {.weight = array(kind, 8192), .bias = array(kind, 8192)});
    planFillRandom(b, x, Distribution::normal(), 1);
    ScalarKind complex = kind == Float64 ? Complex128 : Complex64;
    planRfft(b, x.reshape({4096, 1024}), array(complex, {4096, 513}));
    planSort(b, array(complex, length));
    expectNoScratch(b.build());
  }
}
