#include "kdsl/Algorithms/Linalg/Matmul.h"

#include "CoreFactor.h"
#include "CoreTiling.h"
#include "kdsl/Algorithms/Primitives/Reduce.h"
#include "kdsl/Plan/Internal/Call.h"

using namespace kdsl;
using namespace kdsl::planning;

namespace {
/// An operand has batches, an `outer` axis, and `k`, which is summed over.
struct Factor {
  Factor(const Input &input, bool sumsOverLast);

  Shape batch() const { return std::span(input.shape().begin(), batchRank); }
  bool isVector() const { return input.shape().rank() == 1; }
  int64_t outer() const { return isVector() ? 1 : extent(!sumsOverLast); }
  int64_t inner() const { return extent(isVector() || sumsOverLast); }
  Input broadcastTo(const Shape &batch) const;
  /// The reader, and whether `k` is the contiguous axis. That axis is the
  /// reader's last coordinate.
  std::pair<Accessor, bool> read(const Shape &batch) const;

  const Input &input;
  Type type;
  bool sumsOverLast;
  unsigned batchRank;

private:
  int64_t extent(bool ofLast) const { return input.shape().end()[ofLast - 2]; }
};

struct Product {
  Product(const Input &a, const Input &b, const MatmulOptions &options);

  ProductSize size() const {
    return {batch.elements(), a.outer(), b.outer(), a.inner()};
  }

  Factor a, b;
  Shape batch, shape;
  /// The types of the result, and of the sums that lead to it.
  Type type, accumulator;
  bool tf32;
};

/// The parts of `k` that groups sum, and where they store values of `type`.
struct Splits {
  int64_t count, kPerSplit;
  /// Its coordinates are the split and batch, the row, and the column.
  Accessor sink;
  Type type;
};
} // namespace

Factor::Factor(const Input &input, bool sumsOverLast)
    : input(input), type(input.type()), sumsOverLast(sumsOverLast),
      batchRank(std::max(input.shape().rank(), 2U) - 2) {
  if (input.shape().rank() == 0 || !type.isScalar())
    rt::refuse("a factor of a matrix product must have numbers along at least "
               "one axis, not ",
               type.str(), " in the shape ", input.shape().str());
}

Input Factor::broadcastTo(const Shape &batch) const {
  std::vector<int64_t> shape(batch.begin(), batch.end());
  shape.insert(shape.end(), input.shape().begin() + batchRank,
               input.shape().end());
  return input.broadcastTo(shape);
}

std::pair<Accessor, bool> Factor::read(const Shape &batch) const {
  Input whole = broadcastTo(batch);
  unsigned last = whole.shape().rank() - 1;
  Coordinates coordinates = {firstAxes(batch.rank()), {}, {last}};
  if (!isVector())
    coordinates[1] = {last - 1};
  if (!isVector() && !sumsOverLast)
    std::swap(coordinates[1], coordinates[2]);
  bool isKContiguous = !runsAcross(whole, {coordinates[1], coordinates[2]});
  if (!isKContiguous)
    std::swap(coordinates[1], coordinates[2]);
  return {whole.reader(coordinates), isKContiguous};
}

static Type promote(const Type &a, const Type &b) {
  return Symbol::library("linalg.arithmetic", "promoted").resultType({a, b});
}

