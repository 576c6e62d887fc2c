#include "StandIn.h"
#include "Queue.h"

#include "../../../../runtime/Drivers/HIP/HipApi.h"
#include "kdsl/Emulator/Emulator.h"
#include "kdsl/Runtime/Chip.h"

#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <elf.h>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>

using namespace kdsl;

// The runtime's own copy of the struct must be HIP's.
using Ours = rt::hip::DeviceProperties;
static_assert(sizeof(Ours) == sizeof(hipDeviceProp_t));
#define SAME_PLACE(field)                                                      \
  static_assert(offsetof(Ours, field) == offsetof(hipDeviceProp_t, field))
SAME_PLACE(totalGlobalMem);
SAME_PLACE(sharedMemPerBlock);
SAME_PLACE(maxThreadsPerBlock);
SAME_PLACE(maxThreadsDim);
SAME_PLACE(maxGridSize);
SAME_PLACE(multiProcessorCount);
SAME_PLACE(gcnArchName);

#define SAME_FIELD(Ours, ours, Theirs, theirs)                                 \
  static_assert(sizeof(Ours) == sizeof(Theirs) &&                              \
                offsetof(Ours, ours) == offsetof(Theirs, theirs))
SAME_FIELD(rt::hip::KernelNode, extra, hipKernelNodeParams, extra);
SAME_FIELD(rt::hip::KernelNode, function, hipKernelNodeParams, func);
SAME_FIELD(rt::hip::KernelNode, grid, hipKernelNodeParams, gridDim);
SAME_FIELD(rt::hip::KernelNode, sharedBytes, hipKernelNodeParams,
           sharedMemBytes);
SAME_FIELD(rt::hip::MemsetNode, elementSize, hipMemsetParams, elementSize);
SAME_FIELD(rt::hip::MemsetNode, height, hipMemsetParams, height);
SAME_FIELD(rt::hip::MemsetNode, value, hipMemsetParams, value);
SAME_FIELD(rt::hip::MemsetNode, width, hipMemsetParams, width);

/// The header of HIP 5.2 lacks it.
extern "C" [[gnu::visibility("default")]] hipError_t
hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gridX,
                                 unsigned gridY, unsigned gridZ,
                                 unsigned blockX, unsigned blockY,
                                 unsigned blockZ, unsigned sharedBytes,
                                 hipStream_t stream, void **parameters);

namespace {

struct Gpu {
  std::string architecture;
  std::unique_ptr<rt::Driver> emulator;
  Queue queue = {};
  /// A fault stays, as it does in HIP.
  hipError_t fault = hipSuccess;
};

struct Object {
  enum Kind {
    Memory,
    Pinned,
    Stream,
    Event,
    Module,
    Function,
    Graph,
    GraphExec
  };

  Kind kind;
  Gpu *gpu;
  DeviceAddress address = 0;
  /// Of an event, once it has happened.
  std::shared_ptr<double> milliseconds = {};
  /// The work that records it.
  Queue::Ticket ticket = 0;
  Queue::Stream stream = {};
  /// Of a graph, in their order.
  std::vector<std::function<void()>> nodes = {};
  std::span<const std::byte> image = {};
  /// Of a function.
  Object *module = nullptr;
  std::unique_ptr<rt::LoadedKernel> kernel = {};
};

struct State {
  std::mutex mutex;
  bool initialised = false, tornDown = false;
  int version = 70'051'831;
  std::deque<Gpu> gpus;
  std::list<Object> objects;
  std::map<std::string, hipError_t> failures;
  hipStream_t latestStream = nullptr;
  uint64_t streamsMade = 0;
  std::map<std::pair<std::thread::id, std::string>, int> calls;
};

} // namespace

/// Never destroyed, so that it can tell of calls that come too late.
static State &state = *new State;
static const std::shared_ptr<State> tearDown(&state, [](State *ending) {
  ending->tornDown = true;
});
/// As in HIP 7, this stays until hipGetLastError takes it.
static thread_local hipError_t lastError = hipSuccess;
static thread_local int current = 0;
static thread_local const char *entryPoint = "";

static void require(bool condition, const char *complaint) {
  if (condition)
    return;
  std::cerr << "HIP stand-in: " << entryPoint << ": " << complaint << "\n";
  std::abort();
}

