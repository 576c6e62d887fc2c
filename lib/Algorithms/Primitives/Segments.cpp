#include "kdsl/Algorithms/Primitives/Segments.h"

#include "Offsets.h"
#include "Scanner.h"
#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Runs.h"

#include <cmath>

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

static void addReduction(PlanBuilder &builder, const Input &values,
                         const Accessor &sink, const AnyArray &offsets,
                         const Operation::Specialized &operation) {
  Accessor source = values.reader({{0}});
  int64_t segments = offsets.size() - 1, length = values.shape()[0];
  Tuning tuning =
      builder.tuning("segmented_reduce", operation.accumulator, length);
  int64_t groupSize = fitGroupSize(builder, 256);
  // A transformation may make loads of its own, as a sparse product's does.
  int64_t preferredLoads = isCpu(builder) || length / segments < 64 ||
                                   operation.accumulator.size() > 16
                               ? 1
                           : values.isPlain() ? 8
                                              : 4;
  int64_t loads =
      powerOfTwo(tuning.choose("loads", preferredLoads, {1, 4, 8}), 16);
  int64_t share = powerOfTwo(tuning.choose("share", 8, {2, 4, 8, 16}));
  int64_t team =
      powerOfTwo(length / segments / share, std::min<int64_t>(groupSize, 32));
  // One wave may have to read a block's elements, or all the blocks' totals.
  int64_t blockSize =
      std::max<int64_t>(powerOfTwo(int64_t(std::sqrt(length)) / 2), 1024);
  AnyArray totals =
      builder.temporary(operation.accumulator, length / blockSize);
  auto factory = [](const char *name) {
    return Symbol::library("primitives.segment_reduce", name);
  };
  addLoop(
      builder,
      factory("make_reduce_blocks")(source.function, operation.parts, loads),
      totals.size() * 32, {source.argument, offsets, totals, blockSize});
  addLoop(builder,
          factory("make_reduce_segments")(source.function, sink.function,
                                          operation.parts, loads, team),
          segments * team,
          {source.argument, sink.argument, offsets, length, totals, blockSize});
}

void kdsl::planSegmentedReduce(PlanBuilder &builder, const Input &values,
                               const AnyArray &offsets, const Output &totals,
                               const Operation &operation) {
  int64_t segments = countSegments(values.shape(), offsets);
  requireShape("the totals of the segments", totals.shape(), segments);
  requireNoOverlap(builder, "a segmented reduction", {values, offsets}, totals);
  Operation::Specialized specialized = operation.on(values.type());
  Accessor sink = totals.fedBy(values).writer({{0}}, specialized.result);
  if (segments)
    builder.addTuned(
        [&] { addReduction(builder, values, sink, offsets, specialized); });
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
  int64_t segments = countSegments(values.shape(), offsets),
          length = values.shape()[0];
  requireShape("the output of the scan", output.shape(), values.shape());
  requireNoOverlap(builder, "a scan", {values}, output, InPlace::Yes);
  Operation::Specialized specialized = operation.on(values.type());
  Accessor source = values.reader({{0}}),
           sink = output.fedBy(values).writer({{0}}, specialized.result);

  auto part = [](const char *name) {
    return Symbol::library("primitives.segments", name);
  };
  AnyArray heads = builder.temporary(ScalarKind::UInt32, ceilDiv(length, 32));
  builder.clear(heads);
  addLoop(builder, part("mark_heads"), segments, {offsets, length, heads});
  addSegmentedScan(builder,
                   {part("marked_reader")(source.function),
                    Operand::tuple({source.argument, heads})},
                   {part("marked_writer")(sink.function, specialized.parts,
                                          options.exclusive),
                    Operand::tuple({sink.argument, heads})},
                   values, specialized, options.exclusive,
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
