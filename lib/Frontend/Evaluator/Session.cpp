#include "Session.h"

#include "Constants.h"
#include "Interpreter.h"

#include "../Builtins/Builtins.h"
#include "../Sources/Library.h"

#include "kdsl/Dialect/Library.h"
#include "kdsl/Frontend/Parser.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Path.h"

namespace kdsl::frontend {

namespace path = llvm::sys::path;

static bool isInLibrary(StringRef file) {
  return file.split('/').first == libraryFolder;
}

const SourceProvider &Session::providerOf(StringRef file) const {
  return isInLibrary(file) ? librarySources() : *options.sources;
}

Module &Session::addModule(StringRef name, StringRef directory, StringRef key) {
  Module &module =
      heap.add(Module{.name = name.str(), .directory = directory.str()});
  return *(modules[key] = &module);
}

void Session::run(Context &context, Module &module, StringRef file,
                  const SourceText &source) {
  if (!isInLibrary(file))
    files.emplace_back(file, source.text);
  unsigned errors = context.diagnostics.errorCount();
  ast::Block body =
      parseFile({sources, arena, context.diagnostics}, file, source.text);
  if (context.diagnostics.errorCount() != errors)
    throw Abort();
  SmallVector<StringRef> captured;
  for (const auto &[name, constant] : source.captures)
    captured.push_back(StringRef(name).copy(arena));
  const Scope &scope = heap.add(Scope(captured, body));
  module.globals = &heap.add(Frame(scope, nullptr, module));

  // A module is the same whichever kernel is the first to import it.
  llvm::SaveAndRestore ownHeap(context.heap, &heap);
  llvm::SaveAndRestore<KernelBuilder *> noKernel(context.kernelBuilder,
                                                 nullptr);
  llvm::SaveAndRestore<Activation> atCompileTime(context.active, {});
  running.insert(&module);
  llvm::scope_exit finish([&] { running.erase(&module); });
  for (const auto &[name, constant] : source.captures)
    module.globals->variables[*scope.find(name)] = {
        .value = toValue(context, constant), .isImported = true};
  Interpreter(context, *module.globals).run(body, nullptr);
}

void Session::runMain(Context &context, StringRef file,
                      const SourceText &source) {
  std::string key =
      providerOf(file).findSource(file.str()).value_or(file.str());
  Module &module = addModule(path::stem(file), path::parent_path(file), key);
  main = &module;
  run(context, module, file, source);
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
                                  const std::string &file, StringRef name) {
  if (const Module *known = modules.lookup(key)) {
    if (running.contains(known))
      context.fail(diag::importCycle, name);
    return *known;
  }
  context.limit(context.causes.size() + 1, maxCallDepth, "levels of imports");
  SourceText source;
  try {
    source = providerOf(file).read(file);
  } catch (const Error &error) {
    context.fail(diag::unreadableModule, error.what());
  }
  auto note = [&] { return ("in the import of '" + name + "'").str(); };
  Context::Because cause(context, {context.here, note});
  Module &module = addModule(name, path::parent_path(file), key);
  // A later job must meet the same errors, not a half-run module.
  llvm::scope_exit forget([&] { modules.erase(key); });
  run(context, module, file, source);
  forget.release();
  return module;
}

const Module &Session::importLibrary(Context &context, StringRef name) {
  std::string relative = name.str();
  llvm::replace(relative, '.', '/');
  const Module *module =
      findIn(context, libraryFolder, relative, /*foldersToo=*/false);
  if (!module)
    context.fail(diag::noModule, name, " in the library");
  return *module;
}

const Module &Session::importFile(Context &context, const std::string &file) {
  return importOnce(context, providerOf(file).findSource(file).value_or(file),
                    file, path::stem(file));
}

const Module *Session::findIn(Context &context, StringRef directory,
                              StringRef name, bool foldersToo) {
  const SourceProvider &provider = providerOf(directory);
  llvm::SmallString<256> joined(directory);
  path::append(joined, name);
  std::string folder(joined), file = folder + ".kdsl";
  if (std::optional<std::string> key = provider.findSource(file))
    return &importOnce(context, *key, file, path::filename(name));
  auto key = foldersToo ? provider.findFolder(folder) : std::nullopt;
  if (!key)
    return nullptr;
  const Module *known = modules.lookup(*key);
  return known ? known : &addModule(name, folder, *key);
}

std::vector<std::string> Session::listModules(StringRef directory) const {
  std::vector<std::string> names = providerOf(directory).list(directory.str());
  for (std::string &name : names)
    name = path::stem(name).str();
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

  // The library is the package `kdsl`, and also the last folder on the path.
  std::vector<std::string> directories = {*importer.directory};
  if (!isInLibrary(*importer.directory))
    llvm::append_range(directories, options.includeDirectories);
  directories.emplace_back(libraryFolder);
  // A folder that happens to have the name does not hide a file, and the
  // library's folders need their `kdsl.`.
  for (bool foldersToo : {false, true})
    for (const std::string &directory : directories)
      if (const Module *found = findIn(context, directory, name,
                                       foldersToo && !isInLibrary(directory)))
        return *found;

  std::vector<std::string> names;
  for (const std::string &directory : directories)
    llvm::append_range(names, listModules(directory));
  SmallVector<StringRef> candidates(names.begin(), names.end());
  llvm::append_range(candidates, builtinModules().members.keys());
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
  std::vector<std::string> inside;
  if (const Frame *globals =
          module.library.empty()
              ? module.globals
              : importLibrary(context, module.library).globals) {
    std::optional<unsigned> slot = globals->scope.find(name);
    if (slot && !globals->variables[*slot].mayBeUnassigned())
      return globals->variables[*slot].value;
    llvm::append_range(candidates, globals->scope.names());
  } else if (module.directory) {
    if (const Module *found =
            findIn(context, *module.directory, name, /*foldersToo=*/true))
      return Value::refer(*found);
    inside = listModules(*module.directory);
    llvm::append_range(candidates, inside);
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

const ast::FunctionDef *
Session::parseFunction(Context &context, const HostObject::Function &function) {
  const HostObject::File &file = *function.file;
  auto [entry, isNew] = hostFiles.try_emplace(function.file);
  if (isNew) {
    entry->second = sources.add(file.name, file.text);
    files.emplace_back(file.name, file.text);
  }
  return frontend::parseFunction(
      {sources, arena, context.diagnostics},
      entry->second.slice(function.begin, function.end));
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
