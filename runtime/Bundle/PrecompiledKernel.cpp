#include "kdsl/Runtime/Bundle/PrecompiledKernel.h"

#include "kdsl/Runtime/ABI/Internal/CpuLevels.h"
#include "kdsl/Runtime/Chip.h"
#include "kdsl/Runtime/Core/Internal/Executable.h"
#include "kdsl/Runtime/Support/Failure.h"

#include <atomic>
#include <elf.h>
#include <list>
#include <utility>

using namespace kdsl;
using namespace kdsl::rt;

/// 90 for "sm_90", and 0 for another vendor's target.
static unsigned capabilityOf(std::string_view target) {
  std::optional<Chip> chip = Chip::find(target);
  return chip && chip->vendor == Chip::Vendor::NVIDIA ? chip->generation : 0;
}

static unsigned codeObjectVersionOf(const KernelImage &image) {
  std::optional<Chip> chip = Chip::find(image.target);
  return chip && chip->vendor == Chip::Vendor::AMD &&
                 image.code.size() > EI_ABIVERSION
             ? image.code[EI_ABIVERSION] + 2
             : 0;
}

/// 0 if the device cannot run the image, and else the more the better.
static size_t suitability(const KernelImage &image, const DeviceInfo &device) {
  if (device.checks || image.check ||
      codeObjectVersionOf(image) > device.maxCodeObjectVersion)
    return 0;
  // Code for "cpu" itself may use whatever the compiling machine had.
  if (device.target == "cpu") {
    auto levels = cpu::supportedLevels();
    auto found = std::ranges::find(levels, image.target);
    return found == levels.end() ? 0 : found - levels.begin() + 1;
  }
  if (image.target == device.target)
    return SIZE_MAX;
  // The driver compiles portable PTX for any later GPU.
  unsigned capability = capabilityOf(image.target);
  return capability && capability <= capabilityOf(device.target) &&
                 Chip::find(image.target)->matrixCores !=
                     Chip::MatrixCores::Hopper
             ? capability
             : 0;
}

static size_t bestSuitability(const KernelBundle &bundle,
                              const DeviceInfo &device) {
  size_t best = 0;
  for (const KernelImage &image : bundle.images)
    best = std::max(best, suitability(image, device));
  return best;
}

static std::string adviceFor(const KernelBundle &bundle,
                             const DeviceInfo &device) {
  if (device.checks)
    return "the checker needs the kernel's source, in a kdsl::Module";
  for (const KernelImage &image : bundle.images)
    if (image.target == device.target && codeObjectVersionOf(image))
      return concat("this HIP needs code object version ",
                    device.maxCodeObjectVersion);
  if (device.target != "cpu")
    return concat("add ", device.target, " to its targets");
  if (cpu::supportedLevels().empty())
    return concat("this processor is older than ", cpu::levels[0]);
  return concat("add cpu or ", cpu::supportedLevels().back(),
                " to its targets");
}

[[noreturn]] static void failUnsupported(const KernelBundle &bundle,
                                         const DeviceInfo &device) {
  std::vector<std::string_view> targets;
  std::string list;
  for (const KernelImage &image : bundle.images)
    if (std::ranges::count(targets, image.target) == 0)
      list +=
          concat(list.empty() ? "" : ", ", targets.emplace_back(image.target));
  fail(Error::Kind::NoDevice, "kernel '", bundle.name, "' was compiled for ",
       list, ", and cannot run on ", device.id, ": ",
       adviceFor(bundle, device));
}

// Costs of passing an argument. Each outweighs any sum of the cheaper ones.
static constexpr uint64_t losesLayout = 1, converts = 1 << 12,
                          changesKind = 1 << 24, doesNotFit = uint64_t(1) << 40;

static uint64_t costOf(const Slot *slot, const Type &type) {
  if (slot->kind == Type::Kind::Scalar) {
    Slot unused;
    if (!type.isScalar() ||
        convertScalar(*slot, type.scalar(), unused) != Conversion::Done)
      return doesNotFit;
    if (slot->scalar == type.scalar())
      return 0;
    return isInteger(slot->scalar) == isInteger(type.scalar()) &&
                   isFloat(slot->scalar) == isFloat(type.scalar())
               ? converts
               : changesKind;
  }
  if (slot->kind == Type::Kind::Array) {
    const AnyArray &array = *slot->array;
    if (!type.isArray() || array.rank() != type.rank() ||
        !array.element().hasSameStructure(type.element()) ||
        !array.hasLayout(type.layout()))
      return doesNotFit;
    return array.layout() == type.layout() ? 0 : losesLayout;
  }
  if (type.isScalar() || type.isArray() ||
      slot->members != type.members().size() ||
      (type.isRecord() && slot->kind == Type::Kind::Record &&
       !std::ranges::equal(slot->names->fields, type.fieldNames())))
    return doesNotFit;
  uint64_t cost = 0;
  ++slot;
  for (const Type &member : type.members())
    cost += costOf(std::exchange(slot, skipArgument(slot)), member);
  return cost;
}

