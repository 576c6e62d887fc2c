#include "Compiler.h"

#include "CacheFolder.h"
#include "CacheKey.h"
#include "ContextLease.h"
#include "kdsl/Analysis/WrittenArguments.h"
#include "kdsl/Dialect/Ops.h"
#include "kdsl/Runtime/Support/Failure.h"

using namespace kdsl;
using namespace kdsl::jit;
using frontend::KernelDefinition;

Compiler::Compiler(std::string_view name, const SourceText &source,
                   const ModuleOptions &options)
    : moduleOptions{.debugInfo = options.debugInfo,
                    .boundsChecks = options.boundsChecks,
                    .codeObjectVersion = options.codeObjectVersion,
                    .printIR = options.printIR},
      timesPasses(options.timePasses) {
  if (options.codeObjectVersion != 4 && options.codeObjectVersion != 5)
    rt::refuse("the code object version must be 4 or 5, not ",
               options.codeObjectVersion);
  program = onLargeStack([&] {
    return std::make_unique<frontend::Program>(
        name, source,
        frontend::ProgramOptions{options.includeDirectories,
                                 options.definitions, options.sources});
  });
}

Compiler::~Compiler() {
  // Destroying deeply nested values recurses, so it needs the large stack too.
  try {
    onLargeStack([&] { program.reset(); });
  } catch (const std::exception &) {
    program.reset();
  }
}

static size_t countArrays(const Type &type) {
  if (type.isScalar() || type.isArray())
    return type.isArray();
  size_t count = 0;
  for (const Type &member : type.members())
    count += countArrays(member);
  return count;
}

static std::vector<KernelImage::Parameter>
describeParameters(const KernelDefinition &kernel, std::span<const Type> types,
                   mlir::ModuleOp module) {
  auto function = *module.getOps<mlir::func::FuncOp>().begin();
  llvm::BitVector written = findWrittenArguments(function);
  // The function has one pointer for each array, in order.
  auto pointers =
      llvm::make_filter_range(function.getArguments(), [](mlir::Value value) {
        return mlir::isa<ir::PointerType>(value.getType());
      });
  auto pointer = pointers.begin();
  std::vector<KernelImage::Parameter> parameters;
  for (auto [parameter, type] : llvm::zip_equal(kernel.parameters, types)) {
    KernelImage::Parameter &made =
        parameters.emplace_back(parameter.name, type);
    for (size_t i = 0, count = countArrays(type); i < count; ++i, ++pointer) {
      bool isWritten = written.test(pointer->getArgNumber());
      made.written |= isWritten;
      if (!isWritten && count > 1 && i < 64)
        made.onlyRead |= uint64_t(1) << i;
    }
  }
  return parameters;
}

Compilation Compiler::run(const KernelDefinition &kernel,
                          std::span<const Type> types,
                          const target::Target &target,
                          const target::CompileOptions &options) {
  ContextLease lease;
  std::vector<Diagnostic> diagnostics;
  std::unique_lock lock(mutex);
  mlir::TimingScope timer = options.time("Front end");
  auto module =
      program->specialize(lease.context(), kernel, {types.data(), types.size()},
                          target.chip, diagnostics);
  timer.stop();
  auto files = program->files().vec();
  lock.unlock();
  lease.charge(*module);
  auto parameters = describeParameters(kernel, types, *module);

  bool isLoadable = options.stage == Stage::Object && !options.resources &&
                    !options.printIR && !options.timing;
  CacheFolder cache(isLoadable ? diskCacheOptions() : DiskCacheOptions());
  std::string key;
  if (cache.isEnabled()) {
    key = cacheKey(*module, parameters, files, target, options);
    if (std::optional<KernelBundle> entry = cache.load(key)) {
      lock.lock();
      keepWarnings(std::move(diagnostics));
      keepWarnings(std::move(entry->warnings));
      return {std::move(entry->images.front()), {}};
    }
  }

  size_t fromFrontEnd = diagnostics.size();
  Compilation result = generateCode(*module, std::move(parameters), target,
                                    options, diagnostics);
  if (isLoadable)
    cache.store({key,
                 {result.image},
                 {diagnostics.begin() + fromFrontEnd, diagnostics.end()}});
  lock.lock();
  keepWarnings(std::move(diagnostics));
  return result;
}

Compilation Compiler::generateCode(
    mlir::ModuleOp module, std::vector<KernelImage::Parameter> parameters,
    const target::Target &target, const target::CompileOptions &options,
    std::vector<Diagnostic> &diagnostics) {
  mlir::ScopedDiagnosticHandler handler(
      module.getContext(), [&](mlir::Diagnostic &message) {
        std::scoped_lock lock(mutex);
        diagnostics.push_back(program->describe(message));
      });
  auto compiled = target::compile(module, target, options);
  if (mlir::failed(compiled))
    throw Error(Error::Kind::Source, std::move(diagnostics));
  std::scoped_lock lock(mutex);
  std::vector<ReportSite> sites;
  for (auto &[site, location] : compiled->reportSites) {
    site.place = program->describe(Severity::Note, location, "");
    sites.push_back(std::move(site));
  }
  std::optional<CheckInfo> check;
  if (compiled->check) {
    check = std::move(compiled->check->info);
    for (auto [site, location] :
         llvm::zip_equal(check->sites, compiled->check->locations))
      site.place = program->describe(Severity::Note, location, "");
  }
  return {{target.name, std::move(parameters), std::move(compiled->launch),
           std::move(compiled->output), std::move(sites), std::move(check)},
          compiled->resources};
}

Compilation Compiler::compile(const KernelDefinition &kernel,
                              std::span<const Type> types,
                              std::string_view targetName, Stage stage,
                              bool wantResources, const Variant &variant) {
  llvm::Expected<target::Target> target = target::Target::lookup(targetName);
  if (!target)
    rt::refuse(llvm::toString(target.takeError()));
  target::CompileOptions options = moduleOptions;
  options.stage = stage;
  options.resources = wantResources;
  options.codeObjectVersion =
      std::min(options.codeObjectVersion, variant.maxCodeObjectVersion);
  options.instrument = variant.isChecked;
  options.debugInfo |= variant.hasLineTables;
  options.facts = variant.facts;
  return onLargeStack([&] {
    if (!timesPasses)
      return run(kernel, types, *target, options);
    // This prints its table as it is destroyed.
    mlir::DefaultTimingManager timer;
    timer.setEnabled(true);
    mlir::TimingScope whole = timer.getRootScope();
    options.timing = &whole;
    return run(kernel, types, *target, options);
  });
}

Type Compiler::resultType(const Constant &function,
                          const std::vector<Type> &arguments) {
  return withProgram([&](frontend::Program &program) {
    ContextLease lease;
    // A function whose type a planner asks for is about this short, or shorter.
    lease.charge(200);
    return program.resultType(lease.context(), function, arguments);
  });
}

void Compiler::keepWarnings(std::vector<Diagnostic> diagnostics) {
  for (Diagnostic &diagnostic : diagnostics)
    if (warningTexts.insert(diagnostic.format()).second)
      keptWarnings.push_back(std::move(diagnostic));
}

std::vector<Diagnostic> Compiler::warnings() {
  std::scoped_lock lock(mutex);
  return keptWarnings;
}
