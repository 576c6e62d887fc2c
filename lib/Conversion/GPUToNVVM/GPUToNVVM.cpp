#include "HopperToNVVM.h"
#include "MatricesToNVVM.h"
#include "kdsl/Conversion/KdslToLLVM.h"
#include "kdsl/Conversion/Passes.h"
#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Dialect/Messages.h"
#include "kdsl/Dialect/Ops.h"
#include "kdsl/Runtime/Chip.h"

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

namespace kdsl {
#define GEN_PASS_DEF_GPUTONVVM
#include "kdsl/Conversion/ConversionPasses.h.inc"
} // namespace kdsl

using namespace mlir;
using namespace kdsl;

/// NVPTX allocates local arrays in the generic space, and narrows it later.
static constexpr MemoryModel memoryModel = {{1, 3, 0}, {"block", "device", ""}};

//===----------------------------------------------------------------------===//
// Lanes and barriers
//===----------------------------------------------------------------------===//

static Value lowerVote(ImplicitLocOpBuilder &b, ir::VoteOp op,
                       ir::VoteOp::Adaptor in) {
  return NVVM::VoteSyncOp::create(b, op.getType(), in.getMembers(),
                                  in.getCondition(),
                                  NVVM::VoteSyncKind::ballot);
}

static Value lowerReadLane(ImplicitLocOpBuilder &b, ir::ReadLaneOp op,
                           ir::ReadLaneOp::Adaptor in) {
  Value lastLane = LLVM::ConstantOp::create(b, b.getI32Type(), 31);
  return NVVM::ShflOp::create(b, op.getType(), in.getMembers(), in.getWord(),
                              in.getLane(), lastLane, NVVM::ShflKind::idx,
                              UnitAttr());
}

static Value lowerSyncLanes(ImplicitLocOpBuilder &b, ir::SyncLanesOp,
                            ir::SyncLanesOp::Adaptor in) {
  NVVM::SyncWarpOp::create(b, in.getMembers());
  return nullptr;
}

/// `barrier.sync.aligned` is undefined under divergent control flow, but is
/// used where it can be: after a plain `barrier.sync`, ptxas cannot assume that
/// warps are converged, and emits a second copy of each vote and shuffle.
static Value lowerBarrier(ImplicitLocOpBuilder &b, gpu::BarrierOp op,
                          gpu::BarrierOp::Adaptor) {
  // The copier is left out. In a kernel that has one, no item exits by itself.
  if (auto kernel = op->getParentOfType<FunctionOpInterface>();
      kernel && ir::getCopierThreads(kernel))
    return callIntrinsic(
        b,
        op->hasAttr(ir::uniformBarrierName)
            ? "llvm.nvvm.barrier.cta.sync.aligned.count"
            : "llvm.nvvm.barrier.cta.sync.count",
        nullptr, {getWord(b, 1), getWord(b, ir::getMaxGroupSize(kernel))});
  return callIntrinsic(b,
                       op->hasAttr(ir::uniformBarrierName)
                           ? "llvm.nvvm.barrier.cta.sync.aligned.all"
                           : "llvm.nvvm.barrier.cta.sync.all",
                       nullptr,
                       {LLVM::ConstantOp::create(b, b.getI32Type(), 0)});
}

/// The vote whose result is `value`, perhaps by way of a ballot's 64 bits.
static ir::VoteOp findVote(Value value) {
  if (auto narrow = value.getDefiningOp<arith::TruncIOp>())
    if (auto wide = narrow.getIn().getDefiningOp<arith::ExtUIOp>())
      value = wide.getIn();
  return value.getDefiningOp<ir::VoteOp>();
}

