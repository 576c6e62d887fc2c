#include "kdsl/Algorithms/Primitives/Transpose.h"

#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Runs.h"

using namespace kdsl;
using namespace kdsl::planning;

using AxisList = std::vector<unsigned>;

static AxisList resolveOrder(const std::optional<Shape> &order, unsigned rank) {
  AxisList axes = (order ? Axes(*order) : Axes()).split(rank)[1];
  if (axes.size() != rank)
    rt::refuse("the order ", order->str(), " must name all ", rank, " axes");
  if (!order)
    std::ranges::reverse(axes);
  return axes;
}

namespace {
/// One end of a copy.
struct End {
  Accessor accessor;
  /// The most elements that one vectorised access can take.
  int64_t vectorWidth;
};
} // namespace

static void addCopy(PlanBuilder &builder, const Input &input, const End &source,
                    const End &sink, const Type &type) {
  int64_t count = input.shape().elements();
  Traversal traversal(builder, builder.tuning("copy", type, count), input,
                      std::min(source.vectorWidth, sink.vectorWidth),
                      /*preferredGroup=*/256,
                      /*preferredBytes=*/16);
  builder.launch(Symbol::library("primitives.copy", "make_copy")(
                     traversal.over(source.accessor), sink.accessor.function),
                 gridFor(builder, ceilDiv(count, traversal.tile)),
                 traversal.groupSize,
                 {source.accessor.argument, sink.accessor.argument, count});
}

/// `shape` has the batches, the rows and the columns.
static void addTiles(PlanBuilder &builder, const End &source, const End &sink,
                     const Type &type, const Shape &shape) {
  int64_t rows = shape[1], columns = shape[2], size = type.size();
  Tuning tuning = builder.tuning("transpose", type, shape.elements());
  // A side of a few hundred bytes suits a GPU's memory. Where rows are not
  // aligned, a smaller tile does better.
  bool isAligned = source.vectorWidth > 1 && sink.vectorWidth > 1;
  int64_t side = isCpu(builder) ? 32
                                : std::clamp<int64_t>(256 / size, 32,
                                                      isAligned ? 128 : 64);
  int64_t tileRows = powerOfTwo(tuning.choose("tall", side, {32, 64, 128}));
  int64_t tileColumns = powerOfTwo(
      tuning.choose("wide", !isAligned && size >= 4 && columns > 16 ? 32 : side,
                    {32, 64, 128}));
  // A narrow matrix gets a narrow tile of the same area. Sides go by factors of
  // 4, so that few kernels serve all shapes.
  for (; tileColumns >= 4 * columns && tileRows < rows; tileColumns /= 4)
    tileRows *= 4;
  for (; tileRows >= 4 * rows && tileColumns < columns; tileRows /= 4)
    tileColumns *= 4;
  int64_t groupSize = fitGroupSize(
      builder,
      tuning.choose("group",
                    isCpu(builder)                                ? 1024
                    : isAligned && tileRows * tileColumns >= 4096 ? 512
                                                                  : 256,
                    {128, 256, 512}));
  auto sharedBytes = [&](int64_t) {
    return tileRows * (tileColumns + 1) * size;
  };
  // The kernel is unrolled over an item's elements, so those are kept to 64.
  while (tileRows * tileColumns > 64 * groupSize ||
         (tileRows * tileColumns > 1 &&
          sharedBytes(0) > builder.limits().sharedBytes))
    (tileRows > tileColumns ? tileRows : tileColumns) /= 2;
  groupSize = fitGroupSize(builder, std::min(groupSize, tileRows * tileColumns),
                           sharedBytes);

  // Vectors of 4 bytes are enough to coalesce well, and give each lane a bank
  // of its own.
  int64_t width =
      powerOfTwo(tuning.choose("width", powerOfTwo(4 / size), {1, 2, 4}),
                 tileRows * tileColumns / groupSize);
  Symbol config =
      Symbol::library("primitives.transpose", "Config")
          .with(
              {{"group_size", groupSize},
               {"tile_rows", tileRows},
               {"tile_columns", tileColumns},
               {"load_width",
                std::min({width, source.vectorWidth, tileColumns})},
               {"store_width", std::min({width, sink.vectorWidth, tileRows})}});
  builder.launch(
      Symbol::library("primitives.transpose", "make_transpose")(
          source.accessor.function, sink.accessor.function, type, config),
      gridFor(builder, shape[0] * ceilDiv(rows, tileRows) *
                           ceilDiv(columns, tileColumns)),
      groupSize,
      {source.accessor.argument, sink.accessor.argument, shape[0], rows,
       columns});
}

static void addSteps(PlanBuilder &builder, const Input &input,
                     const Output &output, const AxisList &order) {
  const Shape &shape = output.shape();
  requireShape("the output", shape, extentsOf(input.shape(), order));
  bool isCopy = std::ranges::is_sorted(order);
  requireNoOverlap(builder, isCopy ? "a copy" : "a transposition", {input},
                   output, InPlace(isCopy));

  // All of these are axes of the output, from slowest to fastest.
  AxisList written = firstAxes(shape.rank()), read = written;
  sortByStride(output, written);
  sortByStride(input, read);
  for (unsigned &axis : read)
    axis = std::ranges::find(order, axis) - order.begin();
  Coordinates to = {written};
  // Tiles are for a copy that changes the fastest axis. For a small matrix on a
  // GPU, a plain copy through the cache beats a tile that is mostly empty.
  bool needsTiles =
      !written.empty() && read.back() != written.back() &&
      shape[read.back()] > 1 &&
      shape[read.back()] * shape[written.back()] > (isCpu(builder) ? 0 : 256) &&
      (isCpu(builder) ||
       shape.elements() >
           builder.tuning("transpose", input.type(), shape.elements())
               .choose("untiled", 1 << 16, {0, 1 << 18}));
  if (needsTiles) {
    to = {written, {written.back()}, {read.back()}};
    to[0].pop_back();
    std::erase(to[0], read.back());
  }
  Coordinates from = to;
  for (AxisList &axes : from)
    for (unsigned &axis : axes)
      axis = order[axis];
  Type type = input.type();
  End source = {input.reader(from), widestRun(builder, input, from.back())};
  End sink = {output.fedBy(input).writer(to, type),
              widestRun(builder, output, to[needsTiles ? 1 : 0])};
  builder.addTuned([&] {
    if (!needsTiles)
      return addCopy(builder, input, source, sink, type);
    addTiles(builder, source, sink, type,
             {extentsOf(shape, to[0]).elements(), shape[written.back()],
              shape[read.back()]});
  });
}

void kdsl::planTranspose(PlanBuilder &builder, const Input &input,
                         const Output &output,
                         const std::optional<Shape> &order) {
  addSteps(builder, input, output, resolveOrder(order, input.shape().rank()));
}

void kdsl::planCopy(PlanBuilder &builder, const Input &input,
                    const Output &output) {
  addSteps(builder, input, output, firstAxes(input.shape().rank()));
}

AnyArray kdsl::transpose(const Input &input, const std::optional<Shape> &order,
                         const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const Input &input,
                     const std::optional<Shape> &order) {
    const Shape &shape = input.shape();
    AnyArray output = builder.result(
        input.type(), extentsOf(shape, resolveOrder(order, shape.rank())));
    planTranspose(builder, input, output, order);
  };
  return callForResult(stream, addSteps, input, order);
}
