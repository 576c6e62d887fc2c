// Where a kernel's items may end, and where they meet.

#ifndef KDSL_ANALYSIS_REGIONSUMMARY_H
#define KDSL_ANALYSIS_REGIONSUMMARY_H

#include "kdsl/Dialect/Ops.h"

namespace kdsl {

/// Answers in constant time what an operation or a region holds, at any depth.
class RegionSummary {
public:
  explicit RegionSummary(mlir::Operation *kernel);

  bool mayExit(mlir::Operation *op) const { return facts.lookup(op).mayExit; }
  bool holdsBarrier(mlir::Operation *op) const {
    return facts.lookup(op).holdsBarrier;
  }
  bool alwaysExits(mlir::Operation *op) const {
    return facts.lookup(op).alwaysExits;
  }
  bool mayExit(mlir::Region &region) const {
    return facts.lookup(&region).mayExit;
  }
  bool holdsBarrier(mlir::Region &region) const {
    return facts.lookup(&region).holdsBarrier;
  }
  /// Whether no item that enters `region` reaches its end.
  bool alwaysExits(mlir::Region &region) const {
    return facts.lookup(&region).alwaysExits;
  }
  /// Whether `region` always exits and waits at no barrier first, so that the
  /// group can go on as if its items had never been there.
  bool isEarlyReturn(mlir::Region &region) const {
    return alwaysExits(region) && !holdsBarrier(region);
  }

private:
  struct Facts {
    bool mayExit = false, alwaysExits = false, holdsBarrier = false;
  };
  llvm::DenseMap<llvm::PointerUnion<mlir::Operation *, mlir::Region *>, Facts>
      facts;
};

/// Whether anything in `kernel` can tell which items share a wave. If not, it
/// means the same at every wave size. Matrices and grid barriers count, for
/// what they are lowered to.
bool observesWaves(mlir::Operation *kernel);

} // namespace kdsl

#endif // KDSL_ANALYSIS_REGIONSUMMARY_H
