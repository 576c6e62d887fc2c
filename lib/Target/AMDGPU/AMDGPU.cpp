// Code objects for AMD's GPUs.

#include "../LLVM/Linker.h"
#include "LongKernels.h"
#include "Permutes.h"

#include "AMDGPU.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/TargetParser.h"

#include "kdsl/Dialect/Messages.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::target;

namespace {
class AMDGPUVendor final : public GpuVendor {
public:
  AMDGPUVendor(const Target &target, const CompileOptions &options,
               unsigned waveSize)
      : chip(target.chip), options(options),
        // RDNA runs either size, and CDNA only 64 lanes.
        hardwareLanes(std::max(waveSize, target.chip.waveSize)),
        isNativeWave(hardwareLanes == target.chip.waveSize) {}

  bool isValidSymbol(StringRef name) const override {
    return !name.starts_with("__oc") && name != "_DYNAMIC" &&
           name != "_GLOBAL_OFFSET_TABLE_";
  }

  unsigned getMaxWaveSize() const override { return 64; }

  /// The dispatch packet counts items, in 32 bits.
  bool hasWordIds() const override { return true; }

  bool canWriteLanes() const override { return isNativeWave; }

  std::unique_ptr<Pass> createLowering() const override {
    return createGPUToROCDL(
        {std::string(chip.name), hardwareLanes, options.codeObjectVersion});
  }

  LLVM::DIEmissionKind getLineTableKind() const override {
    return LLVM::DIEmissionKind::LineTablesOnly;
  }

  MachineDescription describeMachine() const override {
    return {"amdgcn-amd-amdhsa", std::string(chip.name),
            "+wavefrontsize" + std::to_string(hardwareLanes),
            relieveStructurizer};
  }

  DeviceLibrary describeLibrary() const override {
    DeviceLibrary library = {
        .kind = MathLibrary::Ocml,
        .variable = "KDSL_OCML",
        .title = "ROCm's ocml.bc",
        .advice = "install ROCm or the package rocm-device-libs"};
    library.setInstalled("ocml.bc");
    library.addCandidate("HIP_DEVICE_LIB_PATH", "/ocml.bc");
    const std::string inRocm[] = {"/amdgcn/bitcode/ocml.bc",
                                  "/lib/llvm/amdgcn/bitcode/ocml.bc"};
    for (const std::string &file : inRocm)
      library.addCandidate("ROCM_PATH", file);
    for (const std::string &file : inRocm)
      library.candidates.push_back("/opt/rocm" + file);
    library.candidates.emplace_back(
        "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc");
    // Later Debian releases keep it beside the clang that built it.
    for (unsigned clang = LLVM_VERSION_MAJOR; clang >= 17; --clang)
      library.candidates.push_back(llvm::formatv(
          "/usr/lib/llvm-{0}/lib/clang/{0}/amdgcn/bitcode/ocml.bc", clang));
    return library;
  }

  void configure(llvm::Module &module) const override {
    module.addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                         options.codeObjectVersion * 100);
    defineLibraryControls(module);
    for (llvm::Function &function : module) {
      if (function.isDeclaration())
        continue;
      if (!function.hasLocalLinkage()) {
        function.setVisibility(llvm::GlobalValue::ProtectedVisibility);
        continue;
      }
      // A call would need a stack, and hide the kernel's true resources.
      function.removeFnAttr("target-cpu");
      function.removeFnAttr("target-features");
      function.removeFnAttr(llvm::Attribute::NoInline);
      function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }

  void selectPermutes(llvm::Function &kernel, FunctionAnalyses &analyses,
                      ArrayRef<int32_t> groupShape) const override {
    selectAMDGPUPermutes(kernel, analyses, {hardwareLanes, groupShape}, chip);
  }

  LogicalResult emit(LLVMCompiler &compiler, Location location,
                     CompiledKernel &kernel) const override {
    if (options.resources)
      compiler.watchRemarks("kernel-resource-usage");
    if (!chip.has(Chip::Permlane64))
      for (llvm::Function &function : compiler.getModule())
        expandWideShuffles(function);
    boundSchedulingRegions(compiler.getModule());
    boundArgumentUses(compiler.getModule());
    bool wantsText = options.stage == Stage::Assembly;
    FailureOr<std::string> code =
        compiler.emit(wantsText ? llvm::CodeGenFileType::AssemblyFile
                                : llvm::CodeGenFileType::ObjectFile);
    if (failed(code))
      return failure();
    if (options.resources)
      readResources(compiler, kernel.resources);
    if (wantsText)
      kernel.output = std::move(*code);
    else if (auto error = linkSharedObject(*code).moveInto(kernel.output))
      return ir::report(location, ir::diag::llvmError)
             << "cannot link the code object: " << toString(std::move(error));
    return success();
  }

private:
  /// ocml leaves these constants for its user to define.
  void defineLibraryControls(llvm::Module &module) const {
    auto [major, minor, stepping] = llvm::AMDGPU::getIsaVersion(chip.name);
    const std::pair<StringRef, unsigned> controls[] = {
        {"__oclc_ABI_version", options.codeObjectVersion * 100},
        {"__oclc_ISA_version", major * 1000 + minor * 100 + stepping},
        {"__oclc_correctly_rounded_sqrt32", 1},
        {"__oclc_daz_opt", 0},
        {"__oclc_finite_only_opt", 0},
        {"__oclc_unsafe_math_opt", 0},
        {"__oclc_wavefrontsize64", hardwareLanes == 64}};
    for (auto [name, value] : controls)
      if (llvm::GlobalVariable *control = module.getNamedGlobal(name)) {
        control->setInitializer(
            llvm::ConstantInt::get(control->getValueType(), value));
        control->setLinkage(llvm::GlobalValue::InternalLinkage);
      }
  }

  static void readResources(const LLVMCompiler &compiler,
                            Resources &resources) {
    resources.vectorRegisters = compiler.getRemark("NumVGPR").value_or(0) +
                                compiler.getRemark("NumAGPR").value_or(0);
    resources.scalarRegisters = compiler.getRemark("NumSGPR");
    resources.vectorSpills = compiler.getRemark("VGPRSpill");
    resources.scalarSpills = compiler.getRemark("SGPRSpill");
    resources.sharedBytes = compiler.getRemark("BytesLDS").value_or(0);
    resources.scratchBytes = compiler.getRemark("ScratchSize");
    resources.wavesPerSimd = compiler.getRemark("Occupancy");
  }

  Chip chip;
  CompileOptions options;
  unsigned hardwareLanes;
  bool isNativeWave;
};
} // namespace

std::unique_ptr<GpuVendor>
target::createAMDGPUVendor(const Target &target, const CompileOptions &options,
                           unsigned waveSize) {
  static std::once_flag once;
  std::call_once(once, [] {
    std::unique_lock lock(getLLVMMutex());
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
  });
  return std::make_unique<AMDGPUVendor>(target, options, waveSize);
}
