// Modules and kernels, and the launch that needs no Python code.

#include "Binding.h"

using namespace kdsl;
using namespace kdsl::python;

static nb::handle intern(const char *text) {
  return PyUnicode_InternFromString(text);
}

/// Gives Python the warnings that it has not seen.
static void passWarnings(AnyKernel &kernel,
                         const std::vector<Diagnostic> &all) {
  while (kernel.warned < all.size())
    nb::module_::import_("kdsl._errors")
        .attr("warn")(Diagnostic(all[kernel.warned++]));
}

static void launchWith(AnyKernel &kernel, const Device &device,
                       const auto &launch) {
  passWarnings(kernel, runOn(device, [&] {
                 launch();
                 return kernel.module ? kernel.module->warnings()
                                      : std::vector<Diagnostic>();
               }));
}

/// Whether all that a kernel has captured is as it was. See `_capture.py`.
static bool guardsHold(nb::handle guards) {
  for (nb::handle guard : nb::borrow<nb::tuple>(guards)) {
    if (!PyTuple_CheckExact(guard.ptr())) {
      if (!nb::cast<bool>(guard()))
        return false;
      continue;
    }
    auto part = [&](int i) { return PyTuple_GetItem(guard.ptr(), i); };
    PyObject *now = PyDict_CheckExact(part(0))
                        ? PyDict_GetItem(part(0), part(1))
                        : nb::getattr(part(0), part(1), nb::handle()).ptr();
    // The guard keeps its value alive, so nothing else has that address.
    if ((now ? now : Py_Ellipsis) != part(2))
      return false;
  }
  return true;
}

static bool readSizes(nb::handle object, Dim3 &sizes) {
  if (PyLong_CheckExact(object.ptr()))
    return nb::try_cast(object, sizes.sizes[0]);
  if (!PyTuple_CheckExact(object.ptr()))
    return false;
  auto items = nb::borrow<nb::tuple>(object);
  sizes.rank = items.size();
  for (unsigned d = 0; d < sizes.rank; ++d)
    if (d == 3 || !nb::try_cast(items[d], sizes.sizes[d], /*convert=*/false))
      return false;
  return sizes.rank > 0;
}

static bool readConfig(nb::handle object, LaunchConfig &config) {
  if (!PyTuple_CheckExact(object.ptr()))
    return false;
  auto parts = nb::borrow<nb::tuple>(object);
  size_t count = parts.size();
  if (count < 2 || count > 4 || !readSizes(parts[0], config.grid) ||
      !readSizes(parts[1], config.block) ||
      (count == 4 &&
       !nb::try_cast(parts[3], config.sharedBytes, /*convert=*/false)))
    return false;
  if (count == 2 || parts[2].is_none())
    return true;
  if (int zero; nb::try_cast(parts[2], zero, /*convert=*/false))
    return zero == 0;
  if (!nb::isinstance<Stream>(parts[2]))
    return false;
  config.stream = nb::cast<const Stream &>(parts[2]);
  return true;
}

namespace {
/// The default device, if that uses the host's memory.
class HostDevice {
public:
  static HostDevice &get() {
    static auto *host = new HostDevice;
    return *host;
  }

  void set(std::optional<Device> chosen) {
    device = std::move(chosen);
    variable = readVariable();
  }
  const Device *current() const {
    return device && variable == readVariable() ? &*device : nullptr;
  }

private:
  static std::string_view readVariable() {
    const char *text = std::getenv("KDSL_DEVICE");
    return text ? text : "";
  }

  std::optional<Device> device;
  std::string variable;
};
} // namespace

