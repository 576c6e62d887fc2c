#include "Session.h"

#include "Interpreter.h"

#include "../Builtins/Builtins.h"

#include "kdsl/Dialect/Library.h"
#include "kdsl/Frontend/Parser.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace kdsl::frontend {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static std::string realPath(StringRef file) {
  llvm::SmallString<256> result;
  return (fs::real_path(file, result) ? file : result.str()).str();
}

Module &Session::addModule(StringRef name, StringRef directory,
                           StringRef realPath) {
  Module &module =
      heap.add(Module{.name = name.str(), .directory = directory.str()});
  return *(modules[realPath] = &module);
}

void Session::run(Context &context, Module &module, StringRef file,
                  StringRef text) {
  if (module.directory != libraryFolder)
    files.emplace_back(file, text);
  unsigned errors = context.diagnostics.errorCount();
  ast::Block body =
      parseFile({sources, arena, context.diagnostics}, file, text);
  if (context.diagnostics.errorCount() != errors)
    throw Abort();
  const Scope &scope = heap.add(Scope({}, body));
  module.globals = &heap.add(Frame(scope, nullptr, module));

  // A module is the same whichever kernel is the first to import it.
  llvm::SaveAndRestore ownHeap(context.heap, &heap);
  llvm::SaveAndRestore<KernelBuilder *> noKernel(context.kernelBuilder,
                                                 nullptr);
  llvm::SaveAndRestore<Activation> atCompileTime(context.active, {});
  running.insert(&module);
  llvm::scope_exit finish([&] { running.erase(&module); });
  Interpreter(context, *module.globals).run(body, nullptr);
}

void Session::runMain(Context &context, StringRef file, StringRef text) {
  Module &module =
      addModule(path::stem(file), path::parent_path(file), realPath(file));
  main = &module;
  run(context, module, file, text);
  for (const auto &[name, value] : options.definitions)
    if (!usedDefinitions.contains(name))
      context.report(diag::unknownDefinition, name,
                     suggest(name, mainFrame().scope.names()));
}

const std::string *Session::useDefinition(StringRef name) {
  for (const auto &[defined, text] : llvm::reverse(options.definitions)) {
    if (defined == name) {
      usedDefinitions.insert(name);
      return &text;
    }
  }
  return nullptr;
}

const Module &Session::importOnce(Context &context, StringRef key,
                                  StringRef file, StringRef name,
                                  llvm::function_ref<std::string()> read) {
  if (const Module *known = modules.lookup(key)) {
    if (running.contains(known))
      context.fail(diag::importCycle, name);
    return *known;
  }
  context.limit(context.causes.size() + 1, maxCallDepth, "levels of imports");
  std::string text;
  try {
    text = read();
  } catch (const Error &error) {
    context.fail(diag::unreadableModule, error.what());
  }
  auto note = [&] { return ("in the import of '" + name + "'").str(); };
  Context::Because cause(context, {context.here, note});
  Module &module = addModule(name, path::parent_path(file), key);
  // A later job must meet the same errors, not a half-run module.
  llvm::scope_exit forget([&] { modules.erase(key); });
  run(context, module, file, text);
  forget.release();
  return module;
}

const Module *Session::importLibrary(Context &context, StringRef name) {
  auto found = options.library.find(name);
  if (found == options.library.end())
    return nullptr;
  std::string file = (libraryFolder + "/" + name + ".kdsl").str();
  return &importOnce(context, file, file, name,
                     [&] { return std::string(found->second); });
}

const Module *Session::findIn(Context &context, StringRef directory,
                              StringRef name, bool foldersToo) {
  llvm::SmallString<256> folder(directory);
  path::append(folder, name);
  std::string file = (folder + ".kdsl").str();
  if (fs::exists(file))
    return &importOnce(context, realPath(file), file, name,
                       [&] { return Program::readSource(file); });
  if (!foldersToo || !fs::is_directory(folder))
    return nullptr;
  std::string key = realPath(folder);
  const Module *known = modules.lookup(key);
  return known ? known : &addModule(name, folder, key);
}

