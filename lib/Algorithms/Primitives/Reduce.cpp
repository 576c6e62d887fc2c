#include "kdsl/Algorithms/Primitives/Reduce.h"

#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Runs.h"

using namespace kdsl;
using namespace kdsl::planning;

namespace {
/// A reduction of each row of a matrix, as reduce.kdsl sees it.
struct Rows {
  Rows(const PlanBuilder &builder, const Input &input,
       const Coordinates &coordinates);

  int64_t count, length;
  /// The bytes of a loaded value.
  int64_t valueBytes;
  /// Whether neighbouring rows are closer in memory than a row's elements.
  bool isColumnMajor;
  /// The most elements that one vectorised load can take.
  int64_t widestVector;
  /// Whether the input repeats along an axis. The time then goes to computing
  /// values rather than to loading them.
  bool isBroadcast = false;
  Accessor source;
};

/// How a launch shares out its work. `Config` in reduce.kdsl explains the
/// fields.
struct Schedule {
  Schedule(const PlanBuilder &builder, const Rows &rows,
           const Type &accumulator, bool maySplit);

  /// The groups that take one part of every row.
  int64_t groupsFor(const Rows &rows) const {
    return ceilDiv(rows.count, groupSize / itemsPerRow * rowsPerItem);
  }
  /// How far one step of the kernel's loop advances along a row.
  int64_t step() const { return itemsPerRow * vectorsPerStep * vectorWidth; }

  int64_t groupSize, itemsPerRow = 1, rowsPerItem = 1;
  int64_t vectorsPerStep = 1, vectorWidth = 1;
  int64_t parts = 1, partLength;

private:
  void layOutRowMajor(const PlanBuilder &builder, const Rows &rows,
                      int64_t loads, int64_t mostRows, const Tuning &tuning);
  void layOutColumnMajor(const Rows &rows, int64_t loads, int64_t mostRows,
                         const Tuning &tuning);
  void splitRows(const PlanBuilder &builder, const Rows &rows,
                 const Type &accumulator, const Tuning &tuning);
};
} // namespace

Rows::Rows(const PlanBuilder &builder, const Input &input,
           const Coordinates &coordinates)
    : count(extentsOf(input.shape(), coordinates[0]).elements()),
      length(extentsOf(input.shape(), coordinates[1]).elements()),
      valueBytes(storedBytes(input)),
      isColumnMajor(runsAcross(input, coordinates)),
      widestVector(
          widestRun(builder, input, coordinates[isColumnMajor ? 0 : 1])),
      source(input.reader(coordinates)) {
  for (unsigned axis = 0; axis < input.shape().rank(); ++axis)
    isBroadcast |=
        input.shape()[axis] > 1 && input.arrays().front().strides()[axis] == 0;
}

static const char *strategyFor(const Rows &rows, bool isFirst) {
  if (!isFirst)
    return "reduce-parts";
  return rows.isColumnMajor   ? "reduce-columns"
         : rows.length < 1024 ? "reduce-short"
                              : "reduce";
}

Schedule::Schedule(const PlanBuilder &builder, const Rows &rows,
                   const Type &accumulator, bool maySplit)
    : partLength(rows.length) {
  Tuning tuning = builder.tuning(strategyFor(rows, maySplit), accumulator,
                                 rows.count * rows.length);
  // A larger step reads a little faster, and lets one launch take longer rows.
  bool isLong =
      !isCpu(builder) && !rows.isColumnMajor && !rows.isBroadcast &&
      rows.length >= 16384 &&
      (rows.length < 1 << 15 || rows.count * rows.length >= 1 << 22) &&
      int64_t(accumulator.size()) <= 2 * rows.valueBytes;
  // The bytes of loads that an item has in flight, as far as its registers
  // allow.
  int64_t bytes = tuning.choose(
      "bytes", isLong && rows.widestVector > 1 ? 128 : 64, {32, 64, 128});
  int64_t elements =
      powerOfTwo(std::min<int64_t>(bytes / rows.valueBytes,
                                   4 * bytes / accumulator.size()),
                 isCpu(builder) || rows.isBroadcast ? 4 : 32);
  int64_t loads = powerOfTwo(elements / rows.widestVector, 16);
  int64_t mostRows =
      isCpu(builder) ? 1 : powerOfTwo(64 / accumulator.size(), 8);
  int64_t preferredGroup = powerOfTwo(
      tuning.choose("group", isLong ? 512 : 256, {128, 256, 512}), 1024);
  while (mostRows > 1 &&
         mostRows * preferredGroup * int64_t(accumulator.size()) >
             builder.limits().sharedBytes)
    mostRows /= 2;
  groupSize = fitGroupSize(builder, preferredGroup, [&](int64_t items) {
    return items * accumulator.size();
  });
  if (rows.isColumnMajor)
    layOutColumnMajor(rows, loads, mostRows, tuning);
  // On the CPU a short row keeps one item, as gathers cost less than shuffles.
  else if (!isCpu(builder) || rows.length >= 32)
    layOutRowMajor(builder, rows, loads, mostRows, tuning);
  if (maySplit)
    splitRows(builder, rows, accumulator, tuning);
}

