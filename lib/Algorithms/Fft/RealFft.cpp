// Transforms of real sequences, as complex ones. real.kdsl has the method.

#include "kdsl/Algorithms/Fft/Fft.h"

#include "Roots.h"
#include "SpectrumType.h"
#include "Transforms.h"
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

/// A view of each two neighbours along `axis` as a complex number, if they lie
/// in memory as one does.
static std::optional<AnyArray> asComplex(const AnyArray &array, unsigned axis,
                                         const Type &type) {
  Shape strides = array.strides();
  if (array.element() != partOf(type.scalar()) || strides[axis] != 1 ||
      array.address() % type.size() || array.offset() % 2)
    return std::nullopt;
  for (unsigned other = 0; other < array.rank(); ++other) {
    if (other != axis && array.shape()[other] > 1 && strides[other] % 2)
      return std::nullopt;
    strides[other] /= other == axis ? 1 : 2;
  }
  return AnyArray(array.buffer(), type,
                  withExtent(array.shape(), axis, array.shape()[axis] / 2),
                  strides, array.offset() / 2);
}

static Symbol wrapper(const char *name) {
  return Symbol::library("fft.real", name);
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
  FftEnd sink = FftEnd::writing(output, coordinates, type);
  Transforms transforms = {builder, type, shape.elements() / length};
  if (transforms.rows == 0)
    return;
  if (length % 2)
    return builder.addTuned([&] {
      transforms.add(FftEnd::reading(input, coordinates),
                     sink.wrapped(wrapper("first_bins"), length / 2 + 1),
                     length, /*inverse=*/false, 1);
    });
  AnyArray values = input.arrays().front();
  if (!input.isPlain())
    planCopy(builder, input.then(Transform::cast(real)),
             values = builder.temporary(real, shape));
  std::optional<AnyArray> view = asComplex(values, own, type);
  Input pairs =
      view
          ? Input(*view)
          : Input::zip(evenAndOdd(values, own)).then({wrapper("joined")(type)});
  builder.addTuned([&] {
    transforms.addReal(FftEnd::reading(pairs, coordinates), sink, length / 2);
  });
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
  FftEnd bins = FftEnd::reading(input.then(Transform::cast(type)), coordinates);
  int64_t given = shape[own], half = length / 2;
  auto addInverse = [&](const FftEnd &source, const Output &to,
                        int64_t points) {
    FftEnd sink = FftEnd::writing(to, coordinates, type);
    if (shape.elements())
      builder.addTuned([&] {
        Transforms{builder, type, shape.elements() / given}.add(
            source, sink, points, /*inverse=*/true, 1.0 / points);
      });
  };
  if (length % 2)
    return addInverse(
        bins.wrapped(wrapper("mirrored"), Operand::tuple(Shape(length, given))),
        output.after(Transform::real()), length);
  bool isDirect = output.isPlain() && output.arrays().front().element() == real;
  AnyArray values = isDirect ? output.arrays().front()
                             : builder.temporary(real, output.shape());
  std::optional<AnyArray> view = asComplex(values, own, type);
  addInverse(bins.wrapped(wrapper("tangled"),
                          Operand::tuple({half, given,
                                          tabulateTwoLevels(builder.device(),
                                                            type, length),
                                          twoLevelBase(length)}),
                          given <= half),
             view ? Output(*view)
                  : Output::unzip(evenAndOdd(values, own))
                        .after(Transform::splitComplex()),
             half);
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
