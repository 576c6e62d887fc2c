// The front end: from source files to kernels in the kdsl dialect.

#ifndef KDSL_FRONTEND_PROGRAM_H
#define KDSL_FRONTEND_PROGRAM_H

#include "kdsl/Frontend/Diagnostics.h"
#include "kdsl/Frontend/Sources/SourceProvider.h"
#include "kdsl/Runtime/Chip.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"

namespace kdsl::frontend {

struct Function;
class Session;

struct ProgramOptions {
  /// Searched for imports, after the importer's own folder.
  std::vector<std::string> includeDirectories;
  /// Module-level constants of the main file, and expressions to replace them.
  std::vector<std::pair<std::string, std::string>> definitions;
  /// Gives the imports, but for the library's.
  std::shared_ptr<const SourceProvider> sources = SourceProvider::disk();
};

/// A kernel that a program defines, not yet specialised.
struct KernelDefinition {
  struct Parameter {
    std::string name;
    /// From an annotation or a signature.
    std::optional<Type> type;
  };
  /// The global that names it, or else the name in its `def`.
  std::string symbol;
  std::vector<Parameter> parameters;
  /// Identifies the kernel, and lives as long as the program.
  const Function *function = nullptr;
  /// From the decorator, or 0.
  unsigned groupSize = 0, maxGroupSize = 0;
};

/// A source file with its imports, whose module-level code has run.
///
/// Every member throws kdsl::Error, which carries the diagnostics where there
/// are any. One thread at a time may use a program, and needs `stackBytes` of
/// stack for the deepest source that the limits allow.
class Program {
public:
  static constexpr size_t stackBytes = 256 << 20;

  /// `file` names `source` in messages, and imports are looked for beside it.
  Program(llvm::StringRef file, const SourceText &source,
          ProgramOptions options);
  ~Program();

  /// The syntax tree of `text`, for `--emit ast`. Nothing is evaluated.
  static std::string printSyntax(llvm::StringRef file, llvm::StringRef text);

  /// The name and the text of the main file, and of each that has been imported
  /// so far, but for the library's.
  llvm::ArrayRef<std::pair<std::string, std::string>> files() const;

  /// The kernels that the main file defines or makes, in order.
  std::vector<KernelDefinition> kernels();
  /// The kernel that the global `name` holds, which may be an imported one.
  KernelDefinition kernel(llvm::StringRef name);
  /// Calls a factory, and gives the kernel or the tuple of kernels it returns.
  std::vector<KernelDefinition> callFactory(llvm::StringRef name,
                                            llvm::ArrayRef<Constant> arguments);
  /// The kernel that `constant` evaluates to.
  KernelDefinition kernelOf(const Constant &constant);
  /// The type that `function` returns in device code, for arguments of `types`.
  Type resultType(mlir::MLIRContext &context, const Constant &function,
                  llvm::ArrayRef<Type> types);

  /// Reads a list of types, such as "float32[::1], int64", in which the main
  /// file's records may be named.
  std::vector<Type> parseSignature(llvm::StringRef text);
  /// Reads a list of integers, in which the main file's globals may be named.
  std::vector<int64_t> parseIntegers(llvm::StringRef text,
                                     llvm::StringRef origin);

  /// A module with `kernel` as its one function. `types` has one entry for each
  /// parameter, and must equal the declared type where there is one. Warnings
  /// are appended to `warnings`.
  ///
  /// The function's parameters are the kernel ABI's, but for the trailing ones
  /// that `work_dim`, `assert` and `print` need. Tuples and records are
  /// flattened in order, a complex number is its two parts, and a bool an i8.
  mlir::OwningOpRef<mlir::ModuleOp>
  specialize(mlir::MLIRContext &context, const KernelDefinition &kernel,
             llvm::ArrayRef<Type> types, const Chip &chip,
             std::vector<Diagnostic> &warnings);

  /// Adds source lines, and a note for each call that was inlined, to a message
  /// about IR that came from this program.
  Diagnostic describe(mlir::Diagnostic &diagnostic) const;
  Diagnostic describe(Severity severity, mlir::Location location,
                      std::string message) const;

private:
  std::unique_ptr<Session> session;
};

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_PROGRAM_H