/// Takes numbers, and arrays of numbers that need no copy. False if
/// there is anything else, and then nothing was queued.
static bool launchDirectly(AnyKernel &kernel, nb::handle shape,
                           const nb::args &arguments) {
  constexpr size_t mostArguments = 32;
  const auto *compiled = std::get_if<Kernel>(&kernel.kernel);
  LaunchConfig config{1, 1};
  if (!compiled || arguments.size() > mostArguments ||
      !readConfig(shape, config))
    return false;
  std::array<detail::Slot, mostArguments> slots;
  std::vector<AnyArray> borrowed;
  const AnyArray *first = nullptr;
  void *foreignStream = nullptr;
  bool hasOwnArray = false;
  for (detail::Slot *slot = slots.data(); nb::handle argument : arguments) {
    if (nb::isinstance<AnyArray>(argument)) {
      *slot = detail::makeSlots(nb::cast<const AnyArray &>(argument))[0];
      if (!slot->array->element().isScalar() ||
          slot->array->buffer().isPlaceholder())
        return false;
      hasOwnArray = true;
    } else if (!readScalar(argument, *slot)) {
      std::optional<AnyArray> array;
      if (auto tensor = borrowTensor(argument))
        std::tie(array, foreignStream) = *std::move(tensor);
      else if (const Device *host = HostDevice::get().current())
        array = borrowHostArray(argument, *host);
      if (!array)
        return false;
      borrowed.reserve(arguments.size());
      *slot = detail::makeSlots(borrowed.emplace_back(*std::move(array)))[0];
    }
    if (!first && slot->kind == Type::Kind::Array)
      first = slot->array;
    ++slot;
  }
  if (!first)
    return false;
  Device device = first->device();
  if (foreignStream && !config.stream)
    config.stream = wrapStream(device, foreignStream);
  // `_placement.py` orders streams that know nothing of each other.
  if (config.stream &&
      (config.stream->isWrapped() ? hasOwnArray : foreignStream != nullptr))
    return false;
  try {
    launchWith(kernel, device, [&] {
      compiled->launchSlots(config, {slots.data(), arguments.size()});
    });
  } catch (const Error &error) {
    // Python may yet fill in defaults, or convert a number.
    if (error.kind() == Error::Kind::Argument)
      return false;
    throw;
  }
  return true;
}

/// `owner._ready` is None, or a kernel with its guards.
static void launch(nb::handle owner, nb::handle shape,
                   const nb::args &arguments) {
  static const nb::handle readyName = intern("_ready"),
                          launchName = intern("_launch");
  nb::object ready = nb::getattr(owner, readyName);
  if (ready.is_none() || !guardsHold(PyTuple_GetItem(ready.ptr(), 1)) ||
      !launchDirectly(
          nb::cast<AnyKernel &>(nb::handle(PyTuple_GetItem(ready.ptr(), 0))),
          shape, arguments))
    owner.attr(launchName)(shape, arguments);
}

static std::vector<Argument> toArguments(nb::handle values) {
  std::vector<Argument> arguments;
  for (nb::handle value : values)
    arguments.push_back(toArgument(value));
  return arguments;
}

static std::vector<Type> toTypes(nb::handle specs) {
  std::vector<Type> types;
  for (nb::handle spec : specs)
    types.push_back(toType(spec));
  return types;
}

static const Kernel &sourceOf(const AnyKernel &self) {
  if (const auto *kernel = std::get_if<Kernel>(&self.kernel))
    return *kernel;
  throw Error(Error::Kind::Argument,
              "this needs a kernel's source, and a bundle has none");
}

/// Appends, for each array in `type`, whether the kernel may write to it.
static void listWritten(const KernelImage::Parameter &parameter,
                        const Type &type, unsigned &count,
                        std::vector<bool> &written) {
  if (type.isArray())
    written.push_back(parameter.writes(count++));
  else if (!type.isScalar())
    for (const Type &member : type.members())
      listWritten(parameter, member, count, written);
}

static std::vector<bool> writtenArrays(const AnyKernel &self,
                                       const LaunchConfig &config,
                                       nb::handle values) {
  std::vector<Argument> arguments = toArguments(values);
  nb::gil_scoped_release released;
  std::vector<bool> written;
  for (const auto &parameter :
       sourceOf(self).prepare(config, arguments).parameters) {
    unsigned count = 0;
    listWritten(parameter, parameter.type, count, written);
  }
  return written;
}

