// What the bindings of the algorithms share. Each is bound twice: `f` gives new
// arrays, and `plan_f` adds steps.

#ifndef KDSL_PYTHON_BINDING_LIBRARY_H
#define KDSL_PYTHON_BINDING_LIBRARY_H

#include "Binding.h"

namespace kdsl::python {

using OptionalAxes = std::optional<Integers>;

inline Axes toAxes(const OptionalAxes &axes) {
  return axes ? Axes(Shape(*axes)) : Axes();
}

/// Binds a function whose last parameter is its stream.
template <typename Result, typename... Parameters>
void defineCall(nb::module_ &m, const char *name,
                Result (*function)(Parameters...)) {
  m.def(name, [function](Parameters... arguments) {
    const Stream &stream =
        std::get<sizeof...(Parameters) - 1>(std::tie(arguments...));
    return runOn(stream.device(), [&] { return function(arguments...); });
  });
}

void bindSelections(nb::module_ &m);
void bindStatistics(nb::module_ &m);

} // namespace kdsl::python

#endif // KDSL_PYTHON_BINDING_LIBRARY_H
