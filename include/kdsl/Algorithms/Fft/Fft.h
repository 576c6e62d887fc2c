// Discrete Fourier transforms of any length.

#ifndef KDSL_ALGORITHMS_FFT_FFT_H
#define KDSL_ALGORITHMS_FFT_FFT_H

#include "kdsl/Plan/Axes.h"
#include "kdsl/Plan/PlanBuilder.h"
#include "kdsl/Plan/Transform.h"

namespace kdsl {

struct FftOptions {
  /// Each is transformed in turn. The rest are batch.
  Axes axes = -1;
  /// Has the other sign in its exponent, and divides by the length.
  bool inverse = false;
};

/// As `numpy.fft`. The results are complex64 for complex64 values and floats of
/// up to 32 bits, and otherwise complex128. `output` has the shape of `input`,
/// and is either the same array or does not overlap it.
KDSL_API void planFft(PlanBuilder &builder, const Input &input,
                      const Output &output, const FftOptions &options = {});

/// Queues a transform into a new array.
KDSL_API AnyArray fft(const Input &input, const FftOptions &options = {},
                      const OptionalStream &stream = {});

/// As `numpy.fft.rfft`: the first `n / 2 + 1` bins for `n` real values along
/// `axis`.
KDSL_API void planRfft(PlanBuilder &builder, const Input &input,
                       const Output &output, int axis = -1);
KDSL_API AnyArray rfft(const Input &input, int axis = -1,
                       const OptionalStream &stream = {});

/// As `numpy.fft.irfft`, whose `n` is the output's extent along `axis`.
KDSL_API void planIrfft(PlanBuilder &builder, const Input &input,
                        const Output &output, int axis = -1);
/// For `m` bins, `length` is by default `2 * (m - 1)`.
KDSL_API AnyArray irfft(const Input &input, std::optional<int64_t> length = {},
                        int axis = -1, const OptionalStream &stream = {});

} // namespace kdsl

#endif // KDSL_ALGORITHMS_FFT_FFT_H
