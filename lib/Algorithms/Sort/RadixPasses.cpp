#include "RadixPasses.h"

#include "kdsl/Plan/Internal/Runs.h"

#include <utility>

using namespace kdsl;
using namespace kdsl::planning;

static constexpr int64_t radix = 256;
/// A word of the status table has 30 bits for its count.
static constexpr int64_t longestPortion = 1 << 29;
/// Tables up to this size are not worth shrinking at the cost of more launches.
static constexpr int64_t negligibleBytes = 1 << 20;

std::vector<SortOrder> SortOrder::of(const Type &keys, bool descending) {
  if (!keys.isScalar())
    rt::refuse("the keys of a sort must be bools or numbers, not ", keys.str());
  int bytes = keys.size();
  if (!isComplex(keys.scalar()))
    return {{Symbol::library("sort.order", "by_key")(descending), bytes}};
  auto by = [&](const char *part) {
    return Symbol::library("sort.order", "by_complex_part")(part, descending);
  };
  return {{by("imag"), bytes / 2}, {by("real"), bytes / 2}, {by("nan"), 1}};
}

RadixTile RadixTile::largest(const PlanBuilder &builder, const Type &element) {
  // Narrow elements take a whole register each.
  int64_t bytes = std::max<int64_t>(element.size(), 4);
  // On the CPU, code size grows with the elements of each item, so a tile is a
  // large group with few elements for each.
  if (isCpu(builder))
    return {1024, std::clamp<int64_t>(24 / bytes, 1, 4)};
  if (isNvidia(builder.device().info()))
    return {256, std::clamp<int64_t>(256 / bytes, 1, 48)};
  return {256, std::clamp<int64_t>(96 / bytes, 1, 16)};
}

RadixTile RadixTile::fit(const PlanBuilder &builder,
                         const Type &element) const {
  RadixTile tile = *this;
  // Shared memory holds the tile, a digit histogram for each wave, the bins'
  // starts and offsets, and the group scan's totals.
  auto sharedBytes = [&](int64_t size) -> int64_t {
    return size * tile.elementsPerItem * element.size() +
           (ceilDiv(size, 32) + 3) * radix * 4 + 256;
  };
  // Shrink the elements per item to 8 first, then the group to 64, and then the
  // elements again.
  while (tile.elementsPerItem > 1 &&
         sharedBytes(tile.elementsPerItem > 8 ? groupSize : 64) >
             builder.limits().sharedBytes)
    tile.elementsPerItem /= 2;
  tile.groupSize = fitGroupSize(builder, groupSize, sharedBytes);
  return tile;
}

int64_t RadixSort::rowsPerBatch() const {
  // Each row needs a table of bin starts, which is large beside a short row.
  // Such rows are sorted in batches, so that the tables and the spare array
  // together take no more than one copy of all the rows.
  int64_t rowBytes = length * spareBytes, binStartBytes = passes * radix * 8;
  int64_t budget = rows * rowBytes + negligibleBytes;
  if (listing || binStartBytes <= rowBytes / 100)
    return rows;
  return std::clamp<int64_t>(budget / (rowBytes + 2 * binStartBytes), 1, rows);
}

namespace {
/// The launches that sort one batch of rows. A pass takes the rows in portions
/// of whole tiles. All portions and passes reuse one status table.
class Batch {
public:
  Batch(PlanBuilder &builder, const RadixSort &sort, int64_t rows);

  /// Fills `binStarts[row, pass, digit]`.
  void addDigitHistogram(int64_t firstRow);
  void addPass(int index, const RadixSort::Pass &pass);

private:
  /// Readies the status table for a portion with this many tiles in each row,
  /// and gives the `flip` of digit_lookback.kdsl.
  uint8_t nextFlip(int64_t tiles);
  Operand listing() const {
    return Operand::tuple(
        std::vector<Operand>(sort.listing->begin(), sort.listing->end()));
  }

  PlanBuilder &builder;
  const RadixSort &sort;
  int64_t rows;
  Tuning tuning;
  RadixTile tile;
  int64_t window, portionTiles;
  /// The other three are views of `tables`, so that one step clears them all.
  AnyArray tables, binStarts, tileCounter, statusTable;
  int64_t tilesInTable = 0, usesOfTable = 0;
};
} // namespace

Tuning RadixSort::tuning(const PlanBuilder &builder) const {
  return builder.tuning(listing ? "sort-listed" : "sort", element,
                        listing ? length : rows * length);
}

RadixTile RadixSort::tile(const PlanBuilder &builder) const {
  RadixTile best = RadixTile::largest(builder, element);
  const DeviceInfo &device = builder.device().info();
  int64_t tilesPerUnit =
      (listing ? 1 : rows) * length / (best.size() * device.computeUnits);
  // Smaller tiles spread a small sort over more of the device. Pairs go to two
  // arrays, and only a very large tile makes long enough stores to each.
  if (!isCpu(builder) && tilesPerUnit < 2)
    best.elementsPerItem = ceilDiv(best.elementsPerItem, 4);
  else if (isNvidia(device) && !listing && element.size() == 8 &&
           !element.isScalar() && length >= 1 << 24)
    best = {512, 40};
  // A listing is made for one size of tile, whatever becomes of the tuning.
  if (listing)
    return best.fit(builder, element);
  Tuning choices = tuning(builder);
  return RadixTile{
      choices.choose("group", best.groupSize, {256, 512}),
      choices.choose("items", best.elementsPerItem, {4, 8, 16, 24, 32, 48})}
      .fit(builder, element);
}

