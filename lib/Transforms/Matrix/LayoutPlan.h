// Chooses a layout for every matrix of a kernel.

#ifndef KDSL_TRANSFORMS_MATRIX_LAYOUTPLAN_H
#define KDSL_TRANSFORMS_MATRIX_LAYOUTPLAN_H

#include "Product.h"

#include "llvm/ADT/MapVector.h"

namespace kdsl::matrix {

/// A product's sum has the layout that its instruction needs. That spreads to
/// whatever is computed from the sum or flows into it, and then the factors'
/// layouts spread likewise. Any choice is right, since a matrix is moved where
/// a user needs another layout. A good one only makes that rare.
class LayoutPlan {
public:
  LayoutPlan(mlir::func::FuncOp kernel, const Machine &machine);

  /// `matrix` is no tile.
  const Layout &of(mlir::Value matrix) const { return layouts.at(matrix); }
  const Layout &of(ir::MatrixMapOp op) const { return layouts.at(nodeOf(op)); }
  const Product &of(ir::MatrixMmaOp op) const { return products.at(op); }
  /// For each use of `tile`, how a product reads it. Nothing for another use.
  SmallVector<std::optional<Reader>> listReaders(mlir::Value tile) const;
  /// The one of those that its storage should suit.
  std::optional<Reader> findReader(mlir::Value tile) const;

private:
  /// A matrix, or a map without a result.
  using Node = llvm::PointerUnion<mlir::Value, mlir::Operation *>;
  /// Says that `to` should have the same layout, as far as its shape goes.
  struct Edge {
    Node to;
    bool transposes;
  };

  static Node nodeOf(ir::MatrixMapOp op);
  static Index shapeOfNode(Node node);
  void connect(mlir::Operation *op);
  void follow(Node from, Node to, bool transposes = false);
  void tie(Node a, Node b, bool transposes = false);
  void spreadFrom(SmallVector<Node> queue);
  void offer(Node node, const Layout &layout);

  llvm::MapVector<Node, SmallVector<Edge, 2>> edges;
  llvm::DenseMap<Node, Layout> layouts;
  llvm::DenseMap<mlir::Operation *, Product> products;
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_LAYOUTPLAN_H
