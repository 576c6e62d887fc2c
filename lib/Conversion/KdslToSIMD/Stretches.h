// Very long kernels as several functions.

#ifndef KDSL_CONVERSION_KDSLTOSIMD_STRETCHES_H
#define KDSL_CONVERSION_KDSLTOSIMD_STRETCHES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace kdsl::simd {

/// If `entry` has very many branches and loops, moves stretches of it to
/// functions of their own, since much of LLVM's work grows with the square of a
/// function's blocks. Inner loops of ordinary length stay whole.
void outlineStretches(mlir::func::FuncOp entry);

} // namespace kdsl::simd

#endif // KDSL_CONVERSION_KDSLTOSIMD_STRETCHES_H
