// Tunes one launch of a user's kernel.

#include "kdsl/Runtime/Support/Failure.h"
#include "kdsl/Tuner/Tuner.h"

#include "llvm/ADT/STLExtras.h"

using namespace kdsl;

static Choices preferredOf(const std::vector<Tunable> &tunables) {
  Choices choices;
  for (const Tunable &tunable : tunables)
    if (!choices.emplace(tunable.name, tunable.preferred).second)
      rt::refuse("the constant '", tunable.name, "' is listed twice");
  return choices;
}

TuningResult
kdsl::tuneKernel(const Device &device, const TuningSubject &subject,
                 const std::vector<Tunable> &tunables,
                 const std::function<KernelLaunch(const Choices &)> &configure,
                 const std::vector<Argument> &arguments,
                 const TuningOptions &options) {
  const Choices preferred = preferredOf(tunables);
  auto prepare = [&](Choices choices) -> Candidate {
    choices.insert(preferred.begin(), preferred.end());
    KernelLaunch launch = configure(choices);
    LaunchConfig config = {launch.grid, launch.block, device,
                           options.sharedBytes ? options.sharedBytes(choices)
                                               : 0};
    launch.kernel.prepare(config, arguments);
    return {[=, &arguments] { launch.kernel.launch(config, arguments); },
            tunables, choices};
  };
  std::vector<AnyArray> arrays;
  for (const detail::Slot &slot : Argument::flatten(arguments))
    if (slot.kind == Type::Kind::Array)
      arrays.push_back(*slot.array);

  // Store nothing now, so that an unusable tuning file fails before the search.
  if (options.store)
    storeTuning(device, {});
  TuningResult result = search(device, arrays, prepare, options);
  if (options.store)
    storeTuning(device, {{subject, result.best.choices}});
  return result;
}

Choices kdsl::tunedChoices(const Device &device, const TuningSubject &subject,
                           const std::vector<Tunable> &tunables) {
  Choices preferred = preferredOf(tunables), stored;
  try {
    stored = storedTuning(device, subject);
  } catch (const Error &) {
    return preferred;
  }
  // Use all stored values or none, since they were only tested together.
  auto isValid = [&](const Tunable &tunable) {
    auto found = stored.find(tunable.name);
    return found != stored.end() &&
           (found->second == tunable.preferred ||
            llvm::is_contained(tunable.candidates, found->second));
  };
  return stored.size() == tunables.size() && llvm::all_of(tunables, isValid)
             ? stored
             : preferred;
}
