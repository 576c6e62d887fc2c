#include "Commands.h"

using namespace kdsl;
using namespace kdsl::tool;

/// A kernel may take seconds to reach a limit.
static constexpr int maxExceededLimits = 4;

/// Goes on past a kernel that has errors, and throws them all at the end.
static void checkAll(const Source &source, const std::string &target) {
  std::vector<Diagnostic> failures;
  for (const Kernel &kernel : source.module.kernels()) {
    if (std::ranges::count(failures, "limit-exceeded", &Diagnostic::id) >=
        maxExceededLimits) {
      failures.push_back({Severity::Note, "stopping after too many errors"});
      break;
    }
    auto open =
        std::ranges::find_if(kernel.parameters(), [](const auto &parameter) {
          return !parameter.type;
        });
    if (open != kernel.parameters().end()) {
      printMessage(Severity::Note,
                   "kernel '" + kernel.name() + "' was not checked: '" +
                       open->name + "' has no declared type; give --kernel " +
                       kernel.name() + " and --sig");
      continue;
    }
    try {
      kernel.check(target);
    } catch (const Error &error) {
      if (error.diagnostics().empty())
        throw;
      // Kernels that share a device function may share its errors.
      for (const Diagnostic &diagnostic : error.diagnostics())
        if (std::ranges::none_of(failures, [&](const Diagnostic &known) {
              return known.format() == diagnostic.format();
            }))
          failures.push_back(diagnostic);
    }
  }
  if (!failures.empty())
    throw Error(Error::Kind::Source, std::move(failures));
}

void tool::check(const Options &options) {
  Source source(options);
  std::string target = options.target.empty() ? "gfx942" : options.target;
  fromCommandLine([&] {
    if (options.kernel.empty() && options.signature.empty())
      checkAll(source, target);
    else
      source.kernel().check(target, source.signature());
  });
}
