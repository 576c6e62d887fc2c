// Loops that may be waiting for another group, and so for another thread.

#include "SimdWave.h"

#include "kdsl/Runtime/CpuKernel.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::simd;
using Predicate = arith::CmpIPredicate;

void SimdWave::stopWaitingIfFailed(Operation *atomic) {
  if (!checksIndices || !atomic->getParentOfType<scf::WhileOp>())
    return;
  Value flag =
      load(pointerType, advance(groupRun, offsetof(cpu::GroupRun, hasFailed)));
  auto hasFailed = LLVM::LoadOp::create(b, b.getI8Type(), flag, 1);
  hasFailed.setOrdering(LLVM::AtomicOrdering::monotonic);
  // No index is inside an extent of zero.
  Value zero = constant(i64, 0);
  checkLine(compare(Predicate::eq, hasFailed, constant(b.getI8Type(), 0)), zero,
            zero, mask, zero, cpu::noSite);
}

Value SimdWave::getQuietTurns() {
  if (!quietTurns)
    quietTurns = allocate(i64);
  return quietTurns;
}

void SimdWave::emitProgress(ir::ProgressOp op) {
  Value counter = getQuietTurns();
  doEither(
      isNonZero(getLanesWhere(op.getCondition())),
      [&] { store(constant(i64, 0), counter); }, [] {});
}

void SimdWave::emitIdle(ir::IdleOp op, Value row, Value place) {
  Value counter = getQuietTurns(),
        period = constant(i64, cpu::GroupRun::idleTurns);
  Value turns = make<arith::AddIOp>(load(i64, counter), constant(i64, 1));
  store(turns, counter);
  auto tellHost = [&] {
    Values operands = {
        load(pointerType, advance(groupRun, offsetof(cpu::GroupRun, idle))),
        groupRun,
        constant(i32, op.getSite()),
        resize(compare(Predicate::eq, turns, period), i32),
        group[0],
        row,
        place};
    auto type = LLVM::LLVMFunctionType::get(
        b.getType<LLVM::LLVMVoidType>(),
        llvm::to_vector(ValueRange(operands).drop_front().getTypes()));
    LLVM::CallOp::create(b, type, operands);
  };
  doEither(
      likely(isNonZero(make<arith::RemUIOp>(turns, period))), [] {}, tellHost);
}
