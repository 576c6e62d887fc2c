#include "kdsl/Algorithms/Matmul.h"

#include "Planning.h"

using namespace kdsl;
using namespace kdsl::planning;

namespace {
/// An operand as (batch, outer, k), where `k` is the axis that is summed over.
struct Factor {
  Factor(const Input &input, bool sumsOverLast);

  Shape batch() const { return std::span(input.shape().begin(), batchRank); }
  bool isVector() const { return input.shape().rank() == 1; }
  int64_t outer() const { return isVector() ? 1 : extent(!sumsOverLast); }
  int64_t inner() const { return extent(isVector() || sumsOverLast); }
  /// The reader, and whether memory runs along `k`.
  std::pair<Accessor, bool> read(const Shape &batch) const;

  const Input &input;
  bool sumsOverLast;
  unsigned batchRank;

private:
  int64_t extent(bool ofLast) const { return input.shape().end()[ofLast - 2]; }
};

struct Product {
  Product(const Input &a, const Input &b, const MatmulOptions &options);

  Factor a, b;
  Shape batch, shape;
  Type type;
};
} // namespace

Factor::Factor(const Input &input, bool sumsOverLast)
    : input(input), sumsOverLast(sumsOverLast),
      batchRank(std::max(input.shape().rank(), 2U) - 2) {
  if (input.shape().rank() == 0 || !input.type().isScalar())
    rt::refuse("a factor of a matrix product must have numbers along at least "
               "one axis, not ",
               input.type().str(), " in the shape ", input.shape().str());
}

std::pair<Accessor, bool> Factor::read(const Shape &batch) const {
  std::vector<int64_t> shape(batch.begin(), batch.end());
  shape.insert(shape.end(), input.shape().begin() + batchRank,
               input.shape().end());
  unsigned last = shape.size() - 1;
  Coordinates coordinates = {firstAxes(batch.rank()), {}, {last}};
  if (!isVector())
    coordinates[1] = {last - 1};
  if (!isVector() && !sumsOverLast)
    std::swap(coordinates[1], coordinates[2]);
  Input whole = input.broadcastTo(shape);
  return {whole.reader(coordinates),
          !runsAcross(whole, {coordinates[1], coordinates[2]})};
}

Product::Product(const Input &first, const Input &second,
                 const MatmulOptions &options)
    : a(first, !options.transposeA), b(second, options.transposeB),
      batch(broadcastShapes(a.batch(), b.batch())),
      type(Symbol::library("matmul", "promoted")
               .resultType({first.type(), second.type()})) {
  if (a.inner() != b.inner())
    rt::refuse("cannot multiply ", first.shape().str(), " by ",
               second.shape().str(), ": the first has ", a.inner(),
               " columns, and the second ", b.inner(), " rows");
  std::vector<int64_t> extents(batch.begin(), batch.end());
  for (const Factor *factor : {&a, &b})
    if (!factor->isVector())
      extents.push_back(factor->outer());
  shape = extents;
}

void kdsl::planMatmul(PlanBuilder &builder, const Input &a, const Input &b,
                      const Output &output, const MatmulOptions &options) {
  Product product(a, b, options);
  requireShape("the output of the product", output.shape(), product.shape);
  auto [first, isFirstAlongK] = product.a.read(product.batch);
  auto [second, isSecondAlongK] = product.b.read(product.batch);
  Coordinates coordinates = {firstAxes(product.batch.rank()), {}, {}};
  if (!product.a.isVector())
    coordinates[1] = {product.batch.rank()};
  if (!product.b.isVector())
    coordinates[2] = {product.shape.rank() - 1};
  Accessor sink = output.writer(coordinates, product.type);

  // At least what matmul.kdsl's accumulator takes.
  int64_t bytes = product.type == ScalarKind::Bool
                      ? 8
                      : std::max<int64_t>(product.type.size(), 4);
  int64_t rows = product.a.outer(), columns = product.b.outer();
  // As many sums for each item as registers hold, unless most would be unused.
  int64_t reach = bytes > 8 || std::min(rows, columns) <= 32 ? 2 : 4;
  int64_t side = 16;
  while (side > 1 && side * side > builder.limits().groupSize)
    side /= 2;
  side = fitGroupSize(builder, side, [&](int64_t n) {
    return 4 * n * (n + 1) * reach * bytes;
  });

  int64_t tile = side * reach, batches = product.batch.elements();
  builder.launch(
      Symbol::library("matmul", "make_matmul")(
          first.function, second.function, sink.function, product.type,
          Symbol::tuple({isFirstAlongK, isSecondAlongK}), side, reach, side),
      gridFor(builder, batches * ceilDiv(rows, tile) * ceilDiv(columns, tile)),
      side * side,
      {first.argument, second.argument, sink.argument, batches, rows, columns,
       product.a.inner()});
}

AnyArray kdsl::matmul(const Input &a, const Input &b,
                      const MatmulOptions &options,
                      const OptionalStream &stream) {
  Product product(a, b, options);
  AnyArray output = deviceOf(a).empty(product.type, product.shape);
  runOnce(output.device(), stream, [&](PlanBuilder &builder) {
    planMatmul(builder, a, b, output, options);
  });
  return output;
}