static void bindModule(nb::module_ &m) {
  using Definitions = std::vector<std::pair<std::string, std::string>>;
  nb::class_<Module>(m, "Module")
      .def_static(
          "empty",
          [](std::optional<bool> boundsChecks, bool debugInfo) {
            return Module::fromString(
                "", {.debugInfo = debugInfo, .boundsChecks = boundsChecks});
          },
          "bounds_checks"_a = nb::none(), "debug_info"_a = false, withoutGil)
      .def_static(
          "from_file",
          [](const std::string &path, std::vector<std::string> include,
             Definitions definitions, std::optional<bool> boundsChecks) {
            return Module::fromFile(path,
                                    {.includeDirectories = std::move(include),
                                     .definitions = std::move(definitions),
                                     .boundsChecks = boundsChecks});
          },
          "path"_a, "include"_a, "definitions"_a, "bounds_checks"_a.none(),
          withoutGil)
      .def(
          "kernel_names",
          [](const Module &self) {
            std::vector<std::string> names;
            for (const Kernel &kernel : self.kernels())
              names.push_back(kernel.name());
            return names;
          },
          withoutGil)
      .def(
          "kernel",
          [](const Module &self, const std::string &name) {
            return AnyKernel{self.kernel(name), self};
          },
          withoutGil)
      .def(
          "kernel_of",
          [](const Module &self, const Constant &constant) {
            return AnyKernel{self.kernelOf(constant), self};
          },
          withoutGil)
      .def(
          "instantiate",
          [](const Module &self, const std::string &factory,
             const std::vector<Constant> &arguments) {
            return AnyKernel{self.instantiate(factory, arguments), self};
          },
          withoutGil)
      .def("parse_signature", [](const Module &self, const std::string &text) {
        std::vector<nb::object> specs;
        for (const Type &type : self.parseSignature(text))
          specs.push_back(fromType(type));
        return specs;
      });
}

void python::bindKernels(nb::module_ &m) {
  nb::class_<LaunchConfig>(m, "LaunchConfig")
      .def("__init__",
           [](LaunchConfig *self, const Integers &grid, const Integers &block,
              const Stream &stream, uint64_t sharedBytes) {
             new (self)
                 LaunchConfig{toDim3(grid), toDim3(block), stream, sharedBytes};
           });
  nb::enum_<Stage>(m, "Stage")
      .value("KDSL", Stage::Kdsl)
      .value("GPU", Stage::Gpu)
      .value("LLVM", Stage::LLVM)
      .value("ASM", Stage::Assembly);
  nb::class_<Resources>(
      m, "Resources",
      "What a kernel takes from its device. None where that is not known.")
      .def_ro("vector_registers", &Resources::vectorRegisters)
      .def_ro("shared_bytes", &Resources::sharedBytes)
      .def_ro("scratch_bytes", &Resources::scratchBytes)
      .def("__str__", &Resources::describe);

  nb::class_<AnyKernel>(m, "Kernel")
      .def_static(
          "from_bundle",
          [](const nb::bytes &bytes) {
            return AnyKernel{PrecompiledKernel(KernelBundle::parse(
                {static_cast<const std::byte *>(bytes.data()), bytes.size()}))};
          })
      .def_prop_ro(
          "has_source",
          [](const AnyKernel &self) { return self.module.has_value(); })
      .def_prop_ro(
          "name",
          [](const AnyKernel &self) {
            const auto *bundled = std::get_if<PrecompiledKernel>(&self.kernel);
            return bundled ? bundled->bundle().name : sourceOf(self).name();
          })
      .def("group_size",
           [](const AnyKernel &self) {
             return std::visit(
                 [](const auto &kernel) {
                   return kernel.forall(1).shape().block.sizes[0];
                 },
                 self.kernel);
           })
      .def(
          "launch",
          [](AnyKernel &self, const LaunchConfig &config, nb::handle values) {
            std::vector<Argument> arguments = toArguments(values);
            launchWith(self, config.stream->device(), [&] {
              std::visit(
                  [&](const auto &kernel) { kernel.launch(config, arguments); },
                  self.kernel);
            });
          })
      .def("written", writtenArrays)
      .def("max_groups",
           [](const AnyKernel &self, const LaunchConfig &config,
              nb::handle values) {
             std::vector<Argument> arguments = toArguments(values);
             nb::gil_scoped_release released;
             return sourceOf(self).maxGroups(config, arguments);
           })
      .def("emit",
           [](const AnyKernel &self, Stage stage, const std::string &target,
              nb::handle specs) {
             std::vector<Type> types = toTypes(specs);
             nb::gil_scoped_release released;
             return sourceOf(self).emit(stage, target, types);
           })
      .def("resources", [](const AnyKernel &self, const std::string &target,
                           nb::handle specs) {
        std::vector<Type> types = toTypes(specs);
        nb::gil_scoped_release released;
        return sourceOf(self).resources(target, types);
      });
  bindModule(m);
  m.def(
      "set_host_device",
      [](std::optional<Device> device) {
        HostDevice::get().set(std::move(device));
      },
      "device"_a.none());
  m.def("launch", launch, "owner"_a, "shape"_a.none(), "arguments"_a,
        nb::sig("def launch(owner: object, shape: object, /, *arguments: "
                "object) -> None"));
}
