#include "kdsl/Algorithms/Primitives/Segments.h"

#include "Offsets.h"
#include "Scanner.h"
#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Runs.h"

using namespace kdsl;
using namespace kdsl::planning;

int64_t planning::countSegments(const Shape &values, const AnyArray &offsets) {
  if (values.rank() != 1)
    rt::refuse("segments are parts of a vector, not of the shape ",
               values.str());
  const Type &element = offsets.element();
  if (offsets.rank() != 1 || !element.isScalar() ||
      !isInteger(element.scalar()))
    rt::refuse("offsets must be a vector of integers, not ",
               offsets.type().str());
  if (offsets.size() < 1 + (values[0] > 0))
    rt::refuse("offsets must start at 0 and end at the length, ", values[0],
               ", but there are only ", offsets.size());
  return offsets.size() - 1;
}

AnyArray planning::addHeadBits(PlanBuilder &builder, const AnyArray &offsets,
                               int64_t length) {
  AnyArray heads = builder.temporary(ScalarKind::UInt32, ceilDiv(length, 32));
  builder.clear(heads);
  addLoop(builder, Symbol::library("primitives.segments", "mark_heads"),
          offsets.size() - 1, {offsets, length, heads});
  return heads;
}

static void addTiles(PlanBuilder &builder, const SegmentedValues &values,
                     const Accessor &sink,
                     const Operation::Specialized &operation) {
  const Type &accumulator = operation.accumulator;
  int64_t bytes = accumulator.size(),
          steps = values.length + values.offsets.size() - 1;
  Tuning tuning = builder.tuning("segment_tiles", accumulator, values.length);
  int64_t inFlight = values.isPlain && values.length >= 1 << 22 &&
                             isNvidia(builder.device().info())
                         ? 128
                         : 64;
  // An odd number avoids bank conflicts, and one word has a bit for each.
  int64_t preferred = isCpu(builder) ? 3
                                     : std::clamp<int64_t>(inFlight / bytes - 1,
                                                           1, inFlight / 4 - 1);
  int64_t perItem =
      std::min<int64_t>(tuning.choose("items", preferred, {7, 15, 23, 31}),
                        31) |
      1;
  int64_t groupSize = fitGroupSize(
      builder, tuning.choose("group", 128, {64, 128, 256}), [&](int64_t size) {
        return size * ((perItem + 1) * bytes + 4) +
               ceilDiv(size, 32) * 2 * (bytes + 4) + 64;
      });
  int64_t tiles = ceilDiv(steps, groupSize * perItem);

  auto part = [](const char *name) {
    return Symbol::library("primitives.segment_reduce", name);
  };
  std::vector<Operand> given = {values.offsets};
  if (values.segments)
    given.emplace_back(*values.segments);
  Operand segments = Operand::tuple(given);
  // A single tile needs neither the launch before its own nor the one after.
  int64_t joined = tiles > 1 ? tiles : 0;
  AnyArray firsts = builder.temporary(ScalarKind::Int64, joined + (tiles > 1));
  AnyArray heads = builder.temporary(accumulator, joined),
           tails = builder.temporary(accumulator, joined);
  Operand edges = Operand::tuple(std::vector<Operand>{firsts, heads, tails});
  addLoop(builder, part("find_first_segments"), firsts.size(),
          {segments, values.length, groupSize * perItem, firsts});
  int64_t kept = tuning.choose(
      "kept", values.length / values.offsets.size() < 64 ? 2 : 0, {0, 1, 2});
  Symbol kernel =
      part("make_reduce_tile")(values.source.function, sink.function,
                               operation.parts, groupSize, perItem, kept);
  forEachGrid(builder, tiles, [&](int64_t first, int64_t grid) {
    builder.launch(kernel, grid, groupSize,
                   {values.source.argument, sink.argument, segments,
                    values.length, edges, first});
  });
  addSegmentedScan(
      builder, {part("load_tail"), edges},
      {part("head_writer")(sink.function, operation.parts),
       Operand::tuple({sink.argument, edges})},
      joined, bytes,
      {part("on_accumulators")(operation.parts), accumulator, accumulator},
      /*exclusive=*/true, /*deterministic=*/true);
}

void planning::addSegmentedReduce(PlanBuilder &builder,
                                  const SegmentedValues &values,
                                  const Accessor &sink,
                                  const Operation::Specialized &operation) {
  if (values.offsets.size() > 1)
    builder.addTuned([&] { addTiles(builder, values, sink, operation); });
}

void kdsl::planSegmentedReduce(PlanBuilder &builder, const Input &values,
                               const AnyArray &offsets, const Output &totals,
                               const Operation &operation) {
  int64_t segments = countSegments(values.shape(), offsets);
  requireShape("the totals of the segments", totals.shape(), segments);
  requireNoOverlap(builder, "a segmented reduction", {values, offsets}, totals);
  Operation::Specialized specialized = operation.on(values.type());
  Accessor sink = totals.fedBy(values).writer({{0}}, specialized.result);
  addSegmentedReduce(builder,
                     {inBatches(values.reader({{0}})), values.shape()[0],
                      values.isPlain(), offsets},
                     sink, specialized);
}

AnyArray kdsl::segmentedReduce(const Input &values, const AnyArray &offsets,
                               const Operation &operation,
                               const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const Input &values,
                     const AnyArray &offsets, const Operation &operation) {
    AnyArray totals = builder.result(operation.on(values.type()).result,
                                     countSegments(values.shape(), offsets));
    planSegmentedReduce(builder, values, offsets, totals, operation);
  };
  return callForResult(stream, addSteps, values, offsets, operation);
}

void kdsl::planSegmentedScan(PlanBuilder &builder, const Input &values,
                             const AnyArray &offsets, const Output &output,
                             const Operation &operation,
                             const SegmentedScanOptions &options) {
  countSegments(values.shape(), offsets);
  int64_t length = values.shape()[0];
  requireShape("the output of the scan", output.shape(), values.shape());
  requireNoOverlap(builder, "a scan", {values}, output, InPlace::Yes);
  Operation::Specialized specialized = operation.on(values.type());
  Accessor source = values.reader({{0}}),
           sink = output.fedBy(values).writer({{0}}, specialized.result);

  auto part = [](const char *name) {
    return Symbol::library("primitives.segments", name);
  };
  AnyArray heads = addHeadBits(builder, offsets, length);
  addSegmentedScan(builder,
                   {part("marked_reader")(source.function),
                    Operand::tuple({source.argument, heads})},
                   {part("marked_writer")(sink.function, specialized.parts,
                                          options.exclusive),
                    Operand::tuple({sink.argument, heads})},
                   length, storedBytes(values), specialized, options.exclusive,
                   options.deterministic);
}

namespace kdsl {
static void addFields(Call &call, SegmentedScanOptions &options) {
  auto &[exclusive, deterministic] = options;
  call.addAll(exclusive, deterministic);
}
} // namespace kdsl

AnyArray kdsl::segmentedScan(const Input &values, const AnyArray &offsets,
                             const Operation &operation,
                             const SegmentedScanOptions &options,
                             const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const Input &values,
                     const AnyArray &offsets, const Operation &operation,
                     const SegmentedScanOptions &options) {
    planSegmentedScan(
        builder, values, offsets,
        builder.result(operation.on(values.type()).result, values.shape()),
        operation, options);
  };
  return callForResult(stream, addSteps, values, offsets, operation, options);
}