/// Fuses `ballot(c) ^ (uint32(c) - 1)`, where `c` tests one bit of a word: a
/// step of match-any. From the inline PTX below, ptxas merges the tests of all
/// bits into one instruction. LLVM's own form takes twice as long overall.
static void fuseVoteOnBit(arith::XOrIOp op) {
  ir::VoteOp vote = findVote(op.getLhs());
  if (!vote || !op.getType().isInteger(32))
    return;
  auto test = vote.getCondition().getDefiningOp<arith::CmpIOp>();
  Value word;
  APInt bit;
  if (!test || test.getPredicate() != arith::CmpIPredicate::ne ||
      !matchPattern(test.getRhs(), m_Zero()) ||
      !matchPattern(test.getLhs(), m_Op<arith::AndIOp>(matchers::m_Any(&word),
                                                       m_ConstantInt(&bit))) ||
      !word.getType().isInteger(32) ||
      !matchPattern(op.getRhs(),
                    m_Op<arith::SubIOp>(
                        m_Op<arith::ExtUIOp>(matchers::m_Val(test)), m_One())))
    return;
  // The vote and its casts are erased below, so they must have no other users.
  SmallVector<Operation *, 3> replaced = {op.getLhs().getDefiningOp()};
  while (replaced.back() != vote)
    replaced.push_back(replaced.back()->getOperand(0).getDefiningOp());
  if (!llvm::all_of(replaced,
                    [](Operation *each) { return each->hasOneUse(); }))
    return;

  ImplicitLocOpBuilder b(vote.getLoc(), vote);
  // Where lanes may be missing, ptxas 13 runs out of predicates and fails on
  // this form.
  APInt members;
  if (!matchPattern(vote.getMembers(), m_ConstantInt(&members)) ||
      !members.isAllOnes())
    return;
  std::string assembly = llvm::formatv(
      "{{ .reg .pred %set; and.b32 $0, $1, {0}; setp.ne.b32 %set, $0, 0; "
      "vote.sync.ballot.b32 $0, %set, $2; @!%set not.b32 $0, $0; }",
      bit.getZExtValue());
  auto fused = LLVM::InlineAsmOp::create(
      b, op.getType(), ValueRange{word, vote.getMembers()}, assembly, "=&r,r,r",
      /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr());
  op.replaceAllUsesWith(fused.getRes());
  op.erase();
  for (Operation *each : replaced)
    each->erase();
}

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

// Where one instruction can do an `atomicrmw`, LLVM 22 selects the relaxed one
// of device scope, whatever was asked for. Stronger ones are therefore written
// in PTX. The loops that LLVM builds for the rest do keep order and scope.

static std::string getFloatAddition(Type type, const Chip &chip) {
  if (type.isBF16())
    return chip.has(Chip::BFloat16Atomics) ? "add.noftz.bf16" : "";
  return type.isF16() ? "add.noftz.f16" : type.isF32() ? "add.f32" : "add.f64";
}

/// The end of the `atom` instruction that does `op`. Empty if there is none.
static std::string getAtomOperation(ir::AtomicUpdateOp op, const Chip &chip) {
  using enum ir::AtomicKind;
  ir::AtomicKind kind = op.getKind();
  if (isa<FloatType>(op.getType()) && kind != Exchange)
    return kind == Add || kind == Sub ? getFloatAddition(op.getType(), chip)
                                      : "";
  unsigned width = op.getType().getIntOrFloatBitWidth();
  if (width < 32)
    return "";
  // By AtomicKind.
  constexpr std::array names = {"add.u", "add.u", "min.s", "max.s", "min.u",
                                "max.u", "and.b", "or.b",  "xor.b", "exch.b"};
  return names[static_cast<size_t>(kind)] + std::to_string(width);
}

