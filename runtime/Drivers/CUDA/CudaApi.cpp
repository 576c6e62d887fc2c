#include "CudaApi.h"

#include "../../Support/SharedLibrary.h"

using namespace kdsl;
using namespace kdsl::rt;
using namespace kdsl::rt::cuda;

static Api load() {
  const std::string name = "libcuda.so.1";
  SharedLibrary library({&name, 1});
  Api api;
  library.bind(api.init, "cuInit");
  library.bind(api.driverGetVersion, "cuDriverGetVersion");
  library.bind(api.getErrorName, "cuGetErrorName");
  library.bind(api.getErrorString, "cuGetErrorString");
  library.bind(api.deviceGetCount, "cuDeviceGetCount");
  library.bind(api.deviceGet, "cuDeviceGet");
  library.bind(api.deviceGetName, "cuDeviceGetName");
  library.bind(api.deviceGetAttribute, "cuDeviceGetAttribute");
  library.bind(api.deviceTotalMem, "cuDeviceTotalMem_v2");
  library.bind(api.primaryCtxRetain, "cuDevicePrimaryCtxRetain");
  library.bind(api.primaryCtxRelease, "cuDevicePrimaryCtxRelease_v2");
  library.bind(api.ctxPushCurrent, "cuCtxPushCurrent_v2");
  library.bind(api.ctxPopCurrent, "cuCtxPopCurrent_v2");
  library.bind(api.synchronize, "cuCtxSynchronize");
  library.bind(api.memAlloc, "cuMemAlloc_v2");
  library.bind(api.memFree, "cuMemFree_v2");
  library.bind(api.hostAlloc, "cuMemHostAlloc");
  library.bind(api.hostFree, "cuMemFreeHost");
  library.bind(api.memcpyHtoDAsync, "cuMemcpyHtoDAsync_v2");
  library.bind(api.memcpyDtoHAsync, "cuMemcpyDtoHAsync_v2");
  library.bind(api.memcpyDtoDAsync, "cuMemcpyDtoDAsync_v2");
  library.bind(api.memsetD8Async, "cuMemsetD8Async");
  library.bind(api.streamCreate, "cuStreamCreate");
  library.bind(api.streamDestroy, "cuStreamDestroy_v2");
  library.bind(api.streamSynchronize, "cuStreamSynchronize");
  library.bind(api.streamWaitEvent, "cuStreamWaitEvent");
  library.bind(api.streamIsCapturing, "cuStreamIsCapturing");
  library.bind(api.eventCreate, "cuEventCreate");
  library.bind(api.eventDestroy, "cuEventDestroy_v2");
  library.bind(api.eventRecord, "cuEventRecord");
  library.bind(api.eventSynchronize, "cuEventSynchronize");
  library.bind(api.eventQuery, "cuEventQuery");
  library.bind(api.eventElapsedTime, "cuEventElapsedTime");
  library.bind(api.moduleLoadDataEx, "cuModuleLoadDataEx");
  library.bind(api.moduleUnload, "cuModuleUnload");
  library.bind(api.moduleGetFunction, "cuModuleGetFunction");
  library.bind(api.funcGetAttribute, "cuFuncGetAttribute");
  library.bind(api.funcSetAttribute, "cuFuncSetAttribute");
  library.bind(api.launchKernel, "cuLaunchKernel");
  library.bind(api.launchCooperative, "cuLaunchCooperativeKernel");
  library.bind(api.maxActiveBlocks,
               "cuOccupancyMaxActiveBlocksPerMultiprocessor");
  api.endOfExtra = 0;

  if (Result result = api.init(0); result != Result::Success)
    throw Error(Error::Kind::NoDevice, api.describe(result));
  int version = 0;
  api.driverGetVersion(&version);
  if (version >= 11040) {
    library.bind(api.graphCreate, "cuGraphCreate");
    library.bind(api.graphDestroy, "cuGraphDestroy");
    library.bind(api.graphAddKernelNode, "cuGraphAddKernelNode");
    library.bind(api.graphAddMemsetNode, "cuGraphAddMemsetNode");
    library.bind(api.graphInstantiate, "cuGraphInstantiateWithFlags");
    library.bind(api.graphExecKernelNodeSetParams,
                 "cuGraphExecKernelNodeSetParams");
    library.bind(api.graphExecDestroy, "cuGraphExecDestroy");
    library.bind(api.graphLaunch, "cuGraphLaunch");
  }
  if (version >= 12000) {
    library.bind(api.launchKernelEx, "cuLaunchKernelEx");
    library.bind(api.tensorMapEncodeTiled, "cuTensorMapEncodeTiled");
  }
  api.description = concat("CUDA ", version / 1000, ".", version % 1000 / 10,
                           " (", library.path(), ")");
  return api;
}

const Api &Api::get() {
  // Never destroyed, since a static object may hold a device to the very end.
  static const Api *const api = new Api(load());
  return *api;
}

std::string Api::describe(Result result) const {
  const char *name = nullptr, *text = nullptr;
  getErrorName(result, &name);
  getErrorString(result, &text);
  if (!name || !text)
    return "CUDA error " + std::to_string(int(result));
  return std::string(text) + " (" + name + ")";
}
