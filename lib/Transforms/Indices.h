// The meaning of an index in `kdsl.element`.

#ifndef KDSL_TRANSFORMS_INDICES_H
#define KDSL_TRANSFORMS_INDICES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"

namespace kdsl {

/// Whether -extent <= index < extent.
mlir::Value isInBounds(mlir::ImplicitLocOpBuilder &b, mlir::Value index,
                       mlir::Value extent);

/// `index`, counted from the end if it is negative.
mlir::Value wrapIndex(mlir::ImplicitLocOpBuilder &b, mlir::Value index,
                      mlir::Value extent);

/// Gives a range to each parameter that is an extent. That shows that a sum
/// such as `start + local_id`, where `start` is below an extent, does not wrap
/// round to a negative index.
void boundExtents(mlir::func::FuncOp kernel);

} // namespace kdsl

#endif // KDSL_TRANSFORMS_INDICES_H
