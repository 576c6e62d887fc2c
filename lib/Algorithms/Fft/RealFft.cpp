// Transforms of real sequences, as complex ones. real.kdsl has the method.

#include "kdsl/Algorithms/Fft/Fft.h"

#include "SpectrumType.h"
#include "kdsl/Algorithms/Primitives/Transpose.h"
#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Map.h"

using namespace kdsl;
using namespace kdsl::planning;

static unsigned axisOf(const Input &input, int axis) {
  return Axes(axis).split(input.shape().rank())[1][0];
}

static void requireLength(int64_t length) {
  if (length < 1)
    rt::refuse("a real Fourier transform needs a length of at least 1, not ",
               length);
}

static std::vector<AnyArray> evenAndOdd(const AnyArray &array, unsigned axis) {
  return {array.slice(axis, {.start = 0, .step = 2}),
          array.slice(axis, {.start = 1, .step = 2})};
}

/// Sets each element of `output` to what `source` gives for (row, bin).
static void addBins(PlanBuilder &builder, const Accessor &source,
                    const Output &output, const Coordinates &coordinates,
                    const Type &type) {
  addMap(builder, source, output.writer(coordinates, type),
         extentsOf(output.shape(), coordinates[0]).elements(),
         output.shape()[coordinates[1][0]]);
}

static Shape spectrumShape(const Input &input, int axis) {
  unsigned own = axisOf(input, axis);
  return withExtent(input.shape(), own, input.shape()[own] / 2 + 1);
}

void kdsl::planRfft(PlanBuilder &builder, const Input &input,
                    const Output &output, int axis) {
  Type type = spectrumType(input.type()), real = partOf(type.scalar());
  if (isComplex(input.type().scalar()))
    rt::refuse("rfft takes real numbers, not ", input.type().str());
  const Shape &shape = input.shape();
  unsigned own = axisOf(input, axis);
  int64_t length = shape[own];
  requireLength(length);
  requireShape("the output of the transform", output.shape(),
               spectrumShape(input, axis));
  requireNoOverlap(builder, "an FFT", {input}, output);

  Coordinates coordinates = Axes(own).split(shape.rank());
  AnyArray spectrum = builder.temporary(
      type, withExtent(shape, own, length % 2 ? length : length / 2));
  Accessor bins = Input(spectrum).reader(coordinates);
  if (length % 2) {
    planFft(builder, input, spectrum, {own});
    return addBins(builder, bins, output, coordinates, type);
  }
  AnyArray values = input.arrays().front();
  if (!input.isPlain())
    planCopy(builder, input.then(Transform::cast(real)),
             values = builder.temporary(real, shape));
  planFft(builder,
          Input::zip(evenAndOdd(values, own))
              .then({Symbol::library("fft.real", "joined")(type)}),
          spectrum, {own});
  addBins(builder,
          {Symbol::library("fft.real", "untangled")(bins.function),
           Operand::tuple({bins.argument, length})},
          output, coordinates, type);
}

void kdsl::planIrfft(PlanBuilder &builder, const Input &input,
                     const Output &output, int axis) {
  Type type = spectrumType(input.type()), real = partOf(type.scalar());
  const Shape &shape = input.shape();
  unsigned own = axisOf(input, axis);
  int64_t length =
      output.shape().rank() == shape.rank() ? output.shape()[own] : 1;
  requireShape("the output of the transform", output.shape(),
               withExtent(shape, own, length));
  requireLength(length);
  requireLength(shape[own]);
  requireNoOverlap(builder, "an FFT", {input}, output);

  Coordinates coordinates = Axes(own).split(shape.rank());
  Accessor bins = input.then(Transform::cast(type)).reader(coordinates);
  AnyArray spectrum = builder.temporary(
      type, withExtent(shape, own, length % 2 ? length : length / 2));
  addBins(builder,
          {Symbol::library("fft.real",
                           length % 2 ? "mirrored" : "tangled")(bins.function),
           Operand::tuple({bins.argument, length, shape[own]})},
          spectrum, coordinates, type);
  FftOptions inverse = {own, true};
  if (length % 2)
    return planFft(builder, spectrum, output.after(Transform::real()), inverse);
  bool isDirect = output.isPlain() && output.arrays().front().element() == real;
  AnyArray values = isDirect ? output.arrays().front()
                             : builder.temporary(real, output.shape());
  planFft(
      builder, spectrum,
      Output::unzip(evenAndOdd(values, own)).after(Transform::splitComplex()),
      inverse);
  if (!isDirect)
    planCopy(builder, values, output);
}

AnyArray kdsl::rfft(const Input &input, int axis,
                    const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const Input &input, int axis) {
    planRfft(
        builder, input,
        builder.result(spectrumType(input.type()), spectrumShape(input, axis)),
        axis);
  };
  return callForResult(stream, addSteps, input, axis);
}

AnyArray kdsl::irfft(const Input &input, std::optional<int64_t> length,
                     int axis, const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const Input &input, int64_t length,
                     int axis) {
    requireLength(length);
    Shape shape = withExtent(input.shape(), axisOf(input, axis), length);
    planIrfft(
        builder, input,
        builder.result(partOf(spectrumType(input.type()).scalar()), shape),
        axis);
  };
  return callForResult(
      stream, addSteps, input,
      length.value_or(2 * (input.shape()[axisOf(input, axis)] - 1)), axis);
}
