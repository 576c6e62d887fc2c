#include "AtomicsToROCDL.h"
#include "MatricesToROCDL.h"
#include "kdsl/Conversion/KdslToLLVM.h"
#include "kdsl/Conversion/Passes.h"
#include "kdsl/Conversion/ReadLane.h"
#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Dialect/Ops.h"

#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Dialect/AMDGPU/Utils/Chipset.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

namespace kdsl {
#define GEN_PASS_DEF_GPUTOROCDL
#include "kdsl/Conversion/ConversionPasses.h.inc"
} // namespace kdsl

using namespace mlir;
using namespace kdsl;

static constexpr MemoryModel memoryModel = {{1, 3, 5},
                                            {"workgroup", "agent", ""}};

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

/// Reads element `dimension` of an array of three that starts `offset` bytes
/// into the launch's data: the hidden arguments, or before code object version
/// 5, the dispatch packet.
static Value readLaunchData(ImplicitLocOpBuilder &b, unsigned version,
                            unsigned offset, Type type,
                            gpu::Dimension dimension) {
  auto pointer = LLVM::LLVMPointerType::get(b.getContext(), 4);
  Value data = callIntrinsic(b,
                             version < 5 ? "llvm.amdgcn.dispatch.ptr"
                                         : "llvm.amdgcn.implicitarg.ptr",
                             pointer, {});
  offset += static_cast<unsigned>(dimension) * getByteSize(type);
  Value address = LLVM::GEPOp::create(b, pointer, b.getI8Type(), data,
                                      ValueRange(getWord(b, offset)),
                                      LLVM::GEPNoWrapFlags::inbounds);
  auto load = LLVM::LoadOp::create(b, type, address, getByteSize(type));
  load.setInvariant(true);
  return load;
}

static Value readGroupSize(ImplicitLocOpBuilder &b, unsigned version,
                           gpu::Dimension dimension) {
  Value size = readLaunchData(b, version, version < 5 ? 4 : 12, b.getI16Type(),
                              dimension);
  // The mask changes no value, but lets LLVM use fast 24-bit multiplies.
  Value word = LLVM::ZExtOp::create(b, b.getI32Type(), size);
  return LLVM::AndOp::create(
      b, word,
      LLVM::ConstantOp::create(b, b.getI32Type(),
                               2 * ir::maxItemsPerGroup - 1));
}

static Value readGroupCount(ImplicitLocOpBuilder &b, unsigned version,
                            gpu::Dimension dimension) {
  if (version >= 5)
    return readLaunchData(b, version, 0, b.getI32Type(), dimension);
  Value items = readLaunchData(b, version, 12, b.getI32Type(), dimension);
  return LLVM::UDivOp::create(b, items, readGroupSize(b, version, dimension));
}

//===----------------------------------------------------------------------===//
// Lanes
//===----------------------------------------------------------------------===//

namespace {
/// Maps the kernel's waves onto the hardware's.
struct Hardware {
  unsigned lanes;
  LLVM::LLVMFuncOp readLane;

  bool isHalf(Value members) const {
    return members.getType().getIntOrFloatBitWidth() < lanes;
  }

  /// The first hardware lane of the item's half: 0 or 32.
  static Value getHalfStart(ImplicitLocOpBuilder &b) {
    Value zero = getWord(b, 0);
    Value lowLanesBelow = callIntrinsic(b, "llvm.amdgcn.mbcnt.lo",
                                        b.getI32Type(), {getWord(b, -1), zero});
    return LLVM::AndOp::create(b, lowLanesBelow, getWord(b, 32));
  }

  Value getHardwareLane(ImplicitLocOpBuilder &b, Value lane,
                        Value members) const {
    return isHalf(members) ? LLVM::OrOp::create(b, lane, getHalfStart(b))
                           : lane;
  }

  Value operator()(ImplicitLocOpBuilder &b, ir::VoteOp op,
                   ir::VoteOp::Adaptor in) const {
    Type hardwareMask = b.getIntegerType(lanes);
    Value votes = ROCDL::BallotOp::create(b, hardwareMask, in.getCondition());
    if (isHalf(in.getMembers())) {
      Value start = LLVM::ZExtOp::create(b, hardwareMask, getHalfStart(b));
      votes = LLVM::TruncOp::create(b, op.getType(),
                                    LLVM::LShrOp::create(b, votes, start));
    }
    return LLVM::AndOp::create(b, votes, in.getMembers());
  }