/// Begins an entry point, which the next failure may have been set for.
#define ENTER()                                                                \
  std::scoped_lock lock(state.mutex);                                          \
  entryPoint = __func__;                                                       \
  ++state.calls[{std::this_thread::get_id(), entryPoint}];                     \
  require(state.initialised, "hipInit has not succeeded");                     \
  require(!state.tornDown, "HIP has been torn down");                          \
  if (auto failure = state.failures.extract(entryPoint))                       \
  return lastError = failure.mapped()

static Gpu &gpu() { return state.gpus[current]; }

template <typename Handle>
static Object &create(Handle *handle, Object::Kind kind) {
  Object &object = state.objects.emplace_back(kind, &gpu());
  *handle = reinterpret_cast<Handle>(&object);
  return object;
}

static Object &find(const void *handle, Object::Kind kind) {
  auto found = std::ranges::find(state.objects, handle,
                                 [](Object &object) { return &object; });
  require(found != state.objects.end() && found->kind == kind,
          "a dead or wrong handle");
  require(found->gpu == &gpu(), "a handle of a device that is not current");
  return *found;
}

static hipError_t destroy(const Object &doomed) {
  state.objects.remove_if([target = &doomed](const Object &object) {
    return &object == target || object.module == target;
  });
  return hipSuccess;
}

static Queue::Ticket enqueue(hipStream_t stream, std::function<void()> work,
                             Queue::Ticket awaited = 0) {
  Queue::Stream own =
      stream ? find(stream, Object::Stream).stream : Queue::Stream();
  return gpu().fault == hipSuccess
             ? gpu().queue.add(own, std::move(work), awaited)
             : 0;
}

static hipError_t submit(hipStream_t stream, std::function<void()> work) {
  state.latestStream = stream;
  enqueue(stream, std::move(work));
  return gpu().fault;
}

static bool callerHasQueuedWork() { return gpu().queue.hasWorkOfThisThread(); }

/// Lets `advance` do some of the queue's work.
static hipError_t finish(const std::function<void(Queue &)> &advance) {
  try {
    advance(gpu().queue);
  } catch (const Error &error) {
    require(error.kind() == Error::Kind::Device, error.what());
    std::cerr << "HIP stand-in: " << error.what() << "\n";
    require(state.version >= 70'000'000, "Memory access fault by GPU");
    gpu().fault = hipErrorIllegalAddress;
    gpu().queue.clear();
  }
  return gpu().fault;
}

int standInCountObjects() {
  std::scoped_lock lock(state.mutex);
  return int(state.objects.size());
}

void *standInLatestStream() {
  std::scoped_lock lock(state.mutex);
  return state.latestStream;
}

int standInCountCalls(const char *function) {
  std::scoped_lock lock(state.mutex);
  return state.calls[{std::this_thread::get_id(), function}];
}

void standInFailOnce(const char *function, int error) {
  std::scoped_lock lock(state.mutex);
  state.failures[function] = hipError_t(error);
}

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

hipError_t hipInit(unsigned flags) {
  std::scoped_lock lock(state.mutex);
  entryPoint = __func__;
  require(flags == 0, "flags");
  if (state.initialised)
    return hipSuccess;
  if (const char *version = std::getenv("HIP_STAND_IN_VERSION"))
    state.version = std::stoi(version);
  const char *names = std::getenv("HIP_STAND_IN_DEVICES");
  std::istringstream list(names ? names : "gfx942:sramecc+:xnack-,gfx1100");
  try {
    for (std::string name; std::getline(list, name, ',');) {
      std::string chip = name.substr(0, name.find(':'));
      // Any emulator will do for a GPU that kdsl has no code for.
      bool isForeign = chip.starts_with("gfx") && !Chip::find(chip);
      state.gpus.push_back(
          {name, emu::openEmulator(isForeign ? "gfx942" : chip)});
    }
  } catch (const Error &) {
    state.gpus.clear();
    return hipErrorInsufficientDriver;
  }
  state.initialised = !state.gpus.empty();
  return state.initialised ? hipSuccess : hipErrorNoDevice;
}

const char *hipGetErrorName(hipError_t error) {
  switch (error) {
#define NAME(name)                                                             \
  case name:                                                                   \
    return #name
    NAME(hipErrorOutOfMemory);
    NAME(hipErrorInsufficientDriver);
    NAME(hipErrorNoBinaryForGpu);
    NAME(hipErrorNotFound);
    NAME(hipErrorIllegalAddress);
    NAME(hipErrorLaunchFailure);
  default:
    return "hipErrorUnknown";
  }
}

