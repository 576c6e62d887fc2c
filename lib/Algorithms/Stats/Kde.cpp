#include "kdsl/Algorithms/Stats/Kde.h"

#include "kdsl/Algorithms/Primitives/Reduce.h"
#include "kdsl/Plan/Internal/Planning.h"

#include "kdsl/Plan/Internal/Call.h"
#include <bit>

using namespace kdsl;
using namespace kdsl::planning;

/// With more variables, even one point would not fit in an item's registers.
static constexpr int64_t mostVariables = 16;

Symbol kdsl::normalDensity() { return Symbol::library("stats.kde", "normal"); }

static AnyArray asRows(std::string_view what, const AnyArray &array) {
  if (array.rank() != 1 && array.rank() != 2)
    rt::refuse(what, " of a density estimate must have 1 or 2 axes, not ",
               array.rank());
  return array.rank() == 2 ? array
                           : array.broadcastTo({1, array.size()}).transpose();
}

/// Launches the kernel of kde.kdsl. The result has a row for each split of the
/// samples, and a column for each point.
static AnyArray addSums(PlanBuilder &builder, const AnyArray &samples,
                        const AnyArray &points, const AnyArray &widths,
                        const Symbol &g) {
  const Type &type = samples.element();
  int64_t variables = widths.size(), count = points.shape()[0];
  int64_t sampleCount = samples.shape()[0];
  int64_t units = builder.device().info().computeUnits;
  bool onCpu = isCpu(builder);
  Tuning tuning = builder.tuning("kde", type, count);
  // An item's points take at most 32 registers.
  int64_t rowsInRegisters =
      std::max<int64_t>(128 / (variables * type.size()), 1);
  int64_t pointsPerItem = tuning.choose("items", onCpu ? 2 : 8, {2, 4, 8, 16});
  pointsPerItem = std::bit_floor(uint64_t(
      std::clamp<int64_t>(pointsPerItem, 1, std::min(rowsInRegisters, count))));
  int64_t groupSize = tuning.choose("group", 128, {64, 128, 256});
  groupSize = fitGroupSize(builder, std::clamp<int64_t>(groupSize, 1, 256));
  int64_t inFlight = pointsPerItem < 4 ? 8 : 4;
  int64_t unroll = tuning.choose("turn", onCpu ? 1 : inFlight, {1, 2, 4, 8});
  unroll = std::clamp<int64_t>(unroll, 1, ceilDiv(rowsInRegisters, 2));
  // How many groups each compute unit should get.
  int64_t targetGroups = tuning.choose("load", onCpu ? 8 : 64, {8, 16, 32, 64});
  targetGroups = std::clamp<int64_t>(targetGroups, 1, 128);

  // The items of a group take different points if there are enough of those,
  // and otherwise different splits of the samples.
  int64_t itemsForPoints = ceilDiv(count, pointsPerItem);
  bool groupSharesSamples = itemsForPoints >= std::min(groupSize, sampleCount);
  int64_t pointGroups =
      groupSharesSamples ? ceilDiv(itemsForPoints, groupSize) : itemsForPoints;
  // Where the points alone would not fill the device, the samples are split.
  int64_t splitsPerGroup = groupSharesSamples ? 1 : groupSize;
  // A long split amortises loading an item's points and storing their sums. But
  // idle compute units cost more, so short splits are allowed to fill them.
  auto splitGroupsFor = [&](int64_t groupsPerUnit, int64_t splitLength) {
    return std::min(groupsPerUnit * units / pointGroups,
                    ceilDiv(sampleCount, splitLength * splitsPerGroup));
  };
  int64_t splitGroups =
      std::clamp<int64_t>(std::max(splitGroupsFor(targetGroups, 128),
                                   splitGroupsFor(targetGroups / 8, 8)),
                          1, builder.limits().groups);
  int64_t splits = std::min(splitGroups * splitsPerGroup, sampleCount);
  AnyArray sums = groupSharesSamples
                      ? builder.temporary(type, {splits, count})
                      : builder.temporary(type, {count, splits}).transpose();

  Symbol tiling = Symbol::library("stats.kde", "Tiling")
                      .with({{"points_per_item", pointsPerItem},
                             {"unroll", unroll},
                             {"point_axis", groupSharesSamples ? 0 : 1}});
  Symbol kernel = Symbol::library("stats.kde", "make_kde")
                      .with({{"g", g},
                             {"dtype", type},
                             {"variables", variables},
                             {"tiling", tiling}});
  if (!groupSharesSamples) {
    builder.launch(kernel, {splitGroups, pointGroups}, groupSize,
                   {samples, points, widths, sums, 0});
    return sums;
  }
  forEachGrid(builder, pointGroups, [&](int64_t first, int64_t grid) {
    builder.launch(kernel, {grid, splitGroups}, groupSize,
                   {samples, points, widths, sums, first});
  });
  return sums;
}

void kdsl::planKde(PlanBuilder &builder, const AnyArray &samples,
                   const AnyArray &support, const AnyArray &bandwidths,
                   const Output &pdf, const Symbol &g) {
  const Type &type = samples.element();
  if ((type != ScalarKind::Float32 && type != ScalarKind::Float64) ||
      support.element() != type || bandwidths.element() != type)
    rt::refuse("the samples, support and bandwidths must be all float32 or all "
               "float64, not ",
               type.str(), ", ", support.element().str(), " and ",
               bandwidths.element().str());
  AnyArray rows = asRows("the samples", samples);
  AnyArray points = asRows("the support", support);
  int64_t count = rows.shape()[0], variables = rows.shape()[1];
  int64_t pointCount = points.shape()[0];
  if (variables == 0)
    rt::refuse("the samples of a density estimate have no variables");
  AnyArray widths = bandwidths.rank() ? bandwidths : bandwidths.broadcastTo(1);
  requireShape("the support", points.shape(), {pointCount, variables});
  requireShape("the bandwidths", widths.shape(), variables);
  requireShape("the density", pdf.shape(), pointCount);
  requireNoOverlap(builder, "a density estimate",
                   {samples, support, bandwidths}, pdf);

  Output means = pdf.after({Symbol::library("transforms", "divide"), {count}});
  // A tiny estimate is quicker as a reduction alone, which takes one launch.
  bool isTiny = count <= 1024 && pointCount * count <=
                                     builder.tuning("kde", type, pointCount)
                                         .choose("tiny", 1 << 16, {0, 1 << 16});
  if (pointCount > 0 && variables <= mostVariables && !isTiny)
    return builder.addTuned([&] {
      planReduce(builder, addSums(builder, rows, points, widths, g), means,
                 Operation::sum(), 0);
    });
  // The term ignores the value that is read. The first variable is there to
  // give the reduction its shape, and an order in which to walk through memory.
  Input terms = Input(rows.select(1, 0).broadcastTo({pointCount, count}))
                    .then({Symbol::library("stats.kde", "make_term")(
                               g, variables <= mostVariables ? variables : 0),
                           {Extra::index(), Extra::whole(rows),
                            Extra::whole(points), Extra::whole(widths)}});
  planReduce(builder, terms, means, Operation::sum(), 1);
}

AnyArray kdsl::kde(const AnyArray &samples, const AnyArray &support,
                   const AnyArray &bandwidths, const Symbol &g,
                   const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const AnyArray &samples,
                     const AnyArray &support, const AnyArray &bandwidths,
                     const Symbol &g) {
    AnyArray pdf = builder.result(samples.element(),
                                  asRows("the support", support).shape()[0]);
    planKde(builder, samples, support, bandwidths, pdf, g);
  };
  return callForResult(stream, addSteps, samples, support, bandwidths, g);
}
