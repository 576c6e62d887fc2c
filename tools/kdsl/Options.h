// The command line, as text.

#ifndef KDSL_TOOLS_KDSL_OPTIONS_H
#define KDSL_TOOLS_KDSL_OPTIONS_H

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace kdsl::tool {

/// The command line is wrong, whatever the source and the data hold.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The options of `kdsl apply` that some algorithms take.
struct AlgorithmSettings {
  /// Their names, such as "--axis".
  std::vector<std::string> given() const;

  std::optional<int> axis;
  std::optional<int64_t> k, bins;
  bool causal = false;
};

/// Each command reads the options that it has. Empty means not given.
struct Options {
  std::string command;

  std::string file, kernel;
  std::vector<std::string> definitions, includeDirectories;
  bool debugInfo = false, check = false, checkNegative = false, time = false;
  std::optional<bool> boundsChecks;
  unsigned codeObjectVersion = 5;

  std::string signature, target, emit, output;
  bool resources = false, printIR = false, timePasses = false;

  std::vector<std::string> kernelSignatures;
  std::string scope = "kernels", unit, depfile;

  std::string grid, block, shared, device = "auto", outputDirectory;
  std::vector<std::string> arguments;

  std::string algorithm;
  AlgorithmSettings algorithmSettings;

  std::vector<std::string> settings;
  int budget = 100;
  std::optional<double> tolerance;
  bool dryRun = false, tuned = false;
};

/// What `kdsl apply` offers, with commas between.
std::string algorithmNames();

/// Nothing if it has printed the help or the version. Throws UsageError.
std::optional<Options> parseOptions(int argc, char **argv,
                                    const std::string &version);

} // namespace kdsl::tool

#endif // KDSL_TOOLS_KDSL_OPTIONS_H
