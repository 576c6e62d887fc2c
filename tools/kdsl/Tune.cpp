// `kdsl tune`: the autotuner, on a file's kernel or an algorithm of the
// library.

#include "Algorithms.h"
#include "Commands.h"
#include "Values.h"

#include <cstdio>

using namespace kdsl;
using namespace kdsl::tool;

static std::string describe(const Trial &trial) {
  std::string text;
  for (const auto &[name, value] : trial.choices)
    text += (text.empty() ? "" : " ") + name + "=" + std::to_string(value);
  if (!trial.milliseconds)
    return text + "  rejected: " +
           trial.rejection.substr(0, trial.rejection.find('\n'));
  std::array<char, 64> time;
  std::snprintf(time.data(), time.size(), "  %.4f ms", *trial.milliseconds);
  return text + time.data();
}

static TuningOptions tuningOptions(const Options &options) {
  if (options.budget < 1)
    throw UsageError("--budget takes a number from 1 up");
  if (!(options.tolerance.value_or(0) >= 0))
    throw UsageError("--tolerance takes a number from 0 up");
  return {.budget = options.budget,
          .store = !options.dryRun,
          .tolerance = options.tolerance,
          .progress = [](const Trial &trial) {
            if (!trial.choices.empty())
              printOutput(describe(trial) + "\n");
          }};
}

/// From "NAME=8,16,32".
static Tunable parseTunable(const Source &source, const std::string &text) {
  size_t equals = text.find('=');
  std::string name = text.substr(0, equals);
  if (equals == text.npos || wordsOf(name) != std::vector{name})
    throw UsageError("--set takes NAME=VALUE,VALUE..., not '" + text + "'");
  std::vector<int64_t> values =
      asUsage("--set takes integers, as in TILE=8,16,32", [&] {
        return source.module.parseIntegers(text.substr(equals + 1), "--set");
      });
  if (values.empty())
    throw UsageError("--set has no value for '" + name + "'");
  std::optional<int64_t> own = source.constant(name);
  const Options &options = source.options;
  if (!source.canTune(name))
    throw UsageError("'" + name + "' cannot be tuned, since it is no integer");
  if (!own &&
      !std::ranges::count(wordsOf(options.grid + "," + options.block), name))
    throw UsageError("'" + name + "' is neither an integer constant of '" +
                     options.file + "' nor a part of --grid or --block");
  return {name, own.value_or(values.front()), values};
}

static TuningResult tuneFile(const Options &options) {
  if (options.settings.empty() || options.grid.empty() || options.block.empty())
    throw UsageError("tuning a file takes --set, --grid and --block\nthe "
                     "library's operations are " +
                     algorithmNames());
  if (std::vector<std::string> given = options.algorithmSettings.given();
      !given.empty())
    throw UsageError(given.front() + " is for the library's operations");
  TuningOptions tuning = tuningOptions(options);
  Source source(options);
  Kernel kernel = source.kernel();
  std::vector<Tunable> tunables;
  Choices preferred;
  for (const std::string &setting : options.settings) {
    const Tunable &added = tunables.emplace_back(parseTunable(source, setting));
    if (!preferred.emplace(added.name, added.preferred).second)
      throw UsageError("'" + added.name + "' is set twice");
  }
  // A mistake in the shape is wrong usage, unless only some candidates show it.
  Module byDefault =
      fromCommandLine([&] { return source.withConstants(preferred); });
  asUsage(shapeAdvice, [&] { return launchShape(byDefault, options); });

  std::vector<std::string> values = matchParameters(kernel, options.arguments);
  Device device = fromCommandLine([&] { return Device::open(options.device); });
  ValueReader reader(source.module, device);
  for (size_t i = 0; i < values.size(); ++i)
    reader.add(kernel.parameters()[i], values[i]);
  auto configure = [&](const Choices &choices) -> KernelLaunch {
    Module module = source.withConstants(choices);
    LaunchConfig shape = launchShape(module, options);
    return {module.kernel(kernel.name()), shape.grid, shape.block};
  };
  if (!options.shared.empty())
    tuning.sharedBytes = [&](const Choices &choices) {
      return launchShape(source.withConstants(choices), options).sharedBytes;
    };
  return tuneKernel(device, source.subject(reader.arguments), tunables,
                    configure, reader.arguments, tuning);
}

static TuningResult tuneAlgorithm(const Options &options) {
  Algorithm algorithm = chooseAlgorithm(options.file, options);
  if (!options.settings.empty() || !options.definitions.empty() ||
      !options.includeDirectories.empty() || options.boundsChecks.has_value() ||
      !(options.grid + options.block + options.shared + options.kernel).empty())
    throw UsageError(
        "--set, --grid, --block, --shared, --kernel, --bounds-checks, -D "
        "and -I are for files, not for " +
        algorithm.name);
  TuningOptions tuning = tuningOptions(options);
  Device device = fromCommandLine([&] { return Device::open(options.device); });
  Module none = Module::fromString("");
  ValueReader reader(none, device);
  Request request = {.settings = options.algorithmSettings};
  for (size_t i = 0; i < algorithm.inputs.size(); ++i) {
    reader.add({algorithm.inputs[i]}, options.arguments[i]);
    if (reader.arrays.size() != i + 1)
      throw UsageError(
          "'" + algorithm.inputs[i] +
          "' must be an array, such as x.npy or random:float32:4096");
    request.inputs.push_back(reader.arrays[i].array);
  }
  AnyArray result = algorithm.apply(request);
  // All bits set, which is a NaN and no index, shows what a run leaves out.
  result.buffer().fill(0xFF);
  std::vector<AnyArray> arrays = request.inputs;
  arrays.push_back(result);
  return tunePlan(
      device, arrays,
      [&](PlanBuilder &builder) { algorithm.plan(builder, request, result); },
      tuning);
}

void tool::tune(const Options &options) {
  TuningResult result =
      isAlgorithm(options.file) ? tuneAlgorithm(options) : tuneFile(options);
  if (result.best.choices.empty())
    return printOutput(
        "there is nothing to tune for these inputs on this device\n");
  printOutput("default: " + describe(result.preferred) +
              "\nbest:    " + describe(result.best) + "\n");
  if (options.dryRun)
    return;
  if (tuningFile().empty())
    printMessage(Severity::Warning,
                 "nothing is stored, since KDSL_TUNING_FILE names no file");
  else
    printOutput("stored in " + tuningFile().string() + "\n");
}
