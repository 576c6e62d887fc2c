// `kdsl apply`: one of the library's algorithms on .npy files.

#include "Algorithms.h"
#include "Commands.h"

using namespace kdsl;
using namespace kdsl::tool;

void tool::apply(const Options &options) {
  Algorithm algorithm = chooseAlgorithm(options.algorithm, options);
  for (const std::string &file : options.arguments)
    if (isSameFile(file, options.output))
      throw UsageError("-o would overwrite the input '" + file + "'");
  Device device = fromCommandLine([&] { return Device::open(options.device); });
  // Plans pass over a tuning file that they cannot use, in silence.
  try {
    storedTuning(device, {algorithm.name, "", 0});
  } catch (const Error &error) {
    printMessage(Severity::Warning, error.what());
  }

  Request request = {.settings = options.algorithmSettings};
  for (const std::string &file : options.arguments)
    request.inputs.push_back(readNpy(file, device));
  AnyArray result = algorithm.apply(request);
  if (options.output.empty())
    printOutput(formatArray(HostArray::download(result)) + "\n");
  else
    writeNpy(options.output, result);
}
