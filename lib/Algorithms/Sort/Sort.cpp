#include "kdsl/Algorithms/Sort/Sort.h"

#include "../Primitives/Offsets.h"
#include "RadixPasses.h"
#include "SegmentSort.h"
#include "kdsl/Algorithms/Primitives/Transpose.h"
#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Runs.h"

#include <bit>

using namespace kdsl;
using namespace kdsl::planning;

namespace {
/// The keys as rows to be sorted.
struct Rows {
  Rows(const AnyArray &keys, const SortOptions &options);

  /// Sorts in one launch if a group can hold a row, and tells whether it can.
  bool addShortSort(PlanBuilder &builder, const Input &input,
                    const Output &output, bool isArgsort) const;

  Coordinates coordinates;
  int64_t count, length;
  SortOrder order;
};
} // namespace

Rows::Rows(const AnyArray &keys, const SortOptions &options)
    : coordinates(options.axes.split(keys.rank())),
      count(extentsOf(keys.shape(), coordinates[0]).elements()),
      length(extentsOf(keys.shape(), coordinates[1]).elements()),
      order(SortOrder::of(keys.element(), options.descending).front()) {}

bool Rows::addShortSort(PlanBuilder &builder, const Input &input,
                        const Output &output, bool isArgsort) const {
  Accessor source = input.reader(coordinates);
  Accessor sink = output.writer(coordinates, isArgsort ? Type(ScalarKind::Int64)
                                                       : input.type());
  if (count == 0 || length == 0)
    return true;
  if (wantsCpuKernels(builder)) {
    // Half of the shared memory holds the row twice, with its radix keys.
    int64_t capacity = builder.limits().sharedBytes / 4 /
                       (2 * std::max<int64_t>(input.type().size(), 4));
    if (length <= capacity)
      builder.launch(Symbol::library("sort.cpu_sort", "make_row_sort")(
                         source.function, sink.function, order.functions,
                         input.type(), order.keyType(), order.bytes, isArgsort,
                         capacity),
                     gridFor(builder, count), cpuLanes,
                     {source.argument, sink.argument, count, length});
    return length <= capacity;
  }
  int64_t groupSize = fitGroupSize(builder, 256, [&](int64_t size) {
    return size * std::max(order.bytes, 4);
  });
  if (length <= groupSize) {
    builder.launch(Symbol::library("sort.short_rows", "make_rank_sort")
                       .with({{"load", source.function},
                              {"store", sink.function},
                              {"order", order.functions},
                              {"dtype", input.type()},
                              {"is_argsort", isArgsort},
                              {"group_size", groupSize}}),
                   gridFor(builder, ceilDiv(count, groupSize / length)),
                   groupSize, {source.argument, sink.argument, count, length});
    return true;
  }

  Type element =
      isArgsort ? Type::tuple({input.type(), ScalarKind::Int32}) : input.type();
  RadixTile tile = RadixTile::largest(builder, element).fit(builder, element);
  if (length > tile.size())
    return false;
  tile.elementsPerItem = std::min<int64_t>(
      tile.elementsPerItem,
      std::bit_ceil(uint64_t(ceilDiv(length, tile.groupSize))));
  Symbol config = Symbol::library("sort.short_rows", "TileSortConfig")
                      .with({{"group_size", tile.groupSize},
                             {"elements_per_item", tile.elementsPerItem},
                             {"passes", order.bytes},
                             {"is_argsort", isArgsort}});
  Symbol kernel = Symbol::library("sort.short_rows", "make_tile_sort")(
      source.function, sink.function, order.functions, input.type(), config);
  forEachGrid(builder, count, [&](int64_t first, int64_t grid) {
    builder.launch(kernel, grid, tile.groupSize,
                   {source.argument, sink.argument, first, length});
  });
  return true;
}

/// `arrays` has the keys, and then any that move with them.
static void planInPlace(PlanBuilder &builder,
                        const std::vector<AnyArray> &arrays,
                        const SortOptions &options) {
  Rows rows(arrays.front(), options);
  requireNoOverlap(builder, "a sort", {}, Output::unzip(arrays));
  for (const SortOrder &order :
       SortOrder::of(arrays.front().element(), options.descending)) {
    rows.order = order;
    if (!rows.addShortSort(builder, Input::zip(arrays), Output::unzip(arrays),
                           /*isArgsort=*/false))
      RadixSort::of(arrays, rows.coordinates, order)
          .addInPlace(builder, arrays, rows.coordinates);
  }
}

void kdsl::planSegmentedSort(PlanBuilder &builder, const AnyArray &keys,
                             const std::optional<AnyArray> &values,
                             const AnyArray &offsets, bool descending) {
  int64_t segments = countSegments(keys.shape(), offsets), length = keys.size();
  std::vector<AnyArray> arrays = {keys};
  if (values) {
    requireShape("the values of the sort", values->shape(), keys.shape());
    arrays.push_back(*values);
  }
  requireNoOverlap(builder, "a sort", {offsets}, Output::unzip(arrays));
  if (segments > 1 && addSortsByLength(builder, arrays, offsets, descending))
    return;
  // Otherwise, sorts by key, and then stably by the number of the segment.
  addLoop(builder, Symbol::library("primitives.segments", "check_offsets"),
          segments, {offsets, length});
  if (segments <= 1)
    return planInPlace(builder, arrays, {.descending = descending});
  Type number = segments <= 1 << 16 ? ScalarKind::UInt16 : counterFor(segments);
  AnyArray numbers = builder.temporary(number, length);
  addMap(builder,
         {Symbol::library("primitives.segments", "segment_numbers")(number),
          offsets},
         Output(numbers).writer({{}, {0}}, number), 1, length);
  arrays.push_back(numbers);
  planInPlace(builder, arrays, {.descending = descending});
  std::swap(arrays.front(), arrays.back());
  planInPlace(builder, arrays, {});
}