static int64_t tilesPerPortion(const RadixSort &sort, int64_t tileSize) {
  if (sort.listing)
    return sort.length / tileSize + sort.rows;
  int64_t statusBytes =
      std::max(sort.length * sort.spareBytes / 10, negligibleBytes / sort.rows);
  return std::min({ceilDiv(sort.length, tileSize),
                   1 + statusBytes / (radix * 4), longestPortion / tileSize});
}

Batch::Batch(PlanBuilder &builder, const RadixSort &sort, int64_t rows)
    : builder(builder), sort(sort), rows(rows), tuning(sort.tuning(builder)),
      tile(sort.tile(builder)),
      window(tuning.choose("window", isCpu(builder) ? 1 : 4, {1, 2, 4, 8})),
      portionTiles(tilesPerPortion(sort, tile.size())),
      tables(builder.temporary(
          ScalarKind::UInt32,
          (rows * 2 * sort.passes +
           (sort.listing ? portionTiles : rows * (portionTiles - 1)) + 1 +
           window) *
              radix)),
      binStarts(tables.buffer(), ScalarKind::Int64, {rows, sort.passes, radix}),
      tileCounter(
          tables.slice(0, {2 * binStarts.size(), 2 * binStarts.size() + 1})),
      statusTable(tables.slice(0, {2 * binStarts.size() + radix})) {
  builder.clear(tables);
}

void Batch::addDigitHistogram(int64_t firstRow) {
  const DeviceInfo &info = builder.device().info();
  // Copies of the counters avoid bank conflicts, but only a long row pays for
  // clearing and summing them.
  bool isLong = isNvidia(info) && !sort.listing && sort.length >= 1 << 22;
  int64_t copies = tuning.choose(
      "copies", isLong ? std::min(64 / sort.passes, 16) : 1, {1, 4, 8, 16});
  auto sharedBytes = [&](int64_t) {
    return sort.passes * radix * copies * 4 + 128;
  };
  while (copies > 1 && sharedBytes(0) > builder.limits().sharedBytes)
    copies /= 2;
  int64_t groupSize =
      fitGroupSize(builder, copies > 4 ? 1024 : 256, sharedBytes);
  int64_t elementsPerItem = isCpu(builder) ? 1 : 8;
  // Enough groups to fill the device, and to keep each group's 32-bit counters
  // from overflowing.
  int64_t enough = info.computeUnits * std::min<int64_t>(2048 / groupSize, 8);
  int64_t parts = std::min(
      ceilDiv(sort.length, 16 * groupSize),
      std::max(ceilDiv(enough, rows), ceilDiv(sort.length, 1LL << 31)));
  Symbol config = Symbol::library("sort.digit_histogram", "Config")
                      .with({{"group_size", groupSize},
                             {"elements_per_item", elementsPerItem},
                             {"passes", sort.passes},
                             {"copies", copies},
                             {"is_listed", sort.listing.has_value()}});
  Operand shape = sort.listing ? Operand::tuple({listing(), tile.size()})
                               : Operand::tuple(Shape(sort.length, parts));
  builder.launch(Symbol::library("sort.digit_histogram",
                                 "make_digit_histogram")(sort.keys.function,
                                                         sort.keyOrder, config),
                 gridFor(builder, sort.listing ? std::min(portionTiles, enough)
                                               : rows * parts),
                 groupSize, {sort.keys.argument, firstRow, shape, binStarts});
}

uint8_t Batch::nextFlip(int64_t tiles) {
  // Flipping works only if the last launch wrote every word that this one
  // reads. With another number of tiles, some might still look ready.
  if (usesOfTable > 0 && tiles != tilesInTable) {
    builder.clear(statusTable);
    usesOfTable = 0;
  }
  tilesInTable = tiles;
  return usesOfTable++ % 2 * 2;
}

