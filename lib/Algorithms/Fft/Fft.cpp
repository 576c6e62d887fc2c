#include "kdsl/Algorithms/Fft/Fft.h"

#include "FftTiling.h"
#include "Roots.h"
#include "SpectrumType.h"
#include "kdsl/Algorithms/Primitives/Transpose.h"
#include "kdsl/Plan/Internal/Planning.h"

#include "kdsl/Plan/Internal/Call.h"
#include <bit>

using namespace kdsl;
using namespace kdsl::planning;

namespace {
/// The source or the sink of a transform, with the coordinates (row, position).
struct End {
  Accessor accessor;
  /// Whether neighbouring rows lie closer in memory than a row's elements.
  bool isInterleaved = false;

  /// Wraps it in `weighted_reader` or `weighted_writer` of bluestein.kdsl.
  End weighted(const char *factory, const AnyArray &weights) const {
    return {{Symbol::library("fft.bluestein", factory)(accessor.function),
             Operand::tuple({accessor.argument, weights})},
            isInterleaved};
  }
};

/// One launch: sub-FFTs of `length` over rows of `rowLength`. fft.kdsl explains
/// the other fields.
struct Pass {
  End source, sink;
  int64_t rowLength, length, span;
  Operand scales;
  std::vector<Operand> spectrum = {};
};

/// Transforms of `rows` rows.
struct Transforms {
  /// The results are multiplied by `scale`.
  void add(const End &source, const End &sink, int64_t length, bool inverse,
           double scale) const;

  PlanBuilder &builder;
  Type type;
  int64_t rows;

private:
  FftTiler tilerFor(const End &source, const End &sink, int64_t length) const {
    return {builder, type, length, {source.isInterleaved, sink.isInterleaved}};
  }
  AnyArray temporary(int64_t length, bool isInterleaved) const;
  void addPass(const FftTiler &tiler, const Pass &pass) const;
  void addBluestein(const End &source, const End &sink, int64_t length,
                    bool inverse, double scale) const;
};
} // namespace

static End reading(const Input &input, const Coordinates &coordinates) {
  return {input.reader(coordinates), runsAcross(input, coordinates)};
}

static End writing(const Output &output, const Coordinates &coordinates,
                   const Type &type) {
  return {output.writer(coordinates, type), runsAcross(output, coordinates)};
}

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

/// The twiddle factors between passes, for `make_two_level_lookup` of
/// twiddles.kdsl.
static AnyArray tabulatePassTwiddles(const Device &device, const Type &type,
                                     int64_t order) {
  int64_t base = 1LL << std::bit_width(uint64_t(order)) / 2;
  return tabulate(device, type, base + ceilDiv(order, base), [&](int64_t i) {
    return rootOfUnity(i < base ? i : (i - base) * base, order);
  });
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

void Transforms::addPass(const FftTiler &tiler, const Pass &pass) const {
  const End &source = pass.source, &sink = pass.sink;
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
                             {"tiling", describe(tiling, interleaved)}});

  const Device &device = builder.device();
  AnyArray stageTwiddles = tabulateStageTwiddles(device, type, tiling.radices);
  AnyArray passTwiddles =
      pass.span > 1
          ? tabulatePassTwiddles(device, type, pass.span * pass.length)
          : device.empty(type, 0);
  forEachGrid(builder, ceilDiv(rows * stride, tiling.fftsPerGroup),
              [&](int64_t first, int64_t grid) {
                builder.launch(kernel, grid, tiling.groupSize,
                               {source.accessor.argument,
                                sink.accessor.argument, uint64_t(rows),
                                stageTwiddles, passTwiddles,
                                Operand::tuple(pass.spectrum), pass.scales,
                                uint64_t(first)});
              });
}

