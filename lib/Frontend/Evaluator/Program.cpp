// The front end's interface: each member runs one job.

#include "kdsl/Frontend/Program.h"

#include "Calls.h"
#include "Constants.h"
#include "Interpreter.h"
#include "Kernel.h"
#include "Session.h"

#include "../Semantics/Coercion.h"

#include "kdsl/Frontend/Parser.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace kdsl::frontend {

static Value findInLibrary(Context &context, StringRef module, StringRef name) {
  Session &session = context.session;
  return session.member(context, session.importLibrary(context, module), name);
}

/// Runs `job`, and throws if it reported an error. Gives its warnings.
static std::vector<Diagnostic> runJob(Session &session, Heap &heap,
                                      llvm::function_ref<void(Context &)> job) {
  Context context(session, session.sources, heap, call, findInLibrary);
  try {
    job(context);
  } catch (const Failure &) { // NOLINT(bugprone-empty-catch): counted below.
  } catch (const Abort &) {   // NOLINT(bugprone-empty-catch)
  }
  if (context.diagnostics.errorCount())
    throw Error(Error::Kind::Source, context.diagnostics.take());
  return context.diagnostics.take();
}

Program::Program(StringRef file, const SourceText &source,
                 ProgramOptions options)
    : session(std::make_unique<Session>(std::move(options))) {
  runJob(*session, session->heap,
         [&](Context &context) { session->runMain(context, file, source); });
}

Program::~Program() = default;

ArrayRef<std::pair<std::string, std::string>> Program::files() const {
  return session->files;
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
  KernelDefinition result{
      symbol.str(), {}, &kernel, kernel.groupSize, kernel.maxGroupSize};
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
      types.push_back(
          item.is(Value::Kind::None)
              ? Type::none()
              : expectType(context, {item}, "each item of a signature"));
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