Product::Product(const Input &first, const Input &second,
                 const MatmulOptions &options)
    : a(first, !options.transposeA), b(second, options.transposeB),
      batch(broadcastShapes(a.batch(), b.batch())),
      type(options.type ? Type(*options.type) : promote(a.type, b.type)),
      accumulator(
          Symbol::library("linalg.arithmetic", "widened")
              .resultType({options.type ? promote(promote(a.type, b.type), type)
                                        : type})),
      tf32(options.tf32) {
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

/// Sums `terms`, which are of the accumulator's type, along an axis.
static void addSum(PlanBuilder &builder, const Product &product,
                   const Input &terms, int axis, const Output &output) {
  planReduce(builder, terms, output.after(Transform::cast(product.type)),
             Operation::sum(), axis);
}

/// With a single row or column no element is used twice, and tiny matrices
/// would leave most of a group idle.
static bool needsTiles(const Product &product) {
  auto [least, most] = std::minmax({product.a.outer(), product.b.outer()});
  return (least > 1 && most > 8) || !product.a.input.isPlain() ||
         !product.b.input.isPlain() || product.shape.rank() == maxArrayRank;
}

/// Multiplies plain arrays as a reduction over `k`. Both are broadcast to the
/// product's axes followed by `k`, and multiplied element by element.
static void addUntiled(PlanBuilder &builder, const Product &product,
                       const Output &output) {
  unsigned k = product.shape.rank();
  std::vector<int64_t> shape(product.shape.begin(), product.shape.end());
  shape.push_back(product.a.inner());
  auto broadcast = [&](const Factor &factor, unsigned outer) {
    AnyArray array = factor.broadcastTo(product.batch).arrays().front();
    std::vector<unsigned> axes = firstAxes(product.batch.rank());
    axes.push_back(k);
    if (!factor.isVector())
      axes.insert(axes.end() - factor.sumsOverLast, outer);
    std::vector<int64_t> strides(shape.size());
    for (unsigned axis = 0; axis < axes.size(); ++axis)
      strides[axes[axis]] = array.strides()[axis];
    return AnyArray(array.buffer(), array.element(), shape, strides,
                    array.offset());
  };
  std::vector factors = {broadcast(product.a, product.batch.rank()),
                         broadcast(product.b, k - 1)};
  // The reduction follows the memory order of its first array, so that should
  // be the larger one.
  if (product.a.outer() <= product.b.outer())
    std::swap(factors[0], factors[1]);
  Transform multiply = {Symbol::library("linalg.arithmetic",
                                        "make_multiply")(product.accumulator)};
  addSum(builder, product, Input::zip(factors).then(multiply), -1, output);
}

static Symbol describe(const MatmulTiling &tiling, const ProductSize &size) {
  int64_t storeWidth =
      tiling.accessWidth(size.columns, tiling.columns.threadTile);
  return Symbol::library("linalg.matmul", "Tiling")
      .with({{"block_rows", tiling.rows.blockTile},
             {"block_columns", tiling.columns.blockTile},
             {"block_k", tiling.blockK},
             {"thread_rows", tiling.rows.threadTile},
             {"thread_columns", tiling.columns.threadTile},
             {"unroll_k", tiling.unrollK},
             {"vector_width", tiling.vectorWidth},
             {"store_width", storeWidth},
             {"interleave", tiling.interleave},
             {"reads_ahead", tiling.readsAhead}});
}

/// With split-K, each split writes a partial product, and a reduction adds
/// them.
static void addSplits(PlanBuilder &builder, const Product &product,
                      int64_t kPerSplit, const Output &output,
                      const std::function<void(const Splits &)> &launch) {
  auto writeTo = [&](const Output &target, const Type &type) {
    Coordinates coordinates(3);
    unsigned rank = target.shape().rank();
    if (!product.b.isVector())
      coordinates[2] = {--rank};
    if (!product.a.isVector())
      coordinates[1] = {--rank};
    coordinates[0] = firstAxes(rank);
    return target.writer(coordinates, type);
  };
  int64_t inner = product.a.inner();
  if (inner <= kPerSplit || product.shape.rank() == maxArrayRank)
    return launch({1, inner, writeTo(output, product.type), product.type});
  std::vector<int64_t> shape = {ceilDiv(inner, kPerSplit)};
  shape.insert(shape.end(), product.shape.begin(), product.shape.end());
  AnyArray partials = builder.temporary(product.accumulator, shape);
  launch({shape[0], kPerSplit, writeTo(partials, product.accumulator),
          product.accumulator});
  addSum(builder, product, partials, 0, output);
}

static void launchTiles(PlanBuilder &builder, const Symbol &kernel,
                        int64_t groupSize, int64_t tiles, const Accessor &a,
                        const Accessor &b, const ProductSize &size,
                        const Splits &splits) {
  forEachGrid(builder, splits.count * tiles, [&](int64_t first, int64_t grid) {
    builder.launch(kernel, grid, groupSize,
                   {a.argument, b.argument, splits.sink.argument, size.batches,
                    size.rows, size.columns, size.k, splits.kPerSplit, first});
  });
}

/// Launches the kernel of matmul.kdsl.
static void addTiles(PlanBuilder &builder, const Product &product,
                     const MatmulTiling &tiling, const Splits &splits) {
  ProductSize size = product.size();
  auto [a, isKContiguousInA] = product.a.read(product.batch);
  auto [b, isKContiguousInB] = product.b.read(product.batch);
  auto layout = [&](bool isKContiguous, int64_t outer, int64_t blockTile) {
    int64_t perItem = blockTile * tiling.blockK / tiling.groupSize();
    int64_t width =
        isKContiguous
            ? tiling.accessWidth(size.k, std::min(perItem, tiling.blockK))
            : tiling.accessWidth(outer, std::min(perItem, blockTile));
    return Symbol::library("linalg.slices", "Layout")
        .with({{"is_k_contiguous", isKContiguous}, {"vector_width", width}});
  };
  Symbol kernel = Symbol::library("linalg.matmul", "make_matmul")
                      .with({{"load_a", a.function},
                             {"load_b", b.function},
                             {"store", splits.sink.function},
                             {"dtype", splits.type},
                             {"accumulator", product.accumulator},
                             {"layout_a", layout(isKContiguousInA, size.rows,
                                                 tiling.rows.blockTile)},
                             {"layout_b", layout(isKContiguousInB, size.columns,
                                                 tiling.columns.blockTile)},
                             {"tiling", describe(tiling, size)}});
  launchTiles(builder, kernel, tiling.groupSize(),
              size.tiles(tiling.rows.blockTile, tiling.columns.blockTile), a, b,
              size, splits);
}

/// Launches the kernel of cpu_matmul.kdsl.
static void addOnCpu(PlanBuilder &builder, const Product &product,
                     const Output &output) {
  ProductSize size = product.size();
  CpuMatmulTiling tiling(builder, size, product.accumulator);
  addSplits(
      builder, product, tiling.kPerSplit, output, [&](const Splits &splits) {
        auto [a, isKContiguousInA] = product.a.read(product.batch);
        auto [b, isKContiguousInB] = product.b.read(product.batch);
        Symbol kernel =
            Symbol::library("linalg.cpu_matmul", "make_matmul")
                .with(
                    {{"loads", Symbol::tuple({a.function, b.function})},
                     {"store", splits.sink.function},
                     {"dtype", splits.type},
                     {"accumulator", product.accumulator},
                     {"are_k_contiguous",
                      Symbol::tuple({isKContiguousInA, isKContiguousInB})},
                     {"block_tile", Symbol::tuple({tiling.rows, tiling.columns,
                                                   tiling.depth})},
                     {"thread_rows", tiling.threadRows}});
        launchTiles(builder, kernel, cpuLanes,
                    size.tiles(tiling.rows, tiling.columns), a, b, size,
                    splits);
      });
}

/// Launches the kernel of core_matmul.kdsl, unless the product is not for it.
static bool addOnCores(PlanBuilder &builder, const Product &product,
                       const Output &output) {
  if (product.a.isVector() || product.b.isVector())
    return false;
  Type type = product.a.type;
  std::optional<ScalarKind> sum = coreSumKind(type, product.b.type);
  // An integer's low bits do not depend on the width that it is summed in.
  bool isSumRight = sum == ScalarKind::Int32
                        ? isInteger(product.accumulator.scalar()) &&
                              product.accumulator.size() <= 4
                        : sum == product.accumulator.scalar();
  if (!isSumRight)
    return false;
  const DeviceInfo &device = builder.device().info();
  ProductSize size = product.size();
  CoreFactor a(device, product.a.input, product.a.sumsOverLast),
      b(device, product.b.input, product.b.sumsOverLast);
  bool canGain = hasCoresFor(device, type.scalar(), product.tf32) &&
                 isWorthPacking(size, a.packedElements() + b.packedElements());
  std::optional<CoreTiling> tiling =
      CoreTiling::choose(builder, size, type, canGain);
  if (!tiling)
    return false;

  std::vector<Operand> factors;
  for (CoreFactor *factor : {&a, &b})
    factors.emplace_back(factor->prepare(builder, product.batch, canGain));
  Symbol sizes = Symbol::library("linalg.core_matmul", "Tiling")
                     .with({{"rows", tiling->rows},
                            {"columns", tiling->columns},
                            {"depth", tiling->depth},
                            {"group_size", tiling->groupSize},
                            {"band", tiling->band},
                            {"stages", tiling->stages},
                            {"is_persistent", tiling->persistentGroups != 0}});
  addSplits(
      builder, product, tiling->kPerSplit, output, [&](const Splits &splits) {
        Symbol kernel =
            Symbol::library("linalg.core_matmul", "make_matmul")
                .with({{"store", splits.sink.function},
                       {"dtype", splits.type},
                       {"sum_type", Type(*sum)},
                       {"tf32", product.tf32},
                       {"is_k_last", Symbol::tuple({a.isKLast, b.isKLast})},
                       {"tiling", sizes}});
        int64_t tiles =
            splits.count * size.tiles(tiling->rows, tiling->columns);
        auto launch = [&](int64_t first, int64_t grid) {
          builder.launch(kernel, grid, tiling->groupSize,
                         {factors[0], factors[1], splits.sink.argument,
                          size.batches,
                          Operand::tuple(Shape(size.rows, size.columns)),
                          size.k, splits.kPerSplit, first, tiles});
        };
        if (tiling->persistentGroups)
          launch(0,
                 gridFor(builder, std::min(tiles, tiling->persistentGroups)));
        else
          forEachGrid(builder, tiles, launch);
      });
  return true;
}

static void addTiled(PlanBuilder &builder, const Product &product,
                     const Output &output) {
  if (addOnCores(builder, product, output))
    return;
  if (wantsCpuKernels(builder))
    return addOnCpu(builder, product, output);
  MatmulTiling tiling(builder, product.size(), product.accumulator);
  addSplits(builder, product, tiling.kPerSplit, output,
            [&](const Splits &splits) {
              addTiles(builder, product, tiling, splits);
            });
}

void kdsl::planMatmul(PlanBuilder &builder, const Input &a, const Input &b,
                      const Output &output, const MatmulOptions &options) {
  Output sink = output.fedBy(a).fedBy(b);
  Product product(a, b, options);
  requireShape("the output of the product", output.shape(), product.shape);
  requireNoOverlap(builder, "a product", {a, b}, output);
  // An empty product takes no step, but its type is still checked.
  if (product.shape.elements() == 0) {
    sink.writer({firstAxes(product.shape.rank())}, product.type);
    return;
  }
  builder.addTuned([&] {
    if (needsTiles(product))
      addTiled(builder, product, sink);
    else
      addUntiled(builder, product, sink);
  });
}

namespace kdsl {
static void addFields(Call &call, MatmulOptions &options) {
  auto &[transposeA, transposeB, type, tf32] = options;
  call.addAll(transposeA, transposeB, type, tf32);
}
} // namespace kdsl

AnyArray kdsl::matmul(const Input &a, const Input &b,
                      const MatmulOptions &options,
                      const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const Input &a, const Input &b,
                     const MatmulOptions &options) {
    Product product(a, b, options);
    planMatmul(builder, a, b, builder.result(product.type, product.shape),
               options);
  };
  return callForResult(stream, addSteps, a, b, options);
}
