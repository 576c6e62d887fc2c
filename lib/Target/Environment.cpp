// What the back end takes from the machine that it runs on.

#include "kdsl/Target/Environment.h"

#include "GpuVendor.h"
#include "Host.h"
#include "Workarounds/Workarounds.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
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

void DeviceLibrary::setInstalled(StringRef name) {
  Dl_info self;
  if (dladdr(reinterpret_cast<void *>(describeEnvironment), &self))
    installed =
        (sys::path::parent_path(self.dli_fname) + "/kdsl/" + name).str();
}

static bool isReadable(const std::string &path) {
  LLVMContext context;
  return !errorToBool(openBitcode(path, context).takeError());
}

std::optional<std::string> DeviceLibrary::find() const {
  if (const char *named = std::getenv(variable))
    return sys::fs::exists(named) ? std::optional(named) : std::nullopt;
  if (sys::fs::exists(installed))
    return installed;
  // Trying a file takes time, so it is done only if there is another.
  std::optional<std::string> best;
  for (const std::string &path : candidates) {
    if (!sys::fs::exists(path) || (best && sys::fs::equivalent(*best, path)))
      continue;
    if (best && isReadable(*best))
      break;
    best = path;
  }
  return best;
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
    return Workarounds::skipped().str() + describeHost(target);
  std::unique_ptr<GpuVendor> vendor =
      target.chip.vendor == Vendor::AMD
          ? createAMDGPUVendor(target, {}, target.chip.waveSize)
          : createNVPTXVendor(target, {});
  return Workarounds::skipped().str() +
         describeFile(vendor->describeLibrary().find().value_or(""));
}
