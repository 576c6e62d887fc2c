// Softmax, layer norm and RMS norm, as PyTorch's.
//
// The results have the type of float values, and are float64 for integers. They
// are computed in at least 32 bits. An output has the shape of its input, and
// is either the same array or does not overlap it.

#ifndef KDSL_ALGORITHMS_STATS_NORMALIZE_H
#define KDSL_ALGORITHMS_STATS_NORMALIZE_H

#include "kdsl/Plan/PlanBuilder.h"
#include "kdsl/Plan/Transform.h"

namespace kdsl {

KDSL_API void planSoftmax(PlanBuilder &builder, const Input &input,
                          const Output &output, const Axes &axes = -1);
KDSL_API AnyArray softmax(const Input &input, const Axes &axes = -1,
                          const OptionalStream &stream = {});

struct NormOptions {
  Axes axes = -1;
  /// Is added to the variance, or to the mean square.
  double epsilon = 1e-5;
  /// The result is `normalized * weight + bias`. Both are broadcast to the
  /// input.
  std::optional<AnyArray> weight = std::nullopt, bias = std::nullopt;
};

KDSL_API void planLayerNorm(PlanBuilder &builder, const Input &input,
                            const Output &output,
                            const NormOptions &options = {});
KDSL_API AnyArray layerNorm(const Input &input, const NormOptions &options = {},
                            const OptionalStream &stream = {});

KDSL_API void planRmsNorm(PlanBuilder &builder, const Input &input,
                          const Output &output,
                          const NormOptions &options = {});
KDSL_API AnyArray rmsNorm(const Input &input, const NormOptions &options = {},
                          const OptionalStream &stream = {});

} // namespace kdsl

#endif // KDSL_ALGORITHMS_STATS_NORMALIZE_H
