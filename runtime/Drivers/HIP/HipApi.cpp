#include "HipApi.h"

#include "../../Support/SharedLibrary.h"

#include <atomic>
#include <cstdlib>
#include <filesystem>

using namespace kdsl;
using namespace kdsl::rt;

static std::atomic<bool> exiting = false;

/// The HIP that the process has, if any: a second would know none of its memory
/// and streams. Python's wheels rename theirs, as to libamdhip64-5f3a1c.so.
/// Otherwise the newest version first.
static std::vector<std::string> libraryNames() {
  if (std::string loaded = SharedLibrary::findLoaded("libamdhip64");
      !loaded.empty())
    return {loaded};
  std::vector<std::string> names;
  for (int version : {7, 6, 5}) {
    std::string name = concat("libamdhip64.so.", version);
    names.push_back(name);
    const char *roots[] = {std::getenv("ROCM_PATH"), "/opt/rocm"};
    std::error_code unreadable;
    for (const char *root : roots)
      if (root &&
          std::filesystem::exists(concat(root, "/lib/", name), unreadable))
        names.push_back(concat(root, "/lib/", name));
  }
  return names;
}

static void bindAll(const SharedLibrary &library, hip::Api &api) {
  library.bind(api.init, "hipInit");
  library.bind(api.runtimeGetVersion, "hipRuntimeGetVersion");
  library.bind(api.getErrorName, "hipGetErrorName");
  library.bind(api.getLastError, "hipGetLastError");
  library.bind(api.getDeviceCount, "hipGetDeviceCount");
  library.bind(api.getDeviceProperties, "hipGetDeviceProperties");
  library.bind(api.getDevice, "hipGetDevice");
  library.bind(api.setDevice, "hipSetDevice");
  library.bind(api.synchronize, "hipDeviceSynchronize");
  library.bind(api.memAlloc, "hipMalloc");
  library.bind(api.memFree, "hipFree");
  library.bind(api.hostAlloc, "hipHostMalloc");
  library.bind(api.hostFree, "hipHostFree");
  library.bind(api.memcpyHtoDAsync, "hipMemcpyHtoDAsync");
  library.bind(api.memcpyDtoHAsync, "hipMemcpyDtoHAsync");
  library.bind(api.memcpyDtoDAsync, "hipMemcpyDtoDAsync");
  library.bind(api.memsetD8Async, "hipMemsetD8Async");
  library.bind(api.streamCreate, "hipStreamCreateWithFlags");
  library.bind(api.streamDestroy, "hipStreamDestroy");
  library.bind(api.streamSynchronize, "hipStreamSynchronize");
  library.bind(api.streamWaitEvent, "hipStreamWaitEvent");
  library.bind(api.streamIsCapturing, "hipStreamIsCapturing");
  library.bind(api.eventCreate, "hipEventCreateWithFlags");
  library.bind(api.eventDestroy, "hipEventDestroy");
  library.bind(api.eventRecord, "hipEventRecord");
  library.bind(api.eventSynchronize, "hipEventSynchronize");
  library.bind(api.eventQuery, "hipEventQuery");
  library.bind(api.eventElapsedTime, "hipEventElapsedTime");
  library.bind(api.moduleLoadData, "hipModuleLoadData");
  library.bind(api.moduleUnload, "hipModuleUnload");
  library.bind(api.moduleGetFunction, "hipModuleGetFunction");
  library.bind(api.launchKernel, "hipModuleLaunchKernel");
  library.bind(api.maxActiveBlocks,
               "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor");
  api.endOfExtra = 3;
  // HIP 5.2 has graphs, but only of the kernels that hipcc has registered.
  if (!library.has("hipModuleLaunchCooperativeKernel"))
    return;
  library.bind(api.launchCooperative, "hipModuleLaunchCooperativeKernel");
  library.bind(api.graphCreate, "hipGraphCreate");
  library.bind(api.graphDestroy, "hipGraphDestroy");
  library.bind(api.graphAddKernelNode, "hipGraphAddKernelNode");
  library.bind(api.graphAddMemsetNode, "hipGraphAddMemsetNode");
  library.bind(api.graphInstantiate, "hipGraphInstantiateWithFlags");
  library.bind(api.graphExecDestroy, "hipGraphExecDestroy");
  library.bind(api.graphLaunch, "hipGraphLaunch");
}

static hip::Api load() {
  SharedLibrary library(libraryNames());
  hip::Api api;
  bindAll(library, api);

  using hip::Result;
  int version = 0;
  Result result = api.init(0);
  if (result == Result::Success)
    result = api.getDeviceCount(&api.deviceCount);
  if (result == Result::Success)
    result = api.runtimeGetVersion(&version);
  if (result != Result::Success)
    api.getLastError();
  // Without a GPU, HIP 6 gives the first of these and HIP 5.2 the second.
  constexpr Result noDevice{100}, invalidDevice{101};
  if (result != Result::Success && result != noDevice &&
      result != invalidDevice)
    fail(Error::Kind::NoDevice, library.name(),
         " does not start: ", api.getErrorName(result));
  if (api.deviceCount == 0)
    fail(Error::Kind::NoDevice, library.name(), " finds no GPU");
  api.majorVersion = version / 10'000'000;
  api.description =
      concat("HIP ", api.majorVersion, ".", version / 100'000 % 100, ".",
             version % 100'000, " (", library.path(), ")");
  // HIP tears itself down in static destructors. This handler runs before them,
  // and static objects made before HIP was loaded are destroyed after them.
  std::atexit([] { exiting = true; });
  return api;
}

const hip::Api &hip::Api::get() {
  // Never destroyed, since a static object may hold a device to the very end.
  static const Api *const api = new Api(load());
  return *api;
}

bool hip::Api::isExiting() { return exiting; }
