// What the files of the module `kdsl._core` share. It is a thin layer over the
// public C++ API, and python/kdsl gives it its manners.

#ifndef KDSL_PYTHON_BINDING_H
#define KDSL_PYTHON_BINDING_H

#include "kdsl/kdsl.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <csignal>

namespace kdsl::python {

namespace nb = nanobind;
using namespace nb::literals;

using Integers = std::vector<int64_t>;

/// Types cross as nested tuples, which `_types.py` describes.
Type toType(nb::handle spec);
nb::object fromType(const Type &type);

/// Keeps `object` alive. Any thread may drop the result, without the GIL.
Owner keepAlive(nb::object object);

/// While one lives on the main thread, Ctrl-C ends a launch that runs on the
/// processor.
class CtrlC {
public:
  explicit CtrlC(const Device &device);
  CtrlC(const CtrlC &) = delete;
  ~CtrlC();

private:
  std::optional<Interruption> interruption;
};

/// Does work that may compile or run kernels, without the GIL.
auto runOn(const Device &device, const auto &work) {
  CtrlC watch(device);
  nb::gil_scoped_release released;
  return work();
}
inline constexpr nb::call_guard<nb::gil_scoped_release> withoutGil;

/// Returns when the stream's work is done, or throws what a signal's handler
/// does.
void waitFor(const Stream &stream);

/// The array and the current stream of a tensor on a GPU whose library offers
/// DLPack's C interface. Nothing for any other object.
std::optional<std::pair<AnyArray, void *>> borrowTensor(nb::handle object);

/// A NumPy array of numbers that a kernel on `device` can take as it lies. The
/// caller keeps it alive.
std::optional<AnyArray> borrowHostArray(nb::handle object,
                                        const Device &device);

/// A number of Python or NumPy. False for any other object.
bool readScalar(nb::handle object, detail::Slot &slot);

/// Of a number, None, an array, a tuple or a `Record`.
Argument toArgument(nb::handle object);
Operand toOperand(nb::handle object);

/// A kernel with source, or a bundle.
struct AnyKernel {
  std::variant<Kernel, PrecompiledKernel> kernel;
  std::optional<Module> module = {};
  /// How many of the module's warnings Python has been given.
  size_t warned = 0;
};

Dim3 toDim3(const Integers &sizes);

void bindErrors(nb::module_ &m);
void bindDevices(nb::module_ &m);
void bindArrays(nb::module_ &m);
void bindDLPack(nb::module_ &m);
void bindValues(nb::module_ &m);
void bindConstants(nb::module_ &m);
void bindKernels(nb::module_ &m);
void bindPlans(nb::module_ &m);
void bindLibrary(nb::module_ &m);
void bindTuner(nb::module_ &m);

} // namespace kdsl::python

#endif // KDSL_PYTHON_BINDING_H
