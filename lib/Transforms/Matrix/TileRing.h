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

  /// These emit the start and the end of the items' step. With `pending` chains
  /// of wgmma, that gives up the stage of the step before, and `finish` must
  /// follow the loop and the wait for those chains.
  SmallVector<Stored> acquire(mlir::Value step);
  void release(unsigned pending);
  void finish();

  /// May change until `settle`, which gives the ring its memory.
  unsigned stages;
  uint64_t stageBytes = 0;
  void settle();

private:
  /// Each thread has these of its own.
  enum Variable : uint8_t { Stage, Parity, StartParity, Held, Variables };
  enum Barrier : uint8_t { Full, Empty, Start };

  mlir::Value get(Variable variable);
  void set(Variable variable, mlir::Value value);
  mlir::Value barrierOf(Barrier kind, mlir::Value stage);
  SmallVector<Stored> tilesOf(mlir::Value stage);
  void advance();
  void atFirstStep(mlir::Value step, llvm::function_ref<void()> body);
  void giveUp(mlir::Value stage);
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
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_TILERING_H
