// Arrays, and views of them.

#include "kdsl/Runtime/ABI/Limits.h"
#include "kdsl/Runtime/ABI/Reach.h"
#include "kdsl/Runtime/Core/Device.h"
#include "kdsl/Runtime/Support/Failure.h"

using namespace kdsl;
using namespace kdsl::rt;

/// As in NumPy, the stride of an axis that has one element does not matter.
static bool isContiguous(Shape shape, Shape strides, Layout layout) {
  Shape expected = shape.strides(layout);
  for (unsigned axis = 0; axis < shape.rank(); ++axis)
    if (shape[axis] > 1 && strides[axis] != expected[axis])
      return false;
  return true;
}

/// Whether every element of an array that has some is in [0, capacity).
static bool fits(Shape shape, Shape strides, int64_t offset, int64_t capacity) {
  std::optional<Reach> reach = reachOf(shape, strides);
  return reach && offset >= reach->below &&
         reach->length <= capacity - (offset - reach->below);
}

static size_t elementSize(const Type &element) {
  if (element.holdsArray() || element.size() == 0)
    refuse(element.str(), " cannot be the element type of an array");
  return element.size();
}

size_t AnyArray::bytesFor(const Type &element, Shape shape) {
  int64_t bytes;
  if (__builtin_mul_overflow(shape.elements(), elementSize(element), &bytes))
    refuse("the shape ", shape.str(), " is too large");
  return bytes;
}

AnyArray::AnyArray(Buffer buffer, Type element, Shape shape, Layout layout)
    : AnyArray(std::move(buffer), std::move(element), shape,
               shape.strides(layout), 0) {}

AnyArray::AnyArray(Buffer buffer, Type element, Shape shape, Shape strides,
                   int64_t offset)
    : storage(std::move(buffer)), elementType(std::move(element)),
      extents(shape), steps(strides), first(storage.address()),
      count(shape.elements()), isC(true), isFortran(true) {
  size_t size = elementSize(elementType);
  if (strides.rank() != shape.rank())
    refuse("the strides ", strides.str(), " do not fit the shape ",
           shape.str());
  for (int64_t extent : shape)
    if (extent > maxExtent)
      refuse("an array has an extent of ", extent, "; the limit is ",
             maxExtent);
  if (first % elementType.alignment())
    refuse("the buffer is not aligned for ", elementType.str());
  if (count == 0)
    return;
  if (!fits(shape, strides, offset, storage.size() / size))
    refuse("an array of ", elementType.str(), " with shape ", shape.str(),
           ", strides ", strides.str(), " and offset ", offset,
           " does not fit in a buffer of ", storage.size(), " bytes");
  first += offset * size;
  isC = isContiguous(shape, strides, Layout::C);
  isFortran = isContiguous(shape, strides, Layout::Fortran);
}

Device AnyArray::device() const { return storage.device(); }

int64_t AnyArray::offset() const {
  return (first - storage.address()) / elementType.size();
}

void AnyArray::requireElement(const Type &expected) const {
  if (!elementType.hasSameStructure(expected))
    refuse("the array holds ", elementType.str(), ", not ", expected.str());
}

void AnyArray::requireOneElement() const {
  if (count != 1)
    refuse("item() needs an array of one element, not of shape ",
           extents.str());
}

/// Whether `type` is a tuple of one type, which is what a small array is.
static bool isSmallArray(const Type &type) {
  return type.kind() == Type::Kind::Tuple && !type.members().empty() &&
         size_t(std::ranges::count(type.members(), type.members()[0])) ==
             type.members().size();
}

AnyArray AnyArray::field(std::string_view name) const {
  Type type = elementType;
  size_t place = 0;
  for (auto range : std::views::split(name, '.')) {
    std::string_view part(range.begin(), range.end());
    auto names =
        type.isRecord() ? type.fieldNames() : std::span<const std::string>();
    size_t index = std::ranges::find(names, part) - names.begin();
    if (index == names.size())
      refuse(type.str(), " has no field '", part, "'");
    place += type.offsetOf(index);
    type = Type(type.members()[index]);
  }
  std::vector<int64_t> shape(extents.begin(), extents.end()), strides;
  for (int64_t stride : steps)
    strides.push_back(stride * elementType.size());
  for (; isSmallArray(type); type = Type(type.members()[0])) {
    shape.push_back(type.members().size());
    strides.push_back(type.members()[0].size());
  }
  int64_t size = elementSize(type);
  if (elementType.size() % size)
    refuse("the field '", name, "' takes ", size, " bytes and ",
           elementType.str(), " takes ", elementType.size(),
           ", so no stride steps from one to the next; view a field of that "
           "field");
  for (int64_t &stride : strides)
    stride /= size;
  if (count == 0)
    return {storage, type, shape, strides, 0};
  place += first - storage.address();
  return {storage.slice(place % size, storage.size() - place % size), type,
          shape, strides, int64_t(place / size)};
}

