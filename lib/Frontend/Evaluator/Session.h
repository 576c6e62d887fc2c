// Everything that lives as long as a program: sources, trees and modules.

#ifndef KDSL_FRONTEND_EVALUATOR_SESSION_H
#define KDSL_FRONTEND_EVALUATOR_SESSION_H

#include "Frame.h"

#include "../Semantics/Context.h"

#include "kdsl/Frontend/Program.h"
#include "kdsl/Frontend/Sources/HostObject.h"

#include "llvm/ADT/StringSet.h"

namespace kdsl::frontend {

class Session {
public:
  explicit Session(ProgramOptions options) : options(std::move(options)) {}

  SourceManager sources;
  Heap heap;
  /// The name and the text of each that has run, but for the library's.
  std::vector<std::pair<std::string, std::string>> files;

  void runMain(Context &context, StringRef file, const SourceText &source);
  Frame &mainFrame() const { return *main->globals; }
  bool isMain(const Frame &frame) const { return &frame == main->globals; }
  /// The text that replaces the main module's constant `name`, or null.
  const std::string *useDefinition(StringRef name);

  /// Finds and runs a module, once. `name` may be dotted.
  const Module &import(Context &context, const Module &importer,
                       StringRef name);
  /// Runs one of the library's files, once. `name` may be dotted.
  const Module &importLibrary(Context &context, StringRef name);
  /// Runs the file at `file`, once.
  const Module &importFile(Context &context, const std::string &file);
  /// A global of a module, or a module inside it.
  Value member(Context &context, const Module &module, StringRef name);

  /// What each object of the host has become.
  std::map<std::shared_ptr<const HostObject>, Value> hostObjects;
  /// Null after an error.
  const ast::FunctionDef *parseFunction(Context &context,
                                        const HostObject::Function &function);

  const ast::Expr *parseExpression(Context &context, StringRef origin,
                                   StringRef text);
  const Scope &scopeOf(const ast::FunctionDef &function);
  const Scope &scopeOf(const ast::Comprehension &comprehension);

private:
  Module &addModule(StringRef name, StringRef directory, StringRef key);
  void run(Context &context, Module &module, StringRef file,
           const SourceText &source);
  /// Null if `directory` has neither such a file nor such a folder.
  const Module *findIn(Context &context, StringRef directory, StringRef name,
                       bool foldersToo);
  /// Runs `file`, unless the module `key` has run already.
  const Module &importOnce(Context &context, StringRef key,
                           const std::string &file, StringRef name);
  const SourceProvider &providerOf(StringRef path) const;
  /// The names of the modules that `directory` offers.
  std::vector<std::string> listModules(StringRef directory) const;

  ProgramOptions options;
  llvm::StringSet<> usedDefinitions;
  llvm::BumpPtrAllocator arena;
  const Module *main = nullptr;
  /// By the names that their providers give them.
  llvm::StringMap<Module *> modules;
  llvm::DenseSet<const Module *> running;
  llvm::DenseMap<const void *, std::unique_ptr<Scope>> scopes;
  llvm::StringMap<const ast::Expr *> expressions;
  /// Where each lies among the sources.
  std::map<std::shared_ptr<const HostObject::File>, StringRef> hostFiles;
};

/// How to get at `name`, if a built-in module has it: "; import it ...".
std::string suggestImport(StringRef name);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_EVALUATOR_SESSION_H
