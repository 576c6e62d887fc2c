#include "Benchmarks.h"
#include "Contenders/Vendor.h"
#include "Data.h"

#include <bit>
#include <complex>
#include <numbers>

using namespace kdsl;
using namespace kdsl::bench;

using Signal = std::vector<std::complex<double>>;

/// exp(-2 pi i numerator / denominator)
static std::complex<double> turn(int64_t numerator, int64_t denominator) {
  return std::polar(1.0, -2 * std::numbers::pi * numerator / denominator);
}

/// Stockham's transform, for a length that is a power of two.
static Signal transformByHalves(Signal values) {
  int64_t half = std::ssize(values) / 2;
  Signal roots = tabulate(half, [&](int64_t i) { return turn(i, 2 * half); });
  Signal next(values.size());
  for (int64_t run = 1; run <= half; run *= 2, values.swap(next)) {
    for (int64_t i = 0; i < half; ++i) {
      int64_t start = i & -run;
      next[i + start] = values[i] + values[i + half];
      next[i + start + run] = (values[i] - values[i + half]) * roots[start];
    }
  }
  return values;
}

/// Other lengths go by Bluestein's convolution with a chirp.
static Signal transformOnHost(Signal values) {
  if (std::has_single_bit(values.size()))
    return transformByHalves(std::move(values));
  int64_t n = std::ssize(values), padded = std::bit_ceil(2 * values.size());
  Signal chirp =
      tabulate(n, [&](int64_t i) { return turn(i * i % (2 * n), 2 * n); });
  Signal filter(padded);
  for (int64_t i = 0; i < n; ++i) {
    values[i] *= chirp[i];
    filter[i] = filter[(padded - i) % padded] = std::conj(chirp[i]);
  }
  values.resize(padded);
  values = transformByHalves(std::move(values));
  filter = transformByHalves(std::move(filter));
  for (int64_t i = 0; i < padded; ++i)
    values[i] = std::conj(values[i] * filter[i]);
  values = transformByHalves(std::move(values));
  return tabulate(n, [&](int64_t i) {
    return std::conj(values[i]) * chirp[i] / double(padded);
  });
}

static Contest transforms(const Setting &setting, int64_t usualLength) {
  constexpr uint64_t seed = 1;
  auto [rows, length] = setting.rowsOf(usualLength);
  auto inParts = randomArray<float>(setting.device, {rows, 2 * length}, seed);
  auto outParts = setting.device.empty<float>({rows, 2 * length});
  AnyArray x(inParts.buffer(), ScalarKind::Complex64, {rows, length});
  AnyArray out(outParts.buffer(), ScalarKind::Complex64, {rows, length});

  auto expect = [=] {
    std::vector<double> parts = foldOfRandom(seed, rows, 2 * length);
    Signal result = transformOnHost(tabulate(length, [&](int64_t i) {
      return std::complex(parts[2 * i], parts[2 * i + 1]);
    }));
    return tabulate(2 * length, [&](int64_t i) {
      return i % 2 ? result[i / 2].imag() : result[i / 2].real();
    });
  };
  Job job = writing(outParts,
                    foldsTo(outParts, expect, 1e-5 * std::sqrt(rows * length)));
  auto addSteps = [=](PlanBuilder &builder) { planFft(builder, x, out); };
  return {.size = describe({rows, length}, "complex64"),
          .bytes = 16.0 * x.size(),
          .ours = plansFor(setting, job, addSteps),
          .peers = cudaPeer("cuFFT", job, [=] { return cufftRows(x, out); })};
}

Contest bench::shortFft(const Setting &setting) {
  return transforms(setting, 1024);
}

Contest bench::longFft(const Setting &setting) {
  return transforms(setting, 1 << 20);
}
