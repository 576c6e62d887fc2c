#include "kdsl/Runtime/Core/Internal/Executable.h"

#include "../Checker/Checker.h"
#include "kdsl/Runtime/Support/Failure.h"

using namespace kdsl;
using namespace kdsl::rt;

DeviceState *rt::deviceOfLaunch(const LaunchConfig &config,
                                std::span<const Slot> slots) {
  if (config.stream)
    return &Access::stateOf(*config.stream).device;
  for (const Slot &slot : slots)
    if (slot.kind == Type::Kind::Array)
      return &deviceOf(slot.array->buffer());
  return nullptr;
}

template <typename... Parts>
[[noreturn]] static void failLaunch(const Parts &...parts) {
  fail(Error::Kind::Launch, parts...);
}

static bool checkShape(const LaunchConfig &config, const DeviceInfo &info,
                       const LaunchInfo &launch) {
  static constexpr std::array<std::string_view, 3> names = {"x", "y", "z"};
  const auto &grid = config.grid.sizes, &block = config.block.sizes;
  int64_t smallest =
      std::min({grid[0], grid[1], grid[2], block[0], block[1], block[2]});
  if (smallest < 0)
    failLaunch("a launch cannot have the size ", smallest);
  if (smallest == 0)
    return false;

  auto require = [&](uint64_t amount, uint64_t limit, const auto &...what) {
    if (amount > limit)
      failLaunch("the launch has ", amount, what..., "; the limit on ", info.id,
                 " is ", limit);
  };
  // Clip the limits to LaunchRequest's 32 bits, so no product below overflows.
  auto clip = [](uint64_t limit) {
    return std::min<uint64_t>(limit, UINT32_MAX);
  };
  for (unsigned d = 0; d < 3; ++d) {
    require(block[d], clip(info.maxBlock[d]), " items per group along ",
            names[d]);
    require(grid[d], clip(info.maxGrid[d]), " groups along ", names[d]);
    require(uint64_t(grid[d]) * block[d], info.maxItemsPerDimension,
            " items along ", names[d]);
  }
  int64_t items = block[0] * block[1] * block[2];
  require(items, info.maxItemsPerGroup, " items per group");
  if (launch.groupSize && (items != launch.groupSize || block[0] != items))
    failLaunch("the launch has groups of ", block[0], " x ", block[1], " x ",
               block[2], " items; kernel '", launch.symbol,
               "' has group_size=", launch.groupSize, ", and needs ",
               launch.groupSize, " x 1 x 1");
  if (items > launch.maxGroupSize)
    failLaunch("the launch has ", items,
               " items per group; the max_group_size of kernel '",
               launch.symbol, "' is ", launch.maxGroupSize);
  return true;
}

Executable::Executable(DeviceState &device, const KernelImage &image)
    : owner(device.shared_from_this()), source(image) {
  if (image.launch.sharedBytes > device.info.sharedBytesPerGroup)
    failLaunch("kernel '", image.launch.symbol, "' needs ",
               image.launch.sharedBytes,
               " bytes of shared memory; the limit on ", device.info.id, " is ",
               device.info.sharedBytesPerGroup);
  loaded = device.driver->load(std::as_bytes(std::span(image.code)),
                               image.launch.symbol);
}

Executable::~Executable() {
  owner->assertions.forget(this);
  // Graphs that are on their way out may still name the kernel.
  owner->reaper.drain();
}

void Executable::checkSharedBytes(const LaunchConfig &config) const {
  const LaunchInfo &launch = source.launch;
  const DeviceInfo &info = owner->info;
  // What the launch adds starts at a multiple of 16 bytes.
  if (uint64_t room = (info.sharedBytesPerGroup - launch.sharedBytes) / 16 * 16;
      launch.takesSharedBytes && config.sharedBytes > room)
    failLaunch("the launch has ", config.sharedBytes,
               " bytes of shared memory; the limit on ", info.id,
               " for kernel '", launch.symbol, "' is ", room);
}

bool Executable::checkLaunch(const LaunchConfig &config) const {
  const LaunchInfo &launch = source.launch;
  const DeviceInfo &info = owner->info;
  if (!checkShape(config, info, launch))
    return false;
  checkSharedBytes(config);
  if (!launch.hasGridBarrier)
    return true;
  const auto &grid = config.grid.sizes;
  if (int64_t groups = grid[0] * grid[1] * grid[2], most = maxGroups(config);
      groups > most)
    failLaunch("the launch has ", groups, " groups; kernel '", launch.symbol,
               "' has a grid barrier, and ", info.id, " can run only ", most,
               " such groups at once");
  return true;
}

int64_t Executable::maxGroups(const LaunchConfig &config) const {
  if (!checkShape({1, config.block}, owner->info, source.launch))
    return 0;
  checkSharedBytes(config);
  return loaded->maxResidentGroups(requestFor(config));
}

void Executable::packParameters(std::span<const Slot> slots,
                                ArgumentPacker &packer) const {
  const Slot *slot = slots.data();
  for (const KernelImage::Parameter &parameter : source.parameters) {
    packer.add(parameter.name, parameter.type, slot);
    unsigned arrays = 0;
    for (const Slot *end = skipArgument(slot); slot != end; ++slot) {
      if (slot->kind != Type::Kind::Array)
        continue;
      if (parameter.writes(arrays++) && slot->array->isReadOnly())
        refuse("argument '", parameter.name, "' of kernel '",
               source.launch.symbol,
               "' is read-only, but the kernel writes to it");
      const DeviceState &home = deviceOf(slot->array->buffer());
      if (&home != owner.get())
        refuse("argument '", parameter.name, "' of kernel '",
               source.launch.symbol, "' is on ", home.info.id,
               ", but the launch is on ", owner->info.id);
    }
  }
}

