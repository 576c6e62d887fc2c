#include "Algorithms/Support.h"

using namespace kdsl;
using namespace kdsl::test;

/// The reference is a strided view, which the runtime reads on the host.
static Plan expectTranspose(const AnyArray &x, const AnyArray &out,
                            const Shape &order, Limits limits = {},
                            Choices choices = {}) {
  // A matrix that is small enough for a test would otherwise take no tiles.
  choices.emplace("transpose.untiled", 0);
  SCOPED_TRACE(x.type().str() + x.shape().str() + " as " + order.str());
  Plan plan = runPlan([&](PlanBuilder &b) { planTranspose(b, x, out, order); },
                      limits, choices);
  expectValues(out, download(x.transpose(order)));
  return plan;
}

TEST(Transpose, KnownValues) {
  AnyArray result = transpose(
      upload(Float32, {1, 2, inf, 4, std::nanl(""), 6}).reshape({2, 3}));
  EXPECT_EQ(result.shape(), Shape(3, 2));
  expectValues(result, {1, 4, 2, std::nanl(""), inf, 6});
}

TEST(Transpose, SizesAroundEachTile) {
  for (int64_t rows : {0, 1, 3, 63, 64, 65})
    for (int64_t columns : {0, 1, 3, 64, 65, 1031}) {
      Plan plan = expectTranspose(iota(Int32, {rows, columns}),
                                  filled(Int32, {columns, rows}), {1, 0});
      if (rows == 65 && columns >= 3)
        expectNoScratch(plan);
    }
}

TEST(Transpose, WideRuns) {
  Random random;
  std::vector<ScalarKind> kinds = {Int8, Float32, UInt16, Float64};
  for (ScalarKind kind : std::span(kinds).first(rounds(2, 4))) {
    // Rows are aligned, but end in the middle of a run.
    AnyArray x = upload(kind, random.integers(139 * 144, 0, 127))
                     .reshape({139, 144})
                     .slice(1, {0, 141});
    expectNoScratch(expectTranspose(
        x, filled(kind, {141, 144}).slice(1, {0, 139}), {1, 0}));
    AnyArray flat = upload(kind, random.integers(20'011, 0, 127));
    expectNoScratch(expectTranspose(flat, filled(kind, flat.size()), {0},
                                    {.groups = 2}, {{"copy.fill", 1}}));
  }
}

TEST(Transpose, RandomTuning) {
  Random random;
  for (int round = 0; round < rounds(2, 60); ++round) {
    Shape shape = random.shape(2, 40'000);
    expectTranspose(iota(Int32, shape), filled(Int32, {shape[1], shape[0]}),
                    {1, 0}, {},
                    {{"transpose.tall", random.pick({32, 64, 128})},
                     {"transpose.wide", random.pick({32, 64, 128})},
                     {"transpose.group", random.pick({128, 256, 512})},
                     {"transpose.width", random.pick({1, 2, 4})}});
  }
}

TEST(Transpose, RandomShapesTypesAndStrides) {
  Random random;
  for (int round = 0; round < rounds(12, 300); ++round) {
    ScalarKind kind = random.pick({Int8, UInt16, Float32, Float64});
    unsigned rank = random.integer(0, 5);
    Shape shape = random.shape(rank, 10'000), order = random.permutation(rank);
    AnyArray x = random.scatter(
        upload(kind, random.integers(shape.elements(), 0, 127)).reshape(shape));
    expectTranspose(x, random.scatter(filled(kind, x.transpose(order).shape())),
                    order);
  }
}

TEST(Transpose, FusesTransformations) {
  AnyArray real = iota(Float32, {40, 50}), imag = filled(Float32, {40, 50}, 2);
  AnyArray norms = filled(Float32, {50, 40});
  runPlan([&](PlanBuilder &builder) {
    planTranspose(builder,
                  Input::zip({real, imag}).then(Transform::combineComplex()),
                  Output(norms).after(Transform::norm()));
  });
  expectEach(norms, [](int64_t i) {
    int64_t value = i % 40 * 50 + i / 40;
    return value * value + 4;
  });
}

TEST(Transpose, FitsSmallDevicesAndRefusesMistakes) {
  AnyArray x = iota(Int32, {3, 20, 11}), out = filled(Int32, {11, 3, 20}, 7);
  expectError(Error::Kind::Argument, {"must have the shape (11, 20, 3)"},
              [&] { expectTranspose(x, out, {2, 1, 0}); });
  expectError(Error::Kind::Argument, {"must name all 3 axes"},
              [&] { transpose(x, Shape(1, 0)); });
  expectEach(out, [](int64_t) { return 7; });
  expectTranspose(x, out, {2, 0, 1},
                  {.groupSize = 9, .sharedBytes = 100, .groups = 2});
}
