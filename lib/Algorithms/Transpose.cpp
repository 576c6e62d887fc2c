#include "kdsl/Algorithms/Transpose.h"

#include "Planning.h"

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

static void addSteps(PlanBuilder &builder, const Input &input,
                     const Output &output, const AxisList &order) {
  const Shape &shape = output.shape();
  requireShape("the output", shape, extentsOf(input.shape(), order));

  // All of these are axes of the output, from slowest to fastest.
  AxisList written = firstAxes(shape.rank()), read = written;
  sortByStride(output, written);
  sortByStride(input, read);
  for (unsigned &axis : read)
    axis = std::ranges::find(order, axis) - order.begin();
  Coordinates to = {written};
  bool turns = !written.empty() && read.back() != written.back() &&
               shape[read.back()] > 1;
  if (turns) {
    to = {written, {written.back()}, {read.back()}};
    to[0].pop_back();
    std::erase(to[0], read.back());
  }
  Coordinates from = to;
  for (AxisList &axes : from)
    for (unsigned &axis : axes)
      axis = order[axis];
  Type type = input.type();
  Accessor source = input.reader(from), sink = output.writer(to, type);

  int64_t groupSize = fitGroupSize(builder, 256, [](int64_t) { return 0; });
  if (!turns)
    return builder.launch(
        Symbol::library("transpose", "make_copy")(source.function,
                                                  sink.function),
        gridFor(builder, ceilDiv(shape.elements(), 4 * groupSize)), groupSize,
        {source.argument, sink.argument, shape.elements()});

  int64_t side =
      fitGroupSize(builder, std::min<int64_t>(32, groupSize), [&](int64_t n) {
        return n * (n + 1) * int64_t(type.size());
      });
  groupSize = std::min(groupSize, side * side);
  int64_t batches = extentsOf(shape, to[0]).elements();
  int64_t rows = shape[written.back()], columns = shape[read.back()];
  builder.launch(
      Symbol::library("transpose", "make_transpose")(
          source.function, sink.function, type, side, groupSize),
      gridFor(builder, batches * ceilDiv(rows, side) * ceilDiv(columns, side)),
      groupSize, {source.argument, sink.argument, batches, rows, columns});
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
  const Shape &shape = input.shape();
  AnyArray output = deviceOf(input).empty(
      input.type(), extentsOf(shape, resolveOrder(order, shape.rank())));
  runOnce(output.device(), stream, [&](PlanBuilder &builder) {
    planTranspose(builder, input, output, order);
  });
  return output;
}
