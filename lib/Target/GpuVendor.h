// What differs between the GPU families, for the pipeline that they share.

#ifndef KDSL_LIB_TARGET_GPUVENDOR_H
#define KDSL_LIB_TARGET_GPUVENDOR_H

#include "LLVMCompiler.h"
#include "kdsl/Conversion/Passes.h"
#include "kdsl/Target/Compile.h"

#include <vector>

namespace kdsl::target {

/// A vendor's math functions, as LLVM bitcode.
struct DeviceLibrary {
  MathLibrary kind;
  /// The environment variable that names the file, in place of `candidates`.
  const char *variable;
  /// The copy that came with kdsl, which is preferred if it is there.
  std::string installed;
  /// Where else the file may be, best first. One that our LLVM cannot read, as
  /// it is from a later LLVM, gives way to the next.
  std::vector<std::string> candidates;
  /// What the library is, and how to get it.
  llvm::StringRef title, advice;

  /// Adds `suffix` under the folder that `rootVariable` names, if it is set.
  void addCandidate(const char *rootVariable, const llvm::Twine &suffix);
  /// Names the copy that an installed kdsl has beside itself.
  void setInstalled(llvm::StringRef name);
  std::optional<std::string> find() const;
};

/// One family's share of compiling one kernel.
class GpuVendor {
public:
  virtual ~GpuVendor() = default;

  /// Whether the toolchain accepts `name` for a kernel.
  virtual bool isValidSymbol(llvm::StringRef name) const = 0;
  /// Whether the target has `kdsl.lanes.write`, and reads with a fallback.
  virtual bool canWriteLanes() const = 0;
  /// The pass from `gpu` to the LLVM dialect.
  virtual std::unique_ptr<mlir::Pass> createLowering() const = 0;
  virtual MachineDescription describeMachine() const = 0;
  virtual DeviceLibrary describeLibrary() const = 0;
  /// Settles what the module and its library leave open, before optimisation.
  virtual void configure(llvm::Module &module) const = 0;
  /// The `LateRewrite` that chooses instructions for reads between lanes.
  virtual void selectPermutes(llvm::Function &kernel,
                              FunctionAnalyses &analyses,
                              llvm::ArrayRef<int32_t> groupShape) const = 0;
  /// Gives assembly or the image, and the resources if the options ask for
  /// them.
  virtual mlir::LogicalResult emit(LLVMCompiler &compiler,
                                   mlir::Location location,
                                   CompiledKernel &kernel) const = 0;
};

std::unique_ptr<GpuVendor> createAMDGPUVendor(const Target &target,
                                              const CompileOptions &options,
                                              unsigned waveSize);
std::unique_ptr<GpuVendor> createNVPTXVendor(const Target &target,
                                             const CompileOptions &options);

/// What `ptxas` makes of `ptx`. Leaves `resources` alone if none is installed.
void measurePtx(llvm::StringRef ptx, unsigned capability, Resources &resources);

} // namespace kdsl::target

#endif // KDSL_LIB_TARGET_GPUVENDOR_H
