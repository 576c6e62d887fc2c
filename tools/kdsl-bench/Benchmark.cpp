#include "Benchmarks/Benchmarks.h"

#include <bit>
#include <cmath>

using namespace kdsl;
using namespace kdsl::bench;
using enum ScalarKind;

static constexpr int64_t twoTo(int exponent) { return int64_t(1) << exponent; }

template <CoreProduct Product>
static constexpr Benchmark onCores(std::string_view name,
                                   std::string_view family) {
  auto prepare = [](const Setting &setting) {
    return coreProduct(setting, Product);
  };
  return {name, family, prepare, twoTo(24), twoTo(14)};
}

template <int64_t Rows, int64_t Inner, int64_t Columns, int64_t Batches = 1,
          std::array<char, 3> Transposes = {"NT"}>
static constexpr Benchmark shape(std::string_view name) {
  return onCores<{ScalarKind::BFloat16, Rows, Inner, Columns, Batches,
                  Transposes}>(name, "shapes");
}

template <bool IsCausal, int64_t HeadSize = 128>
static Contest attentionOf(const Setting &setting) {
  return libraryAttention(setting, IsCausal, HeadSize);
}

static constexpr Benchmark benchmarks[] = {
    {"sum", "library", sum, twoTo(28), twoTo(24)},
    {"scan", "library", prefixSums, twoTo(28), twoTo(22)},
    {"sort", "library", sortKeys, twoTo(28), twoTo(20)},
    {"transpose", "library", transposition, twoTo(28), twoTo(22)},
    {"row-sums", "library", rowSums, twoTo(28), twoTo(24)},
    {"column-sums", "library", columnSums, twoTo(28), twoTo(24)},
    {"short-rows", "library", shortRows, twoTo(28), twoTo(22)},
    {"matmul", "library", matrixProduct, twoTo(24), twoTo(18)},
    {"fft-short", "library", shortFft, twoTo(26), twoTo(20)},
    {"fft-long", "library", longFft, twoTo(26), twoTo(20)},
    {"ragged-gemv", "library", raggedProducts, twoTo(28), twoTo(22)},
    {"kde-1", "library", kdeOfOne, twoTo(32), twoTo(22)},
    {"kde-3", "library", kdeOfThree, twoTo(32), twoTo(22)},

    {"first-gemm", "cores", firstGemm, 0, 0},
    onCores<{ScalarKind::BFloat16, 4096, 4096, 4096}>("bfloat16", "cores"),
    onCores<{ScalarKind::BFloat16, 8192, 8192, 8192}>("bfloat16-large",
                                                      "cores"),
    onCores<{ScalarKind::Float16, 4096, 4096, 4096}>("float16", "cores"),
    onCores<{ScalarKind::Float16, 8192, 8192, 8192}>("float16-large", "cores"),
    onCores<{Float64, 4096, 4096, 4096}>("float64", "cores"),
    onCores<{Int8, 4096, 4096, 4096}>("int8", "cores"),
    onCores<{Float32, 4096, 4096, 4096}>("tf32", "cores"),
    onCores<{ScalarKind::Float8E4M3, 4096, 4096, 4096}>("float8", "cores"),
    {"attention", "cores", attentionOf<false>, twoTo(24), twoTo(12)},
    {"attention-causal", "cores", attentionOf<true>, twoTo(24), twoTo(12)},
    {"attention-64", "cores", attentionOf<false, 64>, twoTo(24), twoTo(12)},
    {"gemm-example", "cores", gemmExample, twoTo(24), twoTo(14)},
    {"attention-example", "cores", attentionExample, twoTo(24), twoTo(12)},

    shape<256, 256, 256>("tiny"),
    shape<1024, 1024, 1024>("small"),
    shape<2048, 2048, 2048>("medium"),
    shape<16, 4096, 14336>("few-rows"),
    shape<128, 8192, 8192>("skinny"),
    shape<16384, 1024, 64>("few-columns"),
    shape<256, 65536, 256>("long-sums"),
    shape<8192, 128, 8192>("short-sums"),
    shape<1001, 1001, 1001>("odd"),
    shape<4097, 4095, 4099>("odd-large"),
    shape<3000, 3000, 3000>("partial-tiles"),
    shape<128, 128, 128, 1024>("batch-small"),
    shape<1024, 1024, 1024, 32>("batch-large"),
    shape<4096, 4096, 4096, 1, {"NN"}>("nn"),
    shape<4096, 4096, 4096, 1, {"TN"}>("tn"),
    shape<4096, 4096, 4096, 1, {"TT"}>("tt"),

    {"saxpy", "examples", saxpy, twoTo(26), twoTo(24)},
    {"tiled-matmul", "examples", tiledMatmul, twoTo(24), twoTo(18)},
    // No power of two, so that an item's strided reads do not share a set of
    // the CPU's cache.
    {"histogram", "examples", byteHistogram, twoTo(28), 10'000'000},
    {"minimum", "examples", minimum, twoTo(28), 10'000'000},
    {"wave-reduce", "examples", waveReduce, twoTo(26), twoTo(22)},
    {"wave-scan", "examples", waveScan, twoTo(26), twoTo(22)},
    {"group-scan", "examples", groupScan, twoTo(26), twoTo(22)},
    {"tree-scan", "examples", treeScan, twoTo(26), twoTo(22)},

    {"compile", "host", compileMatmul, 0, 0},
    {"launch", "host", launchSaxpy, 0, 0},
    {"launch-plan", "host", launchSum, 0, 0},
    {"step", "host", stepWithProbes, 0, 0},
    {"call-sum", "host", oneOffSum, 0, 0},
    {"call-sort", "host", oneOffSort, 0, 0},

    {"stencil", "others", stencil, 64'000'000, 16'000'000},
    {"reduction", "others", reduction, twoTo(26), twoTo(23)},
    {"shared-scan", "others", sharedScan, twoTo(26), twoTo(22)},
    {"tiled-kde", "others", tiledKde, twoTo(32), twoTo(24)},

    {"check-global", "checker", saxpy, 0, twoTo(21), true},
    {"check-shared", "checker", tiledMatmul, 0, twoTo(14), true}};

std::span<const Benchmark> bench::allBenchmarks() { return benchmarks; }

std::array<int64_t, 2> Setting::matrix() const {
  auto rows = size.rank() > 1 ? size[0] : int64_t(std::sqrt(count()));
  return {rows, count() / rows};
}

std::array<int64_t, 2> Setting::rowsOf(int64_t columns) const {
  if (size.rank() > 1)
    return matrix();
  columns = std::min(columns, count());
  return {count() / columns, columns};
}

std::string bench::describe(const Shape &extents, std::string_view type) {
  std::string text;
  for (uint64_t extent : extents) {
    text += text.empty() ? "" : "x";
    text += extent >= 1 << 16 && std::has_single_bit(extent)
                ? "2^" + std::to_string(std::countr_zero(extent))
                : std::to_string(extent);
  }
  return text.append(" ").append(type);
}
