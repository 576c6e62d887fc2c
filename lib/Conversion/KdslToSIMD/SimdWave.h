// A wave as a SIMD vector.

#ifndef KDSL_CONVERSION_KDSLTOSIMD_SIMDWAVE_H
#define KDSL_CONVERSION_KDSLTOSIMD_SIMDWAVE_H

#include "kdsl/Conversion/Passes.h"
#include "kdsl/Transforms/Waves/WaveVectorizer.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace kdsl::simd {

/// A guess, cheap to test, that a varying integer or pointer is
/// `base + lane * stride` in all active lanes, with wrapping arithmetic. All
/// three are scalars. A pointer's stride is an `i64` in bytes.
struct Line {
  mlir::Value base, stride;
  /// Whether the guess is right.
  mlir::Value holds;
};

/// Emits the ops of one wave for a CPU.
///
/// A varying value is one vector, or a mask if it is an `i1`. Index arithmetic
/// rarely needs its vector, which is then dead code: it is also tracked as a
/// `Line`, and where that fails it is computed again, lane by lane.
///
/// Local arrays are interleaved: the lanes' copies of each number lie side by
/// side, so that one index means one vector.
class SimdWave : public WaveVectorizer {
public:
  /// Whether `op` must be lowered first, or needs a case in `emitLeaf`.
  static bool cannotEmit(mlir::Operation *op);

protected:
  SimdWave(mlir::func::FuncOp kernel, unsigned lanes, bool wavesAreRows,
           const KdslToSIMDOptions &host);

  //===--------------------------------------------------------------------===//
  // Values.cpp
  //===--------------------------------------------------------------------===//

  mlir::Type getUniformType(mlir::Type type) override;
  llvm::SmallVector<mlir::Type, 2> getPartTypes(mlir::Type type) override;
  Values broadcast(Value scalar) override;
  Value vote(mlir::ValueRange condition) override;
  Values expand(Value where) override { return {where}; }
  Values select(mlir::ValueRange condition, mlir::ValueRange chosen,
                mlir::ValueRange other) override;
  void emitLeaf(mlir::Operation *op) override;

  /// What a vector holds for a number while it is only moved: integers for
  /// `bf16`, which LLVM would otherwise convert at the end of each block.
  mlir::Type getCarrierType(mlir::Type type);
  /// Reinterprets a scalar, or widens or narrows an `i1`.
  Value castScalar(Value scalar, mlir::Type type);
  mlir::VectorType getVectorType(mlir::Type element) const;
  /// A value of the kernel as a vector, even if it is uniform or an `i1`.
  Value getVector(Value value);
  /// Takes the first active lane if `value` is uniform.
  void defineVector(Value value, Value vector);
  Value toBits(Value vector);
  Value fromBits(Value bits);
  /// `scalar`, broadcast if `model` is a vector.
  Value shapeLike(Value scalar, Value model);
  Value getLaneNumbers();
  Value likely(Value condition);

  /// Does what the pure `op` does, to scalars or to vectors.
  Value apply(mlir::Operation *op, mlir::ValueRange operands);
  void emitPure(mlir::Operation *op);
  /// Likewise, for an op with several results.
  void emitSeveral(mlir::Operation *op);

  //===--------------------------------------------------------------------===//
  // Ids.cpp
  //===--------------------------------------------------------------------===//

  static bool isId(mlir::Operation *op);
  /// `lane` is an `i32`, or a vector of them.
  Value computeId(mlir::Operation *op, Value lane);
  Value computeLocalId(unsigned dimension, Value lane);
  Line getIdLine(mlir::Operation *op);
  /// Quotient and remainder of a place in the group by one of its sides.
  std::pair<Value, Value> divideBySide(Value place, unsigned dimension);

  //===--------------------------------------------------------------------===//
  // Lines.cpp
  //===--------------------------------------------------------------------===//

  class LineBuilder;
  std::optional<Line> getLine(Value value);
  void deriveLine(mlir::Operation *op);
  /// Whether the guess holds, with this stride.
  Value hasStride(const Line &line, int64_t stride);

  //===--------------------------------------------------------------------===//
  // Comparisons.cpp
  //===--------------------------------------------------------------------===//

  /// Equality counts as signed.
  static bool isSigned(mlir::arith::CmpIPredicate predicate) {
    return predicate < mlir::arith::CmpIPredicate::ult;
  }
  Value getLanesBelow(Value first, Value bound, bool isSigned, bool orEqual);
  Value getLanesMeeting(mlir::arith::CmpIPredicate predicate, bool isMirrored,
                        Value first, Value bound);
  /// The mask of a comparison that has a line.
  Value compareLine(mlir::arith::CmpIOp op);

  //===--------------------------------------------------------------------===//
  // LaneLoops.cpp
  //===--------------------------------------------------------------------===//

