#include "kdsl/Algorithms/Fft.h"

#include "Planning.h"
#include "Roots.h"
#include "kdsl/Algorithms/Transpose.h"

#include <bit>

using namespace kdsl;
using namespace kdsl::planning;

/// The largest radix of fft.kdsl.
static constexpr int64_t largestPrime = 13;
/// A step over a longer row has at most this radix, so that a tile holds enough
/// neighbouring sets to read and write whole cache lines.
static constexpr int64_t largestPartialRadix = 256;

namespace {
/// One end of a transform, as (row, position).
struct End {
  Accessor accessor;
  /// Whether neighbouring rows lie closer in memory than a row's elements.
  bool isAcross = false;

  End weighted(const char *factory, const AnyArray &weights) const {
    return {{Symbol::library("fft", factory)(accessor.function),
             Operand::tuple({accessor.argument, weights})},
            isAcross};
  }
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
  int64_t tileBytes(int64_t radix, int64_t together) const {
    return together * ((radix + radix / 16) | 1) * type.size();
  }
  std::vector<int64_t> chooseRadices(int64_t length) const;
  void addStep(const End &source, const End &sink, int64_t length,
               int64_t radix, int64_t done, const Operand &factors) const;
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

/// One radix for each launch. Empty if the length has too large a prime factor.
std::vector<int64_t> Transforms::chooseRadices(int64_t length) const {
  int64_t rest = length;
  for (int64_t factor = 2; factor <= largestPrime; ++factor)
    while (rest % factor == 0)
      rest /= factor;
  if (rest != 1)
    return {};

  // An item holds up to 128 bytes of a tile in registers.
  int64_t groupSize = fitGroupSize(builder, 256, [](int64_t) { return 0; });
  int64_t most = std::max<int64_t>(groupSize * 128 / type.size(), 2);
  while (most > 2 && tileBytes(most, 1) > builder.limits().sharedBytes)
    most /= 2;
  if (length <= most)
    return {length};
  std::vector<int64_t> radices;
  for (rest = length; rest > 1; rest /= radices.back()) {
    int64_t radix = std::min(most, largestPartialRadix);
    while (rest % radix)
      --radix;
    if (radix == 1)
      return {};
    radices.push_back(radix);
  }
  return radices;
}

void Transforms::addStep(const End &source, const End &sink, int64_t length,
                         int64_t radix, int64_t done,
                         const Operand &factors) const {
  int64_t groupSize =
      fitGroupSize(builder, 256, [&](int64_t) { return tileBytes(radix, 1); });
  int64_t together = std::bit_floor(
      std::max<uint64_t>(groupSize * 64 / type.size() / radix, 1));
  while (tileBytes(radix, together) > builder.limits().sharedBytes)
    together /= 2;
  // The CPU's code grows with what each item does, and its groups cost nothing.
  if (isCpu(builder))
    groupSize = fitGroupSize(builder, std::min<int64_t>(1024, together * radix),
                             [](int64_t) { return 0; });

  // Two short tables stand for one as long as the row.
  int64_t order = done > 1 ? done * radix : 1;
  int64_t bits = std::bit_width(uint64_t(order)) / 2;
  const Device &device = builder.device();
  Operand turns = Operand::tuple(
      {tabulatePowers(device, type, ceilDiv(order, 1LL << bits), 1LL << bits,
                      order),
       tabulatePowers(device, type, 1LL << bits, 1, order), bits});

  bool isWhole = radix == length;
  Symbol across = Symbol::tuple(
      {isWhole ? source.isAcross : true, isWhole ? sink.isAcross : done > 1});
  Symbol kernel = Symbol::library("fft", "make_step")(
      source.accessor.function, sink.accessor.function, type, radix, isWhole,
      across, together, groupSize);
  Shape sizes = {rows, length / radix, done};
  AnyArray roots = tabulatePowers(device, type, radix, 1, radix);
  forEachGrid(builder, ceilDiv(rows * sizes[1], together),
              [&](int64_t first, int64_t grid) {
                builder.launch(kernel, grid, groupSize,
                               {source.accessor.argument,
                                sink.accessor.argument, Operand::tuple(sizes),
                                roots, turns, factors, first});
              });
}

/// Since `2 j k = j^2 + k^2 - (k - j)^2`, a transform is a convolution with a
/// chirp, and that can be padded to a power of two.
void Transforms::addBluestein(const End &source, const End &sink,
                              int64_t length, bool inverse,
                              double scale) const {
  const Device &device = builder.device();
  int64_t padded = std::bit_ceil(uint64_t(2 * length - 1));
  auto chirpAt = [&](int64_t j) {
    int64_t power = __int128(j) * j % (2 * length);
    return rootOfUnity(inverse ? -power : power, 2 * length);
  };
  AnyArray chirp = tabulate(device, type, length, chirpAt);
  AnyArray spectrum = tabulate(device, type, padded, [&](int64_t j) {
    int64_t distance = std::min(j, padded - j);
    return distance < length ? std::conj(chirpAt(distance)) : Root();
  });
  runOnce(device, {},
          [&](PlanBuilder &once) { planFft(once, spectrum, spectrum); });

  AnyArray middle = builder.temporary(type, {rows, padded});
  add(source.weighted("weighted_reader", chirp), writing(middle, matrix, type),
      padded, /*inverse=*/false, 1);
  add(reading(middle, matrix).weighted("weighted_reader", spectrum),
      sink.weighted("weighted_writer", chirp), padded, /*inverse=*/true,
      scale / padded);
}

void Transforms::add(const End &source, const End &sink, int64_t length,
                     bool inverse, double scale) const {
  std::vector<int64_t> radices = chooseRadices(length);
  if (radices.empty())
    return addBluestein(source, sink, length, inverse, scale);

  End from = source;
  double sign = inverse ? -1 : 1;
  int64_t done = 1;
  for (int64_t radix : radices) {
    double first = done == 1 ? sign : 1;
    if (done * radix == length)
      return addStep(from, sink, length, radix, done,
                     Operand::tuple({first, scale, sign * scale}));
    AnyArray next = builder.temporary(type, {rows, length});
    addStep(from, writing(next, matrix, type), length, radix, done,
            Operand::tuple({first, 1.0, 1.0}));
    from = reading(next, matrix);
    done *= radix;
  }
}

static Type resultType(const Type &values) {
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
  Type type = resultType(input.type());
  std::vector<unsigned> axes = options.axes.split(shape.rank())[1];
  if (axes.empty() || shape.elements() == 0)
    return planCopy(builder, input.then(Transform::cast(type)), output);
  // Refuses a wrong output before anything is tabulated.
  output.writer(options.axes.split(shape.rank()), type);

  // Between axes, values rest in the output if it can hold them as they are.
  AnyArray between = output.isPlain() || axes.size() == 1
                         ? output.arrays().front()
                         : builder.temporary(type, shape);
  for (unsigned axis : axes) {
    Input from = axis == axes.front() ? input : between;
    Output to = axis == axes.back() ? output : between;
    Coordinates coordinates = Axes(axis).split(shape.rank());
    sortByStride(from, coordinates[0]);
    int64_t length = shape[axis];
    Transforms{builder, type, shape.elements() / length}.add(
        reading(from, coordinates), writing(to, coordinates, type), length,
        options.inverse, options.inverse ? 1.0 / length : 1);
  }
}

AnyArray kdsl::fft(const Input &input, const FftOptions &options,
                   const OptionalStream &stream) {
  AnyArray output =
      deviceOf(input).empty(resultType(input.type()), input.shape());
  runOnce(output.device(), stream, [&](PlanBuilder &builder) {
    planFft(builder, input, output, options);
  });
  return output;
}