/// The whole group takes a row that is long enough for a full step, or if the
/// rows are too few to fill the device. Otherwise up to 32 lanes take a row,
/// and several rows at once if these are short and many.
void Schedule::layOutRowMajor(const PlanBuilder &builder, const Rows &rows,
                              int64_t loads, int64_t mostRows,
                              const Tuning &tuning) {
  vectorWidth = rows.widestVector;
  int64_t vectors = rows.length / vectorWidth;
  int64_t enoughItems = itemsToFill(tuning);
  if (vectors >= groupSize * loads ||
      (vectors >= groupSize && 32 * rows.count < enoughItems)) {
    itemsPerRow = groupSize;
    vectorsPerStep = loads;
    return;
  }
  itemsPerRow = powerOfTwo(
      vectors /
          powerOfTwo(tuning.choose(
              "share", vectorWidth > 1 || isCpu(builder) ? 1 : 2, {1, 2, 4})),
      std::min<int64_t>(32, groupSize));
  vectorsPerStep = powerOfTwo(vectors / itemsPerRow, loads);
  if (rows.count * itemsPerRow >= enoughItems * loads)
    rowsPerItem = powerOfTwo(loads / vectorsPerStep, mostRows);
}

/// A group takes enough rows side by side for its loads to coalesce. The rest
/// of its items share out the length of those rows.
void Schedule::layOutColumnMajor(const Rows &rows, int64_t loads,
                                 int64_t mostRows, const Tuning &tuning) {
  rowsPerItem = std::min(rows.widestVector, mostRows);
  int64_t rowsSideBySide = tuning.choose("teams", 64, {16, 64, 256});
  // Sizes go by powers of 4, so that few kernels serve all shapes.
  itemsPerRow = groupSize;
  while (itemsPerRow > 1 && groupsFor(rows) > 1 &&
         (groupSize / itemsPerRow < rowsSideBySide ||
          rows.length < itemsPerRow * loads))
    itemsPerRow = std::max<int64_t>(itemsPerRow / 4, 1);
  vectorsPerStep = rows.length < itemsPerRow * loads
                       ? powerOfTwo(rows.length / itemsPerRow, 2)
                       : loads;
}

/// Splits long rows into parts if they are too few to fill the device, and long
/// enough to pay for a second launch. The partial totals take under 1% of the
/// input's memory.
void Schedule::splitRows(const PlanBuilder &builder, const Rows &rows,
                         const Type &accumulator, const Tuning &tuning) {
  // One group alone reads slowly.
  bool maySplitEarly =
      !isCpu(builder) && !rows.isColumnMajor && groupsFor(rows) < 16;
  int64_t longestUnsplit =
      powerOfTwo(tuning.choose("turns", maySplitEarly ? 4 : 8, {2, 4, 8, 16}),
                 1024) *
      step();
  if (rows.length <= longestUnsplit)
    return;
  int64_t groups = powerOfTwo(tuning.choose("groups",
                                            isCpu(builder)       ? 512
                                            : rows.isColumnMajor ? 2048
                                                                 : 8192,
                                            {512, 2048, 8192, 32768}));
  int64_t length =
      std::max(ceilDiv(rows.length, ceilDiv(groups, groupsFor(rows))),
               ceilDiv(256 * accumulator.size(), rows.valueBytes));
  // On the CPU, a group that has little to do spends its time in shuffles.
  if (isCpu(builder))
    length = std::max(length, longestUnsplit);
  // The compiler sees that parts are aligned if they are multiples of 16.
  int64_t unit = std::max<int64_t>(step(), 16);
  partLength = ceilDiv(length, unit) * unit;
  parts = ceilDiv(rows.length, partLength);
}

/// Launches the kernel of cpu_reduce.kdsl, and again if rows have parts.
static void addCpuPasses(PlanBuilder &builder, const Rows &rows,
                         const Accessor &sink,
                         const Operation::Specialized &operation) {
  auto addPass = [&](const Accessor &from, const Accessor &to, int64_t length,
                     int64_t partLength, bool isFirst) {
    int64_t lanes = isFirst ? cpuLanes : 1, parts = ceilDiv(length, partLength);
    builder.launch(
        Symbol::library("primitives.cpu_reduce", "make_reduce")(
            from.function, to.function, operation.parts, lanes, isFirst,
            parts == 1),
        {gridFor(builder, rows.count), parts}, lanes,
        {from.argument, to.argument, rows.count, length, partLength});
  };
  const Type &accumulator = operation.accumulator;
  Tuning tuning =
      builder.tuning("cpu_reduce", accumulator, rows.count * rows.length);
  int64_t partLength =
      std::max(tuning.choose("part", 1 << 18, {1 << 14, 1 << 16, 1 << 18}),
               ceilDiv(rows.length, 4096));
  int64_t parts = ceilDiv(rows.length, partLength);
  if (parts == 1)
    return addPass(rows.source, sink, rows.length, partLength, true);
  AnyArray totals = builder.temporary(accumulator, {rows.count, parts});
  addPass(rows.source, Output(totals).writer(matrix, accumulator), rows.length,
          partLength, true);
  addPass(Input(totals).reader(matrix), sink, parts, parts, false);
}

