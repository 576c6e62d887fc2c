#include "Algorithms/Complex.h"

using namespace kdsl;
using namespace kdsl::test;

/// Whole numbers where `kind` is real, so that results are exact.
static AnyArray factor(Random &random, ScalarKind kind, const Shape &shape) {
  if (isComplex(kind))
    return randomComplex(random, kind, shape);
  return upload(kind, random.integers(shape.elements(), 0, 3)).reshape(shape);
}

/// `a` and `b` are as the product sees them: (batch, rows, columns).
static Complexes multiply(const AnyArray &a, const AnyArray &b) {
  // In double, which is exact for the integers here, and far faster.
  auto fetch = [](const AnyArray &array) {
    Complexes values = downloadComplex(array);
    return std::vector<std::complex<double>>(values.begin(), values.end());
  };
  std::vector<std::complex<double>> x = fetch(a), y = fetch(b);
  Complexes result;
  int64_t rows = a.shape()[1], inner = a.shape()[2], columns = b.shape()[2];
  for (int64_t n = 0; n < a.shape()[0]; ++n)
    for (int64_t i = 0; i < rows; ++i)
      for (int64_t j = 0; j < columns; ++j) {
        std::complex<double> sum = 0;
        for (int64_t k = 0; k < inner; ++k)
          sum +=
              x[(n * rows + i) * inner + k] * y[(n * inner + k) * columns + j];
        result.emplace_back(sum);
      }
  return result;
}

static Plan expectMatmul(const AnyArray &a, const AnyArray &b,
                         ScalarKind result, MatmulOptions options = {},
                         Limits limits = {}, const Choices &choices = {}) {
  SCOPED_TRACE(a.type().str() + a.shape().str() + " @ " + b.type().str() +
               b.shape().str());
  int64_t batches = a.shape()[0] == 1 ? b.shape()[0] : a.shape()[0];
  auto whole = [&](const AnyArray &x) {
    return x.broadcastTo({batches, x.shape()[1], x.shape()[2]});
  };
  AnyArray out = device().zeros(result, {batches, a.shape()[1], b.shape()[2]});
  out.buffer().fill(0xff);
  Plan plan = runPlan(
      [&](PlanBuilder &builder) {
        planMatmul(builder, options.transposeA ? a.transpose({0, 2, 1}) : a,
                   options.transposeB ? b.transpose({0, 2, 1}) : b, out,
                   options);
      },
      limits, choices);
  EXPECT_LE(relativeError(out, multiply(whole(a), whole(b))),
            result == ScalarKind::Complex64    ? 1e-6
            : result == ScalarKind::Complex128 ? 1e-14
                                               : 0);
  return plan;
}

TEST(Matmul, PartialTiles) {
  expectValues(matmul(filled(Float32, {3, 3}, 1), filled(Float32, {3, 3}, 2)),
               Numbers(9, 6));
}

TEST(Matmul, SizesAroundEachTile) {
  Random random;
  for (Shape sizes :
       {Shape(0, 4, 5), Shape(4, 0, 5), Shape(31, 0, 33), Shape(1, 1, 1),
        Shape(31, 15, 33), Shape(32, 16, 32), Shape(63, 17, 65),
        Shape(64, 32, 64), Shape(131, 37, 67)}) {
    Plan plan =
        expectMatmul(factor(random, Float32, {1, sizes[0], sizes[1]}),
                     factor(random, Float32, {1, sizes[1], sizes[2]}), Float32);
    if (sizes[1] % 16 == 0)
      expectNoScratch(plan);
  }
}

/// A GPU's largest tile, which only products too large for a test would get.
static Choices largeTile(ScalarKind kind) {
  int64_t reach = kind == Float32 ? 8 : 4;
  return {{"matmul.rows", 16 * reach},
          {"matmul.columns", 16 * reach},
          {"matmul.item_rows", reach},
          {"matmul.item_columns", reach}};
}

