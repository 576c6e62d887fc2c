// Arrays in a device's memory, and the memory of Python's objects.

#include "Binding.h"

#include <mutex>

using namespace kdsl;
using namespace kdsl::python;

namespace {
/// Objects whose last user has gone, on whatever thread. To take the GIL there
/// could deadlock with a thread that holds it and waits for the device.
struct Dropped {
  static Dropped &get() {
    static auto *dropped = new Dropped;
    return *dropped;
  }

  void add(PyObject *object) {
    std::scoped_lock lock(mutex);
    objects.push_back(object);
    if (!isScheduled && nb::is_alive())
      isScheduled = !Py_AddPendingCall(
          [](void *) { return get().release(), 0; }, nullptr);
  }

  void release() {
    std::unique_lock lock(mutex);
    std::vector<PyObject *> taken = std::exchange(objects, {});
    isScheduled = false;
    lock.unlock();
    for (PyObject *object : taken)
      Py_DecRef(object);
  }

  std::mutex mutex;
  std::vector<PyObject *> objects;
  bool isScheduled = false;
};
} // namespace

Owner python::keepAlive(nb::object object) {
  // Only the main thread makes pending calls, and it may be blocked.
  Dropped::get().release();
  return {object.release().ptr(),
          [](PyObject *kept) { Dropped::get().add(kept); }};
}

static std::span<std::byte> bytesAt(uintptr_t address, const AnyArray &array) {
  return {reinterpret_cast<std::byte *>(address),
          array.size() * array.element().size()};
}

/// `strides` and `offset` count bytes, and the strides are whole elements.
static AnyArray viewOf(const AnyArray &array, nb::handle spec,
                       const Integers &shape, Integers strides, size_t offset) {
  Type element = toType(spec);
  size_t size = element.size();
  for (int64_t &stride : strides)
    stride /= int64_t(size);
  const Buffer &buffer = array.buffer();
  size_t skipped = std::min(offset % size, buffer.size());
  return {buffer.slice(skipped, buffer.size() - skipped), element, shape,
          strides, int64_t(offset / size)};
}

static nb::tuple toTuple(const Shape &shape, int64_t unit) {
  nb::list items;
  for (int64_t each : shape)
    items.append(each * unit);
  return nb::tuple(items);
}

void python::bindArrays(nb::module_ &m) {
  using Extents = nb::typed<nb::tuple, int, nb::ellipsis>;
  nb::class_<AnyArray>(m, "Array")
      .def(nb::init<const AnyArray &>())
      .def_prop_ro("device", &AnyArray::device)
      .def_prop_ro("shape",
                   [](const AnyArray &self) {
                     return Extents(toTuple(self.shape(), 1));
                   })
      .def_prop_ro(
          "strides",
          [](const AnyArray &self) {
            return Extents(
                toTuple(self.strides(), int64_t(self.element().size())));
          },
          "In bytes.")
      .def_prop_ro("ndim", &AnyArray::rank)
      .def_prop_ro("size", &AnyArray::size)
      .def_prop_ro("readonly", &AnyArray::isReadOnly)
      .def_prop_ro("_spec",
                   [](const AnyArray &self) { return fromType(self.type()); })
      .def_prop_ro("_offset",
                   [](const AnyArray &self) {
                     return self.address() - self.buffer().address();
                   })
      .def_prop_ro("_buffer_size",
                   [](const AnyArray &self) { return self.buffer().size(); })
      .def(
          "_pointer",
          [](const AnyArray &self) {
            return reinterpret_cast<uintptr_t>(nativePointer(self));
          },
          withoutGil)
      .def("_view", viewOf)
      .def("_read_only", &AnyArray::readOnly)
      .def("_read",
           [](const AnyArray &self, uintptr_t to, const Stream &stream) {
             waitFor(stream);
             nb::gil_scoped_release released;
             self.readBytes(bytesAt(to, self), stream);
           })
      .def(
          "_write",
          [](const AnyArray &self, uintptr_t from, const Stream &stream) {
            self.writeBytes(bytesAt(from, self), stream);
          },
          withoutGil)
      .def(
          "_clear",
          [](const AnyArray &self, const Stream &stream) {
            self.buffer().fill(0, stream);
          },
          withoutGil)
      .def("_copy_from", [](const AnyArray &self, const AnyArray &from,
                            const Stream &stream) {
        runOn(self.device(), [&] { self.copyFrom(from, stream); });
      });

  m.def("empty", [](const Device &device, nb::handle spec,
                    const Integers &shape, bool isFortran) {
    Type element = toType(spec);
    nb::gil_scoped_release released;
    return device.empty(element, shape,
                        isFortran ? Layout::Fortran : Layout::C);
  });
  m.def(
      "wrap",
      [](const Device &device, uintptr_t first, nb::handle spec,
         const Integers &shape, const Integers &strides, nb::object owner) {
        return wrapArray(device, reinterpret_cast<void *>(first), toType(spec),
                         shape, Shape(strides), keepAlive(std::move(owner)));
      },
      "device"_a, "first"_a, "spec"_a, "shape"_a, "strides"_a,
      "owner"_a.none());
  m.def("pinned", [](const Device &device, size_t bytes) {
    using Memory = std::shared_ptr<void>;
    auto memory = std::make_unique<Memory>(device.allocatePinned(bytes));
    auto address = reinterpret_cast<uintptr_t>(memory->get());
    return std::pair(address, nb::object(nb::capsule(
                                  memory.release(), [](void *kept) noexcept {
                                    delete static_cast<Memory *>(kept);
                                  })));
  });
}
