#include "kdsl/Algorithms/Fft/Fft.h"

#include "SpectrumType.h"
#include "Transforms.h"
#include "kdsl/Algorithms/Primitives/Transpose.h"
#include "kdsl/Plan/Internal/Call.h"

using namespace kdsl;
using namespace kdsl::planning;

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
          FftEnd::reading(from, coordinates),
          FftEnd::writing(to, coordinates, type), length, options.inverse,
          options.inverse ? 1.0 / length : 1);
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
