#include "MatricesToROCDL.h"

#include "kdsl/Conversion/MatrixToLLVM.h"

#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

using namespace mlir;
using namespace kdsl;

/// The inverse of `joinScalars`.
static SmallVector<Value> splitVector(ImplicitLocOpBuilder &b, Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  if (!type)
    return {value};
  SmallVector<Value> scalars;
  for (int64_t i : llvm::seq(type.getNumElements()))
    scalars.push_back(LLVM::ExtractElementOp::create(b, value, getWord(b, i)));
  return scalars;
}

/// A matrix instruction ignores EXEC. Where LLVM cannot tell that a branch is
/// uniform, it may run a short one with no lane active, in place of a jump.
/// It never does so with inline assembly.
static void keepJumpsRoundMatrices(Operation *module) {
  module->walk([](Block *block) {
    if (block->isEntryBlock() || block->getOps<ir::LanesMmaOp>().empty())
      return;
    auto b = ImplicitLocOpBuilder::atBlockBegin(block->front().getLoc(), block);
    LLVM::InlineAsmOp::create(
        b, TypeRange(), ValueRange(), "", "", /*has_side_effects=*/true,
        /*is_align_stack=*/false, LLVM::TailCallKind::None,
        LLVM::AsmDialectAttr(), ArrayAttr());
  });
}

/// The factors change places: see Instructions.cpp.
static SmallVector<Value> lowerMma(ImplicitLocOpBuilder &b,
                                   const matrix::Instruction &instruction,
                                   ir::LanesMmaOp op) {
  Value first = packFactor(b, instruction, op.getRight()),
        second = packFactor(b, instruction, op.getLeft());
  Value sums = joinScalars(b, op.getSums());
  SmallVector<Value> arguments = {first, second, sums};
  if (instruction.name.contains(".mfma.")) {
    // No lanes or blocks are broadcast.
    arguments.append(3, getWord(b, 0));
  } else if (instruction.name.ends_with(".iu8")) {
    Value isSigned = LLVM::ConstantOp::create(b, b.getI1Type(), 1),
          clamps = LLVM::ConstantOp::create(b, b.getI1Type(), 0);
    arguments = {isSigned, first, isSigned, second, sums, clamps};
  }
  return splitVector(b, callIntrinsic(b, ("llvm." + instruction.name).str(),
                                      sums.getType(), arguments));
}

/// The descriptor of a raw buffer of `limit` bytes.
static Value describeBuffer(ImplicitLocOpBuilder &b, const Chip &chip,
                            Value base, Value limit) {
  // Any valid format will do. RDNA must also be told to check the offset alone.
  constexpr uint32_t format = 7 << 12 | 4 << 15, rawOnRDNA = 1 << 24 | 3 << 28;
  // LLVM computes some uniform values in vector registers. It would then put a
  // loop round each access, as if the lanes might have different descriptors.
  for (Value *part : {&base, &limit})
    *part =
        callIntrinsic(b, "llvm.amdgcn.readfirstlane", part->getType(), *part);
  Value stride = LLVM::ConstantOp::create(b, b.getI16Type(), 0);
  Value bytes = LLVM::ZExtOp::create(b, b.getI64Type(), limit);
  return ROCDL::MakeBufferRsrcOp::create(
      b, LLVM::LLVMPointerType::get(b.getContext(), 8), base, stride, bytes,
      getWord(b, chip.generation < 10 ? format : format | rawOnRDNA));
}

namespace {
struct LowerBufferLoad : OpConversionPattern<ir::BufferLoadOp> {
  LowerBufferLoad(const TypeConverter &converter, MLIRContext *context,
                  const Chip &chip)
      : OpConversionPattern(converter, context), chip(chip) {}

  LogicalResult
  matchAndRewrite(ir::BufferLoadOp op, OpAdaptor in,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    int64_t count = op.getNumResults();
    Type type =
        count == 1 ? op.getType(0) : VectorType::get(count, op.getType(0));
    Value buffer = describeBuffer(b, chip, in.getBase(), in.getLimit()),
          zero = getWord(b, 0);
    Value loaded = callIntrinsic(b, "llvm.amdgcn.raw.ptr.buffer.load", type,
                                 {buffer, in.getOffset(), zero, zero});
    // To save registers, the scheduler would sink a prefetch below the matrix
    // instructions that are to hide it. Only those and loads may not cross.
    constexpr unsigned aluAndLds = 0x786;
    ROCDL::SchedBarrier::create(b, aluAndLds);
    rewriter.replaceOp(op, splitVector(b, loaded));
    return success();
  }

  Chip chip;
};
} // namespace

void kdsl::prepareAmdMatrices(Operation *module, const Chip &chip,
                              const LLVMTypeConverter &converter,
                              RewritePatternSet &patterns) {
  keepJumpsRoundMatrices(module);
  lowerMatrixInstructions(module, chip, lowerMma);
  patterns.add<LowerBufferLoad>(converter, patterns.getContext(), chip);
  if (!chip.has(Chip::AsyncCopies))
    return;
  addLowering<ir::CopyAsyncOp>(
      converter, patterns, TargetRank, [=](auto &b, auto, auto in) -> Value {
        Value buffer = describeBuffer(b, chip, in.getBase(), in.getLimit()),
              zero = getWord(b, 0);
        ROCDL::RawPtrBufferLoadLdsOp::create(
            b, TypeRange(),
            ValueRange{buffer, in.getTarget(), getWord(b, 16), in.getOffset(),
                       zero, zero, zero});
        return nullptr;
      });
  addLowering<ir::WaitCopiesOp>(
      converter, patterns, TargetRank, [](auto &b, auto, auto) {
        constexpr unsigned allOfVectorMemory = 0x0f70; // vmcnt(0)
        return callIntrinsic(b, "llvm.amdgcn.s.waitcnt", nullptr,
                             getWord(b, allOfVectorMemory));
      });
}

void kdsl::separateCopiesFromLoads(Operation *module) {
  ArrayAttr scopes;
  module->walk([&](ROCDL::RawPtrBufferLoadLdsOp copy) {
    if (!scopes)
      scopes = Builder(copy).getArrayAttr(LLVM::AliasScopeAttr::get(
          LLVM::AliasScopeDomainAttr::get(copy.getContext())));
    copy.setAliasScopesAttr(scopes);
  });
  if (scopes)
    module->walk([&](LLVM::LoadOp load) { load.setNoaliasScopesAttr(scopes); });
}
