#include "CudaDriver.h"

#include "TensorMaps.h"
#include "kdsl/Runtime/Chip.h"
#include "kdsl/Runtime/Support/Failure.h"

#include <atomic>
#include <cstdlib>
#include <mutex>

using namespace kdsl;
using namespace kdsl::rt;
using namespace kdsl::rt::cuda;
using vendor::GraphHandle;
using vendor::KernelCall;
using vendor::Node;

namespace {

/// Works in the device's primary context, as the CUDA runtime does, so that
/// memory and streams mean the same to both.
class CudaDriver final : public vendor::GpuDriver {
public:
  explicit CudaDriver(unsigned index);
  ~CudaDriver() override {
    if (context)
      api.primaryCtxRelease(device);
  }

  GraphSupport graphSupport() const override {
    return api.graphCreate ? GraphSupport::Updatable : GraphSupport::None;
  }

private:
  Result enter(int &) noexcept override {
    // A context takes long to make and much memory, and a listing needs none.
    Result result = context ? Result::Success : retainContext();
    return result == Result::Success ? api.ctxPushCurrent(context) : result;
  }
  void leave(int) noexcept override {
    Context popped;
    api.ctxPopCurrent(&popped);
  }
  std::string describe(Result result) const override {
    return api.describe(result);
  }
  Module loadModule(const char *ptx, const std::string &symbol) override;
  Completer prepareLaunches(Function function, std::string_view ptx) override;
  void allowAllSharedMemory(Function function);
  Result launch(const KernelCall &kernel, StreamHandle stream) override;
  Result addKernelNode(Node *node, GraphHandle graph, const Node *previous,
                       const KernelCall &kernel) override;
  Result addClearNode(Node *node, GraphHandle graph, const Node *previous,
                      DeviceAddress address, size_t bytes) override;
  Result updateKernelNode(vendor::GraphExec graph, Node node,
                          const KernelCall &kernel) override;
  unsigned maxThreadsOf(Function function) override;
  unsigned query(DeviceAttribute attribute) const;
  std::string chooseTarget() const;
  Result retainContext() noexcept;

  const Api &api = Api::get();
  Device device = 0;
  std::mutex retaining;
  std::atomic<Context> context = nullptr;
};

} // namespace

/// A failure may pass, as when another process gives its memory back, so the
/// next call tries again.
Result CudaDriver::retainContext() noexcept {
  std::scoped_lock lock(retaining);
  if (context)
    return Result::Success;
  Context retained = nullptr;
  Result result = api.primaryCtxRetain(&retained, device);
  if (result == Result::Success)
    context = retained;
  return result;
}

unsigned CudaDriver::query(DeviceAttribute attribute) const {
  int value = 0;
  check(api.deviceGetAttribute(&value, attribute, device), "describe itself");
  return value;
}

/// "sm_90a" has instructions that no later GPU has. It needs CUDA 12.
std::string CudaDriver::chooseTarget() const {
  std::string portable =
      concat("sm_", query(DeviceAttribute::ComputeCapabilityMajor),
             query(DeviceAttribute::ComputeCapabilityMinor));
  const char *setting = std::getenv("KDSL_PORTABLE_PTX");
  bool wantsPortable = setting && setting == std::string_view("1");
  return !wantsPortable && api.tensorMapEncodeTiled &&
                 Chip::find(portable + "a")
             ? portable + "a"
             : portable;
}

CudaDriver::CudaDriver(unsigned index) : GpuDriver(Api::get()) {
  using enum DeviceAttribute;
  properties.id = concat("cuda:", index);
  check(api.deviceGet(&device, index), "open");
  std::array<char, 256> name = {};
  check(api.deviceGetName(name.data(), name.size() - 1, device), "open");
  properties.name = name.data();
  check(api.deviceTotalMem(&properties.memoryBytes, device), "open");
  properties.target = chooseTarget();
  properties.computeUnits = query(MultiprocessorCount);
  properties.sharedBytesPerGroup = query(MaxSharedMemoryPerBlockOptin);
  properties.maxItemsPerGroup = query(MaxThreadsPerBlock);
  properties.maxBlock = {query(MaxBlockDimX), query(MaxBlockDimY),
                         query(MaxBlockDimZ)};
  properties.maxGrid = {query(MaxGridDimX), query(MaxGridDimY),
                        query(MaxGridDimZ)};
}