void kdsl::planSort(PlanBuilder &builder, const AnyArray &keys,
                    const SortOptions &options) {
  planInPlace(builder, {keys}, options);
}

void kdsl::planSortPairs(PlanBuilder &builder, const AnyArray &keys,
                         const AnyArray &values, const SortOptions &options) {
  requireShape("the values of the sort", values.shape(), keys.shape());
  planInPlace(builder, {keys, values}, options);
}

void kdsl::planArgsort(PlanBuilder &builder, const AnyArray &keys,
                       const AnyArray &indices, const SortOptions &options) {
  requireShape("the indices of the sort", indices.shape(), keys.shape());
  requireNoOverlap(builder, "argsort", {keys}, indices);
  Rows rows(keys, options);
  if (isComplex(keys.element().scalar())) {
    AnyArray copy = builder.temporary(keys.element(), keys.shape());
    planCopy(builder, keys, copy);
    addMap(builder,
           {Symbol::library("sort.argsort", "load_position"),
            Operand::tuple(Shape())},
           Output(indices).writer(rows.coordinates, ScalarKind::Int64),
           rows.count, rows.length);
    return planInPlace(builder, {copy, indices}, options);
  }
  if (rows.addShortSort(builder, keys, indices, /*isArgsort=*/true))
    return;

  // The passes move packed words, with the index below the digits of the key;
  // see argsort.kdsl.
  Type word = ScalarKind::Int64;
  int indexBits = 8 * ceilDiv(std::bit_width(uint64_t(rows.length - 1)), 8);
  int digitsPerWord = (64 - indexBits) / 8;
  Accessor keyReader = Input(keys).reader(rows.coordinates);
  RadixSort sort = {rows.count,
                    rows.length,
                    keyReader,
                    rows.order.functions,
                    rows.order.bytes,
                    word,
                    Symbol::library("sort.argsort", "BY_PACKED_WORD"),
                    int64_t(word.size())};
  AnyArray spare = builder.temporary(word, {sort.rowsPerBatch(), rows.length});

  sort.addSteps(builder, [&](int pass, int64_t row) -> RadixSort::Pass {
    // The passes alternate so that the last one writes to `indices`. The first
    // reads only the keys, so its `from` is never loaded.
    bool isToIndices = (sort.passes - pass) % 2;
    Accessor from = isToIndices && pass > 0
                        ? Input(spare).reader(matrix)
                        : Input(indices).reader(rows.coordinates);
    Accessor to = isToIndices ? Output(indices).writer(rows.coordinates, word)
                              : Output(spare).writer(matrix, word);
    int64_t sourceRow = isToIndices && pass > 0 ? 0 : row;
    int32_t digit = pass % digitsPerWord, reloadFrom = digit ? -1 : 8 * pass;
    int64_t mask = pass + 1 == sort.passes ? (1LL << indexBits) - 1 : -1;
    return {{Symbol::library("sort.argsort", "packed_reader")(
                 from.function, keyReader.function, rows.order.functions),
             Operand::tuple({from.argument, keyReader.argument, row - sourceRow,
                             indexBits, reloadFrom})},
            {Symbol::library("sort.argsort", "packed_writer")(to.function),
             Operand::tuple({to.argument, mask})},
            sourceRow,
            isToIndices ? row : 0,
            indexBits + 8 * digit};
  });
}

namespace kdsl {
static void addFields(Call &call, SortOptions &options) {
  auto &[axes, descending] = options;
  call.addAll(axes, descending);
}
} // namespace kdsl

void kdsl::sort(const AnyArray &keys, const SortOptions &options,
                const OptionalStream &stream) {
  call(stream, [](auto &...each) { planSort(each...); }, keys, options);
}

void kdsl::sortPairs(const AnyArray &keys, const AnyArray &values,
                     const SortOptions &options, const OptionalStream &stream) {
  call(
      stream, [](auto &...each) { planSortPairs(each...); }, keys, values,
      options);
}

void kdsl::segmentedSort(const AnyArray &keys,
                         const std::optional<AnyArray> &values,
                         const AnyArray &offsets, bool descending,
                         const OptionalStream &stream) {
  call(
      stream, [](auto &...each) { planSegmentedSort(each...); }, keys, values,
      offsets, descending);
}

Array<int64_t> kdsl::argsort(const AnyArray &keys, const SortOptions &options,
                             const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const AnyArray &keys,
                     const SortOptions &options) {
    planArgsort(builder, keys, builder.result(ScalarKind::Int64, keys.shape()),
                options);
  };
  return callForResult(stream, addSteps, keys, options).as<int64_t>();
}
