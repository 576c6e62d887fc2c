#include "Algorithms/Support.h"

#include <numbers>

using namespace kdsl;
using namespace kdsl::test;

static Number normal(Number u) {
  return std::exp(-u * u / 2) / std::sqrt(2 * std::numbers::pi_v<Number>);
}

static Plan expectKde(Random &random, ScalarKind kind, int64_t count,
                      int64_t points, int64_t variables,
                      const Symbol &g = normalDensity(),
                      Number (*model)(Number) = normal, Limits limits = {}) {
  SCOPED_TRACE(Shape(count, points, variables).str());
  Numbers x = random.reals(count * variables, kind);
  Numbers at = random.reals(points * variables, kind);
  Numbers h = tabulate(variables, [](int64_t k) { return 0.75 + k / 8.0; });
  auto rows = [&](const Numbers &values) {
    int64_t length = values.size() / variables;
    return random.scatter(upload(kind, values).reshape({length, variables}));
  };
  AnyArray pdf = filled(kind, points, -1), tiny = filled(kind, points, -1);
  Plan plan = runPlan(
      [&](PlanBuilder &builder) {
        planKde(builder, rows(x), rows(at), upload(kind, h), pdf, g);
      },
      limits, {{"kde.tiny", 0}});
  runPlan(
      [&](PlanBuilder &builder) {
        planKde(builder, rows(x), rows(at), upload(kind, h), tiny, g);
      },
      limits);

  std::array results = {download(pdf), download(tiny)};
  Number worst = 0;
  for (int64_t i = 0; i < points; ++i) {
    Number sum = 0;
    for (int64_t j = 0; j < count; ++j) {
      Number product = 1;
      for (int64_t k = 0; k < variables; ++k)
        product *=
            model((x[j * variables + k] - at[i * variables + k]) / h[k]) / h[k];
      sum += product;
    }
    for (const Numbers &actual : results) {
      Number error = std::abs(actual[i] * count / sum - 1);
      worst = error <= worst ? worst : std::isnan(error) ? inf : error;
    }
  }
  EXPECT_LT(worst, kind == Float32 ? 5e-6 : 1e-14);
  return plan;
}

/// A tiny estimate has a kernel of its own. This gives its results, and then
/// the usual kernel's.
static std::array<AnyArray, 2> inBothWays(const AnyArray &samples,
                                          const AnyArray &support,
                                          const AnyArray &widths) {
  AnyArray pdf = filled(Float32, support.shape()[0], -1);
  runPlan([&](PlanBuilder &b) { planKde(b, samples, support, widths, pdf); },
          {}, {{"kde.tiny", 0}});
  return {kde(samples, support, widths), pdf};
}

TEST(Kde, KnownValues) {
  Numbers pdf = download(kde(upload(Float64, {0, 2}), upload(Float64, {1, 0}),
                             upload(Float64, {1})));
  EXPECT_NEAR(pdf[0], 0.24197072451914337, 1e-16);
  EXPECT_NEAR(pdf[1], 0.22646662345731042, 1e-16);
}

TEST(Kde, SizesAroundEachGroup) {
  Random random;
  for (int64_t count : {1, 127, 129, 401})
    for (int64_t points : {0, 1, 9, 256, 1025})
      expectKde(random, Float32, count, points, 1);
  for (int64_t points : {4096, 4097, 4607})
    expectNoScratch(expectKde(random, Float32, 13, points, 3));
  expectNoScratch(expectKde(random, Float64, 20'011, 2, 2));
}

TEST(Kde, AnyNumberOfVariables) {
  Random random;
  for (int round = 0; round < rounds(2, 40); ++round)
    expectKde(random, random.pick({Float32, Float64}), random.integer(1, 300),
              random.integer(1, 600), random.integer(1, 12));
  expectNoScratch(expectKde(random, Float64, 5, 4099, 8));
  expectNoScratch(expectKde(random, Float64, 5, 300, 16));
  expectKde(random, Float64, 5, 300, 17);
}

TEST(Kde, FarFromZeroAndFarFromTheSamples) {
  auto at = [](Number sample, Number point, Number h) {
    return inBothWays(upload(Float32, {sample}), upload(Float32, {point}),
                      upload(Float32, {h}));
  };
  for (const AnyArray &pdf : at(1e6, 1e6 + 0.25, 0.375))
    EXPECT_NEAR(download(pdf)[0] * 0.375 / normal(0.25 / 0.375), 1, 1e-6);
  // This density is a subnormal number.
  for (const AnyArray &pdf : at(0, 13.5, 1))
    EXPECT_NEAR(download(pdf)[0] / normal(13.5), 1, 1e-4);
}

TEST(Kde, OwnDensityOnASmallDevice) {
  Random random;
  Symbol cauchy(load(""), "lambda u: 1 / (math.pi * (1 + u * u))");
  for (int64_t points : {3, 300})
    expectKde(
        random, Float64, 50, points, 2, cauchy,
        [](Number u) { return std::numbers::inv_pi_v<Number> / (1 + u * u); },
        {.groupSize = 40, .sharedBytes = 300, .groups = 2});
}

TEST(Kde, NaNInfinityAndNoSamples) {
  Number nan = std::nanl("");
  AnyArray one = upload(Float32, {1});
  for (int64_t points : {2, 300}) {
    AnyArray support = filled(Float32, points);
    for (const AnyArray &pdf :
         inBothWays(upload(Float32, {inf, -inf}), support, one))
      expectValues(pdf, Numbers(points, 0));
    for (const AnyArray &pdf :
         inBothWays(upload(Float32, {0, nan}), support, one))
      expectValues(pdf, Numbers(points, nan));
    for (const AnyArray &pdf : inBothWays(filled(Float32, 0), support, one))
      expectValues(pdf, Numbers(points, nan));
  }
}

TEST(Kde, WidthsWhoseProductUnderflows) {
  constexpr float width = 3e-4, offset = 2 * width;
  Number expected =
      std::pow(normal(Number(offset) / width) / width, Number(16));
  for (const AnyArray &pdf :
       inBothWays(filled(Float32, {1, 16}, 0), filled(Float32, {1, 16}, offset),
                  filled(Float32, 16, width)))
    EXPECT_NEAR(download(pdf)[0] / expected, 1, 1e-4);
}

TEST(Kde, MistakesAreRefused) {
  AnyArray x = iota(Float32, {4, 2}), h = filled(Float32, 2, 1);
  expectError(Error::Kind::Argument, {"the support", "(3, 2), not (3, 1)"},
              [&] { kde(x, iota(Float32, 3), h); });
  expectError(Error::Kind::Argument, {"the bandwidths", "(2,), not (3,)"},
              [&] { kde(x, x, iota(Float32, 3)); });
  expectError(Error::Kind::Argument, {"float32, float64 and float32"},
              [&] { kde(x, iota(Float64, {4, 2}), h); });
}