hipError_t hipGetLastError() {
  require(!state.tornDown, "HIP has been torn down");
  return std::exchange(lastError, hipSuccess);
}

hipError_t hipRuntimeGetVersion(int *version) {
  ENTER();
  *version = state.version;
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) {
  ENTER();
  *count = int(state.gpus.size());
  return hipSuccess;
}

hipError_t hipGetDevice(int *device) {
  ENTER();
  *device = current;
  return hipSuccess;
}

hipError_t hipSetDevice(int device) {
  ENTER();
  require(size_t(device) < state.gpus.size(), "no such device");
  current = device;
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  ENTER();
  require(size_t(device) < state.gpus.size(), "no such device");
  const DeviceInfo &info = state.gpus[device].emulator->info();
  // Whoever reads a field at the wrong place gets nonsense.
  std::memset(static_cast<void *>(properties), 0x55, sizeof(*properties));
  std::snprintf(properties->name, sizeof(properties->name), "Stand-in %d",
                device);
  std::snprintf(properties->gcnArchName, sizeof(properties->gcnArchName), "%s",
                state.gpus[device].architecture.c_str());
  properties->totalGlobalMem = info.memoryBytes;
  properties->sharedMemPerBlock = info.sharedBytesPerGroup;
  properties->multiProcessorCount = 100 + device;
  properties->maxThreadsPerBlock = int(info.maxItemsPerGroup);
  std::ranges::copy(info.maxBlock, properties->maxThreadsDim);
  std::ranges::copy(info.maxGrid, properties->maxGridSize);
  return hipSuccess;
}

hipError_t hipDeviceSynchronize() {
  ENTER();
  return finish(&Queue::finishAll);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

hipError_t hipMalloc(void **pointer, size_t bytes) try {
  ENTER();
  require(bytes != 0, "no bytes");
  DeviceAddress address = gpu().emulator->allocate(bytes);
  create(pointer, Object::Memory).address = address;
  *pointer = reinterpret_cast<void *>(address);
  return hipSuccess;
} catch (const Error &) {
  return lastError = hipErrorOutOfMemory;
}

hipError_t hipFree(void *pointer) {
  ENTER();
  require(!callerHasQueuedWork(), "queued work may use the memory");
  auto found = std::ranges::find_if(state.objects, [&](const Object &object) {
    return object.gpu == &gpu() && object.address == DeviceAddress(pointer);
  });
  require(pointer && found != state.objects.end(),
          "not an allocation of this device");
  gpu().emulator->release(found->address);
  return destroy(*found);
}

hipError_t hipHostMalloc(void **pointer, size_t bytes, unsigned flags) {
  ENTER();
  require(bytes != 0 && flags == hipHostMallocPortable,
          "the size or the flags");
  Object &object = create(pointer, Object::Pinned);
  object.address = DeviceAddress(*pointer = std::malloc(bytes));
  return hipSuccess;
}

hipError_t hipHostFree(void *pointer) {
  ENTER();
  auto found = std::ranges::find(state.objects, DeviceAddress(pointer),
                                 &Object::address);
  require(found != state.objects.end() && found->kind == Object::Pinned,
          "not pinned memory");
  std::free(pointer);
  return destroy(*found);
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t bytes,
                              hipStream_t stream) {
  ENTER();
  return submit(stream, [=] {
    gpu().emulator->write(DeviceAddress(to), from, bytes, {});
  });
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes,
                              hipStream_t stream) {
  ENTER();
  return submit(stream, [=] {
    gpu().emulator->read(to, DeviceAddress(from), bytes, {});
  });
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from,
                              size_t bytes, hipStream_t stream) {
  ENTER();
  return submit(stream, [=] {
    gpu().emulator->copy(DeviceAddress(to), DeviceAddress(from), bytes, {});
  });
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value,
                            size_t bytes, hipStream_t stream) {
  ENTER();
  return submit(stream, [=] {
    gpu().emulator->fill(DeviceAddress(to), value, bytes, {});
  });
}

//===----------------------------------------------------------------------===//
// Streams and events
//===----------------------------------------------------------------------===//

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  ENTER();
  require(flags == hipStreamDefault || flags == hipStreamNonBlocking, "flags");
  create(stream, Object::Stream).stream = {++state.streamsMade,
                                           flags == hipStreamDefault};
  return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  ENTER();
  return destroy(find(stream, Object::Stream));
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  ENTER();
  return finish([&](Queue &queue) { queue.finish(enqueue(stream, [] {})); });
}

