#include "Findings.h"

#include "kdsl/Runtime/Support/Failure.h"

#include <algorithm>
#include <numeric>
#include <utility>

using namespace kdsl;
using namespace kdsl::check;
using rt::concat;
using Index = std::vector<int64_t>;

static std::string join(std::span<const int64_t> numbers) {
  std::string text;
  for (int64_t number : numbers)
    text += concat(text.empty() ? "" : ", ", number);
  return text;
}

Findings::Findings(const CheckedLaunch &launch)
    : launch(launch), reported(launch.info.sites.size()) {}

//===----------------------------------------------------------------------===//
// Items and elements
//===----------------------------------------------------------------------===//

/// An item goes by its global id, as in the report of a failed assertion.
std::string Findings::describeItem(const Access &access) const {
  Index global, local, group;
  int64_t items = access.item, groups = access.group;
  for (unsigned d = 0; d < launch.rank; ++d) {
    local.push_back(items % launch.block[d]);
    group.push_back(groups % launch.grid[d]);
    global.push_back(group[d] * launch.block[d] + local[d]);
    items /= launch.block[d];
    groups /= launch.grid[d];
  }
  auto text = [](const Index &id) {
    return id.size() == 1 ? join(id) : "(" + join(id) + ")";
  };
  return concat("item ", text(global),
                local == global ? "" : " (local " + text(local) + ")",
                " of group ", text(group));
}

/// The index of the element of `array` that holds the byte at `address`.
static std::optional<Index> locate(const GlobalArray &array, uint64_t address) {
  if (array.shape.elements() == 0)
    return std::nullopt;
  const Shape &shape = array.shape, &strides = array.strides;
  int64_t size = array.elementSize, rest = address - array.address;
  for (unsigned axis = 0; axis < shape.rank(); ++axis)
    rest -= std::min<int64_t>(strides[axis], 0) * (shape[axis] - 1) * size;
  if (rest < 0)
    return std::nullopt;

  // `rest` now counts from the lowest address, and the longest steps go first.
  Index axes(shape.rank()), index(shape.rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, std::greater(),
                    [&](int64_t axis) { return std::abs(strides[axis]); });
  for (int64_t axis : axes) {
    int64_t step = std::abs(strides[axis]) * size, last = shape[axis] - 1;
    int64_t steps = step ? std::min(rest / step, last) : 0;
    rest -= steps * step;
    index[axis] = strides[axis] < 0 ? last - steps : steps;
  }
  return rest < size ? std::optional(index) : std::nullopt;
}

static std::optional<Index> locate(const CheckInfo::Array &array,
                                   uint64_t position) {
  if (position < array.position || std::ranges::count(array.shape, 0))
    return std::nullopt;
  Index index(array.shape.size());
  int64_t rest = (position - array.position) / array.elementSize;
  for (size_t axis = index.size(); axis--; rest /= array.shape[axis])
    index[axis] = rest % array.shape[axis];
  return rest == 0 ? std::optional(index) : std::nullopt;
}

std::string Findings::describeElement(uint32_t site, Location location) const {
  const CheckInfo &info = launch.info;
  const std::string &used = info.sites[site].array;
  // Where parameters overlap, the one that the site names is the best.
  std::string best;
  auto consider = [&](const std::string &name, const auto &array) {
    std::optional<Index> index = locate(array, location.address);
    if (index && (best.empty() || name == used))
      best = name + "[" + join(*index) + "]";
  };
  if (location.space == Space::Global) {
    for (size_t i = 0; i < launch.arrays.size(); ++i)
      consider(info.globalArrays[i], launch.arrays[i]);
  } else {
    for (const CheckInfo::Array &array :
         location.space == Space::Shared ? info.sharedArrays : info.localArrays)
      consider(array.name, array);
  }
  // An array whose axes interleave has no simple way back to the index.
  return best.empty() ? "an element of '" + used + "'" : "'" + best + "'";
}

static std::string describeKind(const Access &access, const Access &other) {
  std::string verb = access.kind & Writes ? "writes" : "reads";
  if (!(access.kind & Atomic))
    return verb;
  // Two atomics race only if a scope is too narrow.
  bool isToBlame = other.kind & Atomic && !(access.kind & Wide);
  return (isToBlame ? "atomically, at group scope, " : "atomically ") + verb;
}

//===----------------------------------------------------------------------===//
// Reports
//===----------------------------------------------------------------------===//

bool Findings::isNew(uint32_t site, unsigned fault) {
  unsigned &faults = reported[site].faults;
  return !(std::exchange(faults, faults | 1 << fault) >> fault & 1);
}

void Findings::add(uint32_t site, const char *id, std::string message) {
  Diagnostic &error = diagnostics.emplace_back(launch.info.sites[site].place);
  error.severity = Severity::Error;
  error.id = id;
  error.message = std::move(message);
}

void Findings::outOfBounds(const Access &access, unsigned axis, int64_t index,
                           int64_t extent) {
  if (isNew(access.site, FirstAxis + axis))
    add(access.site, "out-of-bounds",
        concat("out of bounds: ", describeItem(access), " uses index ", index,
               " on axis ", axis, " of '", launch.info.sites[access.site].array,
               "', whose extent is ", extent));
}

void Findings::divisionByZero(const Access &access) {
  if (isNew(access.site, Division))
    add(access.site, "division-by-zero",
        "integer division by zero in " + describeItem(access));
}

void Findings::negativePower(const Access &access) {
  if (isNew(access.site, Power))
    add(access.site, "negative-power",
        "an integer to a negative power gives 0 in " + describeItem(access) +
            "; make the base a float");
}

void Findings::negativeIndex(const Access &access, unsigned axis,
                             int64_t index) {
  if (launch.options.negativeIndices && isNew(access.site, Negative))
    add(access.site, "negative-index",
        concat("negative index: ", describeItem(access), " computes index ",
               index, " on axis ", axis, " of '",
               launch.info.sites[access.site].array,
               "', which counts from the end"));
}

void Findings::divergentBarrier(const Access &access, unsigned absent,
                                unsigned arrived, unsigned expected) {
  if (!isNew(access.site, Barrier))
    return;
  Access other = access;
  other.item = absent;
  add(access.site, "divergent-barrier",
      concat("divergent barrier: only ", arrived, " of ", expected,
             " items reach it together; ", describeItem(access), " does, but ",
             describeItem(other), " does not"));
}

void Findings::uninitialized(const Access &access, Location location) {
  if (isNew(access.site, Uninitialized))
    add(access.site, "uninitialized",
        concat("uninitialized read: ", describeItem(access), " reads ",
               describeElement(access.site, location),
               ", which nothing has written"));
}

void Findings::race(const Access &access, const Access &earlier,
                    Location location) {
  if (reported[earlier.site].rival == access.site || !isNew(access.site, Race))
    return;
  reported[access.site].rival = earlier.site;
  auto describe = [&](const Access &one, const Access &other) {
    return concat(describeItem(one), " ", describeKind(one, other), " ",
                  describeElement(one.site, location));
  };
  add(access.site, "race", "race: " + describe(access, earlier));
  Diagnostic note = launch.info.sites[earlier.site].place;
  note.severity = Severity::Note;
  note.message =
      "nothing orders that with this, where " + describe(earlier, access);
  diagnostics.back().notes.push_back(std::move(note));
}
