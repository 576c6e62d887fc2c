// From the kdsl dialect through `gpu` and LLVM to what a GPU's driver loads.

#include "../Pipeline.h"
#include "../Workarounds/Workarounds.h"
#include "GpuVendor.h"
#include "kdsl/Conversion/ReadLane.h"
#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Dialect/Messages.h"
#include "kdsl/Transforms/Passes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::target;

/// Links `library` if the kernel calls anything.
static LogicalResult linkLibrary(LLVMCompiler &compiler,
                                 gpu::GPUModuleOp module,
                                 const DeviceLibrary &library) {
  auto functions = module.getOps<LLVM::LLVMFuncOp>();
  auto callee = llvm::find_if(functions, [](LLVM::LLVMFuncOp function) {
    return function.isExternal() && function.getName() != readLaneName;
  });
  if (callee == functions.end())
    return success();
  if (std::optional<std::string> path = library.find())
    return compiler.link(*path);
  return ir::report((*callee).getLoc(), ir::diag::missingDeviceLibrary)
         << "this needs '" << (*callee).getName() << "' from " << library.title
         << ", which was not found; " << library.advice << ", or set "
         << library.variable << " to the file";
}

/// A symbol for a name that the toolchain refuses. It holds a `$`, so that it
/// is no other kernel's name.
static std::string escapeSymbol(StringRef name) {
  std::string symbol = "kdsl$";
  for (char c : name)
    if (llvm::isASCII(c))
      symbol += c;
    else
      symbol += "$" + llvm::toHex(StringRef(&c, 1));
  return symbol;
}

static void addPassesToGpu(OpPassManager &module, const Chip &chip,
                           const GpuVendor &vendor,
                           const Workarounds &workarounds) {
  OpPassManager &passes = module.nest<func::FuncOp>();
  workarounds.addPasses(passes);
  passes.addPass(createLowerWaves({vendor.canWriteLanes()}));
  passes.addPass(createLowerElements());
  passes.addPass(createNarrowIntegers());
  passes.addPass(createExpandDivision());
  if (chip.has(Chip::FlushingAtomicAdd))
    passes.addPass(createKeepSubnormals());
  module.addPass(createKdslToGPU());
}

static void addPassesToLLVM(OpPassManager &module, const GpuVendor &vendor,
                            MathLibrary library) {
  OpPassManager &passes = module.nest<gpu::GPUModuleOp>();
  passes.addPass(createCallMathLibrary({library}));
  passes.addPass(createLowerControlFlow());
  passes.addPass(vendor.createLowering());
}

LogicalResult target::compileForGpu(ModuleOp module, const Target &target,
                                    const GpuVendor &vendor,
                                    const CompileOptions &options,
                                    CompiledKernel &kernel) {
  auto function = *module.getOps<func::FuncOp>().begin();
  Location location = function.getLoc();
  ArrayRef<int32_t> groupShape;
  if (auto sides =
          function->getAttrOfType<DenseI32ArrayAttr>(ir::groupShapeName))
    groupShape = sides;
  LaunchInfo &launch = kernel.launch;
  if (!vendor.isValidSymbol(launch.symbol)) {
    launch.symbol = escapeSymbol(launch.symbol);
    function.setName(launch.symbol);
  }

  if (vendor.hasWordIds())
    function->setAttr(ir::wordIdsName, UnitAttr::get(module.getContext()));
  kernel.output = vendor.describeLaunch(function);

  Workarounds workarounds(target.chip);
  DeviceLibrary library = vendor.describeLibrary();
  if (failed(runPasses(module, options, [&](OpPassManager &passes) {
        addPassesToGpu(passes, target.chip, vendor, workarounds);
        if (options.stage == Stage::Gpu)
          return;
        addPassesToLLVM(passes, vendor, library.kind);
        if (options.debugInfo)
          passes.addPass(LLVM::createDIScopeForLLVMFuncOpPass(
              {vendor.getLineTableKind()}));
      })))
    return failure();
  if (options.stage < Stage::LLVM) {
    kernel.output = printStage(module, options);
    return success();
  }

  auto gpuModule = *module.getOps<gpu::GPUModuleOp>().begin();
  TimingScope timer = options.time("Translation to LLVM IR");
  LLVMCompiler compiler(location, vendor.describeMachine(), workarounds);
  if (failed(compiler.translate(gpuModule)) ||
      failed(linkLibrary(compiler, gpuModule, library)))
    return failure();
  timer = options.time("LLVM's optimiser");
  vendor.configure(compiler.getModule());
  if (failed(compiler.optimize(
          [&](llvm::Function &code, FunctionAnalyses &analyses) {
            vendor.selectPermutes(code, analyses, groupShape);
          })))
    return failure();
  timer = options.time("LLVM's code generator");
  if (options.stage != Stage::LLVM)
    return vendor.emit(compiler, location, kernel);
  kernel.output = compiler.printModule();
  return success();
}
