#include "kdsl/Algorithms/Stats/Normalize.h"

#include "kdsl/Algorithms/Primitives/Reduce.h"
#include "kdsl/Algorithms/Primitives/Transpose.h"
#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Runs.h"

#include <bit>

using namespace kdsl;
using namespace kdsl::planning;
using enum ScalarKind;

namespace {
enum class Norm { Softmax, Layer, Rms };

/// A normalisation of each row of a matrix, as normalize.kdsl sees it.
struct Rows {
  /// Tells whether a group's registers can hold a row.
  bool addOneLaunch(PlanBuilder &builder) const;
  void addThreeLaunches(PlanBuilder &builder, const Axes &axes,
                        bool hasCenter) const;

  Input input;
  Output output;
  Coordinates coordinates;
  int64_t count, length;
  Type wide;
  Symbol norm;
  Operand settings;
};
} // namespace

bool Rows::addOneLaunch(PlanBuilder &builder) const {
  if (runsAcross(input, coordinates))
    return false;
  Tuning tuning = builder.tuning("normalize", input.arrays().front().element(),
                                 count * length);
  int64_t width =
      std::min(widestRun(builder, input, coordinates[1]), length & -length);
  int64_t mostPerItem = (isCpu(builder) ? 32 : 128) / int64_t(wide.size());
  int64_t perItem = powerOfTwo(
      tuning.choose("items", isNvidia(builder.device().info()) ? 32 : 16,
                    {8, 16, 32}),
      mostPerItem);
  int64_t largest = fitGroupSize(
      builder,
      isNvidia(builder.device().info()) || isCpu(builder) ? 1024 : 512);
  int64_t items = std::min<int64_t>(
      std::bit_ceil(uint64_t(ceilDiv(length, std::max(perItem, width)))),
      largest);
  // Loads are coalesced only if enough lanes take a row.
  items = std::max(items,
                   powerOfTwo(length / width, std::min<int64_t>(largest, 32)));
  int64_t vectors = ceilDiv(length, items * width);
  if (vectors * width > mostPerItem)
    return false;
  int64_t groupSize = items > 32 ? items : fitGroupSize(builder, 256);
  Symbol config = Symbol::library("stats.normalize", "Config")
                      .with({{"group_size", groupSize},
                             {"items_per_row", items},
                             {"vectors_per_item", vectors},
                             {"vector_width", width}});
  Accessor source = input.reader(coordinates),
           sink = output.writer(coordinates, wide);
  Symbol kernel = Symbol::library("stats.normalize", "make_normalize")(
      source.function, sink.function, norm, config);
  forEachGrid(builder, ceilDiv(count, groupSize / items),
              [&](int64_t first, int64_t grid) {
                builder.launch(kernel, grid, groupSize,
                               {source.argument, sink.argument, first, count,
                                length, settings});
              });
  return true;
}

void Rows::addThreeLaunches(PlanBuilder &builder, const Axes &axes,
                            bool hasCenter) const {
  auto part = [&](int index) {
    return Symbol::library("stats.normalize", "part_of")(norm, index);
  };
  Shape kept = input.shape();
  for (unsigned axis : coordinates[1])
    kept[axis] = 1;
  Extra center = 0.0f;
  if (hasCenter) {
    AnyArray centers = builder.temporary(wide, kept);
    planReduce(builder, input, centers, Operation(part(0), part(1)), axes);
    center = centers;
  }
  AnyArray totals = builder.temporary(wide, kept);
  planReduce(builder, input.then({part(2), {center, settings}}), totals,
             Operation::add(), axes);
  planCopy(builder, input.then({part(3), {center, totals, settings}}), output);
}

static Type resultType(const Type &values) {
  if (!values.isScalar() || isComplex(values.scalar()))
    rt::refuse("softmax and the norms take real numbers, not ", values.str());
  return isFloat(values.scalar()) ? values : Float64;
}

static void planNorm(PlanBuilder &builder, const Input &input,
                     const Output &output, Norm norm,
                     const NormOptions &options) {
  const Shape &shape = input.shape();
  requireShape("the output of the normalisation", output.shape(), shape);
  if (!(options.epsilon >= 0))
    rt::refuse("epsilon must not be negative or NaN");
  Type type = resultType(input.type()),
       wide = type == Float64 ? Float64 : Float32;
  Output sink = output.after(Transform::cast(type));
  if (options.bias)
    sink = sink.after({Symbol::library("operations", "add"), {*options.bias}});
  if (options.weight)
    sink = sink.after(Transform::scale(*options.weight));
  requireNoOverlap(builder, "a normalisation", {input}, sink, InPlace::Yes);
  Coordinates coordinates = options.axes.split(shape.rank());
  sortByStride(input, coordinates[0]);
  sortByStride(input, coordinates[1]);
  sink.writer(coordinates, wide);
  if (shape.elements() == 0)
    return;

  int64_t length = extentsOf(shape, coordinates[1]).elements();
  auto number = [&](double value) {
    return wide == Float64 ? Operand(value) : Operand(float(value));
  };
  const char *name = norm == Norm::Softmax ? "softmax"
                     : norm == Norm::Layer ? "layer_norm"
                                           : "rms_norm";
  Rows rows = {input.then(Transform::cast(wide)),
               sink,
               coordinates,
               shape.elements() / length,
               length,
               wide,
               Symbol::library("stats.normalize", name)(wide, type.size() < 4),
               Operand::tuple({number(1.0 / length), number(options.epsilon)})};
  builder.addTuned([&] {
    if (!rows.addOneLaunch(builder))
      rows.addThreeLaunches(builder, options.axes, norm != Norm::Rms);
  });
}

void kdsl::planSoftmax(PlanBuilder &builder, const Input &input,
                       const Output &output, const Axes &axes) {
  planNorm(builder, input, output, Norm::Softmax, {axes});
}

void kdsl::planLayerNorm(PlanBuilder &builder, const Input &input,
                         const Output &output, const NormOptions &options) {
  planNorm(builder, input, output, Norm::Layer, options);
}

void kdsl::planRmsNorm(PlanBuilder &builder, const Input &input,
                       const Output &output, const NormOptions &options) {
  planNorm(builder, input, output, Norm::Rms, options);
}

namespace kdsl {
static void addFields(Call &call, NormOptions &options) {
  auto &[axes, epsilon, weight, bias] = options;
  call.addAll(axes, epsilon, weight, bias);
}
} // namespace kdsl

static AnyArray normalize(const Input &input, Norm norm,
                          const NormOptions &options,
                          const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const Input &input, Norm norm,
                     const NormOptions &options) {
    planNorm(builder, input,
             builder.result(resultType(input.type()), input.shape()), norm,
             options);
  };
  return callForResult(stream, addSteps, input, norm, options);
}

AnyArray kdsl::softmax(const Input &input, const Axes &axes,
                       const OptionalStream &stream) {
  return normalize(input, Norm::Softmax, {axes}, stream);
}

AnyArray kdsl::layerNorm(const Input &input, const NormOptions &options,
                         const OptionalStream &stream) {
  return normalize(input, Norm::Layer, options, stream);
}

AnyArray kdsl::rmsNorm(const Input &input, const NormOptions &options,
                       const OptionalStream &stream) {
  return normalize(input, Norm::Rms, options, stream);
}
