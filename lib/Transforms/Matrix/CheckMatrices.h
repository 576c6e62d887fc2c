// Refuses matrix code whose meaning would depend on who holds which element.

#ifndef KDSL_TRANSFORMS_MATRIX_CHECKMATRICES_H
#define KDSL_TRANSFORMS_MATRIX_CHECKMATRICES_H

#include "kdsl/Dialect/Ops.h"

namespace kdsl::matrix {

/// Reports the first such op in `kernel`, and fails.
mlir::LogicalResult checkMatrices(mlir::func::FuncOp kernel);

/// Whether items exit only all at once, if indices are not checked.
bool staysWhole(mlir::func::FuncOp kernel);

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_CHECKMATRICES_H