/// The modules that `directory` offers.
static std::vector<std::string> listModules(StringRef directory) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(directory.empty() ? "." : directory, error);
       !error && entry != fs::directory_iterator(); entry.increment(error))
    if (path::extension(entry->path()) == ".kdsl")
      names.push_back(path::stem(entry->path()).str());
  return names;
}

const Module &Session::import(Context &context, const Module &importer,
                              StringRef name) {
  if (auto [outer, inner] = name.rsplit('.'); !inner.empty()) {
    auto level = context.descend();
    Value found = member(context, import(context, importer, outer), inner);
    if (!found.is(Value::Kind::Module))
      context.fail(diag::noModule, name, "");
    return *found.as<Module>();
  }
  if (const auto *builtin = builtinModules().members.lookup(name).as<Module>())
    return *builtin;

  std::vector<std::string> directories;
  if (*importer.directory != libraryFolder) {
    directories.push_back(*importer.directory);
    llvm::append_range(directories, options.includeDirectories);
  }
  // A folder that happens to have the name does not hide a file.
  for (bool foldersToo : {false, true}) {
    for (const std::string &directory : directories)
      if (const Module *found = findIn(context, directory, name, foldersToo))
        return *found;
    if (const Module *found = importLibrary(context, name))
      return *found;
  }

  std::vector<std::string> names;
  for (const std::string &directory : directories)
    llvm::append_range(names, listModules(directory));
  SmallVector<StringRef> candidates(names.begin(), names.end());
  llvm::append_range(candidates, builtinModules().members.keys());
  llvm::append_range(candidates, llvm::make_first_range(options.library));
  std::string hint = suggest(name, candidates);
  context.fail(diag::noModule, name,
               !hint.empty()
                   ? hint
                   : "; there is no " + name.str() +
                         ".kdsl beside this file or on the import path");
}

Value Session::member(Context &context, const Module &module, StringRef name) {
  if (module.members.contains(name))
    return module.members.at(name);
  auto candidates = llvm::to_vector(module.members.keys());
  if (const Frame *globals = module.globals) {
    std::optional<unsigned> slot = globals->scope.find(name);
    if (slot && !globals->variables[*slot].mayBeUnassigned())
      return globals->variables[*slot].value;
    llvm::append_range(candidates, globals->scope.names());
  } else if (module.directory) {
    if (const Module *found =
            findIn(context, *module.directory, name, /*foldersToo=*/true))
      return Value::refer(*found);
  }
  context.fail(diag::noAttribute, describe(Value::refer(module)), name,
               suggest(name, candidates));
}

const ast::Expr *Session::parseExpression(Context &context, StringRef origin,
                                          StringRef text) {
  const ast::Expr *&expr = expressions[(origin + text).str()];
  if (!expr)
    expr = frontend::parseExpression({sources, arena, context.diagnostics},
                                     origin, text);
  return expr;
}

const Scope &Session::scopeOf(const ast::FunctionDef &function) {
  std::unique_ptr<Scope> &scope = scopes[&function];
  if (!scope)
    scope = std::make_unique<Scope>(
        llvm::map_to_vector(function.parameters,
                            [](const auto &each) { return each.name.text; }),
        function.body);
  return *scope;
}

const Scope &Session::scopeOf(const ast::Comprehension &comprehension) {
  std::unique_ptr<Scope> &scope = scopes[&comprehension];
  if (!scope)
    scope = std::make_unique<Scope>(comprehension);
  return *scope;
}

std::string suggestImport(StringRef name) {
  const llvm::StringMap<Value> &modules = builtinModules().members;
  if (modules.contains(name))
    return llvm::formatv("; add 'import {0}'", name);
  // Short names such as `e` and `i1` are far more often meant as variables.
  for (StringRef module : {"kdsl", "math", "numba", "typing"})
    if (name.size() > 2 &&
        modules.at(module).as<Module>()->members.contains(name))
      return llvm::formatv("; add 'from {0} import {1}'", module, name);
  return "";
}

} // namespace kdsl::frontend
