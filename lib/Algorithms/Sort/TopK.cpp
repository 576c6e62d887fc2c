#include "kdsl/Algorithms/Sort/Search.h"

#include "kdsl/Algorithms/Sort/Sort.h"
#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Map.h"
#include "kdsl/Plan/Internal/Runs.h"

#include <bit>

using namespace kdsl;
using namespace kdsl::planning;

namespace {
/// A choice among the candidates in each row of a matrix; see topk.kdsl.
struct Contest {
  /// Tells whether a group's shared memory has the room, and they pay.
  bool addFilters(PlanBuilder &builder) const;
  void addSort(PlanBuilder &builder) const;

  int64_t rows, length, k;
  Type key, counter;
  Accessor source, sink;
};
} // namespace

bool Contest::addFilters(PlanBuilder &builder) const {
  Type candidate = Type::tuple({key, counter});
  int64_t room = powerOfTwo(
      (builder.limits().sharedBytes - 64) / int64_t(candidate.size()), 8192);
  int64_t least = 2 * int64_t(std::bit_ceil(uint64_t(k)));
  // A few groups that sort large buffers again and again are slower than one
  // whole sort.
  bool isSortQuicker =
      isNvidia(builder.device().info()) && k > 256 && rows * length <= 1 << 23;
  if (least > room || isSortQuicker)
    return false;
  Tuning tuning = builder.tuning("topk", key, rows * length);
  int64_t capacity = std::clamp(
      powerOfTwo(tuning.choose("buffer", 256, {256, 512, 1024, 4096})), least,
      room);
  int64_t perItem = powerOfTwo(
      tuning.choose("items", isCpu(builder) ? 2 : 64 / key.size(), {4, 8, 16}),
      32);
  int64_t enoughGroups =
      powerOfTwo(tuning.choose("groups", isCpu(builder) ? 1 : 2, {1, 2, 4})) *
      int64_t(builder.device().info().computeUnits);
  // A large buffer's sorts take long, unless many items share them.
  int64_t groupSize = fitGroupSize(
      builder,
      tuning.choose("group",
                    isNvidia(builder.device().info()) && capacity >= 2048 ? 512
                                                                          : 256,
                    {128, 256, 512}));
  int64_t tile = groupSize * perItem;

  Accessor from = source;
  for (int64_t left = length, parts = 0; parts != 1; left = parts * k) {
    int64_t partLength =
        tile *
        ceilDiv(std::max(ceilDiv(left, ceilDiv(enoughGroups, rows)), 8 * k),
                tile);
    parts = ceilDiv(left, partLength);
    Accessor to = sink, next = source;
    if (parts > 1) {
      AnyArray best = builder.temporary(candidate, {rows, parts * k});
      to = Output(best).writer(matrix, candidate);
      next = Input(best).reader(matrix);
    }
    Symbol kernel = Symbol::library("sort.topk", "make_top_k")(
        from.function, to.function, key, counter, capacity, groupSize, perItem);
    forEachGrid(builder, rows * parts, [&](int64_t first, int64_t grid) {
      builder.launch(
          kernel, grid, groupSize,
          {from.argument, to.argument, first, left, partLength, int32_t(k)});
    });
    from = next;
  }
  return true;
}

void Contest::addSort(PlanBuilder &builder) const {
  AnyArray keys = builder.temporary(key, {rows, length}),
           positions = builder.temporary(counter, {rows, length});
  addMap(builder, source,
         Output::unzip({keys, positions})
             .writer(matrix, Type::tuple({key, counter})),
         rows, length);
  planSortPairs(builder, keys, positions);
  addMap(builder, Input::zip({keys, positions}).reader(matrix), sink, rows, k);
}

static Shape resultShape(const Shape &shape, const TopKOptions &options) {
  unsigned axis = Axes(options.axis).split(shape.rank())[1][0];
  if (options.k < 0 || options.k > shape[axis])
    rt::refuse("k must be from 0 to the axis's length, ", shape[axis], ", not ",
               options.k);
  return withExtent(shape, axis, options.k);
}

void kdsl::planTopK(PlanBuilder &builder, const Input &input,
                    const Output &values, const Output &positions,
                    const TopKOptions &options) {
  Type type = input.type();
  if (!type.isScalar() || isComplex(type.scalar()))
    rt::refuse("top-k takes bools, integers or floats, not ", type.str());
  Shape shape = resultShape(input.shape(), options);
  requireShape("the values of top-k", values.shape(), shape);
  requireShape("the positions of top-k", positions.shape(), shape);
  requireSeparate(builder, "top-k", {input}, {values, positions});

  Coordinates coordinates = Axes(options.axis).split(shape.rank());
  int64_t length = input.shape()[coordinates[1][0]];
  Accessor source = input.reader(coordinates),
           valueSink = values.fedBy(input).writer(coordinates, type);
  Accessor positionSink = positions.writer(coordinates, ScalarKind::Int64);
  Contest contest = {
      extentsOf(shape, coordinates[0]).elements(),
      length,
      options.k,
      type.size() > 4 ? ScalarKind::UInt64 : ScalarKind::UInt32,
      counterFor(length),
      {Symbol::library("sort.topk", "candidates")(
           source.function, options.largest, counterFor(length)),
       source.argument},
      {Symbol::library("sort.topk", "winners")(
           source.function, valueSink.function, positionSink.function),
       Operand::tuple(
           {source.argument, valueSink.argument, positionSink.argument})}};
  if (shape.elements())
    builder.addTuned([&] {
      // A short row would leave most of a group idle.
      if (length <= 128 || !contest.addFilters(builder))
        contest.addSort(builder);
    });
}

namespace kdsl {
static void addFields(Call &call, TopKOptions &options) {
  auto &[k, axis, largest] = options;
  call.addAll(k, axis, largest);
}
} // namespace kdsl

std::pair<AnyArray, AnyArray> kdsl::topK(const Input &input,
                                         const TopKOptions &options,
                                         const OptionalStream &stream) {
  Shape shape = resultShape(input.shape(), options);
  AnyArray positions =
      emptyOn(deviceOf(input), stream, ScalarKind::Int64, shape);
  auto addSteps = [](CallBuilder &builder, const Input &input,
                     const AnyArray &positions, const TopKOptions &options) {
    planTopK(builder, input, builder.result(input.type(), positions.shape()),
             positions, options);
  };
  return {callForResult(stream, addSteps, input, positions, options),
          positions};
}
