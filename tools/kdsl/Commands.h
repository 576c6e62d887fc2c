// The commands, and what they share.

#ifndef KDSL_TOOLS_KDSL_COMMANDS_H
#define KDSL_TOOLS_KDSL_COMMANDS_H

#include "Options.h"
#include "kdsl/kdsl.h"

namespace kdsl::tool {

void compile(const Options &options);
void embed(const Options &options);
void run(const Options &options);
void check(const Options &options);
void apply(const Options &options);
void tune(const Options &options);
void listDevices();
/// Whether every result was right.
bool selfTest(const Options &options);

/// Calls `work`, all of whose arguments come from the command line, so that one
/// that the library refuses is wrong usage.
template <typename Work>
decltype(auto) fromCommandLine(Work work) {
  try {
    return work();
  } catch (const Error &error) {
    if (error.kind() == Error::Kind::Argument && error.diagnostics().empty())
      throw UsageError(error.what());
    throw;
  }
}

/// The file that a command works on. Prints its warnings when it goes.
class Source {
public:
  explicit Source(const Options &options);
  ~Source() { printWarnings(); }

  /// The one that --kernel names, or else the only one.
  Kernel kernel() const;
  /// The types in --sig.
  std::vector<Type> signature() const { return signature(options.signature); }
  std::vector<Type> signature(const std::string &text) const;
  /// Those that have not been printed yet.
  void printWarnings();

  /// The value of a global, if it is an integer.
  std::optional<int64_t> constant(const std::string &name) const;
  /// Whether `name` is an integer global, or an identifier that is still free.
  bool canTune(const std::string &name) const;
  /// The module with these constants replaced, or added if it lacks them.
  Module withConstants(const Choices &choices) const;
  /// What the tuning of a launch of kernel() is stored under. An edit of the
  /// file, an import or a -D changes it, since it may make a candidate wrong.
  TuningSubject subject(std::span<const Argument> arguments) const;

  /// Refuses an output that is the file, or one that it has imported so far.
  void protectFrom(const std::string &output) const;

  const Options &options;
  Module module;

private:
  size_t printedWarnings = 0;
};

/// The identifiers and numbers in `text`.
std::vector<std::string> wordsOf(std::string text);

/// Those in --target, which has commas between them.
std::vector<std::string> targetsOf(const Options &options);

/// Whether both paths lead to one existing file.
bool isSameFile(const std::filesystem::path &a, const std::filesystem::path &b);

/// Backs the heap with large pages. Touching small ones for the first time
/// takes a good part of a short compilation.
void useLargePages();

/// To standard error, in colour if that is a terminal.
void printDiagnostics(std::span<const Diagnostic> diagnostics);
/// A message that has no place in a source file.
void printMessage(Severity severity, const std::string &message);
/// To standard output.
void printOutput(std::string_view text);

/// Calls `work`, which evaluates text of the command line. An error in that is
/// shown in place, and is wrong usage.
template <typename Work>
auto asUsage(const char *advice, Work work) {
  try {
    return work();
  } catch (const Error &error) {
    printDiagnostics(error.diagnostics());
    throw UsageError(error.diagnostics().empty() ? error.what() : advice);
  }
}

} // namespace kdsl::tool

#endif // KDSL_TOOLS_KDSL_COMMANDS_H
