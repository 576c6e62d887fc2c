// What differs between the GPU families, for the pipeline that they share.

#ifndef KDSL_TARGET_GPU_GPUVENDOR_H
#define KDSL_TARGET_GPU_GPUVENDOR_H

#include "../LLVM/LLVMCompiler.h"
#include "DeviceLibrary.h"
#include "kdsl/Target/Compile.h"

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"

namespace kdsl::target {

/// One family's share of compiling one kernel.
class GpuVendor {
public:
  virtual ~GpuVendor() = default;

  /// Whether the toolchain accepts `name` for a kernel.
  virtual bool isValidSymbol(llvm::StringRef name) const = 0;
  /// The widest wave that the hardware has. A kernel that asks for a wider one
  /// runs two of its lanes on each thread.
  virtual unsigned getMaxWaveSize() const = 0;
  /// Whether a launch has fewer than 2^32 items along each dimension.
  virtual bool hasWordIds() const = 0;
  /// Whether the target has `kdsl.lanes.write`, and reads with a fallback.
  virtual bool canWriteLanes() const = 0;
  /// What the output starts with, for whoever launches `kernel`.
  virtual std::string describeLaunch(mlir::Operation *kernel) const {
    return "";
  }
  /// The pass from `gpu` to the LLVM dialect.
  virtual std::unique_ptr<mlir::Pass> createLowering() const = 0;
  virtual mlir::LLVM::DIEmissionKind getLineTableKind() const = 0;
  virtual MachineDescription describeMachine() const = 0;
  virtual DeviceLibrary describeLibrary() const = 0;
  /// Settles what the module and its library leave open, before optimisation.
  virtual void configure(llvm::Module &module) const = 0;
  /// The `LateRewrite` that chooses instructions for reads between lanes.
  virtual void selectPermutes(llvm::Function &kernel,
                              FunctionAnalyses &analyses,
                              llvm::ArrayRef<int32_t> groupShape) const = 0;
  /// Gives assembly or the image, and the resources if the options ask for
  /// them. `kernel.output` has what `describeLaunch` gave.
  virtual mlir::LogicalResult emit(LLVMCompiler &compiler,
                                   mlir::Location location,
                                   CompiledKernel &kernel) const = 0;
};

} // namespace kdsl::target

#endif // KDSL_TARGET_GPU_GPUVENDOR_H