  /// Allows `recompute` to go through `op`, if that is cheap.
  void noteRecomputable(mlir::Operation *op);
  /// Emits the computation of `value` again, for one lane, back to the
  /// varying values that `getLeaf` supplies.
  Value recompute(Value value, Value lane,
                  llvm::function_ref<Value(Value)> getLeaf,
                  llvm::DenseMap<Value, Value> &done);
  /// Runs `body` for each active lane in order, with that lane's `inputs`, and
  /// collects what it gives into a vector, unless `result` is null.
  Value
  forEachLane(mlir::ValueRange inputs, mlir::Type result,
              llvm::function_ref<Value(Value lane, mlir::ValueRange)> body);
  /// Stack memory for two vectors, to be used within one op.
  Value getBuffer(unsigned number);
  Value allocate(mlir::Type type, uint64_t count = 1);

  //===--------------------------------------------------------------------===//
  // Memory.cpp
  //===--------------------------------------------------------------------===//

  static uint64_t getSize(mlir::Type type);
  Value advance(Value pointer, Value count, uint64_t size);
  Value advance(Value pointer, uint64_t bytes);
  Value load(mlir::Type type, Value pointer);
  void store(Value value, Value pointer);
  void storeBlended(Value vector, Value pointer);
  bool isWorthMasking(const Line &line, mlir::Type element) const;
  Value loadLocal(ir::LoadOp op);
  Value loadVarying(ir::LoadOp op);
  /// Whether a full wave with evenly spaced addresses gets straight code.
  bool isWorthUnrolling(const Line &line, mlir::Type element) const;
  /// Whether every lane is active and `condition` holds, which is expected.
  Value isFullAnd(Value condition);
  Value gatherEvenly(mlir::Type type, const Line &line);
  void scatterEvenly(Value vector, const Line &line);
  Value gather(ir::LoadOp op);
  void scatter(ir::StoreOp op);
  void storeAlong(ir::StoreOp op, const Line &line);
  void emitLoad(ir::LoadOp op);
  void emitStore(ir::StoreOp op);
  void emitAtomic(mlir::Operation *op);
  void emitHostCall(ir::HostCallOp op);

  //===--------------------------------------------------------------------===//
  // IndexChecks.cpp
  //===--------------------------------------------------------------------===//

  /// The arguments are as for `lineCheckName`.
  void checkLine(Value isSurelyInside, Value base, Value stride, Value where,
                 Value extent, int32_t site);
  void checkEachLane(ir::CheckIndexOp op);
  void emitIndexCheck(ir::CheckIndexOp op);

  //===--------------------------------------------------------------------===//
  // Waits.cpp
  //===--------------------------------------------------------------------===//

  /// A loop round `atomic` may be waiting for a group that has stopped.
  void stopWaitingIfFailed(mlir::Operation *atomic);
  /// Where the thread counts the turns since it last made progress.
  Value getQuietTurns();
  void emitProgress(ir::ProgressOp op);
  /// `row` and `place` tell which item a deadlock's report names.
  void emitIdle(ir::IdleOp op, Value row, Value place);

  //===--------------------------------------------------------------------===//
  // Permutes.cpp
  //===--------------------------------------------------------------------===//

  Value isActive(Value lane);
  Value wrapLane(Value lane);
  /// `value` as a vector that memory can hold, so with bytes for an `i1`.
  Value getAddressable(Value value);
  void defineAddressable(Value value, Value vector);
  Value exchange(Value values, Value identity, Value distance);
  Value permuteVarying(ir::ActiveLanePermuteOp op, Value values,
                       Value identity);
  Value permuteByTable(ir::ActiveLanePermuteOp op, Value values,
                       Value identity);
  void emitPermute(ir::ActiveLanePermuteOp op);
  void emitLanePush(ir::LanePushOp op);

  //===--------------------------------------------------------------------===//
  // Math.cpp
  //===--------------------------------------------------------------------===//

  Value convertToInteger(ir::FloatToIntOp op, Value value, mlir::Type type);
  Value computeExp(Value x, bool isBaseTwo);
  /// Null if there is no vector form of `op`.
  Value callVectorFunction(mlir::Operation *op, mlir::ValueRange operands);
  /// Emits a varying op for which the host has no vector instruction.
  Value emitWithoutInstruction(mlir::Operation *op);
  static bool hasNoInstruction(mlir::Operation *op);

  mlir::func::FuncOp kernel;
  const bool wavesAreRows;
  const KdslToSIMDOptions &host;
  const mlir::Type i32, i64, pointerType;
  /// Where stack memory is allocated.
  mlir::Block *entryBlock = nullptr;

  /// Whether the kernel has a `kdsl.check_index`.
  bool checksIndices = false;
  /// The entry's `GroupRun`.
  Value groupRun;
  Value quietTurns;
  mlir::LLVM::LLVMFuncOp lineCheck;
  /// The launch, and the group that is running, as `i32`.
  std::array<Value, 3> grid, block, group;
  /// The wave that is running. With `wavesAreRows`, `start` is the `x` of its
  /// lane 0; otherwise the whole group counts as row 0.
  struct {
    Value row, start, itemCount;
  } wave;

  llvm::DenseMap<Value, Line> lines;
  /// How many ops deep `recompute` goes for each value that it can compute.
  llvm::DenseMap<Value, unsigned> depths;
  llvm::SmallVector<Value> buffers;
};

} // namespace kdsl::simd

#endif // KDSL_CONVERSION_KDSLTOSIMD_SIMDWAVE_H
