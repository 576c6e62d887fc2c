// Products, reductions and pipelines, as each item performs them.

#ifndef KDSL_TRANSFORMS_MATRIX_OPERATIONS_H
#define KDSL_TRANSFORMS_MATRIX_OPERATIONS_H

#include "GroupBuilder.h"
#include "LayoutPlan.h"

#include <variant>

namespace kdsl::matrix {

/// `product` has an instruction, and the three have its layouts.
Fragment multiplyOnCores(GroupBuilder &b, const Product &product,
                         const Elements &left, const Elements &right,
                         Fragment sum);

/// The words that one instruction takes of a factor: the elements at `first`,
/// and wherever the bits `registers` lead from there.
Values packFactor(GroupBuilder &b, const Instruction &instruction,
                  const Elements &factor, Index first,
                  ArrayRef<Index> registers);

/// Starts the wgmma instructions of `product`. Unless it awaits its chains,
/// nothing may use the result before `awaitSums`. Just before each chain, the
/// registers that it reads pass through `beforeChain`.
Fragment
multiplyOnWarpgroups(GroupBuilder &b, const Product &product,
                     const std::variant<Stored, Elements> &left,
                     const Stored &right, Fragment sum,
                     llvm::function_ref<Values(mlir::ValueRange)> beforeChain);
Fragment awaitSums(GroupBuilder &b, const Fragment &sum);
/// Allocates room for a left factor, and writes it there.
Stored storeForWarpgroups(GroupBuilder &b, const Fragment &left);

/// `product` has no instruction.
Fragment multiplyByItems(GroupBuilder &b, const Product &product,
                         const Stored &left, const Stored &right,
                         const Fragment &sum);

/// Joins the elements by the body `combine`, until only the bits of `shape` are
/// left. Items that hold the same element of the result agree on its bits.
Fragment reduce(GroupBuilder &b, Fragment input, Index shape,
                mlir::Region &combine);

/// Whether `op`, a map without a result, should take its input through
/// `forEachInRows`.
bool gainsFromRows(ir::MatrixMapOp op, const Layout &layout,
                   const Machine &machine);
/// Runs the body of `op` so that neighbouring lanes have neighbouring elements
/// of a row. It uses the shared memory above `b.top`.
void forEachInRows(GroupBuilder &b, ir::MatrixMapOp op, const Fragment &input);

/// Rewrites products and loops into the forms that wgmma and ptxas like.
void prepareForHopper(mlir::func::FuncOp kernel);

bool writesGlobalMemory(mlir::Operation *op);

/// Emits the start of a pipeline before the loop that holds `op`, and one step
/// of it here. Gives that step's tiles, whose memory stays allocated. With
/// `savesMemory`, each has one buffer.
SmallVector<Stored> nextTiles(GroupBuilder &b, ir::NextTilesOp op,
                              const LayoutPlan &plan, bool savesMemory);

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_OPERATIONS_H
