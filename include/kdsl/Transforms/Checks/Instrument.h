// What the checker needs to know of a kernel that `kdsl-instrument` has seen.

#ifndef KDSL_TRANSFORMS_CHECKS_INSTRUMENT_H
#define KDSL_TRANSFORMS_CHECKS_INSTRUMENT_H

#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Runtime/ABI/Check.h"

namespace kdsl {

/// The front end is left to make each site's `place` from its location.
struct LocatedCheckInfo {
  CheckInfo info;
  std::vector<mlir::Location> locations;
};

/// Removes the list of sites from `kernel`.
LocatedCheckInfo takeCheckInfo(mlir::func::FuncOp kernel);

/// Whether `kernel` has a fence, or an atomic that is not relaxed.
bool synchronizes(mlir::func::FuncOp kernel);

/// Visits the shared or the local arrays with their positions, and gives the
/// position after the last.
template <typename ArrayOp>
uint64_t forEachArray(mlir::func::FuncOp kernel,
                      llvm::function_ref<void(ArrayOp, uint64_t)> visit) {
  uint64_t position = 0;
  for (bool wantsDynamic : {false, true})
    for (ArrayOp array : kernel.getOps<ArrayOp>())
      if (ir::isDynamic(array) == wantsDynamic) {
        visit(array, position);
        position += llvm::alignTo(array.getBytes(), ArrayOp::alignment);
      }
  return position;
}

} // namespace kdsl

#endif // KDSL_TRANSFORMS_CHECKS_INSTRUMENT_H
