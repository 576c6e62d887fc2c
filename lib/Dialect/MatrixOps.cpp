// The verifiers of matrices and of the ops on them.

#include "kdsl/Dialect/Ops.h"
#include "kdsl/Dialect/ScalarTypes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace kdsl::ir;

bool kdsl::ir::isMatrixOp(Operation *op) {
  return isa<MatrixMapOp, MatrixReduceOp, MatrixTransposeOp, MatrixMmaOp,
             TilesOp, NextTilesOp>(op);
}

Type kdsl::ir::getSumType(Type left, Type right) {
  if (left != right && !(left.isFloat(8) && right.isFloat(8)))
    return nullptr;
  Builder b(left.getContext());
  if (isa<FloatType>(left))
    return left.isF64() ? left : b.getF32Type();
  return left.isInteger(8) ? b.getI32Type() : nullptr;
}

static LogicalResult verifySides(function_ref<InFlightDiagnostic()> emitError,
                                 unsigned rows, unsigned columns) {
  for (unsigned side : {rows, columns})
    if (!llvm::isPowerOf2_32(side) || side > maxMatrixSide)
      return emitError() << "a matrix's side must be a power of two up to "
                         << maxMatrixSide << ", not " << side;
  return success();
}

LogicalResult MatrixType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 unsigned rows, unsigned columns,
                                 Type element) {
  if (!isScalarType(element))
    return emitError() << "a matrix cannot hold " << element;
  return verifySides(emitError, rows, columns);
}

LogicalResult TilesType::verify(function_ref<InFlightDiagnostic()> emitError,
                                unsigned rows, unsigned columns, Type element) {
  if (element.isInteger(1))
    return emitError() << "an array cannot hold " << element;
  return MatrixType::verify(emitError, rows, columns, element);
}

static LogicalResult verifyBody(Operation *op, TypeRange parameters,
                                TypeRange results) {
  Block &body = op->getRegion(0).front();
  if (body.getArgumentTypes() != parameters)
    return op->emitOpError("has a body that must take (") << parameters << ")";
  auto yield =
      dyn_cast_if_present<YieldOp>(body.empty() ? nullptr : &body.back());
  if (!yield || yield.getOperandTypes() != results)
    return op->emitOpError("has a body that must yield (") << results << ")";
  return success();
}

/// Whether each side of `type` is the given one, or 1.
static bool broadcastsTo(MatrixType type, unsigned rows, unsigned columns) {
  return (type.getRows() == rows || type.getRows() == 1) &&
         (type.getColumns() == columns || type.getColumns() == 1);
}

LogicalResult MatrixMapOp::verify() {
  if (failed(
          verifySides([&] { return emitOpError(); }, getRows(), getColumns())))
    return failure();
  SmallVector<Type> parameters, results;
  for (Value input : getInputs()) {
    auto type = cast<MatrixType>(input.getType());
    if (!broadcastsTo(type, getRows(), getColumns()))
      return emitOpError("cannot broadcast ") << type;
    parameters.push_back(type.getElement());
  }
  parameters.append(2, IntegerType::get(getContext(), 64));
  if (auto result = getResult()) {
    MatrixType type = result.getType();
    if (type.getRows() != getRows() || type.getColumns() != getColumns())
      return emitOpError("must give a matrix with its own sides");
    results.push_back(type.getElement());
  }
  return verifyBody(*this, parameters, results);
}

LogicalResult MatrixReduceOp::verify() {
  MatrixType input = getInput().getType();
  Type element = input.getElement();
  auto result = dyn_cast<MatrixType>(getType());
  if (result ? result.getElement() != element ||
                   !broadcastsTo(result, input.getRows(), input.getColumns())
             : getType() != element)
    return emitOpError("cannot make ") << getType() << " of " << input;
  return verifyBody(*this, {element, element}, element);
}

LogicalResult MatrixTransposeOp::verify() {
  MatrixType input = getInput().getType();
  if (getType() != MatrixType::get(getContext(), input.getColumns(),
                                   input.getRows(), input.getElement()))
    return emitOpError("must swap the sides, and keep the elements' type");
  return success();
}

LogicalResult MatrixMmaOp::verify() {
  MatrixType left = getLeft().getType(), right = getRight().getType();
  if (left.getColumns() != right.getRows() ||
      left.getRows() != getType().getRows() ||
      right.getColumns() != getType().getColumns())
    return emitOpError("needs sides that match");
  if (getSumType(left.getElement(), right.getElement()) !=
      getType().getElement())
    return emitOpError("cannot sum products of ")
           << left.getElement() << " and " << right.getElement() << " in "
           << getType().getElement();
  return success();
}

LogicalResult TilesOp::verify() {
  if (getNumOperands() != 5)
    return emitOpError("needs two extents and two strides");
  Type index = IntegerType::get(getContext(), 64);
  return verifyBody(*this, index, {index, index});
}

LogicalResult NextTilesOp::verify() {
  auto loop = dyn_cast<scf::WhileOp>((*this)->getParentOp());
  if (!loop || (*this)->getParentRegion() != &loop.getAfter())
    return emitOpError("must stand directly in the body of a loop");
  for (Value operand : getOperands().drop_front())
    if (loop->isAncestor(operand.getParentRegion()->getParentOp()))
      return emitOpError("needs its tiles and steps from outside the loop");
  if (getTiles().size() != getNumResults())
    return emitOpError("must give one matrix for each sequence of tiles");
  for (auto [sequence, result] : llvm::zip(getTiles(), getResults())) {
    auto type = cast<TilesType>(sequence.getType());
    if (!sequence.getDefiningOp<TilesOp>() ||
        result.getType() != MatrixType::get(getContext(), type.getRows(),
                                            type.getColumns(),
                                            type.getElement()))
      return emitOpError("must give the tiles of 'kdsl.tiles' as they are");
  }
  return success();
}

LogicalResult WarpgroupMmaOp::verify() {
  size_t count = getRightSteps().size();
  if (getLeft() ? !getLeftWords().empty() || !getLeftSteps() ||
                      getLeftSteps()->size() != count
                : getLeftWords().size() != 4 * count)
    return emitOpError("needs a left factor for each step");
  if (count == 0 || getNumResults() == 0 ||
      (!getSums().empty() && getSums().getTypes() != getResultTypes()))
    return emitOpError("needs steps, and results of the types of its sums");
  return success();
}