TEST(Matmul, LargeTilesWithWideAndNarrowLoads) {
  Random random;
  Shape swapped = {0, 2, 1};
  for (int round = 0; round < rounds(2, 24); ++round) {
    ScalarKind kind =
        std::array{Float32, Float64, ScalarKind::Complex64,
                   ScalarKind::Complex128}[round < 2 ? 0 : round / 2 % 4];
    int64_t odd = round % 2;
    AnyArray a = factor(random, kind, {1, 132 + odd, 20 + odd});
    AnyArray b = factor(random, kind, {1, 20 + odd, 136 - odd});
    if (round / 8 == 1)
      a = transpose(a, swapped).transpose(swapped);
    if (round / 8 == 2)
      b = transpose(b, swapped).transpose(swapped);
    expectNoScratch(expectMatmul(a, b, kind, {}, {}, largeTile(kind)));
  }
}

TEST(Matmul, AnyTiling) {
  Random random;
  for (int round = 0; round < rounds(1, 40); ++round) {
    Choices choices = {{"matmul.ahead", round % 2}};
    for (const char *name : {"rows", "columns", "depth"})
      choices[std::string("matmul.") + name] = random.integer(1, 40);
    for (const char *name : {"item_rows", "item_columns"})
      choices[std::string("matmul.") + name] = random.integer(1, 7);
    int64_t inner = 2 * random.integer(1, 80);
    expectMatmul(factor(random, Int32, {2, 2 * random.integer(5, 20), inner}),
                 factor(random, Int32, {2, inner, 2 * random.integer(1, 20)}),
                 Int32, {}, {}, choices);
  }
}

TEST(Matmul, LongSumsAreCutInParts) {
  Random random;
  Choices manyParts = {{"matmul.load", 64}, {"cpu_matmul.load", 64}};
  Plan plan = expectMatmul(factor(random, Float32, {2, 9, 333}),
                           factor(random, Float32, {1, 333, 11}), Float32, {},
                           {.groups = 3}, manyParts);
  EXPECT_GT(plan.temporaryBytes(), 0U);
  // The parts stay wide: in float16, 2048 + 1 is 2048.
  Numbers row = tabulate(9 * 256, [](int64_t i) {
    return i % 256 == 0 ? 2048 : i % 256 == 255 ? -2048 : i % 256 == 1;
  });
  AnyArray out = filled(ScalarKind::Float16, {9, 2}, 7);
  runPlan(
      [&](PlanBuilder &builder) {
        planMatmul(builder, upload(ScalarKind::Float16, row).reshape({9, 256}),
                   filled(ScalarKind::Float16, {256, 2}, 1), out);
      },
      {}, manyParts);
  expectValues(out, Numbers(18, 1));
}

/// The kernel for matrix cores, even on a device that has none.
static Choices onCores(Choices choices = {}) {
  choices["core_matmul.enabled"] = 1;
  return choices;
}

TEST(Matmul, EachTypeOnTheCores) {
  using enum ScalarKind;
  Random random;
  Shape swapped = {0, 2, 1};
  int round = 0;
  for (auto [kind, result] : {std::pair(BFloat16, Float32),
                              {Int8, Int32},
                              {Float8E4M3, Float32},
                              {Float16, Float16},
                              {Float32, Float32},
                              {Float64, Float64}})
    for (int turn = 0; turn < rounds(1, 4); ++turn, ++round) {
      AnyArray a = factor(random, kind, {1, 144, 48}),
               b = factor(random, kind, {1, 48, 80});
      if (round & 1)
        a = transpose(a, swapped).transpose(swapped);
      if (round & 2)
        b = transpose(b, swapped).transpose(swapped);
      expectNoScratch(
          expectMatmul(a, b, result, {.type = result}, {}, onCores()));
    }
}

