#include "kdsl/Plan/Internal/Planning.h"

#include "kdsl/Plan/Internal/Overlap.h"
#include "kdsl/Runtime/Chip.h"

#include <bit>

using namespace kdsl;

Coordinates Axes::split(unsigned rank) const {
  Coordinates result(2);
  std::vector<unsigned> &others = result[0], &own = result[1];
  auto isOwn = [&](unsigned axis) { return std::ranges::count(own, axis); };
  for (int64_t axis : chosen.value_or(Shape())) {
    if (axis < -int64_t(rank) || axis >= rank)
      rt::refuse("axis ", axis, " is out of range: there are ", rank);
    if (isOwn((axis + rank) % rank))
      rt::refuse("the axes ", chosen->str(), " name one axis twice");
    own.push_back((axis + rank) % rank);
  }
  for (unsigned axis = 0; axis < rank; ++axis)
    if (!isOwn(axis))
      (chosen ? others : own).push_back(axis);
  return result;
}

Shape planning::extentsOf(const Shape &shape,
                          const std::vector<unsigned> &axes) {
  std::vector<int64_t> extents;
  for (unsigned axis : axes)
    extents.push_back(shape[axis]);
  return extents;
}

void planning::requireShape(std::string_view what, const Shape &shape,
                            const Shape &expected) {
  if (shape != expected)
    rt::refuse(what, " must have the shape ", expected.str(), ", not ",
               shape.str());
}

void planning::requireNoOverlap(PlanBuilder &builder, const char *algorithm,
                                const std::vector<Input> &inputs,
                                const Output &output, InPlace inPlace) {
  using enum Extra::Kind;
  std::span written = output.arrays();
  for (size_t i = 0; i < written.size(); ++i) {
    auto require = [&](std::span<const AnyArray> arrays, bool mayCoincide,
                       std::string_view what) {
      for (const AnyArray &array : arrays)
        builder.checkPlacement(
            written[i], array, [=, target = written[i]](int64_t distance) {
              bool coincide = distance == 0 && stepAlike(target, array);
              if (!(mayCoincide && coincide) &&
                  overlap(target, array, distance))
                rt::refuse("the output of ", algorithm, " overlaps ", what,
                           mayCoincide ? ", but not element for element" : "",
                           "; use a separate array");
            });
    };
    require(written.first(i), false, "another of its outputs");
    std::string_view extra = "an array that a transformation reads";
    require(output.extraArrays(Element), true, extra);
    require(output.extraArrays(Whole), false, extra);
    for (const Input &input : inputs) {
      require(input.arrays(), bool(inPlace), "its input");
      require(input.extraArrays(Element), bool(inPlace), extra);
      require(input.extraArrays(Whole), false, extra);
    }
  }
}

bool planning::isNvidia(const DeviceInfo &device) {
  std::optional<Chip> chip = Chip::find(device.target);
  return chip && chip->vendor == Chip::Vendor::NVIDIA;
}

bool planning::isCpu(const PlanBuilder &builder) {
  return builder.device().info().target == "cpu";
}

bool planning::wantsCpuKernels(const PlanBuilder &builder) {
  const DeviceInfo &device = builder.device().info();
  if (!isCpu(builder) || builder.limits().groupSize < cpuLanes ||
      uint64_t(builder.limits().sharedBytes) < device.sharedBytesPerGroup)
    return false;
  return !device.checks ||
         builder.tuning("cpu", ScalarKind::Bool, 1).choose("kernels", 0, {1});
}

int64_t
planning::fitGroupSize(const PlanBuilder &builder, int64_t preferred,
                       const std::function<int64_t(int64_t)> &sharedBytes) {
  const Limits &limits = builder.limits();
  int64_t size = std::bit_floor(
      uint64_t(std::clamp<int64_t>(preferred, 1, limits.groupSize)));
  while (size > 1 && sharedBytes(size) > limits.sharedBytes)
    size /= 2;
  if (sharedBytes(size) > limits.sharedBytes)
    rt::fail(Error::Kind::Launch, "even the smallest group needs ",
             sharedBytes(size), " bytes of shared memory; the limit on ",
             builder.device().info().id, " is ", limits.sharedBytes);
  return size;
}

void planning::runOnce(const Device &device, const OptionalStream &stream,
                       const std::function<void(PlanBuilder &)> &addSteps) {
  PlanBuilder builder(device);
  addSteps(builder);
  builder.build().run({}, stream);
}

/// Axes that repeat an element, or have only one, count as the slowest.
static int64_t distanceAlong(const Chain &chain, unsigned axis) {
  int64_t stride = std::abs(chain.arrays().front().strides()[axis]);
  return stride && chain.shape()[axis] > 1 ? stride : INT64_MAX;
}

void planning::sortByStride(const Chain &chain, std::vector<unsigned> &axes) {
  std::ranges::sort(axes, {}, [&](unsigned axis) {
    return std::pair(-distanceAlong(chain, axis), axis);
  });
}

bool planning::runsAcross(const Chain &chain, const Coordinates &coordinates) {
  auto step = [&](const std::vector<unsigned> &axes) {
    for (unsigned axis : std::views::reverse(axes))
      if (chain.shape()[axis] > 1)
        return distanceAlong(chain, axis);
    return INT64_MAX;
  };
  return step(coordinates[0]) < step(coordinates[1]);
}
