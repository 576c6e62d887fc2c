// Bounds checks. One that fails never comes back, so the masks stay as they are
// and the code after it pays only for a branch.

#include "SimdWave.h"

#include "kdsl/Conversion/LineCheck.h"
#include "kdsl/Runtime/CpuKernel.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::simd;
using Predicate = arith::CmpIPredicate;

void SimdWave::checkLine(Value isSurelyInside, Value base, Value stride,
                         Value where, Value extent, int32_t site) {
  Values operands = {isSurelyInside,      base,     stride,
                     resize(where, i64),  extent,   groupRun,
                     constant(i32, site), group[0], wave.row,
                     wave.start};
  auto module = kernel->getParentOfType<ModuleOp>();
  if (!lineCheck)
    lineCheck = module.lookupSymbol<LLVM::LLVMFuncOp>(lineCheckName);
  if (!lineCheck) {
    auto outside = OpBuilder::atBlockBegin(module.getBody());
    lineCheck = LLVM::LLVMFuncOp::create(
        outside, b.getLoc(), lineCheckName,
        LLVM::LLVMFunctionType::get(
            b.getType<LLVM::LLVMVoidType>(),
            llvm::to_vector(ValueRange(operands).getTypes())));
    // It touches none of the kernel's memory, but may not return.
    auto none = LLVM::ModRefInfo::NoModRef;
    lineCheck.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
        b.getContext(), {none, LLVM::ModRefInfo::Ref, LLVM::ModRefInfo::ModRef,
                         none, none, none}));
    lineCheck.setNoUnwind(true);
  }
  LLVM::CallOp::create(b, lineCheck, operands);
}

void SimdWave::checkEachLane(ir::CheckIndexOp op) {
  forEachLane(op->getOperands(), nullptr, [&](Value lane, ValueRange in) {
    checkLine(compare(Predicate::ult, in[0], in[1]), in[0], constant(i64, 0),
              make<arith::ShLIOp>(constant(i64, 1), resize(lane, i64)), in[1],
              op.getSite());
    return nullptr;
  });
}

void SimdWave::emitIndexCheck(ir::CheckIndexOp op) {
  auto laneByLane = [&] { checkEachLane(op); };
  std::optional<Line> line = getLine(op.getIndex());
  if (!line || isVarying(op.getExtent())) {
    Value index = getVector(op.getIndex()), extent = getVector(op.getExtent());
    Value outside = compare(Predicate::uge, make<arith::AddIOp>(index, extent),
                            make<arith::AddIOp>(extent, extent));
    Value isInside =
        compare(Predicate::eq, vote(toBits(outside)), constant(maskType, 0));
    return doEither(likely(isInside), [] {}, laneByLane);
  }

  // If the first and last lanes are in bounds, all are, barring overflow.
  auto byTheEnds = [&] {
    constexpr int64_t maxStride = int64_t(1) << 32;
    Value isShort =
        compare(Predicate::ult,
                make<arith::AddIOp>(line->stride, constant(i64, maxStride)),
                constant(i64, 2 * maxStride));
    Value last = make<arith::AddIOp>(
        line->base,
        make<arith::MulIOp>(line->stride, constant(i64, lanes - 1)));
    Value extent = getUniform(op.getExtent());
    Value fits =
        compare(Predicate::ult, make<arith::MaxUIOp>(line->base, last), extent);
    checkLine(make<arith::AndIOp>(isShort, fits), line->base, line->stride,
              mask, extent, op.getSite());
  };
  doEither(likely(line->holds), byTheEnds, laneByLane);
}