  Value operator()(ImplicitLocOpBuilder &b, ir::ReadLaneOp op,
                   ir::ReadLaneOp::Adaptor in) const {
    Value lane = getHardwareLane(b, in.getLane(), in.getMembers());
    Value fallback = in.getFallback() ? Value(in.getFallback())
                                      : LLVM::PoisonOp::create(b, op.getType());
    return LLVM::CallOp::create(b, readLane,
                                ValueRange{in.getWord(), lane, fallback})
        .getResult();
  }

  Value operator()(ImplicitLocOpBuilder &b, ir::WriteLaneOp op,
                   ir::WriteLaneOp::Adaptor in) const {
    Value address = LLVM::ShlOp::create(
        b, getHardwareLane(b, in.getLane(), in.getMembers()), getWord(b, 2));
    return callIntrinsic(b, "llvm.amdgcn.ds.permute", op.getType(),
                         {address, in.getWord()});
  }

  /// A wave runs in lock step, so this only restrains LLVM.
  Value operator()(ImplicitLocOpBuilder &b, ir::SyncLanesOp,
                   ir::SyncLanesOp::Adaptor) const {
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::release, "wavefront");
    callIntrinsic(b, "llvm.amdgcn.wave.barrier", nullptr, {});
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::acquire, "wavefront");
    return nullptr;
  }
};
} // namespace

/// With the attributes of the intrinsics that it will become.
static LLVM::LLVMFuncOp declareReadLane(gpu::GPUModuleOp module) {
  auto b = ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  Type word = b.getI32Type();
  auto function = LLVM::LLVMFuncOp::create(
      b, readLaneName, LLVM::LLVMFunctionType::get(word, {word, word, word}));
  function.setConvergent(true);
  function.setNoUnwind(true);
  function.setWillReturn(true);
  function.setPassthroughAttr(b.getStrArrayAttr({"nocallback", "nofree"}));
  function.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
      b.getContext(),
      SmallVector<LLVM::ModRefInfo>(6, LLVM::ModRefInfo::NoModRef)));
  return function;
}

static void addTargetPatterns(const LLVMTypeConverter &converter,
                              RewritePatternSet &patterns, Hardware hardware,
                              unsigned version) {
  addLowering<ir::VoteOp>(converter, patterns, TargetRank, hardware);
  addLowering<ir::ReadLaneOp>(converter, patterns, TargetRank, hardware);
  addLowering<ir::WriteLaneOp>(converter, patterns, TargetRank, hardware);
  addLowering<ir::SyncLanesOp>(converter, patterns, TargetRank, hardware);
  addLowering<gpu::BlockDimOp>(
      converter, patterns, TargetRank, [=](auto &b, gpu::BlockDimOp op, auto) {
        return readGroupSize(b, version, op.getDimension());
      });
  addLowering<gpu::GridDimOp>(
      converter, patterns, TargetRank, [=](auto &b, gpu::GridDimOp op, auto) {
        return readGroupCount(b, version, op.getDimension());
      });
}

namespace {
struct GPUToROCDL : kdsl::impl::GPUToROCDLBase<GPUToROCDL> {
  using Base::Base;

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    amdgpu::Chipset chipset =
        amdgpu::Chipset::parse(chip).value_or(amdgpu::Chipset());
    Hardware hardware = {hardwareLanes, declareReadLane(module)};

    for (auto kernel : module.getOps<gpu::GPUFuncOp>())
      ROCDL::ROCDLDialect::MaxFlatWorkGroupSizeAttrHelper(&getContext())
          .setAttr(kernel, Builder(kernel).getI32IntegerAttr(
                               ir::getMaxGroupSize(kernel)));

    std::optional<Chip> known = Chip::find(chip.getValue());
    LowerToLLVMOptions options(&getContext());
    options.overrideIndexBitwidth(32);
    LLVMTypeConverter converter(&getContext(), options);
    RewritePatternSet patterns(&getContext());
    populateGpuToROCDLConversionPatterns(converter, patterns,
                                         gpu::amd::Runtime::HIP, chipset);
    populateKdslToLLVMPatterns(converter, patterns, memoryModel);
    addTargetPatterns(converter, patterns, hardware, codeObjectVersion);
    if (known && known->waveSize == hardwareLanes)
      prepareAmdMatrices(module, *known, converter, patterns);
    if (failed(convertToLLVM(module, std::move(patterns),
                             ROCDL::ROCDLDialect::getDialectNamespace())))
      return signalPassFailure();
    if (known)
      allowHardwareAtomics(module, *known);
    separateCopiesFromLoads(module);
    if (hardware.readLane.symbolKnownUseEmpty(module))
      hardware.readLane.erase();
  }
};
} // namespace