hipError_t hipStreamIsCapturing(hipStream_t stream,
                                hipStreamCaptureStatus *status) {
  ENTER();
  find(stream, Object::Stream);
  *status = hipStreamCaptureStatusNone;
  return hipSuccess;
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event,
                              unsigned flags) {
  ENTER();
  require(flags == 0, "flags");
  require(find(event, Object::Event).milliseconds != nullptr,
          "the event was not recorded");
  enqueue(stream, [] {}, find(event, Object::Event).ticket);
  return gpu().fault;
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  ENTER();
  require(flags == hipEventDefault || flags == hipEventDisableTiming, "flags");
  create(event, Object::Event);
  return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event) {
  ENTER();
  return destroy(find(event, Object::Event));
}

/// The clock advances by a nanosecond for each instruction.
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  ENTER();
  auto time = find(event, Object::Event).milliseconds =
      std::make_shared<double>(-1);
  find(event, Object::Event).ticket = enqueue(stream, [time] {
    *time = emu::instructionsExecuted(*gpu().emulator) * 1e-6;
  });
  return gpu().fault;
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  ENTER();
  return finish(
      [&](Queue &queue) { queue.finish(find(event, Object::Event).ticket); });
}

/// Time passes: each query that fails lets one piece of work run.
hipError_t hipEventQuery(hipEvent_t event) {
  ENTER();
  std::shared_ptr<double> time = find(event, Object::Event).milliseconds;
  if (!time || *time >= 0)
    return gpu().fault;
  hipError_t fault = finish(&Queue::finishOldest);
  return lastError = fault != hipSuccess ? fault : hipErrorNotReady;
}

hipError_t hipEventElapsedTime(float *elapsed, hipEvent_t start,
                               hipEvent_t stop) {
  ENTER();
  auto from = find(start, Object::Event).milliseconds;
  auto to = find(stop, Object::Event).milliseconds;
  require(from && to && *from >= 0 && *to >= 0, "an event has not happened");
  *elapsed = float(*to - *from);
  return hipSuccess;
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  ENTER();
  constexpr int abiOfVersion4 = 2, abiOfVersion5 = 3;
  const auto &header = *static_cast<const Elf64_Ehdr *>(image);
  require(std::memcmp(image, ELFMAG, SELFMAG) == 0, "not an ELF file");
  if (header.e_ident[EI_ABIVERSION] >
      (state.version < 60'000'000 ? abiOfVersion4 : abiOfVersion5))
    return lastError = hipErrorNoBinaryForGpu;
  // Like HIP, this has only the header to tell the size, and keeps no copy.
  create(module, Object::Module).image = {
      static_cast<const std::byte *>(image),
      header.e_shoff + header.e_shnum * header.e_shentsize};
  return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) {
  ENTER();
  require(!callerHasQueuedWork(), "queued work may use the code");
  return destroy(find(module, Object::Module));
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module,
                                const char *name) try {
  ENTER();
  Object &owner = find(module, Object::Module);
  auto kernel = gpu().emulator->load(owner.image, name);
  Object &object = create(function, Object::Function);
  object.module = &owner;
  object.kernel = std::move(kernel);
  return hipSuccess;
} catch (const Error &error) {
  std::cerr << "HIP stand-in: " << error.what() << "\n";
  return lastError = hipErrorNotFound;
}

/// The launch as work, with a copy of its arguments.
static std::function<void()> prepareLaunch(hipFunction_t function,
                                           rt::LaunchRequest request,
                                           std::vector<std::byte> arguments) {
  rt::LoadedKernel *kernel = find(function, Object::Function).kernel.get();
  for (int d = 0; d < 3; ++d) {
    uint64_t items = uint64_t(request.grid[d]) * request.block[d];
    require(items != 0 && items <= UINT32_MAX, "a dimension's size");
  }
  return [=, arguments = std::move(arguments)]() mutable {
    request.arguments = arguments;
    kernel->launch(request);
  };
}

