#include "kdsl/Algorithms/Histogram.h"

#include "Planning.h"

#include <bit>
#include <cmath>

using namespace kdsl;
using namespace kdsl::planning;

static void checkArguments(const Type &values, const AnyArray &counts,
                           std::optional<BinRange> range) {
  if (counts.rank() != 1 || counts.element() != ScalarKind::Int64)
    rt::refuse("the counts of a histogram must be an int64 vector, not ",
               counts.type().str());
  if (!values.isScalar() || isComplex(values.scalar()))
    rt::refuse("the values of a histogram must be real numbers, not ",
               values.str());
  if (!range && isFloat(values.scalar()))
    rt::refuse("a histogram of ", values.str(), " needs a range");
  if (range && !(range->low < range->high &&
                 std::isfinite((range->high - range->low) * counts.size())))
    rt::refuse("the range of a histogram must be finite, with low below high");
}

void kdsl::planHistogram(PlanBuilder &builder, const Input &values,
                         const AnyArray &counts,
                         std::optional<BinRange> range) {
  checkArguments(values.type(), counts, range);
  Coordinates all = {Axes().split(values.shape().rank())[1]};
  sortByStride(values, all[0]);
  Accessor source = values.reader(all);

  // Few capacities, so that few kernels are compiled.
  int64_t capacity = std::min<int64_t>(
      counts.size() <= 256 ? 256 : 4096,
      std::bit_floor(uint64_t(builder.limits().sharedBytes / 4)));
  int64_t groupSize = fitGroupSize(builder, 256);
  builder.launch(Symbol::library("histogram", "clear"),
                 gridFor(builder, ceilDiv(counts.size(), groupSize)), groupSize,
                 {counts});

  // Enough groups to fill the device, and none that overflows a counter.
  int64_t count = values.shape().elements();
  int64_t groups =
      std::min(ceilDiv(count, 16 * groupSize),
               std::max<int64_t>(8 * builder.device().info().computeUnits,
                                 ceilDiv(count, 1LL << 31)));
  std::vector<Operand> edges;
  if (range)
    edges = {range->low, range->high};
  builder.launch(
      Symbol::library("histogram", "make_histogram")(
          source.function,
          Symbol::library("histogram", range ? "even_bin" : "integer_bin"),
          capacity),
      gridFor(builder, groups), groupSize,
      {source.argument, count, Operand::tuple(edges), counts});
}

Array<int64_t> kdsl::histogram(const Input &values, int64_t bins,
                               std::optional<BinRange> range,
                               const OptionalStream &stream) {
  auto counts = deviceOf(values).empty<int64_t>(bins);
  runOnce(counts.device(), stream, [&](PlanBuilder &builder) {
    planHistogram(builder, values, counts, range);
  });
  return counts;
}
