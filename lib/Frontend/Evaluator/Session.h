// Everything that lives as long as a program: sources, trees and modules.

#ifndef KDSL_FRONTEND_EVALUATOR_SESSION_H
#define KDSL_FRONTEND_EVALUATOR_SESSION_H

#include "Frame.h"

#include "../Semantics/Context.h"

#include "kdsl/Frontend/Program.h"

#include "llvm/ADT/StringSet.h"

namespace kdsl::frontend {

class Session {
public:
  explicit Session(ProgramOptions options) : options(std::move(options)) {}

  SourceManager sources;
  Heap heap;
  /// The name and the text of each that has run, but for the library's.
  std::vector<std::pair<std::string, std::string>> files;

  void runMain(Context &context, StringRef file, StringRef text);
  Frame &mainFrame() const { return *main->globals; }
  bool isMain(const Frame &frame) const { return &frame == main->globals; }
  /// The text that replaces the main module's constant `name`, or null.
  const std::string *useDefinition(StringRef name);

  /// Finds and runs a module, once. `name` may be dotted.
  const Module &import(Context &context, const Module &importer,
                       StringRef name);
  /// Runs one of the library's files, once. Null if there is no such file.
  const Module *importLibrary(Context &context, StringRef name);
  /// A global of a module, or a module inside it.
  Value member(Context &context, const Module &module, StringRef name);

  const ast::Expr *parseExpression(Context &context, StringRef origin,
                                   StringRef text);
  const Scope &scopeOf(const ast::FunctionDef &function);
  const Scope &scopeOf(const ast::Comprehension &comprehension);

private:
  Module &addModule(StringRef name, StringRef directory, StringRef realPath);
  void run(Context &context, Module &module, StringRef file, StringRef text);
  /// Null if `directory` has neither such a file nor such a folder.
  const Module *findIn(Context &context, StringRef directory, StringRef name,
                       bool foldersToo);
  /// Runs the text that `read` gives, unless the module `key` has run already.
  const Module &importOnce(Context &context, StringRef key, StringRef file,
                           StringRef name,
                           llvm::function_ref<std::string()> read);

  ProgramOptions options;
  llvm::StringSet<> usedDefinitions;
  llvm::BumpPtrAllocator arena;
  const Module *main = nullptr;
  /// By real path.
  llvm::StringMap<Module *> modules;
  llvm::DenseSet<const Module *> running;
  llvm::DenseMap<const void *, std::unique_ptr<Scope>> scopes;
  llvm::StringMap<const ast::Expr *> expressions;
};

/// How to get at `name`, if a built-in module has it: "; import it ...".
std::string suggestImport(StringRef name);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_EVALUATOR_SESSION_H
