// When the items of a pipeline on Hopper wait for their products. A wgmma runs
// while the wave goes on, and the cores should never run out of them.

#ifndef KDSL_TRANSFORMS_MATRIX_SCHEDULE_H
#define KDSL_TRANSFORMS_MATRIX_SCHEDULE_H

#include "LayoutPlan.h"

namespace kdsl::matrix {

struct Schedule {
  Schedule(ir::NextTilesOp op, const LayoutPlan &plan);

  /// A product that is still running when the next step begins.
  struct Overlap {
    ir::MatrixMmaOp product;
    /// Its sum, in that step and after the loop.
    mlir::Value carried, result;
  };
  /// As in a GEMM, these may be all of the loop's products. Each then only adds
  /// to its sum, and the cores always have the next step's work in their queue.
  SmallVector<Overlap> overlaps;

  /// Otherwise, as in attention, it is only the last product, which runs until
  /// the next step has waited for this first one. Both then form one stretch of
  /// work for the cores, and the rest of the step one for the ordinary units.
  ir::MatrixMmaOp first;
  /// Whether the warpgroups can take turns with those stretches, which is the
  /// "ping-pong" of Shah and others, "FlashAttention-3" (2024). Left alone,
  /// they would all want the cores at the same time, and then all leave them
  /// idle.
  bool takesTurns = false;

  bool runsOn(ir::MatrixMmaOp op) const {
    return llvm::any_of(
        overlaps, [&](const Overlap &each) { return each.product == op; });
  }
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_SCHEDULE_H
