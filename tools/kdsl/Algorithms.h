// The library's algorithms, as `kdsl apply` and `kdsl tune` name them.

#ifndef KDSL_TOOLS_KDSL_ALGORITHMS_H
#define KDSL_TOOLS_KDSL_ALGORITHMS_H

#include "Options.h"
#include "kdsl/kdsl.h"

namespace kdsl::tool {

struct Request {
  /// The one that --axis names, or else all.
  Axes axes() const { return settings.axis ? Axes(*settings.axis) : Axes(); }
  int axisOrLast() const { return settings.axis.value_or(-1); }

  std::vector<AnyArray> inputs;
  AlgorithmSettings settings;
};

/// Each means what NumPy's function of that name does, default axis included.
struct Algorithm {
  std::string name;
  /// What each input is.
  std::vector<std::string> inputs;
  /// The names of the settings that it takes.
  std::vector<std::string> takes;
  AnyArray (*apply)(const Request &);
  /// The same steps, into an array like the one that `apply` gives.
  void (*plan)(PlanBuilder &, const Request &, const AnyArray &result);
};

bool isAlgorithm(const std::string &name);
/// Throws UsageError unless it exists, and takes these inputs and options.
Algorithm chooseAlgorithm(const std::string &name, const Options &options);

} // namespace kdsl::tool

#endif // KDSL_TOOLS_KDSL_ALGORITHMS_H
