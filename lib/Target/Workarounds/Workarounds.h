// Ways round the faults of LLVM, most of them in its AMDGPU back end.

#ifndef KDSL_LIB_TARGET_WORKAROUNDS_WORKAROUNDS_H
#define KDSL_LIB_TARGET_WORKAROUNDS_WORKAROUNDS_H

#include "kdsl/Runtime/Chip.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
class Pass;
} // namespace llvm
namespace mlir {
class OpPassManager;
} // namespace mlir

namespace kdsl::target {

/// Those that a chip needs, but for any that `KDSL_SKIP_WORKAROUNDS` lists.
/// That is how the tests show that each is still needed.
class Workarounds {
public:
  explicit Workarounds(const Chip &chip);

  /// The value of `KDSL_SKIP_WORKAROUNDS`.
  static llvm::StringRef skipped();

  // These stand in the order of the pipeline.

  /// For a kernel in the kdsl dialect.
  void addPasses(mlir::OpPassManager &passes) const;
  /// What to switch off in the chip, each after a comma: ",-dot7-insts".
  std::string getFeatures() const;
  /// For the kernel's own code, before any library is linked.
  void rewriteBeforeOptimizer(llvm::Module &module) const;
  void rewriteAfterOptimizer(llvm::Module &module) const;
  /// Whether code generation must do without the pass `name`.
  bool leavesOut(llvm::StringRef name) const;
  /// What to run ahead of that pass.
  llvm::SmallVector<llvm::Pass *>
  createPassesBefore(llvm::StringRef name) const;

  struct Workaround;

private:
  void rewriteBefore(llvm::StringRef stage, llvm::Module &module) const;

  llvm::SmallVector<const Workaround *> applied;
};

} // namespace kdsl::target

#endif // KDSL_LIB_TARGET_WORKAROUNDS_WORKAROUNDS_H