/// Large enough to be packed, and on Hopper for each group to take several
/// tiles.
TEST(Matmul, AwkwardFactorsArePackedForTheCores) {
  using enum ScalarKind;
  if (device().info().target == "cpu")
    GTEST_SKIP() << "the CPU has no matrix cores";
  Random random;
  ScalarKind kinds[] = {BFloat16, Int8, Float8E5M2, Float32, Float16, Float64};
  for (int round = 0; round < (isEmulated() ? rounds(0, 2) : 12); ++round) {
    ScalarKind kind = kinds[round % 6], result = kind == Int8      ? Int32
                                                 : kind == Float64 ? kind
                                                                   : Float32;
    int64_t unit = round % 5 ? 1 : 16,
            rows = unit * (300 / unit) + round * unit,
            inner = unit * (270 / unit) + unit;
    AnyArray a = factor(random, kind, {1, rows, inner}),
             b = factor(random, kind, {1 + round / 11, inner, 288 + unit});
    Shape swapped = {0, 2, 1};
    if (random.integer(0, 1))
      a = transpose(a, swapped).transpose(swapped);
    if (random.integer(0, 1))
      b = transpose(b, swapped).transpose(swapped);
    expectMatmul(a, b, result, {.type = result, .tf32 = true}, {.groups = 3},
                 round % 4 ? Choices()
                           : Choices{{"core_matmul.rows", 128},
                                     {"core_matmul.columns", 128}});
  }
}

TEST(Matmul, FewRowsOrColumnsOnTheCores) {
  Random random;
  for (auto [rows, columns] : {std::pair(9, 136), {136, 24}})
    expectMatmul(factor(random, ScalarKind::BFloat16, {1, rows, 80}),
                 factor(random, ScalarKind::BFloat16, {1, 80, columns}),
                 Float32, {.type = Float32}, {}, onCores());
}

TEST(Matmul, RandomTilingsOnTheCores) {
  Random random;
  for (int round = 0; round < rounds(2, 60); ++round) {
    ScalarKind kind = random.pick(
        {ScalarKind::Float16, ScalarKind::BFloat16, Int8, Float32, Float64});
    ScalarKind result = kind == Int8 ? Int32 : kind == Float64 ? kind : Float32;
    int64_t unit = round % 3 ? 16 : 1,
            inner = unit * random.integer(0, 600 / unit);
    AnyArray a =
        factor(random, kind, {2, unit * random.integer(2, 100 / unit), inner});
    AnyArray b = factor(random, kind,
                        {random.integer(1, 2), inner,
                         unit * random.integer(9 / unit + 1, 70 / unit)});
    if (round % 6 == 0)
      a = random.scatter(a);
    expectMatmul(a, b, result,
                 {round % 2 == 1, round % 4 >= 2, result, round % 5 == 0},
                 {.groups = 7},
                 onCores({{"core_matmul.rows", random.pick({16, 32, 64, 128})},
                          {"core_matmul.columns", random.pick({16, 32, 64})},
                          {"core_matmul.depth_bytes", random.pick({64, 128})},
                          {"core_matmul.band", random.pick({1, 2, 8})},
                          {"core_matmul.load", random.pick({0, 64})}}));
  }
}

TEST(Matmul, TheCoresFuseTheOutputsTransformations) {
  AnyArray a = filled(ScalarKind::BFloat16, {24, 1024}, 1),
           bias = iota(Float32, 24);
  for (int load : {0, 64}) {
    AnyArray c = filled(Float32, {24, 24});
    Plan plan = runPlan(
        [&](PlanBuilder &builder) {
          planMatmul(builder, a, a,
                     Output(c).after(Transform::blend(bias, 1.0F, 0.5F)),
                     {.transposeB = true, .type = Float32});
        },
        {}, onCores({{"core_matmul.load", load}}));
    expectEach(c, [](int n) { return 512 + n % 24; });
    EXPECT_EQ(plan.kernels().size() > 1, load > 0);
  }
}

TEST(Matmul, TheResultsType) {
  AnyArray x = filled(Int8, {16, 16}, 100);
  expectValues(matmul(x, x), Numbers(256, wrap(Int8, 160000)));
  expectValues(matmul(x, x, {.type = Int32}), Numbers(256, 160000));
  AnyArray y = upload(Float32, {0x1p12, 1, -0x1p12});
  expectValues(matmul(y, filled(Float32, 3, 1), {.type = ScalarKind::Float16}),
               {1});
}

