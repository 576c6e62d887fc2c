#include "Transforms.h"

#include "Roots.h"
#include "kdsl/Algorithms/Fft/Fft.h"
#include "kdsl/Plan/Internal/Map.h"

#include <map>

using namespace kdsl;
using namespace kdsl::planning;

/// The twiddle factors between stages, for `run_stages` of stockham.kdsl.
static AnyArray tabulateStageTwiddles(const Device &device, const Type &type,
                                      const std::vector<int64_t> &radices) {
  std::vector<Root> roots;
  int64_t span = 1;
  for (int64_t radix : radices) {
    for (int64_t power = 1; span > 1 && power < radix; power *= 2)
      for (int64_t j = 0; j < span; ++j)
        roots.push_back(rootOfUnity(j * power, span * radix));
    span *= radix;
  }
  return tabulate(device, type, roots.size(),
                  [&](int64_t i) { return roots[i]; });
}

static Symbol describe(const FftTiling &tiling, Interleaving interleaved) {
  return Symbol::library("fft.stockham", "Tiling")
      .with({{"group_size", tiling.groupSize},
             {"ffts_per_group", tiling.fftsPerGroup},
             {"pitch", tiling.pitch},
             {"is_source_interleaved", interleaved.source},
             {"is_sink_interleaved", interleaved.sink}});
}

AnyArray Transforms::temporary(int64_t length, bool isInterleaved) const {
  return isInterleaved
             ? builder.temporary(type, {length, rows}).transpose({1, 0})
             : builder.temporary(type, {rows, length});
}

void Transforms::addCpuPass(const FftPass &pass) const {
  std::map<int64_t, int64_t> stages;
  for (int64_t radix : FftTiler::cpuRadices(pass.length))
    ++stages[radix];
  // Powers of two then share a kernel.
  if (pass.length % 2 == 0)
    stages.insert({{2, 0}, {4, 0}});
  std::vector<Symbol> radices;
  std::vector<Operand> repeats;
  for (auto [radix, count] : stages) {
    radices.emplace_back(radix);
    repeats.emplace_back(count);
  }
  // The lanes take the coordinate that is closest in memory, if it fills them.
  Shape counts = {rows, pass.rowLength / pass.length / pass.span, pass.span};
  int inRow = pass.span > 1 ? 2 : 1;
  std::array closest =
      pass.source.isInterleaved ? std::array{0, inRow} : std::array{inRow, 0};
  int along = std::ranges::max(
      closest, {}, [&](int k) { return std::min(counts[k], cpuLanes); });
  int64_t groups =
      counts.elements() / counts[along] * ceilDiv(counts[along], cpuLanes);

  const Device &device = builder.device();
  int64_t order = pass.span * pass.length;
  builder.launch(Symbol::library("fft.cpu_fft", "make_pass")(
                     pass.source.accessor.function, pass.sink.accessor.function,
                     type, Symbol::tuple(radices), FftTiler::longestOnCpu,
                     along),
                 gridFor(builder, groups), cpuLanes,
                 {pass.source.accessor.argument, pass.sink.accessor.argument,
                  Operand::tuple(counts), Operand::tuple(repeats),
                  tabulatePowers(device, type, pass.length, 1, pass.length),
                  Operand::tuple({tabulateTwoLevels(device, type, order),
                                  twoLevelBase(order)}),
                  pass.scales});
}

void Transforms::addPass(const FftTiler &tiler, const FftPass &pass) const {
  if (tiler.isForCpu())
    return addCpuPass(pass);
  const FftEnd &source = pass.source, &sink = pass.sink;
  int64_t stride = pass.rowLength / pass.length;
  Interleaving interleaved = {source.isInterleaved || stride > 1,
                              sink.isInterleaved || pass.span > 1};
  FftTiling tiling = tiler.tile(pass.length, interleaved);
  // Refuses limits that even the smallest tile exceeds.
  fitGroupSize(builder, 1, [&](int64_t) {
    return tiling.fftsPerGroup * tiling.pitch * type.size();
  });
  Symbol thisPass =
      Symbol::library("fft.fft", "Pass")
          .with({{"stride", stride},
                 {"span", pass.span},
                 {"is_row_fastest", source.isInterleaved && stride > 1}});
  Symbol kernel = Symbol::library("fft.fft", "make_pass")
                      .with({{"load", source.accessor.function},
                             {"store", sink.accessor.function},
                             {"dtype", type},
                             {"this_pass", thisPass},
                             {"radices", Symbol::tuple({tiling.radices.begin(),
                                                        tiling.radices.end()})},
                             {"tiling", describe(tiling, interleaved)},
                             {"finish", pass.finish}});

  const Device &device = builder.device();
  AnyArray stageTwiddles = tabulateStageTwiddles(device, type, tiling.radices);
  AnyArray passTwiddles =
      pass.span > 1 ? tabulateTwoLevels(device, type, pass.span * pass.length)
                    : device.empty(type, 0);
  forEachGrid(builder, ceilDiv(rows * stride, tiling.fftsPerGroup),
              [&](int64_t first, int64_t grid) {
                builder.launch(kernel, grid, tiling.groupSize,
                               {source.accessor.argument,
                                sink.accessor.argument, uint64_t(rows),
                                stageTwiddles, passTwiddles,
                                Operand::tuple(pass.tables), pass.scales,
                                uint64_t(first)});
              });
}