static unsigned rankOf(const LaunchConfig &config) {
  return std::max(config.grid.rank, config.block.rank);
}

static check::CheckedLaunch describeChecked(const KernelImage &image,
                                            const LaunchConfig &config,
                                            std::span<const Slot> slots,
                                            CheckOptions options) {
  check::CheckedLaunch launch = {*image.check,
                                 image.launch.waveSize,
                                 config.grid.sizes,
                                 config.block.sizes,
                                 rankOf(config),
                                 options,
                                 image.launch.hasGridBarrier};
  for (const Slot &slot : slots) {
    if (slot.kind != Type::Kind::Array)
      continue;
    const AnyArray &array = *slot.array;
    const BufferState &memory = Access::stateOf(array.buffer());
    launch.arrays.push_back({array.address(), int64_t(array.element().size()),
                             array.shape(), array.strides()});
    if (memory.written)
      launch.allocations.push_back(
          {memory.block.address, {memory.written.get(), memory.block.bytes}});
  }
  return launch;
}

void Executable::launch(const LaunchConfig &config,
                        std::span<const Slot> slots) const {
  ArgumentPacker packer(source.launch.symbol);
  packParameters(slots, packer);
  for (const Slot &slot : slots)
    if (slot.kind == Type::Kind::Array && slot.array->buffer().isPlaceholder())
      refuse("kernel '", source.launch.symbol,
             "' was given a placeholder, which has no memory");
  if (!checkLaunch(config))
    return;
  for (const Slot &slot : slots)
    if (slot.kind == Type::Kind::Array)
      Access::stateOf(slot.array->buffer()).useOn(config.stream);
  if (!source.check)
    return submit(config, packer);
  check::run(describeChecked(source, config, slots, owner->checkOptions),
             [&](DeviceAddress hooks) {
               packer.append(hooks);
               submit(config, packer);
             });
}

bool Executable::describe(const LaunchConfig &config,
                          std::span<const Slot> slots, const Sink &sink) const {
  if (!owner->isAsynchronous || source.launch.hasGridBarrier ||
      !checkLaunch(config))
    return false;
  DeviceAddress reports = 0;
  if (source.launch.takesReportBuffer) {
    reports =
        owner->assertions.bufferFor(this, source.reportSites, rankOf(config));
    if (!reports)
      return false;
  }
  ArgumentPacker packer(source.launch.symbol);
  packParameters(slots, packer);
  sink(*loaded, complete(config, packer, reports, /*gridState=*/0));
  return true;
}

void Executable::validate(const LaunchConfig &config,
                          std::span<const Slot> slots) const {
  ArgumentPacker packer(source.launch.symbol);
  packParameters(slots, packer);
  checkLaunch(config);
}

LaunchRequest Executable::requestFor(const LaunchConfig &config) const {
  const LaunchInfo &launch = source.launch;
  LaunchRequest request{
      .stream = owner->resolve(config.stream).handle,
      .sharedBytes = launch.takesSharedBytes ? uint32_t(config.sharedBytes) : 0,
      .isCooperative = launch.hasGridBarrier};
  std::ranges::copy(config.grid.sizes, request.grid.begin());
  std::ranges::copy(config.block.sizes, request.block.begin());
  if (launch.lanesPerThread > 1) {
    // One row of threads, with a whole warp for each wave.
    uint32_t items = request.block[0] * request.block[1] * request.block[2];
    uint32_t waves = (items + launch.waveSize - 1) / launch.waveSize;
    request.block = {waves * launch.waveSize / launch.lanesPerThread, 1, 1};
  }
  return request;
}

LaunchRequest Executable::complete(const LaunchConfig &config,
                                   ArgumentPacker &packer,
                                   DeviceAddress reports,
                                   DeviceAddress gridState) const {
  const LaunchInfo &launch = source.launch;
  if (launch.takesWorkDim)
    packer.append<int32_t>(rankOf(config));
  if (launch.takesReportBuffer)
    packer.append(reports);
  if (launch.takesSharedBytes)
    packer.append<int32_t>(config.sharedBytes);
  if (launch.hasGridBarrier)
    packer.append(gridState);
  if (launch.lanesPerThread > 1)
    for (int64_t side : config.block.sizes)
      packer.append<int32_t>(side);
  LaunchRequest request = requestFor(config);
  request.arguments = packer.bytes();
  request.offsets = packer.offsets();
  return request;
}

void Executable::submit(const LaunchConfig &config,
                        ArgumentPacker &packer) const {
  std::optional<Buffer> gridState;
  if (source.launch.hasGridBarrier) {
    gridState = handleTo(*owner).allocate(sizeof(uint64_t), config.stream);
    gridState->fill(0, config.stream);
  }
  auto launch = [&](DeviceAddress reports) {
    try {
      loaded->launch(complete(config, packer, reports,
                              gridState ? gridState->address() : 0));
    } catch (const IndexFault &fault) {
      throw describeFault(fault, source.reportSites, rankOf(config));
    }
  };
  if (source.launch.takesReportBuffer)
    owner->reporter.run(source.reportSites,
                        owner->resolve(config.stream).handle, rankOf(config),
                        launch);
  else
    launch(0);
  if (gridState && config.stream)
    Access::stateOf(*gridState).confineTo(*config.stream);
}
