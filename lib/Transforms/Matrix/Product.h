// How a `kdsl.matrix.mma` is shared out among waves, lanes and instructions.

#ifndef KDSL_TRANSFORMS_MATRIX_PRODUCT_H
#define KDSL_TRANSFORMS_MATRIX_PRODUCT_H

#include "Tiles.h"
#include "kdsl/Transforms/Matrix/Instructions.h"

namespace kdsl::matrix {

struct Product {
  /// With `splitsRows`, waves get whole rows as far as possible, so that a
  /// reduction along a row, or the next product, needs nothing from another.
  Product(ir::MatrixMmaOp op, const Machine &machine, bool splitsRows);

  /// Settles `left`, `right` and `depth`. A factor that is in registers already
  /// has a layout here, which is kept if the instruction allows.
  void placeFactors(const Layout *leftNow, const Layout *rightNow);

  /// Null if the items multiply by themselves, and read both factors from
  /// shared memory.
  const Instruction *instruction = nullptr;
  Layout sum;
  Reader left, right;
  /// The bits of the summed axis that are registers, as columns. One
  /// instruction takes the first few.
  Bits depth;

  bool isOnWarpgroups() const { return right.isWarpgroup; }
  /// Whether the left factor is first copied to shared memory, for wgmma.
  bool storesLeft = false;
  /// Whether each chain of wgmma ends before the next begins.
  bool awaitsChains = false;
  /// Whether the items can go on to other work while it runs.
  bool canRunOn() const {
    return isOnWarpgroups() && !awaitsChains && !storesLeft;
  }
  /// The columns that one wgmma covers, and the bits of the summed axis that
  /// one chain of them does.
  Index chainColumns = 0, chainDepth = 0;

  /// What one instruction takes from each lane, in its order.
  Bits sumRegisters() const;
  Bits leftRegisters() const;
  Bits rightRegisters() const;

private:
  void shareAmongWaves(bool splitsRows);
  void shareAmongWarpgroups(ir::MatrixMmaOp op);
  void shareAmongItems();

  Machine machine;
  /// The summed axis, as columns.
  Index inner;
  unsigned runBits;
  /// Whether both factors are tiles of float64, with lines along that axis.
  bool readsDoubleLines = false;
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_PRODUCT_H
