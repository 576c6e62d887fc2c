#include "kdsl/Algorithms/Primitives/Select.h"

#include "Offsets.h"
#include "kdsl/Algorithms/Primitives/Reduce.h"
#include "kdsl/Plan/Internal/Runs.h"
#include "kdsl/Plan/Internal/Selection.h"

using namespace kdsl;
using namespace kdsl::planning;
using enum ScalarKind;

static Symbol selection(const char *name) {
  return Symbol::library("primitives.selections", name);
}

static Accessor readerOf(const Input &input) {
  return input.reader(sequenceOf(input));
}

/// For an output that has room for each of `input`'s elements.
static Accessor writerOf(const Output &output, const Input &input,
                         const Type &values) {
  requireShape("the output of a selection", output.shape(),
               input.shape().elements());
  return output.fedBy(input).writer({{0}}, values);
}

/// Of an empty input, this writes the count at once.
static Accessor prepareCount(PlanBuilder &builder, const Output &count,
                             const Input &input) {
  if (count.shape().elements() != 1)
    rt::refuse("the count of a selection must have one element, not the shape ",
               count.shape().str());
  Accessor sink = count.writer(sequenceOf(count), Int64);
  if (input.shape().elements() == 0)
    builder.launch(
        Symbol::library("primitives.copy", "make_fill")(sink.function, 1), 1, 1,
        {sink.argument, int64_t(1), int64_t(0)});
  return sink;
}

static void requireNumbers(const char *what, const Input &input) {
  if (!input.type().isScalar())
    rt::refuse(what, " must be bools or numbers, not ", input.type().str());
}

/// compact.kdsl explains `take` and `place`.
static void addCompaction(PlanBuilder &builder, const Input &input,
                          const Accessor &take, const Accessor &place,
                          const Accessor &countSink) {
  int64_t length = input.shape().elements();
  if (length == 0)
    return;
  builder.addTuned([&] {
    Tuning tuning = builder.tuning("select", input.type(), length);
    bool isLarge = !isCpu(builder) && length >= 1 << 20;
    bool hasRoom = isLarge && isNvidia(builder.device().info());
    int64_t bytes = input.type().size();
    int64_t loads = std::clamp<int64_t>(tuning.choose("bytes",
                                                      !isLarge  ? 16
                                                      : hasRoom ? 48
                                                                : 64,
                                                      {32, 48, 64}) /
                                            std::max<int64_t>(bytes, 4),
                                        1, 16);
    // A group loads nothing during its look-back, so only large tiles keep
    // memory busy.
    int64_t batches = std::min<int64_t>(
        tuning.choose("batches", hasRoom ? 3 : 1, {1, 2, 3, 4}), 32);
    int64_t groupSize =
        fitGroupSize(builder, tuning.choose("group", 256, {128, 256, 512}),
                     [&](int64_t size) {
                       return size * batches * loads * (bytes + 2) + 512;
                     });
    int64_t tiles = ceilDiv(length, groupSize * batches * loads);
    // The tile counter takes the first row. Rows are padded to a cache sector.
    AnyArray table = builder.temporary(
        UInt64,
        {tiles, std::max<int64_t>(tuning.choose("spacing", 4, {2, 4, 8}), 2)});
    if (tiles > 1)
      builder.clear(table);
    Symbol kernel = Symbol::library("primitives.compact", "make_compact")(
        take.function, place.function, countSink.function, input.type(),
        counterFor(length), Symbol::tuple({groupSize, batches, loads}));
    forEachGrid(builder, tiles, [&](int64_t, int64_t grid) {
      builder.launch(kernel, grid, groupSize,
                     {take.argument, place.argument, countSink.argument, length,
                      AnyArray(table.buffer(), UInt32, 1),
                      table.slice(0, {1})});
    });
  });
}

static Accessor packedInto(const Accessor &sink, const char *how = "packed") {
  return {selection(how)(sink.function), sink.argument};
}

static Accessor takeFlagged(const Input &values, const Input &flags) {
  requireShape("the flags of a selection", flags.shape(), values.shape());
  requireNumbers("the flags of a selection", flags);
  Accessor value = readerOf(values), flag = readerOf(flags);
  return {selection("flagged")(value.function, flag.function),
          Operand::tuple({value.argument, flag.argument})};
}

static Accessor takeHeads(const Input &values) {
  requireNumbers("the values of runs", values);
  Accessor source = readerOf(values);
  return {selection("heads")(source.function), source.argument};
}

void kdsl::planSelect(PlanBuilder &builder, const Input &values,
                      const Input &flags, const Output &selected,
                      const Output &count) {
  requireSeparate(builder, "a selection", {values, flags}, {selected, count});
  addCompaction(builder, values, takeFlagged(values, flags),
                packedInto(writerOf(selected, values, values.type())),
                prepareCount(builder, count, values));
}

void kdsl::planPartition(PlanBuilder &builder, const Input &values,
                         const Input &flags, const Output &output,
                         const Output &count) {
  requireSeparate(builder, "a partition", {values, flags}, {output, count});
  Accessor take = takeFlagged(values, flags),
           sink = writerOf(output, values, values.type());
  Type counter = counterFor(values.shape().elements());
  AnyArray selected = builder.temporary(counter, 1);
  planReduce(
      builder,
      flags.then({selection("is_nonzero")}).then(Transform::cast(counter)),
      selected.reshape(Shape()), Operation::add());
  addCompaction(builder, values, take,
                {selection("partitioned")(sink.function),
                 Operand::tuple({sink.argument, selected})},
                prepareCount(builder, count, values));
}

