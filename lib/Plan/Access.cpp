// Turns an Input or an Output into a `load` or `store` function and its
// run-time argument. kernels-dsl/plan/access.kdsl explains both.

#include "kdsl/JIT/Internal/LargeLaunch.h"
#include "kdsl/Plan/Internal/Planning.h"

using namespace kdsl;

namespace {
/// A chain's axes in the order of the coordinates, with neighbours merged where
/// all its arrays allow. A coordinate that is left with one axis needs no
/// division, and most shapes and ranks come to share a kernel.
class MergedAxes {
public:
  MergedAxes(const std::vector<AnyArray> &arrays, const Coordinates &original);

  /// For each coordinate, the tuple of its extents.
  Operand extents() const;
  AnyArray view(const AnyArray &array) const;

private:
  struct Axis {
    unsigned coordinate;
    int64_t extent;
    /// The original axis whose stride it has.
    std::optional<unsigned> innermost;
  };

  unsigned coordinates;
  std::vector<Axis> axes;
};
} // namespace

MergedAxes::MergedAxes(const std::vector<AnyArray> &arrays,
                       const Coordinates &original)
    : coordinates(original.size()) {
  const Shape &shape = arrays.front().shape();
  for (unsigned c = 0; c < coordinates; ++c) {
    for (unsigned axis : original[c]) {
      if (shape[axis] == 1)
        continue;
      auto continues = [&](const AnyArray &array) {
        return array.strides()[*axes.back().innermost] ==
               array.strides()[axis] * shape[axis];
      };
      if (!axes.empty() && axes.back().coordinate == c &&
          std::ranges::all_of(arrays, continues))
        axes.back() = {c, axes.back().extent * shape[axis], axis};
      else
        axes.push_back({c, shape[axis], axis});
    }
  }
  // A coordinate with no axis left gets a dummy one, so that extents of 1 share
  // the kernel of other extents. Large arrays go without: the dummy hides from
  // the compiler how the other axes are aligned, which can prevent
  // vectorisation.
  if (shape.elements() >= jit::largeLaunch)
    return;
  for (unsigned c = 0; c < coordinates && axes.size() < maxArrayRank; ++c)
    if (auto found = std::ranges::equal_range(axes, c, {}, &Axis::coordinate);
        found.empty())
      axes.insert(found.begin(), {c, 1, std::nullopt});
}

Operand MergedAxes::extents() const {
  std::vector<Operand> result;
  for (unsigned c = 0; c < coordinates; ++c) {
    std::vector<Operand> extents;
    for (const Axis &axis : axes)
      if (axis.coordinate == c)
        extents.emplace_back(axis.extent);
    result.push_back(Operand::tuple(extents));
  }
  return Operand::tuple(result);
}

AnyArray MergedAxes::view(const AnyArray &array) const {
  std::vector<int64_t> shape, strides;
  for (const Axis &axis : axes) {
    shape.push_back(axis.extent);
    strides.push_back(axis.innermost ? array.strides()[*axis.innermost] : 0);
  }
  return {array.buffer(), array.element(), shape, strides, array.offset()};
}

static std::vector<unsigned> flatten(const Coordinates &coordinates) {
  std::vector<unsigned> order;
  for (const std::vector<unsigned> &axes : coordinates)
    order.insert(order.end(), axes.begin(), axes.end());
  return order;
}

/// The constant and the argument from which `element_index` finds an index
/// within `original`, a shape that has been broadcast to `shape`.
static Accessor describeIndex(const Shape &shape, const Shape &original,
                              const Coordinates &coordinates) {
  std::vector<unsigned> order = flatten(coordinates);
  std::vector<Symbol> places;
  for (unsigned axis = shape.rank() - original.rank(); axis < shape.rank();
       ++axis)
    places.emplace_back(std::ranges::find(order, axis) - order.begin());
  std::vector<Operand> extents;
  for (const std::vector<unsigned> &axes : coordinates)
    extents.push_back(Operand::tuple(planning::extentsOf(shape, axes)));
  return {Symbol::tuple(places),
          Operand::tuple({Operand::tuple(extents), Operand::tuple(original)})};
}

Accessor Chain::access(const char *factory,
                       const Coordinates &coordinates) const {
  if (!std::ranges::is_permutation(flatten(coordinates),
                                   std::views::iota(0U, shape().rank())))
    rt::refuse("the coordinates must have each axis of ", shape().str(),
               " once");
  std::vector<AnyArray> all = ends;
  for (const Step &step : steps)
    for (const Extra &extra : step.transform.extras)
      if (extra.array)
        all.push_back(*extra.array);
  MergedAxes merged(all, coordinates);

  auto describe = [&](const Step &step, const Extra &extra) -> Accessor {
    if (extra.kind == Extra::Kind::Element)
      return {"element", merged.view(*extra.array)};
    if (extra.kind == Extra::Kind::Whole)
      return {"whole", *extra.value};
    return describeIndex(shape(), step.shape, coordinates);
  };
  std::vector<Symbol> transforms;
  std::vector<Operand> views, extras;
  for (const AnyArray &array : ends)
    views.emplace_back(merged.view(array));
  for (const Step &step : steps) {
    std::vector<Symbol> kinds;
    std::vector<Operand> values;
    for (const Extra &extra : step.transform.extras) {
      auto [kind, value] = describe(step, extra);
      kinds.push_back(kind);
      values.push_back(value);
    }
    transforms.push_back(
        Symbol::tuple({step.transform.function, Symbol::tuple(kinds)}));
    extras.push_back(Operand::tuple(values));
  }
  return {Symbol::library("plan.access", factory)(Symbol::tuple(transforms)),
          Operand::tuple({merged.extents(), Operand::tuple(views),
                          Operand::tuple(extras)})};
}
