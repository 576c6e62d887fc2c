// Devices, streams and events.

#include "Binding.h"

#include <nanobind/stl/array.h>

#include <thread>

using namespace kdsl;
using namespace kdsl::python;

/// A driver's own wait cannot be interrupted, so this polls.
static void waitFor(const Event &event) {
  using namespace std::chrono;
  auto start = steady_clock::now();
  auto isDoneSoon = [&] {
    nb::gil_scoped_release released;
    for (auto end = steady_clock::now() + 20ms; !event.query();) {
      auto now = steady_clock::now();
      if (now > end)
        return false;
      if (now > start + 2ms)
        std::this_thread::sleep_for(50us);
    }
    return true;
  };
  while (!isDoneSoon())
    if (PyErr_CheckSignals())
      throw nb::python_error();
}

void python::waitFor(const Stream &stream) { ::waitFor(stream.record()); }

/// What kernels print goes to `sys.stdout`, and so into a notebook's cell.
static Device open(const std::string &name) {
  Device device = Device::open(name);
  device.setPrintOptions({.sink = [](std::string_view text) {
    nb::gil_scoped_acquire held;
    nb::print(
        nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace"),
        nb::str(""));
  }});
  return device;
}

template <auto Field>
static auto infoOf(const Device &device) {
  return device.info().*Field;
}

void python::bindDevices(nb::module_ &m) {
  nb::class_<Device> device(m, "Device",
                            "A GPU, the processor or the emulator.");
  nb::class_<Stream> stream(m, "Stream", "A queue of work on a device.");
  nb::class_<Event>(m, "Event", "A point in a stream's work.")
      .def("wait", [](const Event &self) { ::waitFor(self); })
      .def("query", &Event::query, withoutGil)
      .def("milliseconds_since", &Event::millisecondsSince, "start"_a,
           withoutGil);

  device
      .def(
          "__init__",
          [](Device *self, const std::string &name) {
            nb::gil_scoped_release released;
            new (self) Device(open(name));
          },
          "name"_a = "auto")
      .def_static(
          "names",
          [] {
            std::vector<std::string> names;
            for (const DeviceInfo &info : Device::list().present)
              names.push_back(info.id);
            return names;
          },
          withoutGil,
          "The devices that are present. The first is what 'auto' opens.")
      .def_prop_ro("id", infoOf<&DeviceInfo::id>)
      .def_prop_ro("name", infoOf<&DeviceInfo::name>)
      .def_prop_ro("target", infoOf<&DeviceInfo::target>)
      .def_prop_ro("memory_bytes", infoOf<&DeviceInfo::memoryBytes>)
      .def_prop_ro("compute_units", infoOf<&DeviceInfo::computeUnits>)
      .def_prop_ro("shared_bytes", infoOf<&DeviceInfo::sharedBytesPerGroup>)
      .def_prop_ro("max_group_size", infoOf<&DeviceInfo::maxItemsPerGroup>)
      .def_prop_ro("max_block", infoOf<&DeviceInfo::maxBlock>)
      .def_prop_ro("max_grid", infoOf<&DeviceInfo::maxGrid>)
      .def_prop_ro(
          "is_gpu",
          [](const Device &self) { return !self.info().driver.empty(); })
      .def_prop_ro("default_stream",
                   [](const Device &self) { return Stream(self); })
      .def("create_stream", &Device::createStream)
      .def(
          "wrap_stream",
          [](const Device &self, uintptr_t handle) {
            return wrapStream(self, reinterpret_cast<void *>(handle));
          },
          "handle"_a,
          "A hipStream_t or cudaStream_t, which stays the caller's.")
      .def("wait",
           [](const Device &self) {
             python::waitFor(self);
             nb::gil_scoped_release released;
             self.wait();
           })
      .def("set_pool_limit", &Device::setPoolLimit, "bytes"_a, withoutGil)
      .def(
          "set_check_options",
          [](const Device &self, bool negativeIndices) {
            self.setCheckOptions({negativeIndices});
          },
          nb::kw_only(), "negative_indices"_a = false)
      .def(
          "__eq__", [](const Device &a, const Device &b) { return a == b; },
          nb::is_operator(),
          nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__",
           [](const Device &self) {
             return std::hash<std::string>()(self.info().id) >> 1;
           })
      .def(
          "__repr__",
          [](const Device &self) { return "Device('" + self.info().id + "')"; })
      .def(
          "__reduce__",
          [](nb::handle self) {
            return nb::make_tuple(self.type(), nb::make_tuple(self.attr("id")));
          },
          nb::sig("def __reduce__(self) -> tuple[type, tuple[str]]"));

  stream.def(nb::init<const Stream &>())
      .def_prop_ro("device", &Stream::device)
      .def_prop_ro("is_wrapped", &Stream::isWrapped)
      .def_prop_ro("native_handle",
                   [](const Stream &self) {
                     return reinterpret_cast<uintptr_t>(nativeHandle(self));
                   })
      .def("wait", python::waitFor)
      .def("record", &Stream::record)
      .def("after", &Stream::after, "event"_a);
}
