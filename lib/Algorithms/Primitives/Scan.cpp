#include "kdsl/Algorithms/Primitives/Scan.h"

#include "Scanner.h"
#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Planning.h"

using namespace kdsl;
using namespace kdsl::planning;

/// With this many columns, an item for each keeps a device busy.
static constexpr int64_t enoughColumns = 8192;
/// Up to this length, a row would leave most of a tile empty.
static constexpr int64_t shortRow = 1024;

namespace {
/// A scan of each row of a matrix, as scan.kdsl and wave_scan.kdsl see it.
struct Rows {
  void addWaveScan(PlanBuilder &builder, bool isColumnMajor) const;
  void addTileScan(PlanBuilder &builder) const;
  void addCpuScan(PlanBuilder &builder) const;
  /// `spacing` is the least number of words in a row of the status table.
  void launchTiles(PlanBuilder &builder, const Symbol &kernel,
                   int64_t groupSize, int64_t tileSize, int64_t spacing) const;
  int64_t preferredElements(const PlanBuilder &builder) const;

  int64_t count, length, inputBytes;
  Accessor source, sink;
  Operation::Specialized operation;
  const ScanOptions &options;
};
} // namespace

void Rows::addWaveScan(PlanBuilder &builder, bool isColumnMajor) const {
  int64_t groupSize = fitGroupSize(builder, 256);
  int64_t lanesPerRow = isColumnMajor || length <= 4 ? 1
                        : length <= 16               ? 8
                                                     : 32;
  lanesPerRow = std::min(lanesPerRow, groupSize);
  Symbol config = Symbol::library("primitives.wave_scan", "Config")
                      .with({{"group_size", groupSize},
                             {"lanes_per_row", lanesPerRow},
                             {"exclusive", options.exclusive}});
  builder.launch(Symbol::library("primitives.wave_scan", "make_wave_scan")(
                     source.function, sink.function, operation.parts, config),
                 gridFor(builder, ceilDiv(count, groupSize / lanesPerRow)),
                 groupSize, {source.argument, sink.argument, count, length});
}

/// The default elements per item, for a group of 256. An odd number avoids bank
/// conflicts.
int64_t Rows::preferredElements(const PlanBuilder &builder) const {
  int64_t bytes = std::max<int64_t>(operation.accumulator.size(), 4);
  bool onNvidia = isNvidia(builder.device().info());
  // A group loads nothing during its look-back, so only large tiles keep memory
  // busy.
  int64_t elementsPerItem =
      onNvidia && count * length >= 1 << 19
          ? 180 / bytes | 1
          : std::clamp<int64_t>(128 / bytes - 1, 1, 15) | 1;
  while (elementsPerItem > 3 && (elementsPerItem / 2 | 1) * 256 >= length)
    elementsPerItem = elementsPerItem / 2 | 1;
  return elementsPerItem;
}

void Rows::launchTiles(PlanBuilder &builder, const Symbol &kernel,
                       int64_t groupSize, int64_t tileSize,
                       int64_t spacing) const {
  int64_t tiles = ceilDiv(length, tileSize);
  // Nothing looks back at the last tile of a row. The tile counter takes the
  // first row of the table, so that one step clears both.
  AnyArray statusTable = builder.temporary(
      ScalarKind::UInt64,
      {(tiles > 1) + count * (tiles - 1),
       std::max(spacing, ceilDiv(operation.accumulator.size(), 4))});
  AnyArray tileCounter(statusTable.buffer(), ScalarKind::UInt32,
                       int(tiles > 1));
  if (tiles > 1)
    builder.clear(statusTable);
  forEachGrid(builder, count * tiles, [&](int64_t first, int64_t grid) {
    builder.launch(kernel, grid, groupSize,
                   {source.argument, sink.argument, first, count, length,
                    tileCounter, statusTable.slice(0, {1})});
  });
}

void Rows::addCpuScan(PlanBuilder &builder) const {
  const Type &accumulator = operation.accumulator;
  int64_t bytes = builder.tuning("cpu_scan", accumulator, count * length)
                      .choose("tile", 64, {16, 64, 256})
                  << 10;
  int64_t tileSize = ceilDiv(bytes, accumulator.size());
  launchTiles(builder,
              Symbol::library("primitives.cpu_scan", "make_tile_scan")(
                  source.function, sink.function, operation.parts,
                  options.exclusive, tileSize),
              1, tileSize, 1);
}

