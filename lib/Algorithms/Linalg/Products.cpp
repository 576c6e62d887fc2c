#include "kdsl/Algorithms/Linalg/Products.h"

#include "../Primitives/Offsets.h"
#include "kdsl/Algorithms/Primitives/Reduce.h"
#include "kdsl/Plan/Internal/Call.h"

using namespace kdsl;
using namespace kdsl::planning;

/// Gives the factors' type.
static Type requireFactors(const AnyArray &a, const AnyArray &b) {
  if (!a.element().isScalar() || a.element() != b.element())
    rt::refuse("the factors must be numbers of one type, not ",
               a.element().str(), " and ", b.element().str());
  return a.element();
}

/// The products, with the summed axis last.
static Input termsOf(const AnyArray &a, const AnyArray &b, int axis) {
  auto arrange = [&](const AnyArray &array) {
    Coordinates axes = Axes(axis).split(array.rank());
    std::vector<int64_t> order(axes[0].begin(), axes[0].end());
    order.push_back(axes[1][0]);
    return array.transpose(order);
  };
  AnyArray left = arrange(a), right = arrange(b);
  if (left.shape()[a.rank() - 1] != right.shape()[b.rank() - 1])
    rt::refuse("the shapes ", a.shape().str(), " and ", b.shape().str(),
               " differ along the axis of a dot product");
  return Input::zip({left, right})
      .then({Symbol::library("linalg.products", "conjugate_product")});
}

void kdsl::planDot(PlanBuilder &builder, const AnyArray &a, const AnyArray &b,
                   const Output &output, int axis) {
  Type type = requireFactors(a, b);
  planReduce(builder, termsOf(a, b, axis), output.after(Transform::cast(type)),
             Operation::add(), -1);
}

AnyArray kdsl::dot(const AnyArray &a, const AnyArray &b, int axis,
                   const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const AnyArray &a, const AnyArray &b,
                     int axis) {
    Shape shape = termsOf(a, b, axis).shape();
    planDot(builder, a, b,
            builder.result(a.element(),
                           extentsOf(shape, firstAxes(shape.rank() - 1))),
            axis);
  };
  return callForResult(stream, addSteps, a, b, axis);
}

void kdsl::planCsrMatvec(PlanBuilder &builder, const CsrMatrix &matrix,
                         const AnyArray &x, const Output &y) {
  const auto &[data, indices, indptr] = matrix;
  Type type = requireFactors(data, x);
  requireShape("the indices of a sparse matrix", indices.shape(), data.shape());
  if (!indices.element().isScalar() || !isInteger(indices.element().scalar()))
    rt::refuse("the indices of a sparse matrix must be integers, not ",
               indices.element().str());
  if (x.rank() != 1)
    rt::refuse("a sparse matrix takes a vector, not the shape ",
               x.shape().str());
  requireShape("the product", y.shape(), countSegments(data.shape(), indptr));
  requireNoOverlap(builder, "a sparse product", {data, indices, indptr, x}, y);
  Operation::Specialized sum =
      Operation::add().on(termsOf(data, data, 0).type());
  addSegmentedReduce(builder,
                     {{Symbol::library("linalg.products", "load_sparse_terms"),
                       Operand::tuple(std::vector<Operand>{data, indices, x})},
                      data.size(),
                      /*isPlain=*/false,
                      indptr},
                     y.after(Transform::cast(type)).writer({{0}}, sum.result),
                     sum);
}

namespace kdsl {
static void addFields(Call &call, CsrMatrix &matrix) {
  auto &[data, indices, indptr] = matrix;
  call.addAll(data, indices, indptr);
}
} // namespace kdsl

AnyArray kdsl::csrMatvec(const CsrMatrix &matrix, const AnyArray &x,
                         const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const CsrMatrix &matrix,
                     const AnyArray &x) {
    planCsrMatvec(builder, matrix, x,
                  builder.result(x.element(), countSegments(matrix.data.shape(),
                                                            matrix.indptr)));
  };
  return callForResult(stream, addSteps, matrix, x);
}