static Symbol bluestein(const char *name) {
  return Symbol::library("fft.bluestein", name);
}

/// Transforms rows as a convolution with a chirp: see bluestein.kdsl.
void Transforms::addBluestein(const FftEnd &source, const FftEnd &sink,
                              int64_t length, bool inverse,
                              double scale) const {
  const Device &device = builder.device();
  int64_t padded = tilerFor(source, sink, length).paddedLength();
  Roots roots(2 * length);
  auto chirpAt = [&](int64_t j) {
    Root root = roots[int64_t(__int128(j) * j % (2 * length))];
    return inverse ? std::conj(root) : root;
  };
  AnyArray chirp = tabulate(device, type, length, chirpAt);
  // The spectrum includes the inverse FFT's factor of 1 / padded. Applied this
  // early, it keeps the intermediate sums from overflowing.
  AnyArray spectrum = tabulate(device, type, padded, [&](int64_t j) {
    int64_t distance = std::min(j, padded - j);
    return distance < length
               ? std::conj(chirpAt(distance)) / Root::value_type(padded)
               : Root();
  });
  runOnce(device, {},
          [&](PlanBuilder &once) { planFft(once, spectrum, spectrum); });
  // The plan may run on a stream that does not wait for the default one.
  Stream(device).wait();

  FftTiler tiler = tilerFor(source, sink, padded);
  // In a single pass, the compiler can leave out the work for the upper half.
  int64_t most = tiler.canFuse() ? (padded + 1) / 2 : 0;
  FftEnd from = source.wrapped(bluestein("weighted_reader"), chirp, most);
  FftEnd to = sink.wrapped(bluestein("weighted_writer"), chirp, most);
  if (tiler.canFuse())
    return addPass(tiler, {from,
                           to,
                           padded,
                           padded,
                           /*span=*/1,
                           Operand::tuple({1.0, scale, -scale}),
                           "convolve",
                           {spectrum}});
  AnyArray middle = temporary(padded, source.isInterleaved);
  add(from, FftEnd::writing(middle, matrix, type), padded, /*inverse=*/false,
      1);
  add(FftEnd::reading(middle, matrix)
          .wrapped(bluestein("weighted_reader"), spectrum),
      to, padded,
      /*inverse=*/true, scale);
}

void Transforms::add(const FftEnd &source, const FftEnd &sink, int64_t length,
                     bool inverse, double scale) const {
  FftTiler tiler = tilerFor(source, sink, length);
  std::vector<int64_t> passes = tiler.passes();
  if (passes.empty())
    return addBluestein(source, sink, length, inverse, scale);

  FftEnd from = source;
  double sign = inverse ? -1 : 1;
  int64_t span = 1;
  for (int64_t passLength : passes) {
    // An inverse FFT conjugates in its first pass, and again in its last.
    double inputSign = span == 1 ? sign : 1;
    if (span * passLength == length)
      return addPass(tiler, {from, sink, length, passLength, span,
                             Operand::tuple({inputSign, scale, sign * scale})});
    AnyArray next = temporary(length, source.isInterleaved);
    addPass(tiler, {from, FftEnd::writing(next, matrix, type), length,
                    passLength, span, Operand::tuple({inputSign, 1.0, 1.0})});
    from = FftEnd::reading(next, matrix);
    span *= passLength;
  }
}

void Transforms::addReal(const FftEnd &source, const FftEnd &sink,
                         int64_t length) const {
  AnyArray roots = tabulateTwoLevels(builder.device(), type, 2 * length);
  if (FftTiler tiler = tilerFor(source, sink, length); tiler.canFuse())
    return addPass(tiler, {source,
                           sink,
                           length,
                           length,
                           /*span=*/1,
                           Operand::tuple({1.0, 1.0, 1.0}),
                           "untangle",
                           {roots}});
  AnyArray spectrum = temporary(length, /*isInterleaved=*/false);
  add(source, FftEnd::writing(spectrum, matrix, type), length,
      /*inverse=*/false, 1);
  FftEnd bins =
      FftEnd::reading(spectrum, matrix)
          .wrapped(Symbol::library("fft.real", "untangled"),
                   Operand::tuple({length, roots, twoLevelBase(2 * length)}));
  addMap(builder, bins.accessor, sink.accessor, rows, length + 1);
}