void Rows::addTileScan(PlanBuilder &builder) const {
  if (wantsCpuKernels(builder))
    return addCpuScan(builder);
  const Type &accumulator = operation.accumulator;
  int64_t bytes = accumulator.size();
  Tuning tuning =
      builder.tuning(options.deterministic ? "ordered_scan" : "scan",
                     accumulator, count * length);
  int64_t elementsPerItem =
      tuning.choose("items", preferredElements(builder), {7, 15, 23, 31, 45});
  // Shared memory holds the tile, a total for each wave, and the tile's prefix
  // and number.
  auto sharedBytes = [&](int64_t size) {
    return (size * elementsPerItem + ceilDiv(size, 32) + 1) * bytes + 64;
  };
  while (elementsPerItem > 1 && sharedBytes(64) > builder.limits().sharedBytes)
    elementsPerItem = std::max<int64_t>(elementsPerItem - 2, 1);
  // The deterministic look-back needs an inclusive prefix within one window, so
  // prefixes advance by only a wave's worth of tiles at a time.
  bool wantsFewTiles = options.deterministic && length >= 1 << 22;
  int64_t groupSize = fitGroupSize(
      builder,
      tuning.choose("group", wantsFewTiles ? 512 : 256, {128, 256, 512}),
      sharedBytes);
  // Writes to the same cache sector contend, so the status table's rows are
  // padded, as far as 1% of the input's memory allows.
  int64_t room = groupSize * elementsPerItem * inputBytes / 100;
  int64_t spacing =
      std::min(tuning.choose("spacing", 8, {1, 4, 8, 16}), room / 8);
  // On the CPU, each operation of a wave becomes many instructions, so unrolled
  // loops compile slowly.
  bool unrolled = !isCpu(builder);
  Symbol config = Symbol::library("primitives.scan", "Config")
                      .with({{"group_size", groupSize},
                             {"elements_per_item", elementsPerItem},
                             {"exclusive", options.exclusive},
                             {"deterministic", options.deterministic},
                             {"unrolled", unrolled}});
  Symbol kernel = Symbol::library("primitives.scan", "make_tile_scan")(
      source.function, sink.function, operation.parts, config);
  launchTiles(builder, kernel, groupSize, groupSize * elementsPerItem, spacing);
}

void planning::addSegmentedScan(PlanBuilder &builder, const Accessor &source,
                                const Accessor &sink, int64_t length,
                                int64_t valueBytes,
                                const Operation::Specialized &operation,
                                bool exclusive, bool deterministic) {
  Type pair = Type::tuple({ScalarKind::UInt32, operation.accumulator});
  Symbol parts = Symbol::library("primitives.segments",
                                 "segmented")(operation.parts, exclusive);
  ScanOptions options = {.exclusive = exclusive,
                         .deterministic = deterministic};
  Rows rows = {1,      length, valueBytes, source, sink, {parts, pair, pair},
               options};
  if (length)
    builder.addTuned([&] { rows.addTileScan(builder); });
}

void kdsl::planScan(PlanBuilder &builder, const Input &input,
                    const Output &output, const Operation &operation,
                    const ScanOptions &options) {
  const Shape &shape = input.shape();
  requireShape("the output of the scan", output.shape(), shape);
  requireNoOverlap(builder, "a scan", {input}, output, InPlace::Yes);
  Coordinates coordinates = options.axes.split(shape.rank());
  sortByStride(input, coordinates[0]);
  Operation::Specialized specialized = operation.on(input.type());
  Rows rows = {extentsOf(shape, coordinates[0]).elements(),
               extentsOf(shape, coordinates[1]).elements(),
               int64_t(input.arrays().front().element().size()),
               input.reader(coordinates),
               output.fedBy(input).writer(coordinates, specialized.result),
               specialized,
               options};
  if (shape.elements() == 0)
    return;
  bool isColumnMajor = runsAcross(input, coordinates);
  bool hasManyColumns =
      isColumnMajor && rows.count >= std::min(enoughColumns, rows.length);
  // A wave scan takes a row's chunks one after another, and needs many other
  // rows to hide that latency.
  bool hasManyRows = rows.count > 4 * builder.device().info().computeUnits;
  bool isShort = rows.length <= (hasManyRows ? shortRow : 128);
  if (hasManyColumns || (isShort && !wantsCpuKernels(builder)))
    rows.addWaveScan(builder, hasManyColumns);
  else
    builder.addTuned([&] { rows.addTileScan(builder); });
}

namespace kdsl {
static void addFields(Call &call, ScanOptions &options) {
  auto &[axes, exclusive, deterministic] = options;
  call.addAll(axes, exclusive, deterministic);
}
} // namespace kdsl

AnyArray kdsl::scan(const Input &input, const Operation &operation,
                    const ScanOptions &options, const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const Input &input,
                     const Operation &operation, const ScanOptions &options) {
    AnyArray output =
        builder.result(operation.on(input.type()).result, input.shape());
    planScan(builder, input, output, operation, options);
  };
  return callForResult(stream, addSteps, input, operation, options);
}