Module CudaDriver::loadModule(const char *ptx, const std::string &symbol) {
  std::array<char, 4096> log = {};
  JitOption options[] = {JitOption::ErrorLogBuffer,
                         JitOption::ErrorLogBufferSize};
  uintptr_t values[] = {uintptr_t(log.data()), log.size() - 1};
  Module module = nullptr;
  Result result = call(api.moduleLoadDataEx, &module, ptx, 2, options, values);
  check(result, "load kernel '", symbol, "'", log[0] ? ": " : "", log.data());
  return module;
}

/// A launch gets no more than 48 KiB unless its kernel has asked.
void CudaDriver::allowAllSharedMemory(Function function) {
  int declared = 0;
  Result result = call(api.funcGetAttribute, &declared,
                       FunctionAttribute::SharedSizeBytes, function);
  if (result == Result::Success)
    result = call(api.funcSetAttribute, function,
                  FunctionAttribute::MaxDynamicSharedSizeBytes,
                  int(properties.sharedBytesPerGroup) - declared);
  check(result, "give a kernel its shared memory");
}

CudaDriver::Completer CudaDriver::prepareLaunches(Function function,
                                                  std::string_view ptx) {
  PtxPreamble preamble = PtxPreamble::parse(ptx);
  if (preamble.dynamicSharedBytes || ptx.find(".extern .shared") != ptx.npos)
    allowAllSharedMemory(function);
  return [=, this](KernelCall kernel, const LaunchRequest &request,
                   const Use &use) {
    kernel.sharedBytes += preamble.dynamicSharedBytes;
    if (preamble.tensorMaps.empty())
      return use(kernel);
    TensorMapParameters parameters;
    if (Result result =
            call(encodeTensorMaps, &parameters, &preamble, request.arguments);
        result != Result::Success)
      return result;
    kernel.block = {request.block[0] + preamble.copierThreads, 1, 1};
    kernel.parameters = parameters.pointers.data();
    kernel.extra = nullptr;
    // Such a kernel sets itself up, and only then waits for the one before it.
    kernel.overlaps = true;
    return use(kernel);
  };
}

Result CudaDriver::launch(const KernelCall &kernel, StreamHandle stream) {
  if (!kernel.overlaps)
    return GpuDriver::launch(kernel, stream);
  LaunchAttribute overlaps{LaunchAttribute::ProgrammaticStreamSerialization,
                           {1}};
  LaunchSettings settings{kernel.grid, kernel.block, kernel.sharedBytes,
                          stream,      &overlaps,    1};
  return call(api.launchKernelEx, &settings, kernel.function, kernel.parameters,
              nullptr);
}

static KernelNode nodeFor(const KernelCall &kernel) {
  return {kernel.function,    kernel.grid,       kernel.block,
          kernel.sharedBytes, kernel.parameters, kernel.extra};
}

Result CudaDriver::addKernelNode(Node *node, GraphHandle graph,
                                 const Node *previous,
                                 const KernelCall &kernel) {
  KernelNode described = nodeFor(kernel);
  return call(api.graphAddKernelNode, node, graph, previous, previous ? 1 : 0,
              &described);
}

Result CudaDriver::addClearNode(Node *node, GraphHandle graph,
                                const Node *previous, DeviceAddress address,
                                size_t bytes) {
  MemsetNode described = {address, 0, 0, 1, bytes, 1};
  return call(api.graphAddMemsetNode, node, graph, previous, previous ? 1 : 0,
              &described, context.load());
}

Result CudaDriver::updateKernelNode(vendor::GraphExec graph, Node node,
                                    const KernelCall &kernel) {
  KernelNode described = nodeFor(kernel);
  return call(api.graphExecKernelNodeSetParams, graph, node, &described);
}

unsigned CudaDriver::maxThreadsOf(Function function) {
  int limit = int(properties.maxItemsPerGroup);
  call(api.funcGetAttribute, &limit, FunctionAttribute::MaxThreadsPerBlock,
       function);
  return limit;
}

unsigned rt::countCudaDevices() {
  int count = 0;
  if (Api::get().deviceGetCount(&count) != Result::Success || count == 0)
    fail(Error::Kind::NoDevice, "the CUDA driver finds no GPU");
  return count;
}

std::unique_ptr<Driver> rt::openCuda(unsigned index) {
  return std::make_unique<CudaDriver>(index);
}