static uint64_t costOf(const Slot *slot, const KernelImage &image) {
  uint64_t cost = 0;
  for (const KernelImage::Parameter &parameter : image.parameters)
    cost += costOf(std::exchange(slot, skipArgument(slot)), parameter.type);
  return cost;
}

/// The signature that is nearest to the arguments, or the first of those.
static const Executable &choose(const std::list<Executable> &signatures,
                                std::span<const Slot> slots,
                                const std::string &kernel) {
  // The launch itself says best what is wrong with an argument.
  if (signatures.size() == 1)
    return signatures.front();
  auto cost = [&](const Executable &each) {
    return costOf(slots.data(), each.image());
  };
  const Executable &best = *std::ranges::min_element(signatures, {}, cost);
  if (cost(best) < doesNotFit)
    return best;

  std::vector<Type> given;
  for (const Slot *slot = slots.data(); slot != slots.data() + slots.size();
       slot = skipArgument(slot))
    given.push_back(typeOfArgument(slot));
  std::string known;
  for (const Executable &each : signatures) {
    std::vector<Type> types;
    for (const KernelImage::Parameter &parameter : each.image().parameters)
      types.push_back(parameter.type);
    known += concat(known.empty() ? "" : ", ", Type::tuple(types).str());
  }
  refuse("kernel '", kernel, "' was not compiled for ",
         Type::tuple(given).str(), ", but for ", known);
}

class PrecompiledKernel::State {
public:
  explicit State(KernelBundle bundle) : bundle(std::move(bundle)) {}

  /// One for each signature. Takes no lock, once they are loaded.
  const std::list<Executable> &executables(DeviceState &device) {
    if (const Loaded *found = find(device))
      return found->signatures;
    std::scoped_lock lock(mutex);
    if (const Loaded *found = find(device))
      return found->signatures;
    size_t best = bestSuitability(bundle, device.info);
    if (!best)
      failUnsupported(bundle, device.info);
    std::list<Executable> signatures;
    for (const KernelImage &image : bundle.images)
      if (suitability(image, device.info) == best)
        signatures.emplace_back(device, image);
    loaded.push_back({std::move(signatures), newest});
    newest = &loaded.back();
    return loaded.back().signatures;
  }

  const KernelBundle bundle;

private:
  struct Loaded {
    std::list<Executable> signatures;
    const Loaded *older;
  };

  const Loaded *find(const DeviceState &device) const {
    const Loaded *entry = newest;
    while (entry && &entry->signatures.front().device() != &device)
      entry = entry->older;
    return entry;
  }

  /// Guards the list, whose elements neither move nor change.
  std::mutex mutex;
  std::list<Loaded> loaded;
  std::atomic<const Loaded *> newest = nullptr;
};

PrecompiledKernel::PrecompiledKernel(KernelBundle bundle) {
  if (bundle.images.empty())
    refuse("the bundle of kernel '", bundle.name, "' holds no code");
  for (const KernelImage &image : bundle.images)
    if (image.parameters.size() != bundle.images[0].parameters.size() ||
        !image.launch.waveSize || !image.launch.lanesPerThread)
      refuse("the bundle of kernel '", bundle.name, "' has an image for ",
             image.target, " that is incomplete, or of another kernel");
  state = std::make_shared<State>(std::move(bundle));
}

const KernelBundle &PrecompiledKernel::bundle() const { return state->bundle; }

bool PrecompiledKernel::supports(const Device &device) const {
  return bestSuitability(bundle(), device.info()) != 0;
}

void PrecompiledKernel::load(const Device &device) const {
  state->executables(Access::stateOf(device));
}

const Executable &
PrecompiledKernel::executableFor(const LaunchConfig &config,
                                 std::span<const Slot> slots) const {
  const std::string &name = bundle().name;
  requireArgumentCount(slots, bundle().images[0].parameters.size(), name);
  DeviceState *device = deviceOfLaunch(config, slots);
  if (!device)
    refuse("a launch without arrays must name its device or stream, as in "
           "kernel[{grid, block, device}]");
  return choose(state->executables(*device), slots, name);
}

void PrecompiledKernel::launchSlots(const LaunchConfig &config,
                                    std::span<const Slot> slots) const {
  executableFor(config, slots).launch(config, slots);
}

int64_t PrecompiledKernel::maxGroupsFor(const LaunchConfig &config,
                                        std::span<const Slot> slots) const {
  return executableFor(config, slots).maxGroups(config);
}

Launcher<PrecompiledKernel>
PrecompiledKernel::forall(int64_t items, OptionalStream stream) const {
  const LaunchInfo &launch = bundle().images[0].launch;
  return {*this, detail::cover(items, launch.groupSize, launch.maxGroupSize,
                               std::move(stream))};
}

void PrecompiledKernel::launch(const LaunchConfig &config,
                               std::span<const Argument> arguments) const {
  launchSlots(config, Argument::flatten(arguments));
}