/// Transforms rows as a convolution with a chirp: see bluestein.kdsl.
void Transforms::addBluestein(const End &source, const End &sink,
                              int64_t length, bool inverse,
                              double scale) const {
  const Device &device = builder.device();
  int64_t padded = tilerFor(source, sink, length).paddedLength();
  auto chirpAt = [&](int64_t j) {
    int64_t power = __int128(j) * j % (2 * length);
    return rootOfUnity(inverse ? -power : power, 2 * length);
  };
  AnyArray chirp = tabulate(device, type, length, chirpAt);
  // The spectrum includes the inverse FFT's factor of 1 / padded. Applied this
  // early, it keeps the intermediate sums from overflowing.
  AnyArray spectrum = tabulate(device, type, padded, [&](int64_t j) {
    int64_t distance = std::min(j, padded - j);
    return distance < length ? std::conj(chirpAt(distance)) / Root(padded)
                             : Root();
  });
  runOnce(device, {},
          [&](PlanBuilder &once) { planFft(once, spectrum, spectrum); });
  // The plan may run on a stream that does not wait for the default one.
  Stream(device).wait();

  End from = source.weighted("weighted_reader", chirp);
  End to = sink.weighted("weighted_writer", chirp);
  if (FftTiler tiler = tilerFor(from, to, padded); tiler.passes().size() == 1)
    return addPass(tiler, {from,
                           to,
                           padded,
                           padded,
                           /*span=*/1,
                           Operand::tuple({1.0, scale, -scale}),
                           {spectrum}});
  AnyArray middle = temporary(padded, source.isInterleaved);
  add(from, writing(middle, matrix, type), padded, /*inverse=*/false, 1);
  add(reading(middle, matrix).weighted("weighted_reader", spectrum), to, padded,
      /*inverse=*/true, scale);
}

void Transforms::add(const End &source, const End &sink, int64_t length,
                     bool inverse, double scale) const {
  FftTiler tiler = tilerFor(source, sink, length);
  std::vector<int64_t> passes = tiler.passes();
  if (passes.empty())
    return addBluestein(source, sink, length, inverse, scale);

  End from = source;
  double sign = inverse ? -1 : 1;
  int64_t span = 1;
  for (int64_t passLength : passes) {
    // An inverse FFT conjugates in its first pass, and again in its last.
    double inputSign = span == 1 ? sign : 1;
    if (span * passLength == length)
      return addPass(tiler, {from, sink, length, passLength, span,
                             Operand::tuple({inputSign, scale, sign * scale})});
    AnyArray next = temporary(length, source.isInterleaved);
    addPass(tiler, {from, writing(next, matrix, type), length, passLength, span,
                    Operand::tuple({inputSign, 1.0, 1.0})});
    from = reading(next, matrix);
    span *= passLength;
  }
}

Type planning::spectrumType(const Type &values) {
  if (!values.isScalar())
    rt::refuse("a Fourier transform needs numbers, not ", values.str());
  bool isSingle = values == ScalarKind::Complex64 ||
                  (isFloat(values.scalar()) && values.size() <= 4);
  return isSingle ? ScalarKind::Complex64 : ScalarKind::Complex128;
}

void kdsl::planFft(PlanBuilder &builder, const Input &input,
                   const Output &output, const FftOptions &options) {
  const Shape &shape = input.shape();
  requireShape("the output of the transform", output.shape(), shape);
  requireNoOverlap(builder, "an FFT", {input}, output, InPlace::Yes);
  Type type = spectrumType(input.type());
  std::vector<unsigned> axes = options.axes.split(shape.rank())[1];
  if (axes.empty() || shape.elements() == 0)
    return planCopy(builder, input.then(Transform::cast(type)), output);
  // Refuses a wrong output before anything is tabulated.
  output.writer(options.axes.split(shape.rank()), type);

  // The output holds the results between axes, unless it has transformations.
  AnyArray between = output.isPlain() || axes.size() == 1
                         ? output.arrays().front()
                         : builder.temporary(type, shape);
  for (unsigned axis : axes) {
    Input from = axis == axes.front() ? input : between;
    Output to = axis == axes.back() ? output : between;
    Coordinates coordinates = Axes(axis).split(shape.rank());
    sortByStride(from, coordinates[0]);
    int64_t length = shape[axis];
    builder.addTuned([&] {
      Transforms{builder, type, shape.elements() / length}.add(
          reading(from, coordinates), writing(to, coordinates, type), length,
          options.inverse, options.inverse ? 1.0 / length : 1);
    });
  }
}

namespace kdsl {
static void addFields(Call &call, FftOptions &options) {
  auto &[axes, inverse] = options;
  call.addAll(axes, inverse);
}
} // namespace kdsl

AnyArray kdsl::fft(const Input &input, const FftOptions &options,
                   const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const Input &input,
                     const FftOptions &options) {
    planFft(builder, input,
            builder.result(spectrumType(input.type()), input.shape()), options);
  };
  return callForResult(stream, addSteps, input, options);
}