void Batch::addPass(int index, const RadixSort::Pass &pass) {
  Type offsetType =
      sort.length <= UINT32_MAX ? ScalarKind::UInt32 : ScalarKind::UInt64;
  Symbol config = Symbol::library("sort.onesweep", "Config")
                      .with({{"group_size", tile.groupSize},
                             {"elements_per_item", tile.elementsPerItem},
                             {"lookback_window", window},
                             {"is_listed", sort.listing.has_value()}});
  Symbol kernel = Symbol::library("sort.onesweep", "make_onesweep")(
      pass.source.function, pass.sink.function, sort.elementOrder, offsetType,
      config);
  AnyArray starts = binStarts.select(1, index);
  int64_t portion = portionTiles * tile.size();
  for (int64_t begin = 0; begin < sort.length; begin += portion) {
    int64_t end = std::min(begin + portion, sort.length);
    int64_t tiles =
        sort.listing ? portionTiles : ceilDiv(end - begin, tile.size());
    uint8_t flip = nextFlip(tiles), shift = pass.shift;
    // Each portion tells the next where its part of each bin starts.
    AnyArray next = builder.temporary(ScalarKind::Int64,
                                      {end < sort.length ? rows : 0, radix});
    forEachGrid(builder, (sort.listing ? 1 : rows) * tiles,
                [&](int64_t first, int64_t grid) {
                  builder.launch(
                      kernel, grid, tile.groupSize,
                      {pass.source.argument, pass.sink.argument,
                       Operand::tuple(Shape(pass.sourceRow, pass.sinkRow)),
                       sort.listing ? Operand::tuple({listing(), first})
                                    : Operand::tuple(Shape(begin, end)),
                       Operand::tuple(std::vector<Operand>{shift, shift}),
                       tileCounter, statusTable, flip, starts, next});
                });
    starts = next;
  }
}

/// One pass of cpu_sort.kdsl over a batch of rows.
static void addCpuPass(PlanBuilder &builder, const RadixSort &sort,
                       int64_t rows, const RadixSort::Pass &pass) {
  int64_t parts = std::min(ceilDiv(builder.device().info().computeUnits, rows),
                           ceilDiv(sort.length, 1 << 15));
  AnyArray counts = builder.temporary(ScalarKind::Int64, {rows, parts, radix});
  int64_t grid = gridFor(builder, rows * parts);
  auto shift = uint8_t(pass.shift);
  builder.launch(
      Symbol::library("sort.cpu_sort", "make_count")(
          pass.source.function, sort.elementOrder, sort.element),
      grid, cpuLanes,
      {pass.source.argument, pass.sourceRow, sort.length, shift, counts});
  builder.launch(Symbol::library("sort.cpu_sort", "make_scatter")(
                     pass.source.function, pass.sink.function,
                     sort.elementOrder, sort.element),
                 grid, cpuLanes,
                 {pass.source.argument, pass.sink.argument,
                  Operand::tuple(Shape(pass.sourceRow, pass.sinkRow)),
                  sort.length, shift, counts});
}

void RadixSort::addSteps(
    PlanBuilder &builder,
    const std::function<Pass(int, int64_t)> &passAt) const {
  int64_t batchRows = rowsPerBatch();
  builder.addTuned([&] {
    for (int64_t row = 0; row < rows; row += batchRows) {
      int64_t count = std::min(batchRows, rows - row);
      std::optional<Batch> batch;
      if (!wantsCpuKernels(builder))
        batch.emplace(builder, *this, count).addDigitHistogram(row);
      for (int pass = 0; pass < passes; ++pass)
        batch ? batch->addPass(pass, passAt(pass, row))
              : addCpuPass(builder, *this, count, passAt(pass, row));
    }
  });
}

RadixSort RadixSort::of(const std::vector<AnyArray> &arrays,
                        const Coordinates &coordinates,
                        const SortOrder &order) {
  Input input = Input::zip(arrays);
  // The passes must be even in number to end in the user's array. So 8-bit keys
  // get a second pass, whose digit is always 0, and which only copies them
  // back.
  return {extentsOf(input.shape(), coordinates[0]).elements(),
          extentsOf(input.shape(), coordinates[1]).elements(),
          Input(arrays.front()).reader(coordinates),
          order.functions,
          std::max(order.bytes, 2),
          input.type(),
          order.functions,
          storedBytes(input)};
}

void RadixSort::addInPlace(PlanBuilder &builder,
                           const std::vector<AnyArray> &arrays,
                           const Coordinates &coordinates) {
  // One array of pairs takes longer stores than two, if it needs no padding.
  Shape shape = {listing ? 1 : rowsPerBatch(), length};
  std::vector<AnyArray> spare;
  if (int64_t(element.size()) == spareBytes && !isCpu(builder) &&
      tuning(builder).choose("zipped", 1, {0}))
    spare.push_back(builder.temporary(element, shape));
  else
    for (const AnyArray &array : arrays)
      spare.push_back(builder.temporary(array.element(), shape));

  Accessor sources[] = {Input::zip(arrays).reader(coordinates),
                        Input::zip(spare).reader(matrix)};
  Accessor sinks[] = {Output::unzip(spare).writer(matrix, element),
                      Output::unzip(arrays).writer(coordinates, element)};
  auto wrap = [&](const char *factory, std::initializer_list<Accessor *> ends) {
    for (Accessor *end : ends)
      *end = {Symbol::library("sort.listed_rows", factory)(end->function),
              Operand::tuple({end->argument, listing->back()})};
  };
  if (listing) {
    wrap("reader", {&keys, sources, sources + 1});
    wrap("writer", {sinks, sinks + 1});
  }
  addSteps(builder, [&](int pass, int64_t row) -> Pass {
    bool isFromSpare = pass % 2;
    return {sources[isFromSpare], sinks[isFromSpare], isFromSpare ? 0 : row,
            isFromSpare ? row : 0, 8 * pass};
  });
}
