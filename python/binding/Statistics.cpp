// Softmax, the norms and random numbers.

#include "Library.h"

using namespace kdsl;
using namespace kdsl::python;

/// The weight and the bias are inputs in Python, and options in C++.
template <auto Call, auto AddSteps>
static void defineNorm(nb::module_ &m, const char *name, const char *planName) {
  using Optional = std::optional<AnyArray>;
  defineCall(
      m, name,
      +[](const Input &x, const Optional &weight, const Optional &bias,
          const OptionalAxes &axes, double epsilon, const Stream &stream) {
        return Call(x, {toAxes(axes), epsilon, weight, bias}, stream);
      });
  m.def(
      planName,
      [](PlanBuilder &builder, const Input &x, const Optional &weight,
         const Optional &bias, const Output &out, const OptionalAxes &axes,
         double epsilon) {
        AddSteps(builder, x, out, {toAxes(axes), epsilon, weight, bias});
      },
      withoutGil);
}

void python::bindStatistics(nb::module_ &m) {
  defineCall(
      m, "softmax",
      +[](const Input &x, const OptionalAxes &axes, const Stream &stream) {
        return softmax(x, toAxes(axes), stream);
      });
  m.def(
      "plan_softmax",
      [](PlanBuilder &builder, const Input &x, const Output &out,
         const OptionalAxes &axes) {
        planSoftmax(builder, x, out, toAxes(axes));
      },
      withoutGil);
  defineNorm<layerNorm, planLayerNorm>(m, "layer_norm", "plan_layer_norm");
  defineNorm<rmsNorm, planRmsNorm>(m, "rms_norm", "plan_rms_norm");

  nb::class_<Distribution>(m, "Distribution")
      .def_static("uniform", Distribution::uniform)
      .def_static("normal", Distribution::normal)
      .def_static("integers", Distribution::integers);
  defineCall(
      m, "fill_random",
      +[](const Output &out, const Distribution &distribution, uint64_t seed,
          const Stream &stream) {
        fillRandom(out, distribution, seed, stream);
      });
  m.def("plan_fill_random",
        [](PlanBuilder &builder, const Output &out,
           const Distribution &distribution, nb::handle seed) {
          planFillRandom(builder, out, distribution, toOperand(seed));
        });
}
