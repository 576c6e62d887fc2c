#include "kdsl/Plan/Internal/Map.h"

#include "kdsl/Plan/Internal/Overlap.h"

using namespace kdsl;

void planning::addLoop(PlanBuilder &builder, const Symbol &kernel,
                       int64_t count, std::vector<Operand> arguments) {
  int64_t groupSize = fitGroupSize(builder, 256);
  // Groups that each take several turns start less often.
  int64_t enough = 64 * int64_t(builder.device().info().computeUnits);
  builder.launch(kernel,
                 gridFor(builder, std::min(ceilDiv(count, groupSize), enough)),
                 groupSize, std::move(arguments));
}

void planning::addMap(PlanBuilder &builder, const Accessor &source,
                      const Accessor &sink, int64_t rows, int64_t length) {
  addLoop(builder,
          Symbol::library("primitives.map", "make_map")(
              source.function, sink.function, counterFor(rows * length)),
          rows * length, {source.argument, sink.argument, rows, length});
}

void planning::requireSeparate(PlanBuilder &builder, const char *algorithm,
                               const std::vector<Input> &inputs,
                               const std::vector<Output> &outputs) {
  std::vector<AnyArray> earlier;
  for (const Output &output : outputs) {
    requireNoOverlap(builder, algorithm, inputs, output);
    for (const AnyArray &array : output.arrays())
      for (const AnyArray &other : earlier)
        builder.checkPlacement(array, other, [=](int64_t distance) {
          if (overlap(array, other, distance))
            rt::refuse("two outputs of ", algorithm, " overlap");
        });
    std::ranges::copy(output.arrays(), std::back_inserter(earlier));
  }
}
