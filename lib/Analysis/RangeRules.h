// The bounds of an operation's result, from those of its operands.

#ifndef KDSL_LIB_ANALYSIS_RANGERULES_H
#define KDSL_LIB_ANALYSIS_RANGERULES_H

#include "kdsl/Analysis/Ranges.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/IR/InstrTypes.h"

namespace kdsl {

/// Whether the analysis has anything to say of such values.
inline bool hasBounds(mlir::Type type) {
  return mlir::isa<mlir::IntegerType, ir::PointerType>(type);
}

llvm::CmpInst::Predicate getLLVMPredicate(mlir::arith::CmpIOp comparison);

Bounds boundParameter(mlir::func::FuncOp kernel, unsigned index);

/// For an `op` of `kernel` that has one result and no regions.
Bounds boundResult(mlir::func::FuncOp kernel, mlir::Operation *op,
                   llvm::function_ref<Bounds(mlir::Value)> boundsOf);

} // namespace kdsl

#endif // KDSL_LIB_ANALYSIS_RANGERULES_H
