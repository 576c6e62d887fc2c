// The emulator as the runtime sees it: a synchronous driver.

#include "kdsl/Emulator/Emulator.h"

#include "Scheduler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstring>
#include <mutex>

using namespace kdsl;
using namespace kdsl::emu;

namespace {

class Emulator final : public rt::SynchronousDriver {
public:
  explicit Emulator(const Chip &chip) : chip(chip) {
    deviceInfo.target = chip.name;
    deviceInfo.id = "emu:" + deviceInfo.target;
    deviceInfo.name = "AMD " + deviceInfo.target + " emulator";
    deviceInfo.memoryBytes = Memory::capacity;
    deviceInfo.computeUnits = 1;
    deviceInfo.sharedBytesPerGroup = chip.sharedBytes;
    deviceInfo.maxItemsPerGroup = maxItemsPerGroup;
    deviceInfo.maxBlock.fill(maxItemsPerGroup);
    deviceInfo.maxGrid = {INT32_MAX, 65535, 65535};
    deviceInfo.maxItemsPerDimension = UINT32_MAX;
  }

  const DeviceInfo &info() const override { return deviceInfo; }

  DeviceAddress allocate(size_t bytes) override {
    std::lock_guard lock(mutex);
    return memory.allocate(bytes).start;
  }
  void release(DeviceAddress address) noexcept override {
    std::lock_guard lock(mutex);
    memory.release(address);
  }
  void write(DeviceAddress to, const void *from, size_t bytes,
             rt::StreamHandle) override {
    std::lock_guard lock(mutex);
    std::ranges::copy_n(static_cast<const std::byte *>(from), bytes,
                        resolve(to, bytes));
  }
  void read(void *to, DeviceAddress from, size_t bytes,
            rt::StreamHandle) override {
    std::lock_guard lock(mutex);
    std::ranges::copy_n(resolve(from, bytes), bytes,
                        static_cast<std::byte *>(to));
  }
  void copy(DeviceAddress to, DeviceAddress from, size_t bytes,
            rt::StreamHandle) override {
    std::lock_guard lock(mutex);
    if (bytes)
      std::memmove(resolve(to, bytes), resolve(from, bytes), bytes);
  }
  void fill(DeviceAddress to, uint8_t value, size_t bytes,
            rt::StreamHandle) override {
    std::lock_guard lock(mutex);
    std::fill_n(resolve(to, bytes), bytes, std::byte(value));
  }

  std::unique_ptr<rt::LoadedKernel> load(std::span<const std::byte> image,
                                         const std::string &symbol) override;

  const Chip chip;
  /// Held through every operation, launches included.
  mutable std::mutex mutex;
  Memory memory;
  std::atomic<uint64_t> executed = 0;
  LaunchFigures last;

private:
  std::byte *resolve(DeviceAddress address, size_t bytes) const {
    if (!bytes)
      return nullptr;
    Region region = memory.near(address);
    if (!region.contains(address, bytes))
      throw Error(Error::Kind::Argument,
                  deviceInfo.id + ": cannot transfer " +
                      memory.describeStray(address, bytes));
    return region.at(address);
  }

  DeviceInfo deviceInfo;
};

class EmulatedKernel final : public rt::LoadedKernel {
public:
  EmulatedKernel(Emulator &device, Kernel loaded)
      : device(device), kernel(std::move(loaded)),
        machine(machineFor(kernel, device.chip)),
        decoder(kernel.text, machine) {}

  ~EmulatedKernel() override {
    std::lock_guard lock(device.mutex);
    kernel.image.reset();
  }

  std::span<const emu::Argument> arguments() const { return kernel.arguments; }

  uint64_t maxResidentGroups(const rt::LaunchRequest &) override {
    return residentGroups;
  }

  void launch(const rt::LaunchRequest &request) override {
    std::lock_guard lock(device.mutex);
    Dispatch dispatch(kernel, machine, request, device.memory);
    device.last = run(dispatch, decoder, device.memory);
    device.last.vectorRegisters = kernel.vectorRegisters;
    device.last.scratchBytes = kernel.descriptor.private_segment_fixed_size;
    device.executed += device.last.instructions;
  }

private:
  Emulator &device;
  Kernel kernel;
  Machine machine;
  Decoder decoder;
};

} // namespace

std::unique_ptr<rt::LoadedKernel>
Emulator::load(std::span<const std::byte> image, const std::string &symbol) {
  std::lock_guard lock(mutex);
  return std::make_unique<EmulatedKernel>(
      *this, loadKernel(image, symbol, chip, memory));
}

std::unique_ptr<rt::Driver> emu::openEmulator(std::string_view target) {
  if (std::optional<Chip> chip = Chip::find(target);
      chip && llvm::is_contained(emulatedTargets, target))
    return std::make_unique<Emulator>(*chip);
  throw Error(Error::Kind::NoDevice,
              llvm::formatv("there is no emulator for '{0}'; there are: {1}",
                            target, llvm::join(emulatedTargets, ", ")));
}

std::vector<std::pair<size_t, size_t>>
emu::parametersOf(const rt::LoadedKernel &kernel) {
  const auto *emulated = dynamic_cast<const EmulatedKernel *>(&kernel);
  if (!emulated)
    throw Error(Error::Kind::Argument, "no emulator has loaded this kernel");
  std::vector<std::pair<size_t, size_t>> parameters;
  for (const emu::Argument &argument : emulated->arguments())
    if (!argument.isHidden())
      parameters.emplace_back(argument.offset, argument.size);
  return parameters;
}

static const Emulator &asEmulator(const rt::Driver &driver) {
  if (auto *self = dynamic_cast<const Emulator *>(&driver))
    return *self;
  throw Error(Error::Kind::Argument,
              driver.info().id + " is no emulator, and counts no instructions");
}

uint64_t emu::instructionsExecuted(const rt::Driver &emulator) {
  return asEmulator(emulator).executed;
}

LaunchFigures emu::lastLaunch(const rt::Driver &emulator) {
  const Emulator &self = asEmulator(emulator);
  std::lock_guard lock(self.mutex);
  return self.last;
}
