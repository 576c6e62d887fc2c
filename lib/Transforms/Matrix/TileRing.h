// A pipeline on Hopper. The copier fills a ring of *stages* in shared memory,
// and the items empty it. Each stage has two mbarriers:
//
//     copier                          items
//     wait for `empty`                wait for `full`
//     start the copies by TMA         the loop's body
//     arrive at `full`                arrive at `empty`
//
// The ring goes on where it was when the loop starts again. So the copier
// fetches the tiles of a group's next product while the items store the last.

#ifndef KDSL_TRANSFORMS_MATRIX_TILERING_H
#define KDSL_TRANSFORMS_MATRIX_TILERING_H

#include "GroupBuilder.h"
#include "LayoutPlan.h"
#include "kdsl/Runtime/ABI/Internal/Ptx.h"

namespace kdsl::matrix {

class TileRing {
public:
  /// How TMA sees each of the pipeline's arrays. Nothing if it cannot serve.
  static std::optional<SmallVector<rt::TensorMap>>
  describe(ir::NextTilesOp op, const LayoutPlan &plan);

  /// Its `maps` are those of the kernel from `firstMap` on.
  TileRing(GroupBuilder &b, ir::NextTilesOp op, const LayoutPlan &plan,
           ArrayRef<rt::TensorMap> maps, unsigned firstMap);

  /// Emits the copier's step, where `op` is its copy of the items' op.
  void fill(ir::NextTilesOp op);

  /// Emits the start of the items' step.
  SmallVector<Stored> acquire(mlir::Value step);
  /// Emits its end. The stage is given up, unless products still read it. Then
  /// it is *held* until `releaseHeld`, which must also follow the loop.
  void release(bool isStillRead);
  void releaseHeld();

  /// Whether the warpgroups can use the next two. One that has the turn must
  /// not wait for the others, as it would for the copier's start.
  bool allowsTurns() const {
    return startsEarly && b.machine.itemBits > warpgroupBits;
  }
  void takeTurn();
  void passTurn();
  /// Takes those back, if the loop turns out to hold a barrier.
  void dropTurns();

  /// May change until `settle`, which gives the ring its memory.
  unsigned stages;
  uint64_t stageBytes = 0;
  void settle();

private:
  /// Each thread has these of its own.
  enum Variable : uint8_t {
    Stage,
    Parity,
    StartParity,
    TurnParity,
    Held,
    Variables
  };
  enum Barrier : uint8_t { Full, Empty, Turn, Start };

  mlir::Value get(Variable variable);
  void set(Variable variable, mlir::Value value);
  mlir::Value barrierOf(Barrier kind, mlir::Value stage);
  SmallVector<Stored> tilesOf(mlir::Value stage);
  void advance();
  void atFirstStep(mlir::Value step, llvm::function_ref<void()> body);
  mlir::Value getWarpgroup();
  void copy(unsigned number, ir::TilesOp source, mlir::Value step,
            const Stored &target, mlir::Value full);

  GroupBuilder &b;
  SmallVector<TileShape> shapes;
  SmallVector<rt::TensorMap> maps;
  unsigned firstMap;
  /// Whether the copier may read the arrays before the items reach the loop.
  bool startsEarly = true;
  /// Whether anything but wgmma reads a tile.
  bool hasPlainReads = false;
  ir::SharedArrayOp memory, barriers;
  mlir::arith::ConstantIntOp stageCount;
  mlir::Value variables;
  SmallVector<mlir::Operation *> turns;
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_TILERING_H
