#ifndef KDSL_JIT_COMPILER_H
#define KDSL_JIT_COMPILER_H

#include "LargeStack.h"
#include "kdsl/Frontend/Program.h"
#include "kdsl/JIT/Module.h"
#include "kdsl/Target/Compile.h"

#include "llvm/ADT/StringSet.h"

#include <mutex>

namespace kdsl::jit {

/// How code for one device may differ from other code for its target.
struct Variant {
  Variant() = default;
  explicit Variant(const DeviceInfo &device, LaunchFacts facts = {})
      : maxCodeObjectVersion(device.maxCodeObjectVersion),
        isChecked(device.checks), facts(std::move(facts)) {}
  bool operator==(const Variant &) const = default;

  unsigned maxCodeObjectVersion = DeviceInfo().maxCodeObjectVersion;
  bool isChecked = false;
  /// Whatever the module's options say.
  bool hasLineTables = false;
  LaunchFacts facts;
};

struct Compilation {
  /// Its code is the output of the stage that was asked for.
  KernelImage image;
  Resources resources;
};

/// Takes the kernels of one source through the front end and the back end. Any
/// thread may call: the front end serves one at a time, the back end many.
class Compiler {
public:
  Compiler(std::string_view name, const SourceText &source,
           const ModuleOptions &options);
  ~Compiler();

  /// Calls `work` with the program, on a large enough stack.
  template <typename Work>
  auto withProgram(Work work) {
    std::scoped_lock lock(mutex);
    return onLargeStack([&] { return work(*program); });
  }

  Compilation compile(const frontend::KernelDefinition &kernel,
                      std::span<const Type> types, std::string_view targetName,
                      Stage stage, bool wantResources = false,
                      const Variant &variant = {});

  Type resultType(const Constant &function, const std::vector<Type> &arguments);

  std::vector<Diagnostic> warnings();
  /// Two compilations at once would then mix their lines.
  bool printsProgress() const { return timesPasses || moduleOptions.printIR; }

private:
  Compilation run(const frontend::KernelDefinition &kernel,
                  std::span<const Type> types, const target::Target &target,
                  const target::CompileOptions &options);
  /// Runs the back end, which adds to `diagnostics`.
  Compilation generateCode(mlir::ModuleOp module,
                           std::vector<KernelImage::Parameter> parameters,
                           const target::Target &target,
                           const target::CompileOptions &options,
                           std::vector<Diagnostic> &diagnostics);
  /// The caller holds `mutex`.
  void keepWarnings(std::vector<Diagnostic> diagnostics);

  const target::CompileOptions moduleOptions;
  const bool timesPasses;

  /// Guards all that follows.
  std::mutex mutex;
  std::unique_ptr<frontend::Program> program;
  std::vector<Diagnostic> keptWarnings;
  llvm::StringSet<> warningTexts;
};

} // namespace kdsl::jit

#endif // KDSL_JIT_COMPILER_H