AnyArray AnyArray::reshape(Shape shape) const {
  Shape result = shape;
  const int64_t *unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) {
    int64_t &extent = result[unknown - shape.begin()] = 1;
    extent = count / std::max<int64_t>(result.elements(), 1);
  }
  if (result.elements() != count)
    refuse("cannot reshape ", extents.str(), " to ", shape.str());
  if (!isC)
    refuse("cannot reshape an array that is not C-contiguous");
  return {storage, elementType, result, result.strides(Layout::C), offset()};
}

/// Counts a negative `index` from the end.
static int64_t resolve(const char *what, int64_t index, int64_t size) {
  if (index < -size || index >= size)
    refuse(what, " ", index, " is out of range: there are ", size);
  return index < 0 ? index + size : index;
}

AnyArray AnyArray::slice(int axis, Slice range) const {
  axis = resolve("axis", axis, rank());
  if (range.step == 0)
    refuse("a slice's step cannot be 0");
  bool backward = range.step < 0;
  int64_t extent = extents[axis];
  int64_t low = backward ? -1 : 0, high = low + extent;
  auto clip = [&](int64_t index) {
    return std::clamp(index < 0 ? index + extent : index, low, high);
  };
  int64_t start = range.start ? clip(*range.start) : backward ? high : low;
  int64_t stop = range.stop ? clip(*range.stop) : backward ? low : high;

  Shape shape = extents, strides = steps;
  shape[axis] = 0;
  if (backward ? start > stop : start < stop)
    shape[axis] = (stop - start + (backward ? 1 : -1)) / range.step + 1;
  if (shape.elements() == 0)
    return {storage, elementType, shape, strides, 0};
  if (shape[axis] > 1)
    strides[axis] *= range.step;
  return {storage, elementType, shape, strides, offset() + start * steps[axis]};
}

static Shape without(Shape shape, int axis) {
  std::vector<int64_t> rest(shape.begin(), shape.end());
  rest.erase(rest.begin() + axis);
  return rest;
}

AnyArray AnyArray::select(int axis, int64_t index) const {
  axis = resolve("axis", axis, rank());
  index = resolve("index", index, extents[axis]);
  return {storage, elementType, without(extents, axis), without(steps, axis),
          count ? offset() + index * steps[axis] : 0};
}

AnyArray AnyArray::transpose() const {
  Shape order = extents;
  for (unsigned axis = 0; axis < rank(); ++axis)
    order[axis] = rank() - 1 - axis;
  return transpose(order);
}

AnyArray AnyArray::transpose(Shape order) const {
  Shape shape = order, strides = order;
  unsigned seen = 0;
  for (unsigned i = 0; i < order.rank(); ++i) {
    unsigned axis = resolve("axis", order[i], rank());
    seen |= 1u << axis;
    shape[i] = extents[axis];
    strides[i] = steps[axis];
  }
  if (order.rank() != rank() || seen != (1u << rank()) - 1)
    refuse(order.str(), " is not an order of ", rank(), " axes");
  return {storage, elementType, shape, strides, offset()};
}

AnyArray AnyArray::broadcastTo(Shape shape) const {
  Shape strides = shape;
  int added = int(shape.rank()) - int(rank());
  bool fits = added >= 0;
  for (int axis = 0; fits && axis < int(shape.rank()); ++axis) {
    bool repeats = axis < added || extents[axis - added] == 1;
    fits = repeats || extents[axis - added] == shape[axis];
    strides[axis] = repeats ? 0 : steps[axis - added];
  }
  if (!fits)
    refuse("cannot broadcast ", extents.str(), " to ", shape.str());
  return {storage, elementType, shape, strides, offset()};
}
