// Launches large enough for a private version of their kernel. Each test breaks
// one fact that an earlier launch of the same kernel had.

#include "Harness.h"

#include <numeric>

namespace kdsl::test {
namespace {

/// The least that makes a launch large. Only the start is worked on.
constexpr int64_t large = 1 << 12;

Array<int32_t> counting() {
  std::vector<int32_t> values(large + 64);
  std::iota(values.begin(), values.end(), 0);
  return device().upload(values);
}

TEST(Specialization, AlignmentAndStrides) {
  Kernel kernel = compile(R"(
@kernel
def test(x: int32[:], y: int32[::1], start: int64):
    i = 4 * kdsl.global_id(0)
    j = start + i
    y[i], y[i + 1], y[i + 2], y[i + 3] = x[j], x[j + 1], x[j + 2], x[j + 3]
)");
  Array<int32_t> x = counting();
  auto expectCopy = [&](const AnyArray &view, int64_t start, int64_t first,
                        int64_t step) {
    AnyArray y = filled(ScalarKind::Int32, 256);
    kernel[{1, 64}](view, y, start);
    expectEach(y, [&](int64_t i) { return first + i * step; });
  };
  expectCopy(x, 16, 16, 1);
  expectCopy(x, 18, 18, 1);
  expectCopy(x, -256, x.size() - 256, 1);
  expectCopy(x.slice(0, {1}), 16, 17, 1);
  expectCopy(x.slice(0, {.step = -1}), 16, x.size() - 17, -1);
  expectCopy(x.slice(0, {7, 8}).broadcastTo(large), 16, 7, 0);
}

/// The three loads become one word, of which a choice takes the low byte.
TEST(Specialization, BytesOfOneLoadOutliveAChoice) {
  Numbers bytes = {1, 2, 3, 4, 5, 6, -7, 8};
  bytes.resize(large);
  AnyArray narrow = filled(ScalarKind::Int16, 4);
  AnyArray wide = filled(ScalarKind::Int32, 2);
  compile(R"(
@kernel
def test(a, flags, narrow, wide):
    i = kdsl.global_id(0)
    x, y, z = a[4 * i], a[4 * i + 1], a[4 * i + 2]
    narrow[2 * i] = int16(x) if flags[2 * i] else int16(y)
    narrow[2 * i + 1] = kdsl.ctz(flags[2 * i + 1])
    wide[i] = z
)")[{1, 2}](upload(ScalarKind::Int8, bytes),
            upload(ScalarKind::Int16, {0, 4, 1, 8}), narrow, wide);
  expectValues(narrow, {2, 2, 5, 3});
  expectValues(wide, {3, -7});
}

TEST(Specialization, Overlap) {
  Kernel kernel = compile(R"(
@kernel
def test(x, y):
    i = kdsl.global_id(0)
    before = x[i]
    y[i] = before + 100
    y[i] += x[i]
)");
  Array<int32_t> x = counting(), y = counting();
  kernel[{1, 64}](x, y);
  expectEach(y.slice(0, {0, 64}), [](int64_t i) { return 2 * i + 100; });
  kernel[{1, 64}](x, x);
  expectEach(x.slice(0, {0, 64}), [](int64_t i) { return 2 * i + 200; });
}

TEST(Specialization, BarriersPublishWritesToAnArrayThatStandsAlone) {
  Array<int32_t> x = counting();
  compile(R"(
@kernel
def test(x):
    i = kdsl.local_id(0)
    before = x[0]
    kdsl.barrier()
    if i == 127:
        x[0] = 50
    kdsl.barrier()
    x[1 + i] = x[0] - before
)")[{1, 128}](x);
  expectEach(x.slice(0, {0, 129}), [](int64_t) { return 50; });
}

TEST(Specialization, IntegersOfAnySize) {
  Kernel kernel = compile(R"(
@kernel
def test(ballast, out, a: int64, b: int32):
    out[0], out[1], out[2], out[3] = a + b, a * 4, a // 3, a % 16 + b % 4
)");
  auto floorMod = [](int64_t a, int64_t b) { return (a % b + b) % b; };
  Array<int32_t> ballast = counting();
  for (int64_t a : {INT64_C(32), INT64_C(36), int64_t(INT32_MAX),
                    INT64_C(1) << 31, INT64_C(-1)})
    for (int32_t b : {INT32_MAX, -5}) {
      AnyArray out = filled(ScalarKind::Int64, 4);
      kernel[{1, 1}](ballast, out, a, b);
      const int64_t expected[] = {a + b, a * 4, (a - floorMod(a, 3)) / 3,
                                  floorMod(a, 16) + floorMod(b, 4)};
      expectEach(out, [&](int64_t i) { return expected[i]; });
    }
}

TEST(Specialization, MoreShapesThanVersions) {
  Kernel kernel = compile(R"(
@kernel
def test(out):
    out[kdsl.local_id(0)] = kdsl.local_size(0)
)");
  Array<int32_t> out = counting();
  for (int items = 1; items < 40; ++items) {
    kernel[{1, items}](out);
    expectEach(out.slice(0, {0, items}), [&](int64_t) { return items; });
  }
}

TEST(Specialization, RefusesWhatTheGeneralVersionWould) {
  Kernel kernel = compile(R"(
@kdsl.kernel(max_group_size=64)
def test(out: int32[::1], pair: tuple[int32, int32]):
    out[0] = pair[0]
)");
  Array<int32_t> out = counting();
  expectError(Error::Kind::Launch, {"128", "max_group_size", "64"},
              [&] { kernel[{1, 128}](out, std::pair(1, 2)); });
  expectError(Error::Kind::Argument, {"pair"},
              [&] { kernel[{1, 64}](out, std::tuple(1, 2, 3)); });
  expectError(Error::Kind::Argument, {"pair"},
              [&] { kernel[{1, 64}](out, out); });
}

} // namespace
} // namespace kdsl::test
