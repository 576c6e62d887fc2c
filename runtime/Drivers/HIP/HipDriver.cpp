#include "HipDriver.h"

#include "HipApi.h"

#include <algorithm>
#include <cstring>

using namespace kdsl;
using namespace kdsl::rt;
using hip::Result;
using vendor::GraphHandle;
using vendor::Node;

namespace {

class HipDriver final : public vendor::GpuDriver {
public:
  explicit HipDriver(int index);

  /// HIP does not promise that an update spares the launches under way.
  GraphSupport graphSupport() const override {
    return api.majorVersion >= 6 && api.graphCreate ? GraphSupport::Fixed
                                                    : GraphSupport::None;
  }

private:
  Result enter(int &previous) noexcept override {
    if (hip::Api::isExiting())
      return Result::Deinitialized;
    Result result = api.getDevice(&previous);
    return result != Result::Success || previous == index
               ? result
               : api.setDevice(index);
  }
  void leave(int previous) noexcept override {
    if (previous != index)
      api.setDevice(previous);
  }
  /// HIP 7 keeps an error until someone asks, and the host program would take
  /// it for that of its own next launch.
  void clearLastError() noexcept override { api.getLastError(); }
  std::string describe(Result result) const override {
    return hip::Api::isExiting() ? "the process is exiting"
                                 : api.getErrorName(result);
  }
  vendor::Module loadModule(const char *image,
                            const std::string &symbol) override {
    vendor::Module module = nullptr;
    check(call(api.moduleLoadData, &module, image), "load kernel '", symbol,
          "'");
    return module;
  }
  Result addKernelNode(Node *node, GraphHandle graph, const Node *previous,
                       const vendor::KernelCall &kernel) override {
    // HIP frees a node's `extra` without looking whether it has one.
    uintptr_t size = 0, none[] = {1, uintptr_t(&size), 2, uintptr_t(&size),
                                  api.endOfExtra};
    hip::KernelNode described = {
        kernel.block,    kernel.extra ? kernel.extra : none,
        kernel.function, kernel.grid,
        nullptr,         kernel.sharedBytes};
    return call(api.graphAddKernelNode, node, graph, previous, previous ? 1 : 0,
                &described);
  }
  Result addClearNode(Node *node, GraphHandle graph, const Node *previous,
                      DeviceAddress address, size_t bytes) override {
    hip::MemsetNode described = {address, 1, 1, 0, 0, bytes};
    return call(api.graphAddMemsetNode, node, graph, previous, previous ? 1 : 0,
                &described);
  }

  const hip::Api &api = hip::Api::get();
  int index;
};

} // namespace

HipDriver::HipDriver(int index) : GpuDriver(hip::Api::get()), index(index) {
  properties.id = concat("hip:", index);
  hip::DeviceProperties found = {};
  Result result = hip::Api::isExiting()
                      ? Result::Deinitialized
                      : api.getDeviceProperties(&found, index);
  if (result != Result::Success && result != Result::Deinitialized)
    api.getLastError();
  check(result, "open");
  properties.name = {found.name, strnlen(found.name, sizeof(found.name))};
  // Drop features such as ":xnack-": our code objects run with any setting.
  properties.target = {found.gcnArchName, std::strcspn(found.gcnArchName, ":")};
  properties.memoryBytes = found.totalGlobalMem;
  properties.computeUnits = found.multiProcessorCount;
  properties.sharedBytesPerGroup = found.sharedMemPerBlock;
  properties.maxItemsPerGroup = found.maxThreadsPerBlock;
  std::ranges::copy(found.maxThreadsDim, properties.maxBlock.begin());
  std::ranges::copy(found.maxGridSize, properties.maxGrid.begin());
  // A dispatch packet counts items, not groups, in 32 bits.
  properties.maxItemsPerDimension = UINT32_MAX;
  if (api.majorVersion < 6)
    properties.maxCodeObjectVersion = 4;
}

unsigned rt::countHipDevices() { return hip::Api::get().deviceCount; }

std::unique_ptr<Driver> rt::openHip(unsigned index) {
  return std::make_unique<HipDriver>(index);
}
