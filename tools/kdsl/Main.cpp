#include "Commands.h"

using namespace kdsl;
using namespace kdsl::tool;

namespace {
enum Status { Success, Failure, WrongUsage, Findings };
} // namespace

static Status dispatch(const Options &options) {
  if (options.command == "selftest")
    return selfTest(options) ? Success : Failure;
  if (options.command == "compile")
    useLargePages();
  if (options.command == "compile")
    compile(options);
  else if (options.command == "embed")
    embed(options);
  else if (options.command == "run")
    run(options);
  else if (options.command == "check")
    check(options);
  else if (options.command == "apply")
    apply(options);
  else if (options.command == "tune")
    tune(options);
  else
    listDevices();
  return Success;
}

int main(int argc, char **argv) {
  try {
    auto options = parseOptions(argc, argv, std::string(version()));
    return options ? dispatch(*options) : Success;
  } catch (const UsageError &error) {
    printMessage(Severity::Error, error.what());
    return WrongUsage;
  } catch (const Error &error) {
    if (error.diagnostics().empty())
      printMessage(Severity::Error, error.what());
    printDiagnostics(error.diagnostics());
    return error.kind() == Error::Kind::Check ? Findings : Failure;
  } catch (const std::bad_alloc &) {
    printMessage(Severity::Error, "the host is out of memory");
    return Failure;
  }
}
