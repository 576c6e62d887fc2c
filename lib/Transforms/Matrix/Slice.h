// The part of a kernel that decides which tiles its pipelines read. The copier
// runs a copy of it, and so goes through the same steps as the items.

#ifndef KDSL_TRANSFORMS_MATRIX_SLICE_H
#define KDSL_TRANSFORMS_MATRIX_SLICE_H

#include "kdsl/Dialect/Ops.h"

#include "mlir/IR/IRMapping.h"

namespace kdsl::matrix {

/// The parameter that `address` is a view of. Null if that is not certain.
mlir::BlockArgument findParameter(mlir::Value address);

/// Whether nothing writes the array that `address` is in while the kernel runs.
bool isConstant(mlir::Value address);

class Slice {
public:
  /// Nothing if the steps depend on matrices, or on memory that may change.
  /// Items must exit only all at once.
  static std::optional<Slice> find(mlir::func::FuncOp kernel);

  /// Copies what it has of `block` to the builder's place.
  void emit(mlir::OpBuilder &b, mlir::Block &block,
            mlir::IRMapping &copies) const;

private:
  using Node = llvm::PointerUnion<mlir::Value, mlir::Operation *>;

  void add(Node node);
  void addSources(mlir::Value value);
  bool addInputs(mlir::Operation *op);
  /// The copies of those of `values` whose receiver is in the slice.
  llvm::SmallVector<mlir::Value> pass(mlir::ValueRange values,
                                      mlir::ValueRange receivers,
                                      const mlir::IRMapping &copies) const;
  void emitControlFlow(mlir::OpBuilder &b, mlir::Operation *op,
                       mlir::IRMapping &copies) const;

  llvm::DenseSet<Node> nodes;
  llvm::SmallVector<Node> unvisited;
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_SLICE_H
