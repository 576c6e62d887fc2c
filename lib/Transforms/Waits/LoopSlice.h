// What the turns of a loop depend on.

#ifndef KDSL_TRANSFORMS_WAITS_LOOPSLICE_H
#define KDSL_TRANSFORMS_WAITS_LOOPSLICE_H

#include "kdsl/Dialect/Ops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kdsl {

/// A backward slice within one loop, through branches, inner loops and the
/// values that it carries. It starts from the loop's test.
class LoopSlice {
public:
  explicit LoopSlice(mlir::scf::WhileOp loop);

  /// Adds the operands of `op`, and all that decides whether it runs.
  void add(mlir::Operation *op);

  bool contains(mlir::Value value) const { return values.contains(value); }
  /// The loads and atomics whose results are in the slice.
  llvm::ArrayRef<mlir::Operation *> getReads() const { return reads; }
  /// Whether `value` is computed in the same way in every turn.
  bool isInvariant(mlir::Value value, unsigned depth = 0) const;

private:
  bool isInside(mlir::Value value) const;
  void addSources(mlir::Value value);

  mlir::scf::WhileOp loop;
  llvm::DenseSet<mlir::Value> values;
  llvm::SmallVector<mlir::Value> pending;
  llvm::SmallVector<mlir::Operation *> reads;
};

} // namespace kdsl

#endif // KDSL_TRANSFORMS_WAITS_LOOPSLICE_H
