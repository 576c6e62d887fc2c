// From the kdsl dialect through SIMD and LLVM to a shared object for the host.

#include "Host.h"
#include "Linker.h"
#include "Pipeline.h"
#include "Workarounds/Workarounds.h"
#include "kdsl/Transforms/Passes.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::target;

/// LLVM calls these to round to bfloat16, and libgcc has them only since 13. A
/// double goes by way of a float that is rounded to odd, which loses nothing.
static constexpr StringRef bfloatRounding = R"(
define hidden bfloat @__truncsfbf2(float %x) nounwind {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %half = add i32 %odd, 32767
  %sum = add i32 %bits, %half
  %rounded = lshr i32 %sum, 16
  %quiet = or i32 %high, 64
  %nan = fcmp uno float %x, %x
  %wide = select i1 %nan, i32 %quiet, i32 %rounded
  %narrow = trunc i32 %wide to i16
  %result = bitcast i16 %narrow to bfloat
  ret bfloat %result
}
define hidden bfloat @__truncdfbf2(double %x) nounwind {
  %near = fptrunc double %x to float
  %back = fpext float %near to double
  %size = call double @llvm.fabs(double %x)
  %backSize = call double @llvm.fabs(double %back)
  %grew = fcmp ogt double %backSize, %size
  %inexact = fcmp one double %back, %x
  %down = sext i1 %grew to i32
  %sticky = zext i1 %inexact to i32
  %bits = bitcast float %near to i32
  %cut = add i32 %bits, %down
  %odd = or i32 %cut, %sticky
  %float = bitcast i32 %odd to float
  %result = call bfloat @__truncsfbf2(float %float)
  ret bfloat %result
})";

/// C's own also set a global variable, on which the threads would race.
static constexpr StringRef reentrantGamma = R"(
declare double @lgamma_r(double, ptr)
declare float @lgammaf_r(float, ptr)
define hidden double @lgamma(double %x) nounwind {
  %sign = alloca i32
  %result = call double @lgamma_r(double %x, ptr %sign)
  ret double %result
}
define hidden float @lgammaf(float %x) nounwind {
  %sign = alloca i32
  %result = call float @lgammaf_r(float %x, ptr %sign)
  ret float %result
})";

static void addDefinitions(llvm::Module &module, StringRef text) {
  llvm::SMDiagnostic unused;
  auto definitions = parseAssemblyString(text, unused, module.getContext());
  definitions->setDataLayout(module.getDataLayout());
  llvm::Linker::linkModules(module, std::move(definitions));
}

/// x86 would lock the bus even for an atomic that no other thread can see.
static void lowerPrivateAtomic(llvm::Instruction &instruction) {
  if (getAtomicSyncScopeID(&instruction) != llvm::SyncScope::SingleThread)
    return;
  if (auto *update = dyn_cast<llvm::AtomicRMWInst>(&instruction))
    lowerAtomicRMWInst(update);
  else if (auto *exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    lowerAtomicCmpXchgInst(exchange);
}

static void configure(llvm::Module &module) {
  bool usesBfloat = false;
  for (llvm::Function &function : module) {
    function.setDoesNotThrow();
    for (llvm::Instruction &instruction :
         llvm::make_early_inc_range(instructions(function))) {
      usesBfloat |= instruction.getType()->getScalarType()->isBFloatTy();
      lowerPrivateAtomic(instruction);
    }
  }
  if (usesBfloat)
    addDefinitions(module, bfloatRounding);
  if (module.getFunction("lgamma") || module.getFunction("lgammaf"))
    addDefinitions(module, reentrantGamma);
}

static void addPasses(OpPassManager &module, const Host &host,
                      const CompileOptions &options) {
  OpPassManager &passes = module.nest<func::FuncOp>();
  passes.addPass(createLowerElements());
  passes.addPass(createExpandDivision());
  passes.addPass(createSplitInductions());
  module.addPass(createKdslToSIMD(host.vectors));
  if (options.stage == Stage::Gpu)
    return;
  module.addPass(createCallMathLibrary({MathLibrary::Libm}));
  module.addPass(createLowerControlFlow());
  module.addPass(createSIMDToLLVM());
  if (options.debugInfo)
    module.addPass(createLineTables(Vendor::CPU));
}

static FailureOr<std::string> generateCode(ModuleOp module, Location location,
                                           const Target &target, const Host &host, Stage stage) {
  Workarounds workarounds(target.chip);
  LLVMCompiler compiler(location, host.machine, workarounds);
  if (failed(compiler.translate(module)))
    return failure();
  configure(compiler.getModule());
  if (failed(compiler.optimize()))
    return failure();
  if (stage == Stage::LLVM)
    return compiler.printModule();
  if (stage == Stage::Assembly)
    return compiler.emit(llvm::CodeGenFileType::AssemblyFile);

  FailureOr<std::string> object =
      compiler.emit(llvm::CodeGenFileType::ObjectFile);
  if (failed(object))
    return failure();
  llvm::Expected<std::string> image = linkSharedObject(*object, host.libraries);
  if (!image)
    return emitError(location)
           << "cannot link the kernel: " << toString(image.takeError())
           << " [llvm]";
  return std::move(*image);
}

LogicalResult target::compileForCpu(ModuleOp module, const Target &target,
                                    const CompileOptions &options,
                                    CompiledKernel &kernel) {
  Location location = (*module.getOps<func::FuncOp>().begin()).getLoc();
  llvm::Expected<Host> host = Host::describe(target, module);
  if (!host)
    return emitError(location)
           << toString(host.takeError()) << " [unknown-processor]";
  if (failed(runPasses(module, [&](OpPassManager &passes) {
        addPasses(passes, *host, options);
      })))
    return failure();
  FailureOr<std::string> output =
      options.stage < Stage::LLVM
          ? printStage(module, options)
          : generateCode(module, location, target, *host, options.stage);
  if (failed(output))
    return failure();
  kernel.output = std::move(*output);
  return success();
}
