// The halves of `compile`, and what the families' halves share.

#ifndef KDSL_LIB_TARGET_PIPELINE_H
#define KDSL_LIB_TARGET_PIPELINE_H

#include "kdsl/Target/Compile.h"

#include "mlir/Pass/PassManager.h"

namespace kdsl::target {

/// Runs on `module` the passes that `populate` adds.
mlir::LogicalResult
runPasses(mlir::ModuleOp module,
          llvm::function_ref<void(mlir::OpPassManager &)> populate);

/// The text of one of MLIR's stages.
std::string printStage(mlir::ModuleOp module, const CompileOptions &options);

/// Takes a kernel from the passes that all targets share to `options.stage`,
/// and completes `kernel`.
mlir::LogicalResult compileForGpu(mlir::ModuleOp module, const Target &target,
                                  const CompileOptions &options,
                                  CompiledKernel &kernel);
mlir::LogicalResult compileForCpu(mlir::ModuleOp module, const Target &target,
                                  const CompileOptions &options,
                                  CompiledKernel &kernel);

/// The pass that gives functions their line tables.
std::unique_ptr<mlir::Pass> createLineTables(Vendor family);

} // namespace kdsl::target

#endif // KDSL_LIB_TARGET_PIPELINE_H
