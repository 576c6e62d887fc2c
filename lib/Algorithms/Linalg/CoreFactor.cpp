#include "CoreFactor.h"

#include "CoreTiling.h"
#include "kdsl/Algorithms/Primitives/Transpose.h"

using namespace kdsl;
using namespace kdsl::planning;

/// The order of the axes, with the last two swapped if `swaps`.
static Shape orderOf(unsigned rank, bool swaps) {
  std::vector<unsigned> axes = firstAxes(rank);
  if (swaps)
    std::swap(axes[rank - 2], axes[rank - 1]);
  return std::vector<int64_t>(axes.begin(), axes.end());
}

/// wgmma transposes only 16-bit numbers, and float64 does without wgmma.
CoreFactor::CoreFactor(const DeviceInfo &device, const Input &input,
                       bool sumsOverLast)
    : input(input), sumsOverLast(sumsOverLast) {
  unsigned rank = input.shape().rank();
  bool swaps = runsAcross(input, {{rank - 2}, {rank - 1}});
  size_t bytes = input.type().size();
  isKLast = swaps != sumsOverLast;
  needsKLast = isHopper(device) && (bytes == 1 || bytes == 4);
  isFast = input.isPlain() && (isKLast || !needsKLast) &&
           isCopiedWide(device,
                        input.arrays().front().transpose(orderOf(rank, swaps)));
}

AnyArray CoreFactor::pack(PlanBuilder &builder) {
  isKLast |= needsKLast;
  unsigned last = input.shape().rank() - 1;
  Shape order = orderOf(last + 1, isKLast != sumsOverLast);
  std::vector<int64_t> shape;
  for (int64_t axis : order)
    shape.push_back(input.shape()[axis]);
  Type type = input.type();
  int64_t length = shape[last], run = 16 / type.size();
  bool endsWell = length % run == 0 || isHopper(builder.device().info());
  // Rows that start at a cache line take fewer requests.
  int64_t unit = endsWell && length > 64 * run ? 8 * run : run;
  shape[last] = ceilDiv(length, unit) * unit;
  AnyArray padded = builder.temporary(type, shape),
           exact = padded.slice(last, {0, length});
  if (!endsWell)
    builder.clear(padded);
  planTranspose(builder, input, exact, order);
  return endsWell ? exact : padded;
}

AnyArray CoreFactor::prepare(PlanBuilder &builder, const Shape &batch,
                             bool mayPack) {
  unsigned rank = input.shape().rank();
  AnyArray array = (mayPack ? isFast : input.isPlain())
                       ? input.arrays().front().transpose(
                             orderOf(rank, isKLast != sumsOverLast))
                       : pack(builder);
  std::vector<int64_t> shape(batch.begin(), batch.end());
  shape.resize(std::max<size_t>(shape.size(), 1), 1);
  shape.insert(shape.end(), array.shape().end() - 2, array.shape().end());
  return Input(array).broadcastTo(shape).arrays().front();
}

/// A launch costs as much as some millions of ordinary multiply-adds, and the
/// copy of an element as some dozens.
bool planning::isWorthPacking(const ProductSize &size, int64_t elements) {
  return elements == 0 ||
         double(size.elements()) * size.k >= (1 << 24) + 32.0 * elements;
}
