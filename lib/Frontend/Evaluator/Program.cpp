// The front end's interface: each member runs one job.

#include "kdsl/Frontend/Program.h"

#include "Calls.h"
#include "Interpreter.h"
#include "Kernel.h"
#include "Session.h"

#include "../Semantics/Coercion.h"
#include "../Syntax/Messages.h"

#include "kdsl/Frontend/Parser.h"

#include "llvm/ADT/SmallPtrSet.h"

#include <fstream>

namespace kdsl::frontend {

/// Runs `job`, and throws if it reported an error. Gives its warnings.
static std::vector<Diagnostic> runJob(Session &session, Heap &heap,
                                      llvm::function_ref<void(Context &)> job) {
  Context context(session, session.sources, heap);
  try {
    job(context);
  } catch (const Failure &) { // NOLINT(bugprone-empty-catch): counted below.
  } catch (const Abort &) {   // NOLINT(bugprone-empty-catch)
  }
  if (context.diagnostics.errorCount())
    throw Error(Error::Kind::Source, context.diagnostics.take());
  return context.diagnostics.take();
}

Program::Program(StringRef file, StringRef text, ProgramOptions options)
    : session(std::make_unique<Session>(std::move(options))) {
  runJob(*session, session->heap,
         [&](Context &context) { session->runMain(context, file, text); });
}

Program::~Program() = default;

ArrayRef<std::pair<std::string, std::string>> Program::files() const {
  return session->files;
}

std::string Program::readSource(StringRef path) {
  // Read in pieces, since a pipe or a device may never end.
  std::ifstream stream(path.str(), std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> piece;
  while (stream && text.size() <= maxSourceBytes) {
    stream.read(piece.data(), piece.size());
    text.append(piece.data(), stream.gcount());
  }
  if (text.size() > maxSourceBytes) {
    std::error_code unknown;
    uintmax_t size = std::filesystem::file_size(path.str(), unknown);
    const DiagnosticKind &kind = syntax::sourceTooLarge;
    std::string message =
        llvm::formatv(kind.format, unknown ? "too many" : std::to_string(size),
                      maxSourceBytes);
    throw Error(
        Error::Kind::Source,
        std::vector<Diagnostic>{{kind.severity, message, kind.id, path.str()}});
  }
  if (!stream.eof())
    throw Error(Error::Kind::Source,
                llvm::formatv("cannot read '{0}': {1}", path,
                              llvm::errnoAsErrorCode().message()));
  return text;
}

std::string Program::printSyntax(StringRef file, StringRef text) {
  SourceManager sources;
  llvm::BumpPtrAllocator arena;
  DiagnosticEngine diagnostics(sources);
  ast::Block body = parseFile({sources, arena, diagnostics}, file, text);
  if (diagnostics.errorCount())
    throw Error(Error::Kind::Source, diagnostics.take());
  std::string tree;
  llvm::raw_string_ostream os(tree);
  ast::print(os, body, sources);
  return tree;
}

static const Function *asKernel(const Value &value) {
  const auto *function = value.as<Function>();
  return function && function->role == Function::Role::Kernel ? function
                                                              : nullptr;
}

static KernelDefinition define(Context &context, const Function &kernel,
                               StringRef symbol) {
  KernelDefinition result{symbol.str(), {}, &kernel};
  for (auto [parameter, annotation] :
       llvm::zip(kernel.definition->parameters, annotationsOf(context, kernel)))
    result.parameters.push_back({parameter.name.text.str(), annotation.type});
  return result;
}

std::vector<KernelDefinition> Program::kernels() {
  std::vector<KernelDefinition> result;
  runJob(*session, session->heap, [&](Context &context) {
    const Frame &globals = session->mainFrame();
    llvm::SmallPtrSet<const Function *, 8> seen;
    for (auto [name, variable] :
         llvm::zip(globals.scope.names(), globals.variables))
      if (const Function *kernel = asKernel(variable.value))
        if (!variable.isImported && seen.insert(kernel).second)
          result.push_back(define(context, *kernel, name));
  });
  return result;
}

/// The global `name`, if `accepts` it. `noun` says what was wanted.
static const Value &
findGlobal(const Frame &globals, StringRef name, StringRef noun,
           llvm::function_ref<bool(const Value &)> accepts) {
  std::vector<StringRef> candidates;
  for (auto [candidate, variable] :
       llvm::zip(globals.scope.names(), globals.variables)) {
    if (candidate == name && accepts(variable.value))
      return variable.value;
    if (accepts(variable.value))
      candidates.push_back(candidate);
  }
  std::string hint = suggest(name, candidates);
  if (hint.empty() && !candidates.empty())
    hint = "; it has " + llvm::join(ArrayRef(candidates).take_front(20), ", ");
  throw Error(Error::Kind::Argument,
              llvm::formatv("the module '{0}' has no {1} '{2}'{3}",
                            globals.module.name, noun, name, hint));
}

KernelDefinition Program::kernel(StringRef name) {
  const Value &value =
      findGlobal(session->mainFrame(), name, "kernel", asKernel);
  KernelDefinition result;
  runJob(*session, session->heap, [&](Context &context) {
    result = define(context, *asKernel(value), name);
  });
  return result;
}

static Value toValue(Context &context, const Constant &constant);

static Value evaluate(Context &context, const Constant::Expression &source) {
  Frame *globals = &context.session.mainFrame();
  if (!source.libraryFile.empty()) {
    const Module *module =
        context.session.importLibrary(context, source.libraryFile);
    if (!module)
      context.fail(diag::noModule, source.libraryFile, " in the library");
    globals = module->globals;
  }
  return Interpreter(context, *globals).evaluateText("<argument>", source.text);
}

/// Where messages about a call from the host point, since it has no text.
static SourceRange placeOf(const Value &callee) {
  const auto *function = callee.as<Function>();
  return function ? function->definition->name.range : SourceRange();
}

static Value callWith(Context &context, const Value &callee,
                      ArrayRef<Constant> constants) {
  auto place = context.at(placeOf(callee));
  std::vector<Argument> arguments;
  for (const Constant &constant : constants)
    arguments.push_back({toValue(context, constant), context.here});
  return call(context, callee, arguments);
}

static Value toValue(Context &context, const Constant &constant) {
  return std::visit(
      llvm::makeVisitor(
          [](bool value) -> Value { return Number::ofBool(value); },
          [](int64_t value) -> Value { return Number::literal(value); },
          [](uint64_t value) -> Value { return Number::literal(value); },
          [](double value) -> Value { return Number::floatLiteral(value); },
          [](const std::string &text) { return Value::string(text); },
          [](const Type &type) -> Value { return type; },
          [&](const Constant::Tuple &constants) {
            std::vector<Value> items;
            for (const Constant &item : constants)
              items.push_back(toValue(context, item));
            return makeTuple(context, std::move(items));
          },
          [&](const Constant::Expression &expression) {
            return evaluate(context, expression);
          },
          [&](const Constant::Call &call) {
            return callWith(context, toValue(context, call.items.front()),
                            ArrayRef(call.items).drop_front());
          }),
      constant.value());
}

std::vector<KernelDefinition>
Program::callFactory(StringRef name, ArrayRef<Constant> constants) {
  const Value &factory =
      findGlobal(session->mainFrame(), name, "factory", [](const Value &value) {
        const auto *function = value.as<Function>();
        return function && function->role != Function::Role::Kernel &&
               function->role != Function::Role::Device;
      });
  std::vector<KernelDefinition> result;
  runJob(*session, session->heap, [&](Context &context) {
    auto place = context.at(placeOf(factory));
    Value made = callWith(context, factory, constants);
    const auto *tuple = made.as<Tuple>();
    for (const Value &item : tuple ? ArrayRef(tuple->items) : made) {
      const Function *kernel = asKernel(item);
      if (!kernel)
        failExpected(context, {item, context.here},
                     "the result of '" + name + "'",
                     "a kernel or a tuple of kernels");
      result.push_back(define(context, *kernel, kernel->name()));
    }
  });
  return result;
}

KernelDefinition Program::kernelOf(const Constant &constant) {
  KernelDefinition result;
  runJob(*session, session->heap, [&](Context &context) {
    Value value = toValue(context, constant);
    const Function *kernel = asKernel(value);
    if (!kernel)
      failExpected(context, {value, placeOf(value)}, "the constant",
                   "a kernel");
    result = define(context, *kernel, kernel->name());
  });
  return result;
}

Type Program::resultType(mlir::MLIRContext &irContext, const Constant &function,
                         ArrayRef<Type> types) {
  std::optional<Type> result;
  Heap heap(&session->heap);
  runJob(*session, heap, [&](Context &context) {
    Value callee = toValue(context, function);
    auto place = context.at(placeOf(callee));
    result = inferResult(context, irContext, callee, types);
  });
  return *result;
}

std::vector<Type> Program::parseSignature(StringRef text) {
  std::vector<Type> types;
  if (text.trim().empty())
    return types;
  Heap heap(&session->heap);
  runJob(*session, heap, [&](Context &context) {
    Value list = Interpreter(context, session->mainFrame())
                     .evaluateText("<signature>", text);
    for (const Value &item : signatureParameters(list))
      types.push_back(expectType(context, {item}, "each item of a signature"));
  });
  return types;
}

std::vector<int64_t> Program::parseIntegers(StringRef text, StringRef origin) {
  std::vector<int64_t> numbers;
  Heap heap(&session->heap);
  runJob(*session, heap, [&](Context &context) {
    Value list =
        Interpreter(context, session->mainFrame()).evaluateText(origin, text);
    const auto *tuple = list.as<Tuple>();
    for (const Value &item : tuple ? ArrayRef(tuple->items) : ArrayRef(list)) {
      Int128 number = expectConstantInteger(context, {item}, "each item");
      if (number != int64_t(number))
        failExpected(context, {item}, "each item", "within the range of int64");
      numbers.push_back(int64_t(number));
    }
  });
  return numbers;
}

mlir::OwningOpRef<mlir::ModuleOp>
Program::specialize(mlir::MLIRContext &irContext,
                    const KernelDefinition &kernel, ArrayRef<Type> types,
                    const Chip &chip, std::vector<Diagnostic> &warnings) {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  Heap heap(&session->heap);
  auto job = [&](Context &context) {
    const Function &function = *kernel.function;
    if (types.size() != kernel.parameters.size())
      context.failAt(function.definition->name.range, diag::signatureLength,
                     types.size(), kernel.symbol, kernel.parameters.size());
    module =
        emitKernel(context, irContext, function, kernel.symbol, types, chip);
  };
  llvm::append_range(warnings, runJob(*session, heap, job));
  return module;
}

} // namespace kdsl::frontend
