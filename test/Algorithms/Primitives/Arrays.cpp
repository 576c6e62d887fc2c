// An array's own `copy`, `copyFrom`, `fill`, `item` and `field`.

#include "Algorithms/Support.h"

using namespace kdsl;
using namespace kdsl::test;

namespace {
struct Point {
  float x, y;
};
KDSL_RECORD(Point, x, y)
struct Body {
  Point position;
  double mass;
};
KDSL_RECORD(Body, position, mass)
} // namespace

TEST(Arrays, CopyAnyViewIntoAnyOther) {
  Random random;
  for (int round = 0; round < rounds(4, 40); ++round) {
    Shape shape = random.shape(random.integer(0, 3), 500);
    AnyArray from = random.scatter(iota(Int16, shape)), copy = from.copy();
    AnyArray to = random.scatter(filled(Int16, shape, -1));
    to.copyFrom(from);
    from.fill(-5);
    EXPECT_EQ(copy.layout(), Layout::C);
    expectEach(copy, std::identity());
    expectEach(to, std::identity());
    expectValues(from, Numbers(shape.elements(), -5));
  }
}

TEST(Arrays, CopyFromBroadcastsAndMayOverlap) {
  AnyArray x = iota(Int32, 6), matrix = iota(Int32, {2, 2});
  x.slice(0, {1}).copyFrom(x.slice(0, {0, -1}));
  expectValues(x, {0, 0, 1, 2, 3, 4});
  x.copyFrom(x.slice(0, {.step = -1}));
  expectValues(x, {4, 3, 2, 1, 0, 0});
  matrix.copyFrom(matrix.transpose());
  expectValues(matrix, {0, 2, 1, 3});
  matrix.copyFrom(x.slice(0, {0, 2}));
  expectValues(matrix, {4, 3, 4, 3});
  expectError(Error::Kind::Argument, {"(6,)", "(2, 2)"},
              [&] { matrix.copyFrom(x); });
  expectError(Error::Kind::Argument, {"cannot copy int64"},
              [&] { x.copyFrom(iota(Int64, 6)); });
}

TEST(Arrays, FillTouchesOnlyTheViewAndConvertsWithoutLoss) {
  AnyArray x = filled(UInt8, 10'000);
  x.slice(0, {1, -1, 2}).fill(200);
  x.slice(0, {0, 0}).fill(1);
  expectEach(x, [](int64_t i) { return i % 2 && i < 9999 ? 200 : 0; });
  expectError(Error::Kind::Argument, {"300 does not fit in uint8"},
              [&] { x.fill(300); });
  expectError(Error::Kind::Argument, {"does not convert to uint8"},
              [&] { x.fill(0.5); });
  expectError(Error::Kind::Argument, {"repeat"},
              [&] { x.broadcastTo({2, 10'000}).fill(1); });
}

TEST(Arrays, FieldsOfRecordsAreViews) {
  auto bodies = device().empty<Body>(3);
  bodies.fill({{1, 2}, 3});
  bodies.field("position.y").copyFrom(upload(Float32, {7, 8, 9}));
  bodies.slice(0, {1}).field("position").select(0, 0).fill(std::tuple(5, 6));
  expectValues(bodies.field("position.x"), {1, 5, 1});
  expectValues(bodies.field("position.y"), {7, 6, 9});
  EXPECT_EQ(bodies.copy().select(0, 2).item().mass, 3);
  expectError(Error::Kind::Argument, {"speed"}, [&] { bodies.field("speed"); });
  expectError(Error::Kind::Argument, {"(3,)"}, [&] { bodies.item(); });
}

TEST(Arrays, PinnedMemoryGoesThereAndBack) {
  Stream stream = device().createStream();
  Pinned<int32_t> in = device().pinned<int32_t>(4),
                  out = device().pinned<int32_t>(6);
  std::ranges::copy(std::array{1, 2, 3, 4}, in.begin());
  auto x = device().zeros<int32_t>({2, 3});
  x.slice(1, {1}).writeAsync(in, stream);
  x.readAsync(out, stream);
  Event done = stream.record();
  while (!done.query()) {
  }
  EXPECT_EQ(std::vector(out.begin(), out.end()),
            (std::vector{0, 1, 2, 0, 3, 4}));
}
