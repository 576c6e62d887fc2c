// Brings a factor into a form whose tiles are copied fast enough for the matrix
// cores. One that is misaligned, strided or transformed is first *packed*:
// copied to a temporary with aligned rows.

#ifndef KDSL_ALGORITHMS_LINALG_COREFACTOR_H
#define KDSL_ALGORITHMS_LINALG_COREFACTOR_H

#include "MatmulTiling.h"

namespace kdsl::planning {

class CoreFactor {
public:
  /// `input` has two axes or more.
  CoreFactor(const DeviceInfo &device, const Input &input, bool sumsOverLast);

  /// 0 if it is fast as it is.
  int64_t packedElements() const {
    return isFast ? 0 : input.shape().elements();
  }
  /// The array, with the axes of `batch` or else one, and its contiguous axis
  /// last. Without `mayPack`, only a transformed factor is packed.
  AnyArray prepare(PlanBuilder &builder, const Shape &batch, bool mayPack);

  /// Whether that last axis is the one that is summed over.
  bool isKLast;

private:
  AnyArray pack(PlanBuilder &builder);

  const Input &input;
  bool sumsOverLast, needsKLast, isFast;
};

/// Whether the cores save more than it costs to pack that many elements.
bool isWorthPacking(const ProductSize &size, int64_t elements);

} // namespace kdsl::planning

#endif // KDSL_ALGORITHMS_LINALG_COREFACTOR_H
