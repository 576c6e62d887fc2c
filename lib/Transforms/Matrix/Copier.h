// Warp specialisation on Hopper: one more wave fetches the tiles of all of a
// kernel's pipelines by TMA, while the items compute.

#ifndef KDSL_TRANSFORMS_MATRIX_COPIER_H
#define KDSL_TRANSFORMS_MATRIX_COPIER_H

#include "TileRing.h"

namespace kdsl::matrix {

class Copier {
public:
  /// Splits the kernel's body into the copier's arm and the items', and lowers
  /// the first. Null, with nothing changed, unless it serves every pipeline.
  static std::unique_ptr<Copier>
  create(GroupBuilder &b, mlir::func::FuncOp kernel, const LayoutPlan &plan);

  TileRing &ringOf(ir::NextTilesOp op) { return *rings.find(op)->second; }

  /// Gives the rings as many stages as they want, and as fit in `limit` bytes
  /// with the kernel's other arrays, but no fewer than two.
  void settle(mlir::func::FuncOp kernel, uint64_t limit);

private:
  llvm::MapVector<mlir::Operation *, std::unique_ptr<TileRing>> rings;
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_COPIER_H
