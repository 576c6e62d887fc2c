// The part of the pipeline that is the same for every target.

#include "Pipeline.h"
#include "kdsl/Analysis/Passes.h"
#include "kdsl/Analysis/RegionSummary.h"
#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Dialect/Library.h"
#include "kdsl/Transforms/Passes.h"

#include "Vendors.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::target;

void target::registerDialects(DialectRegistry &registry) {
  registry.insert<ir::KdslDialect, arith::ArithDialect, cf::ControlFlowDialect,
                  func::FuncDialect, math::MathDialect, scf::SCFDialect,
                  vector::VectorDialect>();
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
  registerROCDLDialectTranslation(registry);
}

LogicalResult target::runPasses(ModuleOp module, const CompileOptions &options,
                                function_ref<void(OpPassManager &)> populate) {
  PassManager passes(module->getName());
  passes.enableVerifier(StringRef(std::getenv("KDSL_VERIFY_PASSES")) == "1");
  if (options.timing)
    passes.enableTiming(*options.timing);
  if (options.printIR)
    passes.enableIRPrinting(
        /*shouldPrintBeforePass=*/nullptr,
        [](Pass *, Operation *) { return true; },
        /*printModuleScope=*/false, /*printAfterOnlyOnChange=*/false,
        /*printAfterOnlyOnFailure=*/false, llvm::errs(),
        OpPrintingFlags().enableDebugInfo(options.debugInfo));
  populate(passes);
  return passes.run(module);
}

std::string target::printStage(ModuleOp module, const CompileOptions &options) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module->print(stream, OpPrintingFlags().enableDebugInfo(options.debugInfo));
  return text;
}

static bool hasParameter(func::FuncOp kernel, StringRef attribute) {
  return llvm::any_of(llvm::seq(kernel.getNumArguments()), [&](unsigned index) {
    return kernel.getArgAttr(index, attribute) != nullptr;
  });
}

namespace {
/// What few kernels have, so that the others can skip its pass.
struct Rarities {
  explicit Rarities(func::FuncOp kernel) {
    auto look = [&](TypeRange types) {
      float8 |=
          llvm::any_of(types, [](mlir::Type type) { return type.isFloat(8); });
    };
    look(kernel.getArgumentTypes());
    kernel.walk([&](Operation *op) {
      matrices |= ir::isMatrixOp(op);
      sharedBytes |= isa<ir::SharedBytesOp>(op);
      gridBarriers |= isa<ir::GridBarrierOp>(op);
      loopedAtomics |= isa<ir::OrderedOpInterface>(op) && !op->use_empty() &&
                       op->getParentOfType<scf::WhileOp>();
      look(op->getResultTypes());
    });
  }

  bool matrices = false, float8 = false, sharedBytes = false,
       gridBarriers = false, loopedAtomics = false;
};
} // namespace

/// Completes the kernel's parameters, and says how to launch it. `vendor` is
/// null for the CPU.
static LogicalResult prepare(func::FuncOp kernel, const Target &target,
                             const GpuVendor *vendor,
                             const CompileOptions &options,
                             CompiledKernel &result) {
  auto top = kernel->getParentOfType<ModuleOp>();
  Rarities has(kernel);
  // Its ballots decide whether lanes must be paired.
  if (has.loopedAtomics &&
      failed(runPasses(top, options, [](OpPassManager &module) {
        module.addNestedPass<func::FuncOp>(createUnblockLocks());
      })))
    return failure();
  LaunchInfo &launch = result.launch;
  launch.waveSize = ir::getWaveSize(kernel);
  bool isTooWide = vendor && launch.waveSize > vendor->getMaxWaveSize();
  bool pairsLanes = isTooWide && observesWaves(kernel);
  launch.lanesPerThread = pairsLanes ? 2 : 1;
  applyFacts(kernel, options.facts, /*threadsAreItems=*/!pairsLanes);
  bool isCpu = !vendor;
  auto populate = [&](OpPassManager &module) {
    OpPassManager &passes = module.nest<func::FuncOp>();
    if (has.matrices)
      passes.addPass(createLowerMatrices(
          {std::string(target.chip.name), target.chip.sharedBytes,
           options.boundsChecks.value_or(isCpu)}));
    passes.addPass(
        createCheckMemory({target.chip.sharedBytes,
                           target.chip.localBytes / launch.lanesPerThread}));
    passes.addPass(createCheckBarriers());
    if (options.instrument)
      passes.addPass(createInstrument());
    else if (options.boundsChecks.value_or(isCpu))
      passes.addPass(createCheckBounds(
          {isCpu, options.boundsChecks ? "" : std::string(libraryFolder)}));
    passes.addPass(createBindWorkDim());
    passes.addPass(createLowerReports(
        {options.instrument || options.boundsChecks.value_or(isCpu)}));
    if (has.sharedBytes)
      passes.addPass(createBindSharedBytes());
    if (has.gridBarriers)
      passes.addPass(createLowerGridBarriers());
    if (has.float8 || has.matrices)
      passes.addPass(createExpandFloat8());
    if (isCpu)
      passes.addPass(createWatchWaits());
    if (isTooWide)
      passes.addPass(createPairLanes());
  };
  if (failed(runPasses(top, options, populate)))
    return failure();
  result.reportSites = takeReportSites(kernel);
  if (options.instrument)
    result.check = takeCheckInfo(kernel);
  launch.symbol = kernel.getName();
  launch.maxGroupSize = ir::getMaxGroupSize(kernel);
  launch.groupSize = ir::getGroupSize(kernel);
  launch.takesWorkDim = hasParameter(kernel, ir::workDimName);
  launch.takesReportBuffer = !result.reportSites.empty();
  launch.takesSharedBytes = has.sharedBytes;
  launch.hasGridBarrier = has.gridBarriers;
  listHostChecks(kernel, result.reportSites);
  launch.sharedBytes = getSharedBytes(kernel);
  return success();
}

static FailureOr<CompiledKernel>
compileVerified(ModuleOp module, const Target &target,
                const CompileOptions &options) {
  CompiledKernel result;
  if (options.stage == Stage::Kdsl)
    result.output = printStage(module, options);
  auto kernel = *module.getOps<func::FuncOp>().begin();
  auto vendor = createVendor(target, options, ir::getWaveSize(kernel));
  if (failed(prepare(kernel, target, vendor.get(), options, result)))
    return failure();
  result.resources.sharedBytes = result.launch.sharedBytes;
  if (options.stage == Stage::Kdsl)
    return result;
  if (failed(vendor ? compileForGpu(module, target, *vendor, options, result)
                    : compileForCpu(module, target, options, result)))
    return failure();
  return result;
}

FailureOr<CompiledKernel> target::compile(ModuleOp module, const Target &target,
                                          const CompileOptions &options) {
  if (failed(verify(module)))
    return failure();
  if (!options.resources || options.stage >= Stage::Assembly)
    return compileVerified(module, target, options);

  // Only code generation settles the resources.
  CompileOptions toTheEnd = options;
  toTheEnd.stage = Stage::Assembly;
  OwningOpRef<ModuleOp> copy = module.clone();
  FailureOr<CompiledKernel> measured = compileVerified(*copy, target, toTheEnd);
  if (failed(measured))
    return failure();
  // That run has given all the warnings already.
  ScopedDiagnosticHandler silence(module.getContext(),
                                  [](mlir::Diagnostic &) {});
  FailureOr<CompiledKernel> result = compileVerified(module, target, options);
  if (succeeded(result))
    result->resources = measured->resources;
  return result;
}
