#include "kdsl/Algorithms/Primitives/Histogram.h"

#include "kdsl/Plan/Internal/Runs.h"

#include "kdsl/Plan/Internal/Call.h"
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
  if (range && !std::isfinite(counts.size() / (range->high - range->low)))
    rt::refuse("the range of a histogram is too narrow for ", counts.size(),
               " bins");
}

static void addCounting(PlanBuilder &builder, const Input &values,
                        const AnyArray &counts, std::optional<BinRange> range) {
  Coordinates all = {firstAxes(values.shape().rank())};
  sortByStride(values, all[0]);
  Accessor source = values.reader(all);
  int64_t count = values.shape().elements();
  Tuning tuning = builder.tuning("histogram", values.type(), count);
  Traversal traversal(builder, tuning, values,
                      widestRun(builder, values, all[0]),
                      /*preferredGroup=*/isCpu(builder) ? 256 : 512,
                      /*preferredBytes=*/32);

  // The shared histogram has one of three sizes, so that few kernels are
  // compiled.
  int64_t mostCounters = powerOfTwo(builder.limits().sharedBytes / 4, 8192);
  int64_t sharedBins = std::min<int64_t>(counts.size() <= 256    ? 256
                                         : counts.size() <= 1024 ? 1024
                                                                 : 8192,
                                         mostCounters);
  // Copies of the counters avoid bank conflicts, but only a large input pays
  // for clearing and summing them.
  int64_t copies = powerOfTwo(
      tuning.choose("copies", isCpu(builder) || count < (1 << 22) ? 1 : 32,
                    {1, 8, 32}),
      mostCounters / sharedBins);

  // Enough groups to fill the device, and to keep each group's 32-bit counters
  // from overflowing.
  int64_t itemsPerUnit = 2048, units = builder.device().info().computeUnits;
  int64_t groups = std::min(
      ceilDiv(count, std::max(traversal.tile, 4 * traversal.groupSize)),
      std::max(ceilDiv(units * itemsPerUnit, traversal.groupSize),
               ceilDiv(count, 1LL << 31)));
  std::vector<Operand> edges;
  if (range) {
    double width = range->high - range->low;
    edges = {range->low, range->high, width / counts.size(),
             counts.size() / width};
  }
  Symbol config = Symbol::library("primitives.histogram", "Config")
                      .with({{"shared_bins", sharedBins},
                             {"copies", copies},
                             {"has_global_bins", counts.size() > sharedBins}});
  builder.launch(Symbol::library("primitives.histogram", "make_histogram")(
                     traversal.over(source),
                     Symbol::library("primitives.histogram",
                                     range ? "even_bin" : "integer_bin"),
                     config),
                 gridFor(builder, groups), traversal.groupSize,
                 {source.argument, count, Operand::tuple(edges), counts});
}

void kdsl::planHistogram(PlanBuilder &builder, const Input &values,
                         const AnyArray &counts,
                         std::optional<BinRange> range) {
  checkArguments(values.type(), counts, range);
  requireNoOverlap(builder, "a histogram", {values}, counts);
  int64_t groupSize = fitGroupSize(builder, 256);
  builder.launch(Symbol::library("primitives.histogram", "clear"),
                 gridFor(builder, ceilDiv(counts.size(), groupSize)), groupSize,
                 {counts});
  builder.addTuned([&] { addCounting(builder, values, counts, range); });
}

namespace kdsl {
static void addFields(Call &call, BinRange &options) {
  auto &[low, high] = options;
  call.addAll(low, high);
}
} // namespace kdsl

Array<int64_t> kdsl::histogram(const Input &values, int64_t bins,
                               std::optional<BinRange> range,
                               const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const Input &values, int64_t bins,
                     std::optional<BinRange> range) {
    planHistogram(builder, values, builder.result(ScalarKind::Int64, bins),
                  range);
  };
  return callForResult(stream, addSteps, values, bins, range).as<int64_t>();
}
