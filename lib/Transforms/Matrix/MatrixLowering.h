// Replaces a kernel's matrices with what each item holds of them.

#ifndef KDSL_TRANSFORMS_MATRIX_MATRIXLOWERING_H
#define KDSL_TRANSFORMS_MATRIX_MATRIXLOWERING_H

#include "Copier.h"
#include "Operations.h"
#include "Schedule.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include <map>

namespace kdsl::matrix {

bool carriesMatrices(mlir::Operation *op);

/// A bit for each of the spaces that items share.
struct Traffic {
  unsigned reads = 0, writes = 0;

  void add(mlir::Operation *op) {
    for (const ir::Access &access : ir::getAccesses(op)) {
      auto space = mlir::cast<ir::PointerType>(access.address->get().getType())
                       .getSpace();
      unsigned bit = space == ir::Space::Local ? 0 : 1 << unsigned(space);
      reads |= access.reads * bit;
      writes |= access.writes * bit;
    }
  }
};

/// Emits each op's scalar code before it, and erases the old ops at the end.
class MatrixLowering {
public:
  MatrixLowering(mlir::func::FuncOp kernel, const Machine &machine,
                 bool savesMemory)
      : kernel(kernel), plan(kernel, machine), b(kernel, machine),
        savesMemory(savesMemory) {}

  void run(uint64_t maxSharedBytes);

private:
  void lowerBlock(mlir::Block &block);
  void lowerOp(mlir::Operation *op);
  void lower(ir::MatrixMapOp op);
  void lower(ir::MatrixReduceOp op);
  void lower(ir::MatrixTransposeOp op);
  void lower(ir::MatrixMmaOp op) {
    b.emitSparingly([&] { multiply(op); });
  }
  void lower(ir::NextTilesOp op);
  void lower(ir::TilesOp) {}
  void multiply(ir::MatrixMmaOp op);
  Fragment multiplyOnWarpgroups(ir::MatrixMmaOp op, const Fragment &sum);
  SmallVector<Stored> acquireTiles(ir::NextTilesOp op);
  void endStep(mlir::Block &body);
  Stored storeLeft(ir::MatrixMmaOp op);
  void storeLeftsBefore(mlir::scf::WhileOp loop);
  void lowerControlFlow(mlir::Operation *op);
  /// Whether barriers must order the accesses in `op` with the group's others.
  bool needsBarriers(mlir::Operation *op) const;

  Elements use(mlir::Value matrix, const Layout &layout);
  Fragment take(mlir::Value matrix, const Layout &layout) {
    return Fragment::tabulate(layout, use(matrix, layout));
  }
  /// The scalars that stand for `values`, in the layouts of `targets`.
  Values flatten(mlir::ValueRange values, mlir::ValueRange targets);
  SmallVector<mlir::Type> flattenTypes(mlir::ValueRange targets) const;
  /// Lets `scalars` stand for `values`, in the layouts of `targets`.
  void define(mlir::ValueRange values, mlir::ValueRange targets,
              mlir::ValueRange scalars);

  mlir::func::FuncOp kernel;
  LayoutPlan plan;
  GroupBuilder b;
  bool savesMemory;
  std::unique_ptr<Copier> copier;
  /// With a copier, the body of each pipeline's loop.
  struct Step {
    Step(TileRing &ring, Schedule schedule)
        : ring(ring), schedule(std::move(schedule)) {}
    bool takesTurns() const {
      return schedule.takesTurns && ring.allowsTurns();
    }

    TileRing &ring;
    Schedule schedule;
    /// The chains of wgmma that run on into the next step.
    unsigned pending = 0;
  };
  std::map<mlir::Block *, Step> steps;
  /// What the code outside the matrix ops does.
  Traffic ofItems;
  llvm::DenseMap<mlir::Value, Fragment> fragments;
  llvm::DenseMap<mlir::Value, Stored> tiles;
  llvm::DenseMap<mlir::Operation *, Stored> storedLefts;
  /// For the terminator of each block, the values that it passes its own to.
  llvm::DenseMap<mlir::Operation *, Values> receivers;
  SmallVector<mlir::Operation *> oldOps;
  SmallVector<std::pair<mlir::Block *, unsigned>> oldArguments;
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_MATRIXLOWERING_H
