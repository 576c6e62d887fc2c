// Pipelines whose control flow a copier wave must follow, or must leave alone.
// The tiles are large enough for wgmma and TMA.

#include "Harness.h"

namespace kdsl::test {
namespace {

constexpr int tileCount = 7, side = 64, rows = 128;

/// `a` has 128 rows and `b` 64, and both have 7 tiles of 64 columns.
class Pipelines : public testing::Test {
protected:
  /// `body` finds `a_tiles(at)` and `b_tiles(at)`, and adds to `total`.
  void launch(const std::string &body) {
    std::string source = R"(
@kdsl.kernel(group_size=256)
def test(a, b, table, two, c):
    def a_tiles(at=lambda k: k):
        return kdsl.tiles(a, (128, 64), lambda k: (0, 64 * at(k)))

    def b_tiles(at=lambda k: k):
        return kdsl.tiles(b, (64, 64), lambda k: (0, 64 * at(k)))

    total = kdsl.matrix((128, 64), float32))" +
                         body + "    total.store(c)\n";
    compile(source)[{1, 256}](
        upload(Float16, a).reshape({rows, tileCount * side}),
        upload(Float16, b).reshape({side, tileCount * side}),
        upload(Int32, {5, 0, 5, 2, 6}), int64_t(2), c);
  }

  /// The sum of the products of these tiles.
  void expectTiles(std::vector<int> tiles, Number factor = 1) {
    expectEach(c, [&](int n) {
      Number total = 0;
      for (int tile : tiles)
        for (int k = tile * side; k < (tile + 1) * side; ++k)
          total += a[n / side * tileCount * side + k] *
                   b[n % side * tileCount * side + k];
      return factor * total;
    });
  }

  Numbers a = randomIntegers(int64_t(rows) * tileCount * side, -3, 3),
          b = randomIntegers(int64_t(side) * tileCount * side, -2, 4);
  AnyArray c = filled(Float32, {rows, side});
};

TEST_F(Pipelines, TilesFromATable) {
  launch(R"(
    at = lambda k: table[k]
    for x, y in kdsl.pipeline(len(table), a_tiles(at), b_tiles(at)):
        total = kdsl.mma(x, y.T, total)
)");
  expectTiles({5, 0, 5, 2, 6});
}

TEST_F(Pipelines, EmptyAndBrokenOffInALoop) {
  launch(R"(
    for count in range(-two, 3 * two):
        for k, (x, y) in enumerate(kdsl.pipeline(count, a_tiles(), b_tiles())):
            total = kdsl.mma(x, y.T, total)
            if k == two:
                break
)");
  expectTiles({0, 0, 1, 0, 1, 2, 0, 1, 2, 0, 1, 2});
}

TEST_F(Pipelines, ABreakThatDependsOnAMatrix) {
  launch(R"(
    for k, (x, y) in enumerate(kdsl.pipeline(7, a_tiles(), b_tiles())):
        total = kdsl.mma(x, y.T, total)
        if x.max() + k >= 4:
            break
)");
  expectTiles({0, 1});
}

TEST_F(Pipelines, AReturnOfTheWholeGroup) {
  launch(R"(
    for k, (x, y) in enumerate(kdsl.pipeline(7, a_tiles(), b_tiles())):
        total = kdsl.mma(x, y.T, total)
        if k == two:
            (2 * total).store(c)
            return
)");
  expectTiles({0, 1, 2}, 2);
}

TEST_F(Pipelines, AFailedAssertEndsTheLaunch) {
  for (const char *condition : {"k != two", "k + kdsl.local_id(0) < 256"})
    expectError(Error::Kind::Assertion, {"too far"}, [&] {
      launch(replaceAll(R"(
    for k, (x, y) in enumerate(kdsl.pipeline(7, a_tiles(), b_tiles())):
        assert CONDITION, "too far"
        total = kdsl.mma(x, y.T, total)
)",
                        "CONDITION", condition));
    });
}

TEST_F(Pipelines, SeeWhatTheKernelWroteBefore) {
  launch(R"(
    for _ in range(two):
        for i in range(kdsl.local_id(0), 64 * 128, 256):
            b[i // 128, i % 128] *= 2
        for x, y in kdsl.pipeline(2, a_tiles(), b_tiles()):
            total = kdsl.mma(x, y.T, total)
)");
  expectTiles({0, 1}, 2 + 4);
}

TEST_F(Pipelines, OneWithinAnother) {
  launch(R"(
    for k, x in enumerate(kdsl.pipeline(3, a_tiles(), stages=2)):
        for y in kdsl.pipeline(two, b_tiles(lambda _: k), stages=2):
            total = kdsl.mma(x, y.T, total)
)");
  expectTiles({0, 0, 1, 1, 2, 2});
}

/// ptxas has given two such factors the same registers.
TEST_F(Pipelines, TwoLeftFactorsInRegistersAtOnce) {
  launch(R"(
    kept = kdsl.load_matrix(a, (128, 64))
    for x, y in kdsl.pipeline(two + 1, a_tiles(lambda _: 0), b_tiles(lambda _: 0)):
        double, triple = float16(2 * x), float16(3 * x)
        total = kdsl.mma(kept, y.T, total)
        total = kdsl.mma(double, y.T, total)
        total = kdsl.mma(triple, y.T, total)
)");
  expectTiles({0, 0, 0}, 1 + 2 + 3);
}

} // namespace
} // namespace kdsl::test
