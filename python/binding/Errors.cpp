// Exceptions, and Ctrl-C.

#include "Binding.h"

#include <unistd.h>

using namespace kdsl;
using namespace kdsl::python;

static struct sigaction pythonHandler;
static std::atomic<Interruption *> watched;
static pthread_t mainThread;

static void onInterrupt(int signal) {
  if (!pthread_equal(pthread_self(), mainThread)) {
    pthread_kill(mainThread, signal);
    return;
  }
  pythonHandler.sa_handler(signal);
  if (Interruption *interruption = watched)
    interruption->request();
}

CtrlC::CtrlC(const Device &device) {
  if (!device.info().driver.empty() || gettid() != getpid() || watched)
    return;
  sigaction(SIGINT, nullptr, &pythonHandler);
  if (pythonHandler.sa_handler == SIG_DFL ||
      pythonHandler.sa_handler == SIG_IGN ||
      pythonHandler.sa_flags & SA_SIGINFO)
    return;
  mainThread = pthread_self();
  watched = &interruption.emplace();
  struct sigaction ours = {};
  ours.sa_handler = onInterrupt;
  // The handler may be left by a jump, which would not unblock the signal.
  ours.sa_flags = SA_NODEFER;
  sigaction(SIGINT, &ours, nullptr);
}

CtrlC::~CtrlC() {
  if (!interruption)
    return;
  sigaction(SIGINT, &pythonHandler, nullptr);
  watched = nullptr;
}

/// Source lines and file names need not be UTF-8.
static nb::object toText(std::string_view text) {
  return nb::steal(
      PyUnicode_DecodeUTF8(text.data(), Py_ssize_t(text.size()), "replace"));
}

static void raiseInPython(const Error &error) {
  if (error.kind() == Error::Kind::Interrupted && PyErr_CheckSignals())
    return;
  nb::object exception =
      nb::module_::import_("kdsl._errors")
          .attr("translate")(error.kind(), toText(error.what()),
                             error.diagnostics());
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

void python::bindErrors(nb::module_ &m) {
  using enum Error::Kind;
  nb::enum_<Error::Kind>(m, "ErrorKind")
      .value("SOURCE", Source)
      .value("FILE", File)
      .value("ARGUMENT", Argument)
      .value("NO_DEVICE", NoDevice)
      .value("LAUNCH", Launch)
      .value("OUT_OF_MEMORY", OutOfMemory)
      .value("DEVICE", Device)
      .value("ASSERTION", Assertion)
      .value("CHECK", Check)
      .value("INTERRUPTED", Interrupted);
  nb::class_<Diagnostic>(m, "Diagnostic")
      .def_ro("id", &Diagnostic::id)
      .def_ro("line", &Diagnostic::line)
      .def_ro("notes", &Diagnostic::notes)
      .def_prop_ro(
          "file",
          [](const Diagnostic &self) { return nb::str(toText(self.file)); })
      .def_prop_ro(
          "message",
          [](const Diagnostic &self) { return nb::str(toText(self.message)); })
      .def_prop_ro("source_line",
                   [](const Diagnostic &self) {
                     return nb::str(toText(self.sourceLine));
                   })
      .def("__str__", [](const Diagnostic &self) {
        return nb::str(toText(self.format()));
      });
  nb::register_exception_translator(
      [](const std::exception_ptr &thrown, void *) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error &error) {
          raiseInPython(error);
        }
      });
}
