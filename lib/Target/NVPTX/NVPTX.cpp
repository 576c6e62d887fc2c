// PTX for NVIDIA's GPUs.

#include "Permutes.h"
#include "PtxRepairs.h"
#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Runtime/ABI/Internal/Ptx.h"

#include "NVPTX.h"
#include "Ptxas.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::target;

/// Inline PTX may hold warp votes, and MLIR cannot mark it as convergent.
static void markAssemblyConvergent(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (llvm::BasicBlock &block : function)
      for (llvm::Instruction &instruction : block)
        if (auto *call = dyn_cast<llvm::CallInst>(&instruction);
            call && call->isInlineAsm())
          call->setConvergent();
}

/// libdevice asks how exact its square roots are to be. LLVM answers its other
/// questions, but not this one.
static void demandExactSquareRoots(llvm::Module &module) {
  llvm::Function *reflect = module.getFunction("__nvvm_reflect");
  if (!reflect)
    return;
  for (llvm::User *call : reflect->users()) {
    StringRef question;
    if (llvm::getConstantStringInfo(call->getOperand(0), question) &&
        question == "__CUDA_PREC_SQRT")
      call->replaceAllUsesWith(llvm::ConstantInt::get(call->getType(), 1));
  }
}

/// PTX may declare 48 KiB of shared memory. Larger arrays move into the memory
/// that a launch gives, and this returns how much they need. Run it after the
/// optimiser, which can tell the arrays apart only until then.
static uint64_t makeLargeSharedDynamic(llvm::Module &module) {
  constexpr unsigned space = llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
  const llvm::DataLayout &layout = module.getDataLayout();
  SmallVector<std::pair<llvm::GlobalVariable *, uint64_t>> places;
  uint64_t bytes = 0;
  llvm::Align alignment;
  // The array that the launch sizes is only declared, and goes last.
  for (bool isDeclared : {false, true})
    for (llvm::GlobalVariable &array : module.globals()) {
      if (array.getAddressSpace() != space ||
          array.isDeclaration() != isDeclared)
        continue;
      llvm::Align own = array.getPointerAlignment(layout);
      alignment = std::max(alignment, own);
      places.emplace_back(&array, llvm::alignTo(bytes, own));
      bytes =
          places.back().second + layout.getTypeAllocSize(array.getValueType());
    }
  if (bytes <= uint64_t(48) * 1024)
    return 0;

  llvm::IRBuilder<> b(module.getContext());
  auto *memory = new llvm::GlobalVariable(
      module, llvm::ArrayType::get(b.getInt8Ty(), 0), /*isConstant=*/false,
      llvm::GlobalValue::ExternalLinkage, /*Initializer=*/nullptr,
      "kdsl$shared", /*InsertBefore=*/nullptr,
      llvm::GlobalValue::NotThreadLocal, space);
  memory->setAlignment(alignment);
  for (auto [array, offset] : places) {
    array->replaceAllUsesWith(b.CreatePtrAdd(memory, b.getInt32(offset)));
    array->eraseFromParent();
  }
  return bytes;
}

namespace {
class NVPTXVendor final : public GpuVendor {
public:
  NVPTXVendor(const Target &target, const CompileOptions &options)
      : options(options), chip(target.chip) {}

  bool isValidSymbol(StringRef name) const override {
    constexpr StringRef reserved[] = {"_", "A7", "WARP_SZ", "function_name",
                                      "inlined_at"};
    return llvm::isASCII(name) && !llvm::is_contained(reserved, name) &&
           !name.starts_with("__nv") && !name.starts_with("__internal");
  }

  unsigned getMaxWaveSize() const override { return 32; }
  bool hasWordIds() const override { return false; }
  bool canWriteLanes() const override { return false; }

  std::string describeLaunch(Operation *kernel) const override {
    using rt::PtxPreamble;
    auto maps = kernel->getAttrOfType<ArrayAttr>(ir::tensorMapsName);
    if (!maps)
      return "";
    std::string text;
    llvm::raw_string_ostream lines(text);
    lines << PtxPreamble::copierLine << ir::getCopierThreads(kernel) << "\n"
          << PtxPreamble::parametersLine;
    for (mlir::Type type : cast<func::FuncOp>(kernel).getArgumentTypes())
      lines << " "
            << (type.isIntOrFloat()
                    ? llvm::divideCeil(type.getIntOrFloatBitWidth(), 8)
                    : 8);
    for (StringRef map : maps.getAsValueRange<StringAttr>())
      lines << "\n" << PtxPreamble::mapLine << map;
    return text + "\n";
  }

  std::unique_ptr<Pass> createLowering() const override {
    return createGPUToNVVM({std::string(chip.name)});
  }

  /// Full debug info would mark the PTX as debug code, which is not optimised.
  LLVM::DIEmissionKind getLineTableKind() const override {
    return LLVM::DIEmissionKind::DebugDirectivesOnly;
  }

  /// LLVM takes the oldest PTX that has the processor, so that old drivers
  /// serve. Atomic addition of float16 came a little after sm_70.
  MachineDescription describeMachine() const override {
    return {"nvptx64-nvidia-cuda", std::string(chip.name),
            chip.generation < 75 ? "+ptx63" : ""};
  }

  DeviceLibrary describeLibrary() const override {
    DeviceLibrary library = {.kind = MathLibrary::Libdevice,
                             .variable = "KDSL_LIBDEVICE",
                             .title = "CUDA's libdevice.10.bc",
                             .advice =
                                 "install the CUDA toolkit and set CUDA_HOME"};
    std::string file = "/libdevice/libdevice.10.bc";
    // Where pip puts NVIDIA's package, seen from kdsl's own.
    library.setInstalled("../../../nvidia/cu13/nvvm" + file);
    library.addCandidate("CUDA_HOME", "/nvvm" + file);
    library.addCandidate("CUDA_PATH", "/nvvm" + file);
    library.candidates.push_back("/usr/local/cuda/nvvm" + file);
    library.candidates.push_back("/usr/lib/nvidia-cuda-toolkit" + file);
    return library;
  }

  void configure(llvm::Module &module) const override {
    demandExactSquareRoots(module);
    markAssemblyConvergent(module);
  }

  void selectPermutes(llvm::Function &kernel, FunctionAnalyses &,
                      ArrayRef<int32_t> groupShape) const override {
    selectNVPTXPermutes(kernel, {32, groupShape});
  }

  LogicalResult emit(LLVMCompiler &compiler, Location,
                     CompiledKernel &kernel) const override {
    maskWideShiftCounts(compiler.getModule());
    disguiseMinimaWithOne(compiler.getModule());
    spellOutSignedBits(compiler.getModule());
    uint64_t dynamicBytes = makeLargeSharedDynamic(compiler.getModule());
    FailureOr<std::string> ptx =
        compiler.emit(llvm::CodeGenFileType::AssemblyFile);
    if (failed(ptx))
      return failure();
    kernel.output += repairInstructions(*ptx);
    if (options.resources)
      measurePtx(kernel.output, chip, kernel.resources);
    if (dynamicBytes) {
      kernel.output.insert(
          0, (rt::PtxPreamble::sharedLine + Twine(dynamicBytes) + " bytes\n")
                 .str());
      kernel.resources.sharedBytes = dynamicBytes;
    }
    return success();
  }

private:
  CompileOptions options;
  Chip chip;
};
} // namespace

std::unique_ptr<GpuVendor>
target::createNVPTXVendor(const Target &target, const CompileOptions &options) {
  static std::once_flag once;
  std::call_once(once, [] {
    std::unique_lock lock(getLLVMMutex());
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  return std::make_unique<NVPTXVendor>(target, options);
}