void kdsl::planFlatNonzero(PlanBuilder &builder, const Input &values,
                           const Output &positions, const Output &count) {
  requireNumbers("the values of flatNonzero", values);
  requireSeparate(builder, "flatNonzero", {values}, {positions, count});
  Accessor source = readerOf(values);
  addCompaction(
      builder, values, {selection("nonzero")(source.function), source.argument},
      packedInto(writerOf(positions, values, Int64), "packed_positions"),
      prepareCount(builder, count, values));
}

void kdsl::planDropRepeats(PlanBuilder &builder, const Input &values,
                           const Output &firsts, const Output &count) {
  requireSeparate(builder, "a selection", {values}, {firsts, count});
  addCompaction(builder, values, takeHeads(values),
                packedInto(writerOf(firsts, values, values.type())),
                prepareCount(builder, count, values));
}

void kdsl::planRunLengths(PlanBuilder &builder, const Input &values,
                          const Output &firsts, const Output &lengths,
                          const Output &count) {
  requireSeparate(builder, "a run-length encoding", {values},
                  {firsts, lengths, count});
  int64_t length = values.shape().elements();
  Accessor firstSink = writerOf(firsts, values, values.type()),
           lengthSink = writerOf(lengths, values, Int64);
  Accessor countSink = prepareCount(builder, count, values);
  AnyArray starts = builder.temporary(counterFor(length), length),
           runs = builder.temporary(Int64, 1);
  addCompaction(builder, values, takeHeads(values),
                {selection("packed_with_positions")(firstSink.function),
                 Operand::tuple({firstSink.argument, starts})},
                prepareCount(builder, runs, values));
  addLoop(
      builder,
      selection("make_measure_runs")(lengthSink.function, countSink.function),
      length, {starts, runs, length, lengthSink.argument, countSink.argument});
}

void kdsl::planReduceByKey(PlanBuilder &builder, const Input &keys,
                           const Input &values, const Output &firsts,
                           const Output &totals, const Output &count,
                           const Operation &operation) {
  requireShape("the values of reduceByKey", values.shape(), keys.shape());
  requireNumbers("the keys of reduceByKey", keys);
  requireSeparate(builder, "reduceByKey", {keys, values},
                  {firsts, totals, count});
  Operation::Specialized specialized = operation.on(values.type());
  Accessor keySink = writerOf(firsts, keys, keys.type()),
           totalSink = writerOf(totals, values, specialized.result);
  Accessor countSink = prepareCount(builder, count, keys);
  int64_t length = keys.shape().elements();
  if (length == 0)
    return;
  // The runs are segments, whose offsets are where the keys change.
  AnyArray offsets = builder.temporary(counterFor(length), length + 1),
           runs = builder.temporary(Int64, 1);
  addCompaction(builder, keys, takeHeads(keys),
                {selection("packed_with_positions")(keySink.function),
                 Operand::tuple({keySink.argument, offsets})},
                {selection("closing_offsets")(countSink.function),
                 Operand::tuple({countSink.argument, runs, offsets})});
  addSegmentedReduce(
      builder,
      {inBatches(readerOf(values)), length, values.isPlain(), offsets, runs},
      totalSink, specialized);
}

AnyArray kdsl::select(const Input &values, const Input &flags,
                      const OptionalStream &stream) {
  Selection selection(values, stream);
  AnyArray selected = selection.output(values.type());
  selection.run([](auto &...each) { planSelect(each...); }, values, flags,
                selected);
  return selection.cut(selected);
}

std::pair<AnyArray, int64_t> kdsl::partition(const Input &values,
                                             const Input &flags,
                                             const OptionalStream &stream) {
  Selection selection(values, stream);
  AnyArray output = selection.output(values.type());
  return {output, selection.run([](auto &...each) { planPartition(each...); },
                                values, flags, output)};
}

Array<int64_t> kdsl::flatNonzero(const Input &values,
                                 const OptionalStream &stream) {
  Selection selection(values, stream);
  AnyArray positions = selection.output(Int64);
  selection.run([](auto &...each) { planFlatNonzero(each...); }, values,
                positions);
  return selection.cut(positions).as<int64_t>();
}

std::pair<AnyArray, AnyArray> kdsl::runLengths(const Input &values,
                                               const OptionalStream &stream) {
  Selection selection(values, stream);
  AnyArray firsts = selection.output(values.type()),
           lengths = selection.output(Int64);
  selection.run([](auto &...each) { planRunLengths(each...); }, values, firsts,
                lengths);
  return {selection.cut(firsts), selection.cut(lengths)};
}

std::pair<AnyArray, AnyArray> kdsl::reduceByKey(const Input &keys,
                                                const Input &values,
                                                const Operation &operation,
                                                const OptionalStream &stream) {
  Selection selection(keys, stream);
  AnyArray firsts = selection.output(keys.type()),
           totals = selection.output(operation.on(values.type()).result);
  auto addSteps = [](CallBuilder &builder, const Operation &operation,
                     const auto &...arrays) {
    planReduceByKey(builder, arrays..., operation);
  };
  selection.run(addSteps, operation, keys, values, firsts, totals);
  return {selection.cut(firsts), selection.cut(totals)};
}