static void addPasses(PlanBuilder &builder, const Rows &rows,
                      const Accessor &sink,
                      const Operation::Specialized &operation,
                      bool isFirst = true) {
  if (isFirst && !rows.isColumnMajor && rows.length >= 2 * cpuLanes &&
      wantsCpuKernels(builder))
    return addCpuPasses(builder, rows, sink, operation);
  const Type &accumulator = operation.accumulator;
  Schedule schedule(builder, rows, accumulator, /*maySplit=*/isFirst);
  Symbol config = Symbol::library("primitives.reduce", "Config")
                      .with({{"group_size", schedule.groupSize},
                             {"items_per_row", schedule.itemsPerRow},
                             {"column_major", rows.isColumnMajor},
                             {"rows_per_item", schedule.rowsPerItem},
                             {"vectors_per_step", schedule.vectorsPerStep},
                             {"vector_width", schedule.vectorWidth},
                             {"reads_input", isFirst},
                             {"writes_output", schedule.parts == 1}});
  auto addPass = [&](const Accessor &to) {
    builder.launch(
        Symbol::library("primitives.reduce", "make_reduce")(
            rows.source.function, to.function, operation.parts, config),
        {gridFor(builder, schedule.groupsFor(rows)), schedule.parts},
        schedule.groupSize,
        {rows.source.argument, to.argument, rows.count, rows.length,
         schedule.partLength});
  };
  if (schedule.parts == 1)
    return addPass(sink);

  AnyArray totals =
      rows.isColumnMajor
          ? builder.temporary(accumulator, {schedule.parts, rows.count})
                .transpose()
          : builder.temporary(accumulator, {rows.count, schedule.parts});
  addPass(Output(totals).writer(matrix, accumulator));
  addPasses(builder, Rows(builder, totals, matrix), sink, operation,
            /*isFirst=*/false);
}

/// Checks the output's shape, and gives its axes in the order of `kept`.
static Coordinates outputCoordinates(const Shape &input, const Shape &output,
                                     const Coordinates &coordinates) {
  const std::vector<unsigned> &kept = coordinates[0];
  Shape withOnes = input;
  for (unsigned axis : coordinates[1])
    withOnes[axis] = 1;
  if (output == withOnes)
    return coordinates;
  std::vector<unsigned> sorted = kept, order;
  std::ranges::sort(sorted);
  requireShape("the output of the reduction", output, extentsOf(input, sorted));
  for (unsigned axis : kept)
    order.push_back(std::ranges::find(sorted, axis) - sorted.begin());
  return {order, {}};
}

void kdsl::planReduce(PlanBuilder &builder, const Input &input,
                      const Output &output, const Operation &operation,
                      const Axes &axes) {
  const Shape &shape = input.shape();
  Coordinates coordinates = axes.split(shape.rank());
  sortByStride(input, coordinates[0]);
  if (!operation.isPositional())
    sortByStride(input, coordinates[1]);
  Rows rows(builder, input, coordinates);
  if (rows.length == 0 && operation.needsValues())
    rt::refuse("an empty axis has no least or greatest value; the shape is ",
               shape.str());

  requireNoOverlap(builder, "a reduction", {input}, output);
  Operation::Specialized specialized = operation.on(input.type());
  Accessor sink = output.fedBy(input).writer(
      outputCoordinates(shape, output.shape(), coordinates),
      specialized.result);
  if (rows.count)
    builder.addTuned([&] { addPasses(builder, rows, sink, specialized); });
}

AnyArray kdsl::reduce(const Input &input, const Operation &operation,
                      const Axes &axes, const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const Input &input,
                     const Operation &operation, const Axes &axes) {
    AnyArray output = builder.result(
        operation.on(input.type()).result,
        extentsOf(input.shape(), axes.split(input.shape().rank())[0]));
    planReduce(builder, input, output, operation, axes);
  };
  return callForResult(stream, addSteps, input, operation, axes);
}

void kdsl::planAggregate(PlanBuilder &builder, const Input &matrix,
                         const AnyArray &target, const Aggregation &how) {
  using enum Aggregation::Per;
  if (matrix.shape().rank() != 2)
    rt::refuse("an aggregation takes a matrix, not the shape ",
               matrix.shape().str());
  Output output = Output(target).after(Transform::cast(target.element()));
  planReduce(builder, how.each ? matrix.then(*how.each) : matrix,
             how.update ? output.after(*how.update) : output, how.operation,
             how.per == Matrix ? Axes() : Axes(how.per == Row ? 1 : 0));
}

namespace kdsl {
static void addFields(Call &call, Aggregation &options) {
  auto &[per, operation, each, update] = options;
  call.addAll(per, operation, each, update);
}
} // namespace kdsl

void kdsl::aggregate(const Input &matrix, const AnyArray &target,
                     const Aggregation &how, const OptionalStream &stream) {
  call(
      stream, [](auto &...each) { planAggregate(each...); }, matrix, target,
      how);
}
