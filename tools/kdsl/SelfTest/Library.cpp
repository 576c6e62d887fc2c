// The library's algorithms, on sizes that fill no tile evenly. Most inputs are
// small integers, so that floats are exact in any order.

#include "SelfTest.h"

#include <cmath>
#include <numbers>
#include <numeric>

using namespace kdsl;
using namespace kdsl::tool;
using namespace kdsl::tool::selftest;
using enum ScalarKind;

static int64_t longLength(const Device &device) {
  return bySpeed(device, 50'021, 2'000'003);
}

static void checkReduce(const Device &device) {
  int64_t columns = longLength(device) / 7;
  Numbers x = randomIntegers(7 * columns, -20, 20);
  AnyArray matrix = upload(device, Float32, x).reshape({7, columns});
  expectValues("the sum", reduce(matrix, Operation::sum()),
               {std::accumulate(x.begin(), x.end(), 0.0L)});
  expectEach("argmax of the columns", reduce(matrix, Operation::argmax(), 0),
             [&](int64_t j) {
               int best = 0;
               for (int i = 1; i < 7; ++i)
                 best = x[i * columns + j] > x[best * columns + j] ? i : best;
               return best;
             });
}

static void checkScan(const Device &device) {
  Numbers x = randomIntegers(longLength(device), -999, 999), sums(x.size());
  std::partial_sum(x.begin(), x.end(), sums.begin());
  expectValues("the sums", scan(upload(device, Int32, x), Operation::add()),
               sums);
}

static void checkSort(const Device &device) {
  Numbers keys =
      randomIntegers(bySpeed(device, 20'011, 2'000'003), -99999, 99999);
  Numbers order = tabulate(keys.size(), std::identity());
  AnyArray sorted = upload(device, Float32, keys),
           values = upload(device, Int32, order);
  sortPairs(sorted, values);
  std::ranges::sort(order, {},
                    [&](Number i) { return std::pair(keys[size_t(i)], i); });
  expectEach("the keys", sorted,
             [&](int64_t i) { return keys[size_t(order[i])]; });
  expectValues("the values", values, order);
}

static void checkHistogram(const Device &device) {
  Numbers x = randomIntegers(longLength(device), 0, 299), counts(300);
  for (Number bin : x)
    ++counts[size_t(bin)];
  expectValues("the counts", histogram(upload(device, Int32, x), 300), counts);
}

static void checkTranspose(const Device &device) {
  int64_t rows = 211, columns = longLength(device) / rows;
  AnyArray x = upload(device, Int32, tabulate(rows * columns, std::identity()));
  expectEach("the transpose", transpose(x.reshape({rows, columns})),
             [&](int64_t i) { return i % rows * columns + i / rows; });
}

static void checkMatmul(const Device &device, ScalarKind kind) {
  int64_t m = bySpeed(device, 70, 700), n = m + 31, depth = 131;
  Numbers a = randomIntegers(m * depth, -3, 3, 1),
          b = randomIntegers(depth * n, -3, 3, 2);
  expectEach("the product",
             matmul(upload(device, kind, a).reshape({m, depth}),
                    upload(device, kind, b).reshape({depth, n})),
             [&](int64_t i) {
               Number sum = 0;
               for (int64_t k = 0; k < depth; ++k)
                 sum += a[i / n * depth + k] * b[k * n + i % n];
               return sum;
             });
}

static void checkFft(const Device &device, int64_t n) {
  Numbers x = randomIntegers(2 * n, -9, 9), spectrum;
  for (int64_t k = 0; k < n; ++k) {
    std::complex<double> sum;
    for (int64_t j = 0; j < n; ++j)
      sum += std::complex<double>(x[2 * j], x[2 * j + 1]) *
             std::polar(1.0, -2 * std::numbers::pi * (j * k % n) / n);
    spectrum.insert(spectrum.end(), {sum.real(), sum.imag()});
  }
  // A typical bin is 8 times the root of the length.
  expectValues("the spectrum", fft(upload(device, Complex64, x)), spectrum,
               {.absolute = 8e-5 * std::sqrt(n)});
}

static void checkKde(const Device &device) {
  Numbers samples = randomIntegers(900, -50, 50, 1),
          points = randomIntegers(70, -50, 50, 2);
  constexpr Number width = 4;
  expectEach(
      "the density",
      kde(upload(device, Float64, samples), upload(device, Float64, points),
          upload(device, Float64, {width})),
      [&](int64_t i) {
        Number sum = 0;
        for (Number sample : samples)
          sum += std::exp(-std::pow((sample - points[i]) / width, 2) / 2);
        return sum / samples.size() / width / std::sqrt(2 * std::numbers::pi);
      },
      {.relative = 1e-12});
}

Cases selftest::libraryCases() {
  using std::placeholders::_1;
  return {
      {"reduce", checkReduce},
      {"scan", checkScan},
      {"stable sort of pairs", checkSort},
      {"histogram", checkHistogram},
      {"transpose", checkTranspose},
      {"matmul of float32", std::bind(checkMatmul, _1, Float32)},
      {"matmul of float16", std::bind(checkMatmul, _1, ScalarKind::Float16)},
      {"FFT of length 360", std::bind(checkFft, _1, 360)},
      {"FFT of the prime length 101", std::bind(checkFft, _1, 101)},
      {"KDE", checkKde}};
}
