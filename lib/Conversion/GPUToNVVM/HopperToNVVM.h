// The ops of HopperOps.td: wgmma, TMA, mbarriers and warp specialisation.

#ifndef KDSL_CONVERSION_GPUTONVVM_HOPPERTONVVM_H
#define KDSL_CONVERSION_GPUTONVVM_HOPPERTONVVM_H

#include "kdsl/Conversion/KdslToLLVM.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace kdsl {

/// Gives kernels their parameter for tensor maps, and adds the ops' patterns.
void prepareHopper(mlir::Operation *module,
                   const mlir::LLVMTypeConverter &converter,
                   mlir::RewritePatternSet &patterns);

/// Completes the attributes of a converted kernel that has a copier.
void finishHopper(mlir::LLVM::LLVMFuncOp kernel);

} // namespace kdsl

#endif // KDSL_CONVERSION_GPUTONVVM_HOPPERTONVVM_H
