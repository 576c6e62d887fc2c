#include "MatricesToNVVM.h"

#include "kdsl/Conversion/MatrixToLLVM.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace kdsl;

/// Each register is an argument of its own.
static SmallVector<Value> lowerMma(ImplicitLocOpBuilder &b,
                                   const matrix::Instruction &instruction,
                                   ir::LanesMmaOp op) {
  SmallVector<Value> arguments;
  for (ValueRange factor : {op.getLeft(), op.getRight()})
    for (Value word : factor)
      arguments.push_back(packFactor(b, instruction, word));
  llvm::append_range(arguments, op.getSums());
  Value sums =
      callIntrinsic(b, ("llvm." + instruction.name).str(),
                    LLVM::LLVMStructType::getLiteral(
                        b.getContext(), llvm::to_vector(op.getResultTypes())),
                    arguments);
  SmallVector<Value> results;
  for (int64_t i : llvm::seq(op.getNumResults()))
    results.push_back(LLVM::ExtractValueOp::create(b, sums, i));
  return results;
}

/// `cp.async` fills with zeros what it is not asked to read.
static Value lowerCopy(ImplicitLocOpBuilder &b, ir::CopyAsyncOp,
                       ir::CopyAsyncOp::Adaptor in) {
  Value isInside = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ult,
                                        in.getOffset(), in.getLimit());
  Value all = LLVM::ConstantOp::create(b, b.getI32Type(), 16),
        none = LLVM::ConstantOp::create(b, b.getI32Type(), 0);
  Value bytes = LLVM::SelectOp::create(b, isInside, all, none);
  Value offset = LLVM::ZExtOp::create(b, b.getI64Type(), in.getOffset());
  Value source = LLVM::GEPOp::create(b, in.getBase().getType(), b.getI8Type(),
                                     in.getBase(), ValueRange(offset));
  return callIntrinsic(b, "llvm.nvvm.cp.async.cg.shared.global.16.s", nullptr,
                       {in.getTarget(), source, bytes});
}

/// The float32 that `bits` are rounded from, as a 16-bit float of `type`.
static Value findRounded(Value bits, Type &type) {
  Value wide;
  if (!matchPattern(bits, m_Op<arith::ExtUIOp>(m_Op<arith::BitcastOp>(
                              m_Op<arith::TruncFOp>(matchers::m_Any(&wide))))))
    return nullptr;
  type = bits.getDefiningOp()
             ->getOperand(0)
             .getDefiningOp()
             ->getOperand(0)
             .getType();
  return wide.getType().isF32() && type.isFloat(16) ? wide : nullptr;
}

/// One instruction rounds two floats and packs them, at four times the rate of
/// the one that rounds a single float. LLVM selects it only for a vector.
static void roundInPairs(arith::OrIOp op) {
  Value upper;
  APInt shift;
  if (!op.getType().isInteger(32) ||
      !matchPattern(op.getRhs(), m_Op<arith::ShLIOp>(matchers::m_Any(&upper),
                                                     m_ConstantInt(&shift))) ||
      shift != 16)
    return;
  Type type, upperType;
  Value low = findRounded(op.getLhs(), type),
        high = findRounded(upper, upperType);
  if (!low || !high || type != upperType)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value pair = LLVM::FPTruncOp::create(b, VectorType::get(2, type),
                                       joinScalars(b, {low, high}));
  op.replaceAllUsesWith(castBits(b, pair, op.getType()));
}

void kdsl::prepareNvidiaMatrices(Operation *module, const Chip &chip,
                                 const LLVMTypeConverter &converter,
                                 RewritePatternSet &patterns) {
  lowerMatrixInstructions(module, chip, lowerMma);
  if (!chip.has(Chip::AsyncCopies))
    return;
  module->walk(roundInPairs);
  addLowering<ir::CopyAsyncOp>(converter, patterns, TargetRank, lowerCopy);
  addLowering<ir::WaitCopiesOp>(
      converter, patterns, TargetRank, [](auto &b, auto, auto) {
        return callIntrinsic(b, "llvm.nvvm.cp.async.wait.all", nullptr, {});
      });
}
