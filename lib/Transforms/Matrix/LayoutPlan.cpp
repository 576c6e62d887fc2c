#include "LayoutPlan.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

LayoutPlan::Node LayoutPlan::nodeOf(ir::MatrixMapOp op) {
  return op.getResult() ? Node(Value(op.getResult())) : Node(op.getOperation());
}

Index LayoutPlan::shapeOfNode(Node node) {
  if (auto matrix = dyn_cast<Value>(node))
    return shapeOf(matrix);
  auto map = cast<ir::MatrixMapOp>(cast<Operation *>(node));
  return shapeOf(map.getRows(), map.getColumns());
}

void LayoutPlan::follow(Node from, Node to, bool transposes) {
  auto hasLayout = [&](Node node) {
    auto value = dyn_cast<Value>(node);
    if (value && (!isMatrix(value) || Tile::find(value)))
      return false;
    edges.try_emplace(node);
    return true;
  };
  bool canLead = hasLayout(from), canFollow = hasLayout(to);
  if (canLead && canFollow)
    edges[from].push_back({to, transposes});
}

void LayoutPlan::tie(Node a, Node b, bool transposes) {
  follow(a, b, transposes);
  follow(b, a, transposes);
}

void LayoutPlan::connect(Operation *op) {
  auto tieAll = [&](ValueRange a, ValueRange b) {
    for (auto [one, other] : llvm::zip(a, b))
      tie(one, other);
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](ir::MatrixMapOp map) {
        Node node = nodeOf(map);
        edges.try_emplace(node);
        for (Value input : map.getInputs())
          shapeOf(input) == shapeOfNode(node) ? tie(node, input)
                                              : follow(node, input);
      })
      .Case([&](ir::MatrixReduceOp reduce) {
        follow(Value(reduce.getInput()), reduce.getResult());
      })
      .Case([&](ir::MatrixTransposeOp transpose) {
        tie(Value(transpose.getInput()), Value(transpose), /*transposes=*/true);
      })
      .Case(
          [&](ir::MatrixMmaOp mma) { follow(Value(mma), Value(mma.getSum())); })
      .Case([&](scf::YieldOp yield) {
        Operation *parent = yield->getParentOp();
        auto loop = dyn_cast<scf::WhileOp>(parent);
        tieAll(yield.getOperands(), loop ? ValueRange(loop.getBeforeArguments())
                                         : parent->getResults());
      })
      .Case([&](scf::WhileOp loop) {
        tieAll(loop.getInits(), loop.getBeforeArguments());
        tieAll(loop.getConditionOp().getArgs(), loop.getResults());
        tieAll(loop.getAfterArguments(), loop.getResults());
      });
}

void LayoutPlan::spreadFrom(SmallVector<Node> queue) {
  for (size_t next = 0; next < queue.size(); ++next) {
    Layout layout = layouts.at(queue[next]);
    for (auto [to, transposes] : edges.lookup(queue[next]))
      if (layouts
              .try_emplace(to, (transposes ? layout.transposed() : layout)
                                   .within(shapeOfNode(to)))
              .second)
        queue.push_back(to);
  }
}

void LayoutPlan::offer(Node node, const Layout &layout) {
  if (edges.contains(node) && layouts.try_emplace(node, layout).second)
    spreadFrom({node});
}

/// Whether `op` is cheaper if each row of a sum lies within one wave.
static bool worksAlongRows(Operation *op) {
  if (auto mma = dyn_cast<ir::MatrixMmaOp>(op))
    return !Tile::find(mma.getLeft());
  auto reduce = dyn_cast<ir::MatrixReduceOp>(op);
  return reduce && isMatrix(reduce) && shapeOf(reduce) & rowBits;
}

LayoutPlan::LayoutPlan(func::FuncOp kernel, const Machine &machine) {
  SmallVector<ir::MatrixMmaOp> mmas;
  bool splitsRows = false;
  kernel.walk([&](Operation *op) {
    connect(op);
    splitsRows |= worksAlongRows(op);
    if (auto mma = dyn_cast<ir::MatrixMmaOp>(op))
      mmas.push_back(mma);
  });

  SmallVector<Node> sums;
  for (ir::MatrixMmaOp mma : mmas) {
    sums.emplace_back(Value(mma));
    layouts[sums.back()] =
        products.try_emplace(mma, mma, machine, splitsRows).first->second.sum;
  }
  spreadFrom(sums);

  auto find = [&](Value factor) {
    auto found = layouts.find(factor);
    return found == layouts.end() ? nullptr : &found->second;
  };
  for (ir::MatrixMmaOp mma : mmas) {
    Product &product = products.find(mma)->second;
    product.placeFactors(find(mma.getLeft()), find(mma.getRight()));
    if (!product.instruction || product.storesLeft)
      continue;
    offer(Value(mma.getLeft()), product.left.layout);
    offer(Value(mma.getRight()), product.right.layout);
  }

  // The largest first, so that the rows and columns that meet them can follow.
  std::multimap<int, Node, std::greater<>> bySize;
  for (Node node : edges.keys())
    bySize.emplace(std::popcount(shapeOfNode(node)), node);
  for (Node node : llvm::make_second_range(bySize))
    offer(node, Layout::coalesced(shapeOfNode(node), machine));
}

SmallVector<std::optional<Reader>> LayoutPlan::listReaders(Value tile) const {
  SmallVector<std::optional<Reader>> readers;
  for (OpOperand &use : tile.getUses()) {
    auto mma = dyn_cast<ir::MatrixMmaOp>(use.getOwner());
    if (mma && &use != &mma.getSumMutable())
      readers.push_back(&use == &mma.getLeftMutable() ? of(mma).left
                                                      : of(mma).right);
    else if (auto transpose = dyn_cast<ir::MatrixTransposeOp>(use.getOwner()))
      for (const std::optional<Reader> &reader : listReaders(transpose))
        readers.push_back(reader ? reader->transposed() : reader);
    else
      readers.emplace_back();
  }
  return readers;
}

std::optional<Reader> LayoutPlan::findReader(Value tile) const {
  std::optional<Reader> found;
  for (const std::optional<Reader> &reader : listReaders(tile))
    if (reader && (!found || reader->isWarpgroup))
      found = reader;
  return found;
}
