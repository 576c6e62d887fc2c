// Plans, and the transformations that algorithms take.

#include "Binding.h"

#include <nanobind/stl/map.h>

using namespace kdsl;
using namespace kdsl::python;

static std::vector<Operand> toOperands(nb::handle values) {
  std::vector<Operand> operands;
  for (nb::handle value : values)
    operands.push_back(toOperand(value));
  return operands;
}

static void bindTransforms(nb::module_ &m) {
  nb::class_<Extra>(m, "Extra")
      .def(nb::init<const AnyArray &>())
      .def_static(
          "whole", [](nb::handle value) { return Extra(toOperand(value)); },
          "value"_a.none())
      .def_static("index", Extra::index);
  nb::class_<Input>(m, "Input")
      .def(nb::init<const AnyArray &>())
      .def_static("zip", Input::zip)
      .def("then",
           [](const Input &self, const Constant &function,
              std::vector<Extra> extras) {
             return self.then({function, std::move(extras)});
           })
      .def_prop_ro("shape", [](const Input &self) {
        return Integers(self.shape().begin(), self.shape().end());
      });
  nb::class_<Output>(m, "Output")
      .def_static("unzip", Output::unzip)
      .def("after", [](const Output &self, const Constant &function,
                       std::vector<Extra> extras) {
        return self.after({function, std::move(extras)});
      });
  nb::class_<Operation>(m, "Operation")
      .def(nb::init<Constant, Constant>())
      .def_static("sum", Operation::sum)
      .def_static("add", Operation::add)
      .def_static("min", Operation::min)
      .def_static("max", Operation::max)
      .def_static("argmin", Operation::argmin)
      .def_static("argmax", Operation::argmax);
}

void python::bindPlans(nb::module_ &m) {
  bindTransforms(m);
  nb::class_<Operand> scalar(
      m, "Scalar", "Stands for a number that each run of a plan is given.");
  nb::class_<Plan>(m, "Plan")
      .def_prop_ro("temporary_bytes", &Plan::temporaryBytes)
      .def("run",
           [](const Plan &self, nb::handle values, const Stream &stream) {
             std::vector<Operand> arguments = toOperands(values);
             runOn(stream.device(), [&] { self.run(arguments, stream); });
           });
  nb::class_<PlanBuilder>(m, "PlanBuilder")
      .def("__init__",
           [](PlanBuilder *self, const Device &device, Choices choices) {
             new (self) PlanBuilder(device, {}, std::move(choices));
           })
      .def_prop_ro("device",
                   [](const PlanBuilder &self) { return self.device(); })
      .def("parameter",
           [](PlanBuilder &self, std::string name, nb::handle spec,
              const Integers &shape) {
             return self.parameter(std::move(name), toType(spec), shape);
           })
      .def("parameter_like",
           [](PlanBuilder &self, std::string name, const AnyArray &like) {
             return self.parameter(std::move(name), like);
           })
      .def("scalar",
           [](PlanBuilder &self, std::string name, nb::handle spec) {
             return self.scalar(std::move(name), toType(spec).scalar());
           })
      .def("temporary",
           [](PlanBuilder &self, nb::handle spec, const Integers &shape) {
             return self.temporary(toType(spec), shape);
           })
      .def("launch",
           [](PlanBuilder &self, const AnyKernel &kernel,
              const LaunchConfig &config, nb::handle values) {
             if (!kernel.module)
               throw Error(Error::Kind::Argument,
                           "a plan cannot hold a bundle's kernel");
             self.launch(std::get<Kernel>(kernel.kernel), config.grid,
                         config.block, toOperands(values), config.sharedBytes);
           })
      .def("build", &PlanBuilder::build, withoutGil);
}
