// The module itself.

#include "Binding.h"

using namespace kdsl;
using namespace kdsl::python;

NB_MODULE(_core, m) {
  // Handles in Python's globals outlive the module, and that is no leak.
  nb::set_leak_warnings(false);
  m.attr("version") = std::string(version());
  bindErrors(m);
  bindDevices(m);
  bindArrays(m);
  bindDLPack(m);
  bindValues(m);
  bindConstants(m);
  bindKernels(m);
  bindPlans(m);
  bindLibrary(m);
  bindTuner(m);
}
