// What the back end takes from the machine that it runs on.

#include "kdsl/Target/Environment.h"

#include "GpuVendor.h"
#include "Host.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace llvm;
using namespace kdsl::target;

void DeviceLibrary::addCandidate(const char *rootVariable,
                                 const Twine &suffix) {
  if (const char *root = std::getenv(rootVariable))
    candidates.push_back((root + suffix).str());
}

void DeviceLibrary::addInstalled(StringRef name) {
  Dl_info self;
  if (dladdr(reinterpret_cast<void *>(describeEnvironment), &self))
    candidates.push_back(
        (sys::path::parent_path(self.dli_fname) + "/kdsl/" + name).str());
}

std::optional<std::string> DeviceLibrary::find() const {
  const char *named = std::getenv(variable);
  for (const std::string &path :
       named ? std::vector<std::string>{named} : candidates)
    if (sys::fs::exists(path))
      return path;
  return std::nullopt;
}

/// Changes whenever the file is written or replaced. Reading it would take a
/// fiftieth of a small compilation.
static std::string describeFile(const std::string &path) {
  sys::fs::file_status file;
  if (sys::fs::status(path, file))
    return "";
  return formatv(" {0} {1} {2}", path, file.getSize(),
                 file.getLastModificationTime().time_since_epoch().count());
}

static std::string describeHost(const Target &target) {
  Expected<Host> host = Host::describe(target, /*kernel=*/nullptr);
  if (!host)
    return toString(host.takeError());
  std::string text =
      join_items(" ", host->machine.triple, host->machine.processor,
                 host->machine.features);
  for (const std::string &library : host->libraries)
    text += describeFile(library);
  return text;
}

std::string kdsl::target::describeEnvironment(const Target &target) {
  if (target.chip.vendor == Vendor::CPU)
    return describeHost(target);
  std::unique_ptr<GpuVendor> vendor =
      target.chip.vendor == Vendor::AMD
          ? createAMDGPUVendor(target, {}, target.chip.waveSize)
          : createNVPTXVendor(target, {});
  return describeFile(vendor->describeLibrary().find().value_or(""));
}
