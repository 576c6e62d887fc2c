#include "Commands.h"
#include "LaunchTimer.h"
#include "Values.h"

using namespace kdsl;
using namespace kdsl::tool;
namespace fs = std::filesystem;

namespace {
struct OutputFile {
  fs::path path;
  AnyArray array;
};
} // namespace

/// Settles where the arrays go before the launch, so that a folder that will
/// not do is found out before the work is done.
static std::vector<OutputFile>
planOutputs(const fs::path &directory, const std::vector<NamedArray> &arrays,
            const KernelImage &image) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error)
    throw Error(Error::Kind::File, "cannot create the folder '" +
                                       directory.string() +
                                       "': " + error.message());
  std::vector<OutputFile> outputs;
  for (const NamedArray &named : arrays) {
    fs::path path = directory / (named.name + ".npy");
    // Such a file holds the result already.
    if (isSameFile(path, named.file) &&
        !image.parameters[named.parameter].written)
      continue;
    for (const NamedArray &input : arrays)
      if (isSameFile(path, input.file))
        throw UsageError("saving '" + named.name +
                         "' would overwrite the input '" + input.file +
                         "'; give --out another folder");
    outputs.push_back({path, named.array});
  }
  return outputs;
}

static void printWritten(const std::vector<NamedArray> &arrays,
                         const KernelImage &image) {
  for (const NamedArray &named : arrays) {
    if (!image.parameters[named.parameter].written)
      continue;
    std::string text = formatArray(HostArray::download(named.array));
    bool oneLine = text.find('\n') == std::string::npos;
    printOutput(named.name + (oneLine ? " = " : " =\n") + text + "\n");
  }
}

static Device openDevice(const Options &options) {
  const std::string &name = options.device, checker = "cpu:check";
  if (options.check && name != "auto" && name != "cpu" && name != checker)
    throw UsageError("--check runs only on the CPU, not on '" + name +
                     "'\nleave out --device, or use --bounds-checks there");
  return fromCommandLine(
      [&] { return Device::open(options.check ? checker : name); });
}

static void useStoredConstants(Source &source, const Device &device,
                               std::span<const Argument> arguments) {
  Choices choices = storedTuning(device, source.subject(arguments));
  if (choices.empty())
    printMessage(Severity::Warning,
                 "no tuning is stored for this source, device, types and "
                 "size, so the file's own constants apply\nrun 'kdsl tune' "
                 "with these arguments first");
  else
    source.module = source.withConstants(choices);
}

void tool::run(const Options &options) {
  Source source(options);
  auto readShape = [&] {
    return asUsage(shapeAdvice,
                   [&] { return launchShape(source.module, options); });
  };
  // A mistake here is found before any file of data is read, where it can be.
  if (!options.tuned)
    readShape();
  Kernel kernel = source.kernel();
  std::vector<std::string> values = matchParameters(kernel, options.arguments);
  Device device = openDevice(options);

  ValueReader reader(source.module, device);
  for (size_t i = 0; i < values.size(); ++i)
    reader.add(kernel.parameters()[i], values[i]);
  if (options.tuned) {
    useStoredConstants(source, device, reader.arguments);
    kernel = source.kernel();
  }
  LaunchConfig config = readShape();
  config.stream = device;
  device.setCheckOptions({.negativeIndices = options.checkNegative});
  const KernelImage &image = kernel.prepare(config, reader.arguments);
  source.printWarnings();

  std::vector<OutputFile> outputs;
  if (!options.outputDirectory.empty())
    outputs = planOutputs(options.outputDirectory, reader.arrays, image);
  std::optional<LaunchTimer> timer;
  if (options.time)
    timer.emplace(device, reader.arrays, image);
  auto launch = [&] { kernel.launch(config, reader.arguments); };
  launch();
  device.wait();

  if (options.outputDirectory.empty())
    printWritten(reader.arrays, image);
  for (const auto &[path, array] : outputs)
    writeNpy(path, array);
  if (timer)
    std::fputs(timer->report(launch).c_str(), stderr);
}