static Value lowerStrongAtomic(ImplicitLocOpBuilder &b, ir::AtomicUpdateOp op,
                               ir::AtomicUpdateOp::Adaptor in,
                               StringRef operation) {
  constexpr std::array scopes = {"cta", "gpu", "sys"};
  std::string instruction = llvm::formatv(
      "atom.{0}.{1}.{2}.{3} $0, [$1], $2;", stringifyEnum(op.getOrder()),
      scopes[static_cast<size_t>(op.getScope())],
      stringifyEnum(op.getAddress().getType().getSpace()), operation);
  unsigned width = op.getType().getIntOrFloatBitWidth();
  std::string constraints =
      llvm::formatv("={0},l,{0},~{{memory}", width == 16   ? "h"
                                             : width == 32 ? "r"
                                                           : "l");

  Type bits = b.getIntegerType(width);
  Value address = LLVM::PtrToIntOp::create(b, b.getI64Type(), in.getAddress());
  Value value =
      castBits(b, getAtomicOperand(b, op.getKind(), in.getValue()), bits);
  auto assembly = LLVM::InlineAsmOp::create(
      b, bits, ValueRange{address, value}, instruction, constraints,
      /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr());
  return castBits(b, assembly.getRes(), op.getType());
}

static void addTargetPatterns(const LLVMTypeConverter &converter,
                              RewritePatternSet &patterns, const Chip &chip) {
  addLowering<ir::VoteOp>(converter, patterns, TargetRank, lowerVote);
  addLowering<ir::ReadLaneOp>(converter, patterns, TargetRank, lowerReadLane);
  addLowering<ir::SyncLanesOp>(converter, patterns, TargetRank, lowerSyncLanes);
  addLowering<gpu::BarrierOp>(converter, patterns, TargetRank, lowerBarrier);
  addLowering<ir::AtomicUpdateOp>(
      converter, patterns, TargetRank,
      [=](auto &b, ir::AtomicUpdateOp op, auto in) {
        return lowerStrongAtomic(b, op, in, getAtomOperation(op, chip));
      },
      [=](ir::AtomicUpdateOp op) {
        bool isStrong = op.getOrder() != ir::Order::Relaxed ||
                        op.getScope() == ir::Scope::System;
        return isStrong && !getAtomOperation(op, chip).empty();
      });
}

/// Without a bound, ptxas may use more registers than a large group can have. A
/// wave of 64 lanes, however partial, is launched as a whole warp.
static void boundThreads(LLVM::LLVMFuncOp kernel) {
  Builder b(kernel);
  int32_t copiers = ir::getCopierThreads(kernel),
          items = llvm::alignTo(ir::getMaxGroupSize(kernel), 32);
  kernel->setAttr(NVVM::NVVMDialect::getMaxntidAttrName(),
                  b.getDenseI32ArrayAttr(items + copiers));
  if (copiers)
    finishHopper(kernel);
}

namespace {
struct GPUToNVVM : kdsl::impl::GPUToNVVMBase<GPUToNVVM> {
  using Base::Base;

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    std::optional<Chip> known = Chip::find(chip.getValue());
    if (!known) {
      ir::report(module.getLoc(), ir::diag::unsupportedIR)
          << getArgument() << " needs a known chip";
      return signalPassFailure();
    }
    module.walk(fuseVoteOnBit);
    LowerToLLVMOptions options(&getContext());
    options.overrideIndexBitwidth(32);
    LLVMTypeConverter converter(&getContext(), options);
    RewritePatternSet patterns(&getContext());
    // These include calls to libdevice for what LLVM can do by itself.
    populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);
    populateKdslToLLVMPatterns(converter, patterns, memoryModel);
    addTargetPatterns(converter, patterns, *known);
    prepareNvidiaMatrices(module, *known, converter, patterns);
    if (known->matrixCores == Chip::MatrixCores::Hopper)
      prepareHopper(module, converter, patterns);
    if (failed(convertToLLVM(module, std::move(patterns),
                             NVVM::NVVMDialect::getDialectNamespace())))
      return signalPassFailure();

    for (auto kernel : module.getOps<LLVM::LLVMFuncOp>())
      if (!kernel.isExternal())
        boundThreads(kernel);
  }
};
} // namespace
