// Specialises a kernel for the types of its arguments.

#ifndef KDSL_FRONTEND_EVALUATOR_KERNEL_H
#define KDSL_FRONTEND_EVALUATOR_KERNEL_H

#include "../Semantics/Context.h"

#include "mlir/IR/BuiltinOps.h"

namespace kdsl::frontend {

mlir::OwningOpRef<mlir::ModuleOp>
emitKernel(Context &context, mlir::MLIRContext &irContext,
           const Function &kernel, StringRef symbol, ArrayRef<Type> types,
           const Chip &chip);

/// The type of what `callee` returns to a kernel. The code is thrown away.
Type inferResult(Context &context, mlir::MLIRContext &irContext,
                 const Value &callee, ArrayRef<Type> types);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_EVALUATOR_KERNEL_H
