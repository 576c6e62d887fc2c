// The autotuner, which calls back into Python from its threads.

#include "Binding.h"

#include <nanobind/stl/map.h>

using namespace kdsl;
using namespace kdsl::python;

using Tunables = std::vector<std::pair<std::string, Integers>>;

/// The first candidate of each is the preferred one.
static std::vector<Tunable> toTunables(const Tunables &given) {
  std::vector<Tunable> tunables;
  for (const auto &[name, candidates] : given)
    tunables.push_back({name, candidates.at(0), candidates});
  return tunables;
}

/// Runs `search`, which gets a function that calls Python. An exception there
/// rejects a candidate, and Ctrl-C ends the search.
static TuningResult tuneWith(int budget, bool store,
                             std::optional<double> tolerance,
                             const auto &search) {
  auto callPython = [](const auto &call) {
    nb::gil_scoped_acquire held;
    try {
      return call();
    } catch (const nb::python_error &error) {
      throw Error(Error::Kind::Argument, nb::str(error.value()).c_str());
    }
  };
  TuningOptions options{
      .budget = budget, .store = store, .tolerance = tolerance};
  options.progress = [](const Trial &) {
    nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals())
      throw nb::python_error();
  };
  nb::gil_scoped_release released;
  return search(callPython, options);
}

void python::bindTuner(nb::module_ &m) {
  nb::class_<Trial>(m, "Trial")
      .def_ro("choices", &Trial::choices)
      .def_ro("milliseconds", &Trial::milliseconds, "None if it was rejected.")
      .def_ro("rejection", &Trial::rejection);
  nb::class_<TuningResult>(m, "TuningResult")
      .def_ro("preferred", &TuningResult::preferred)
      .def_ro("best", &TuningResult::best)
      .def_ro("trials", &TuningResult::trials);
  nb::class_<TuningSubject>(m, "TuningSubject")
      .def(nb::init<std::string, std::string, int64_t>());

  m.def("tuned_choices", [](const Device &device, const TuningSubject &subject,
                            const Tunables &tunables) {
    return tunedChoices(device, subject, toTunables(tunables));
  });
  m.def("tune_kernel", [](const Device &device, const TuningSubject &subject,
                          const Tunables &tunables, nb::handle configure,
                          nb::handle values, int budget, bool store,
                          std::optional<double> tolerance) {
    std::vector<Argument> arguments;
    for (nb::handle value : values)
      arguments.push_back(toArgument(value));
    return tuneWith(budget, store, tolerance,
                    [&](auto callPython, TuningOptions &options) {
                      auto ask = [&](const Choices &choices) {
                        return callPython([&] {
                          return nb::cast<std::pair<AnyKernel, LaunchConfig>>(
                              configure(choices));
                        });
                      };
                      options.sharedBytes = [&](const Choices &choices) {
                        return ask(choices).second.sharedBytes;
                      };
                      return tuneKernel(
                          device, subject, toTunables(tunables),
                          [&](const Choices &choices) {
                            auto [kernel, config] = ask(choices);
                            return KernelLaunch{std::get<Kernel>(kernel.kernel),
                                                config.grid, config.block};
                          },
                          arguments, options);
                    });
  });
  m.def("tune_plan", [](const Device &device,
                        const std::vector<AnyArray> &arrays,
                        nb::handle addSteps, int budget, bool store,
                        std::optional<double> tolerance) {
    return tuneWith(
        budget, store, tolerance, [&](auto callPython, TuningOptions &options) {
          return tunePlan(
              device, arrays,
              [&](PlanBuilder &builder) {
                callPython([&] {
                  addSteps(nb::cast(&builder, nb::rv_policy::reference));
                });
              },
              options);
        });
  });
}
