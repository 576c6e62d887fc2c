// Attributes that state what holds of every launch of a kernel. Ranges,
// alignments and aliasing of parameters are in LLVM's own attributes.

#ifndef KDSL_DIALECT_PROMISES_H
#define KDSL_DIALECT_PROMISES_H

#include "kdsl/Dialect/Ops.h"

namespace kdsl::ir {

/// On a kernel: the three sides of its groups.
inline constexpr llvm::StringRef groupShapeName = "kdsl.group_shape";
/// On a kernel: a launch has fewer than 2^31 items along each dimension, and
/// the elements of each array are fewer than 2^31 places apart.
inline constexpr llvm::StringRef smallLaunchName = "kdsl.small_launch";
/// On a kernel: a launch has fewer than 2^32 items along each dimension.
inline constexpr llvm::StringRef wordIdsName = "kdsl.word_ids";
/// On an integer parameter: a power of two that divides it.
inline constexpr llvm::StringRef multipleName = "kdsl.multiple_of";
/// On a load or a store: a power of two that divides its address.
inline constexpr llvm::StringRef alignmentName = "kdsl.alignment";

inline std::optional<unsigned> getGroupSide(mlir::Operation *kernel,
                                            Dimension dimension) {
  if (auto shape =
          kernel->getAttrOfType<mlir::DenseI32ArrayAttr>(groupShapeName))
    return shape[llvm::to_underlying(dimension)];
  return std::nullopt;
}

} // namespace kdsl::ir

#endif // KDSL_DIALECT_PROMISES_H