TEST(Matmul, SingleRowsSingleColumnsAndTinyBatches) {
  Random random;
  for (Shape n : {Shape(1, 70, 45, 1), Shape(1, 1, 45, 70), Shape(50, 3, 4, 2)})
    expectNoScratch(expectMatmul(factor(random, Float32, {n[0], n[1], n[2]}),
                                 factor(random, Float32, {n[0], n[2], n[3]}),
                                 Float32, {n[1] == 1, n[1] == 3}));
}

TEST(Matmul, MixedTypesAsInNumPy) {
  using enum ScalarKind;
  Random random;
  for (auto [a, b, result] :
       std::vector<std::array<ScalarKind, 3>>{{Int8, UInt8, Int16},
                                              {Int32, Float32, Float64},
                                              {Int64, UInt64, Float64},
                                              {Float16, Int8, Float16},
                                              {Float32, Complex64, Complex64},
                                              {Complex64, Float64, Complex128}})
    expectNoScratch(expectMatmul(factor(random, a, {1, 35, 19}),
                                 factor(random, b, {2, 19, 34}), result));
  expectValues(
      matmul(upload(Bool, {1, 1, 0, 0}).reshape({2, 2}), upload(Bool, {1, 1})),
      {1, 0});
}

TEST(Matmul, RandomShapesStridesAndTransposes) {
  Random random;
  for (int round = 0; round < rounds(4, 100); ++round) {
    ScalarKind kind =
        random.pick({Int32, Int64, Float32, ScalarKind::Complex64});
    int64_t batches = random.integer(1, 3), inner = random.integer(1, 40);
    Shape left = {round % 3 ? batches : 1, random.integer(1, 70), inner};
    Shape right = {round % 5 ? batches : 1, inner, random.integer(1, 70)};
    expectMatmul(random.scatter(factor(random, kind, left)),
                 random.scatter(factor(random, kind, right)), kind,
                 {round % 2 == 1, round % 4 >= 2});
  }
  expectMatmul(factor(random, Int32, {2, 9, 7}),
               factor(random, Int32, {2, 7, 5}), Int32, {},
               {.groupSize = 10, .sharedBytes = 200, .groups = 3});
}

TEST(Matmul, VectorsAndBroadcastBatches) {
  AnyArray v = upload(Int32, {1, 2}), m = iota(Int32, {2, 1, 2, 2});
  EXPECT_EQ(matmul(v, v).shape(), Shape());
  expectValues(matmul(v, v), {5});
  expectValues(matmul(m, v), {2, 8, 14, 20});
  expectValues(matmul(v, m), {4, 7, 16, 19});
  AnyArray product = matmul(m, filled(Int32, {3, 2, 1}, 1));
  EXPECT_EQ(product.shape(), Shape(2, 3, 2, 1));
  expectValues(product, {1, 5, 1, 5, 1, 5, 9, 13, 9, 13, 9, 13});
}

TEST(Matmul, FusesTransformationsAndKeepsNaN) {
  AnyArray a = upload(Float32, {1, 2, inf, 0}).reshape({2, 2});
  AnyArray c = filled(Float32, {2, 2}, 10);
  runPlan([&](PlanBuilder &builder) {
    planMatmul(builder, Input(a).then(Transform::square()),
               upload(Float32, {1, 0, 1, 1}).reshape({2, 2}),
               Output(c).after(Transform::blend(c, 0.5F, 2.0F)));
  });
  expectValues(c, {15, 13, inf, std::nanl("")});
}

TEST(Matmul, MistakesAreRefused) {
  AnyArray a = iota(Float32, {2, 3}), out = filled(Float64, {2, 2}, 7);
  expectError(Error::Kind::Argument, {"3 columns", "2 rows"},
              [&] { matmul(a, a); });
  expectError(Error::Kind::Argument, {"at least one axis"},
              [&] { matmul(a, filled(Float32, {})); });
  expectError(Error::Kind::Argument, {"float64", "float32"}, [&] {
    runPlan([&](PlanBuilder &b) { planMatmul(b, a, a, out, {false, true}); });
  });
  expectValues(out, Numbers(4, 7));
}