static std::vector<std::byte> argumentsIn(void **extra) {
  if (!extra)
    return {};
  require(extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER &&
              extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE &&
              extra[4] == HIP_LAUNCH_PARAM_END,
          "the keys of `extra`");
  auto *bytes = static_cast<std::byte *>(extra[1]);
  return {bytes, bytes + *static_cast<size_t *>(extra[3])};
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX,
                                 unsigned gridY, unsigned gridZ,
                                 unsigned blockX, unsigned blockY,
                                 unsigned blockZ, unsigned sharedBytes,
                                 hipStream_t stream, void **parameters,
                                 void **extra) {
  ENTER();
  require(!parameters, "kdsl has no use for these");
  return submit(stream, prepareLaunch(function,
                                      {{gridX, gridY, gridZ},
                                       {blockX, blockY, blockZ},
                                       {},
                                       nullptr,
                                       sharedBytes},
                                      argumentsIn(extra)));
}

/// The emulators run fewer groups at once than this allows.
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
    int *groups, hipFunction_t function, int threads, size_t) {
  ENTER();
  find(function, Object::Function);
  *groups = 2048 / threads;
  return hipSuccess;
}

hipError_t hipModuleLaunchCooperativeKernel(
    hipFunction_t function, unsigned gridX, unsigned gridY, unsigned gridZ,
    unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
    hipStream_t stream, void **parameters) {
  ENTER();
  std::vector<std::byte> arguments;
  for (auto [offset, size] :
       emu::parametersOf(*find(function, Object::Function).kernel)) {
    arguments.resize(offset + size);
    std::memcpy(&arguments[offset], *parameters++, size);
  }
  return submit(stream, prepareLaunch(function,
                                      {{gridX, gridY, gridZ},
                                       {blockX, blockY, blockZ},
                                       {},
                                       nullptr,
                                       sharedBytes},
                                      arguments));
}

//===----------------------------------------------------------------------===//
// Graphs
//===----------------------------------------------------------------------===//

hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags) {
  ENTER();
  require(flags == 0, "flags");
  create(graph, Object::Graph);
  return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  ENTER();
  return destroy(find(graph, Object::Graph));
}

/// A node's handle is its place in the graph, from 1.
static hipError_t addNode(hipGraphNode_t *node, hipGraph_t graph,
                          std::span<const hipGraphNode_t> previous,
                          std::function<void()> work) {
  auto &nodes = find(graph, Object::Graph).nodes;
  require(nodes.empty()
              ? previous.empty()
              : previous.size() == 1 && size_t(previous[0]) == nodes.size(),
          "a node must follow the one before it");
  nodes.push_back(std::move(work));
  *node = reinterpret_cast<hipGraphNode_t>(nodes.size());
  return hipSuccess;
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *previous, size_t count,
                                 const hipKernelNodeParams *launch) {
  ENTER();
  require(launch->extra && !launch->kernelParams,
          "HIP frees `extra` unchecked");
  const dim3 &grid = launch->gridDim, &block = launch->blockDim;
  return addNode(node, graph, {previous, count},
                 prepareLaunch(static_cast<hipFunction_t>(launch->func),
                               {{grid.x, grid.y, grid.z},
                                {block.x, block.y, block.z},
                                {},
                                nullptr,
                                launch->sharedMemBytes},
                               argumentsIn(launch->extra)));
}

hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *previous, size_t count,
                                 const hipMemsetParams *fill) {
  ENTER();
  require(fill->elementSize == 1 && fill->height == 1 && fill->width != 0,
          "one row of bytes");
  return addNode(node, graph, {previous, count}, [fill = *fill] {
    gpu().emulator->fill(DeviceAddress(fill.dst), fill.value, fill.width, {});
  });
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable,
                                        hipGraph_t graph,
                                        unsigned long long flags) {
  ENTER();
  require(flags == 0, "flags");
  create(executable, Object::GraphExec).nodes =
      find(graph, Object::Graph).nodes;
  return hipSuccess;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  ENTER();
  return destroy(find(executable, Object::GraphExec));
}

/// The graph must still be there when its turn comes.
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  ENTER();
  find(executable, Object::GraphExec);
  return submit(stream, [=] {
    for (const auto &node : find(executable, Object::GraphExec).nodes)
      node();
  });
}
