#include "SegmentSort.h"

#include "../Primitives/Offsets.h"
#include "RadixPasses.h"

using namespace kdsl;
using namespace kdsl::planning;

/// `SHORT` of segment_sort.kdsl.
static constexpr int64_t longestShort = 64;
static const Coordinates oneRow = {{}, {0}};

static Symbol part(const char *name) {
  return Symbol::library("sort.segment_sort", name);
}

namespace {
/// The medium segments that groups of one size sort.
struct LengthClass {
  int64_t groupSize, capacity;
  /// The start and the length of each.
  AnyArray members;
};

class SegmentSort {
public:
  SegmentSort(PlanBuilder &builder, const std::vector<AnyArray> &arrays,
              const AnyArray &offsets);

  /// The longest segment that one group can sort.
  int64_t capacity() const {
    return classes.empty() ? longestShort : classes.back().capacity;
  }
  void addSteps(const std::vector<SortOrder> &orders);

private:
  /// How many segments can be longer than `least`.
  int64_t mostAbove(int64_t least) const {
    return std::min(length / (least + 1), offsets.size() - 1);
  }
  void addShort(const SortOrder &order, const AnyArray &heads,
                const AnyArray &state);
  void addMedium(const SortOrder &order, const AnyArray &counts,
                 const AnyArray &state);

  PlanBuilder &builder;
  const std::vector<AnyArray> &arrays;
  const AnyArray &offsets;
  int64_t length;
  Type element;
  Accessor source, sink;
  Tuning tuning;
  std::vector<LengthClass> classes;
};
} // namespace

SegmentSort::SegmentSort(PlanBuilder &builder,
                         const std::vector<AnyArray> &arrays,
                         const AnyArray &offsets)
    : builder(builder), arrays(arrays), offsets(offsets),
      length(arrays.front().size()), element(Input::zip(arrays).type()),
      source(Input::zip(arrays).reader(oneRow)),
      sink(Output::unzip(arrays).writer(oneRow, element)),
      tuning(builder.tuning("segment_sort", element, length)) {
  const Limits &limits = builder.limits();
  int64_t perItem = tuning.choose(
      "items", isNvidia(builder.device().info()) ? 24 : 16, {8, 16, 24});
  std::vector<int64_t> groupSizes = {64, 256};
  if (isNvidia(builder.device().info()))
    groupSizes = {32, 128, 512, 1024};
  for (int64_t groupSize : groupSizes) {
    // Shared memory holds the elements twice, and the counters of rank.kdsl.
    int64_t room = limits.sharedBytes - (groupSize / 32 + 2) * 1024;
    int64_t most =
        groupSize *
        std::min(perItem, room / int64_t(2 * element.size()) / groupSize);
    if (groupSize <= limits.groupSize && most > capacity() &&
        length > capacity())
      classes.push_back(
          {groupSize, most,
           builder.temporary(ScalarKind::Int64, {mostAbove(capacity()), 2})});
  }
}

void SegmentSort::addShort(const SortOrder &order, const AnyArray &heads,
                           const AnyArray &state) {
  int64_t groupSize = 256,
          perItem = element.size() > 16
                        ? 1
                        : tuning.choose("short_items", 4, {2, 4, 8});
  Symbol kernel =
      part("make_sort_short")(source.function, sink.function, order.functions,
                              element, order.keyType(), groupSize, perItem);
  forEachGrid(builder, ceilDiv(length, groupSize * perItem - longestShort),
              [&](int64_t first, int64_t grid) {
                builder.launch(kernel, grid, groupSize,
                               {source.argument, sink.argument, heads, length,
                                state, first});
              });
}

void SegmentSort::addMedium(const SortOrder &order, const AnyArray &counts,
                            const AnyArray &state) {
  int64_t index = 0,
          enoughItems = int64_t(builder.device().info().computeUnits) * 8192;
  for (const auto &[groupSize, most, members] : classes) {
    builder.launch(
        part("make_sort_medium")(source.function, sink.function,
                                 order.functions, element, order.bytes,
                                 groupSize, most),
        gridFor(builder, std::min(members.shape()[0], enoughItems / groupSize)),
        groupSize,
        {source.argument, sink.argument, members, counts.slice(0, {index++}),
         state});
  }
}

void SegmentSort::addSteps(const std::vector<SortOrder> &orders) {
  AnyArray heads = addHeadBits(builder, offsets, length);
  // The counts follow the listing's state, so that one step clears both.
  AnyArray words = builder.temporary(ScalarKind::UInt32, 4 + classes.size());
  AnyArray state(words.buffer(), ScalarKind::UInt64, 2),
      counts = words.slice(0, {4});
  AnyArray longRows =
      builder.temporary(ScalarKind::Int64, {mostAbove(capacity()), 3});
  auto longSort = [&](const SortOrder &order) {
    RadixSort sort = RadixSort::of(arrays, oneRow, order);
    sort.rows = longRows.shape()[0];
    sort.listing = {state, longRows};
    return sort;
  };
  std::vector<Operand> lists;
  for (const LengthClass &each : classes)
    lists.push_back(Operand::tuple({each.capacity, each.members}));
  builder.clear(words);
  addLoop(builder, part("classify"), offsets.size() - 1,
          {offsets, length, Operand::tuple(lists), counts,
           Operand::tuple(std::vector<Operand>{state, longRows}),
           longSort(orders.front()).tile(builder).size()});
  for (const SortOrder &order : orders) {
    addShort(order, heads, state);
    addMedium(order, counts, state);
    if (longRows.size())
      longSort(order).addInPlace(builder, arrays, oneRow);
  }
}

bool planning::addSortsByLength(PlanBuilder &builder,
                                const std::vector<AnyArray> &arrays,
                                const AnyArray &offsets, bool descending) {
  int64_t length = arrays.front().size();
  // A word of the status table has 30 bits for its count. With little shared
  // memory so many segments could be long that their tables would be huge.
  const Limits &limits = builder.limits();
  if (wantsCpuKernels(builder) || length == 0 || length >= 1 << 30 ||
      limits.groupSize < 256 ||
      limits.sharedBytes < int64_t(Input::zip(arrays).type().size() + 8) * 2048)
    return false;
  // In a short vector, a launch for each class takes longer than two whole
  // sorts.
  if (int64_t mean = length / offsets.size();
      mean > longestShort && length < std::min<int64_t>(512 * mean, 1 << 21))
    return false;
  builder.addTuned([&] {
    SegmentSort(builder, arrays, offsets)
        .addSteps(SortOrder::of(arrays.front().element(), descending));
  });
  return true;
}
