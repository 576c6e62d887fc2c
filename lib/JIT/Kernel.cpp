#include "Facts.h"
#include "KernelState.h"
#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Emulator/KernelFault.h"
#include "kdsl/Runtime/Support/Failure.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace kdsl;
using namespace kdsl::jit;
using rt::Slot;

static std::vector<Kernel::Parameter>
parametersOf(const frontend::KernelDefinition &definition) {
  std::vector<Kernel::Parameter> parameters;
  for (const auto &[name, type] : definition.parameters)
    parameters.push_back({name, type});
  return parameters;
}

KernelState::KernelState(Compiler &compiler,
                         frontend::KernelDefinition definition)
    : compiler(compiler), definition(std::move(definition)),
      parameters(parametersOf(this->definition)) {}

std::vector<Type> KernelState::typesFor(std::span<const Slot> slots) const {
  // Packing refuses a wrong argument before any time goes into compiling.
  rt::ArgumentPacker packer(definition.symbol);
  std::vector<Type> types;
  const Slot *slot = slots.data();
  for (const auto &[name, declared] : parameters) {
    types.push_back(declared ? *declared : rt::typeOfArgument(slot));
    packer.add(name, types.back(), slot);
    slot = rt::skipArgument(slot);
  }
  packer.bytes();
  return types;
}

std::vector<Type>
KernelState::completeTypes(std::span<const Type> given) const {
  const std::string &kernel = definition.symbol;
  if (!given.empty() && given.size() != parameters.size())
    rt::refuse("kernel '", kernel, "' has ", parameters.size(),
               parameters.size() == 1 ? " parameter" : " parameters",
               ", but the signature has ", given.size());
  std::vector<Type> types;
  for (auto [index, parameter] : llvm::enumerate(parameters)) {
    const auto &[name, declared] = parameter;
    if (given.empty() && !declared)
      rt::refuse("parameter '", name, "' of kernel '", kernel,
                 "' has no declared type, so a signature is needed");
    if (!given.empty() && declared && !declared->hasSameStructure(given[index]))
      rt::refuse("parameter '", name, "' of kernel '", kernel, "' is declared ",
                 declared->str(), ", but the signature has ",
                 given[index].str());
    types.push_back(declared ? *declared : given[index]);
  }
  return types;
}

const KernelImage &KernelState::image(std::string_view target,
                                      std::span<const Type> types,
                                      const Variant &variant) {
  std::tuple wanted(std::string(target), variant,
                    std::vector(types.begin(), types.end()));
  std::unique_lock lock(mutex);
  pendingEnded.wait(lock, [&] { return !llvm::is_contained(pending, wanted); });
  for (const auto &[name, madeFor, image] : images)
    if (name == target && madeFor == variant &&
        std::ranges::equal(image.parameters, types, {},
                           &KernelImage::Parameter::type))
      return image;

  llvm::scope_exit end([&, entry = pending.insert(pending.end(), wanted)] {
    if (!lock)
      lock.lock();
    pending.erase(entry);
    pendingEnded.notify_all();
  });
  lock.unlock();
  Compilation compiled =
      compiler.compile(definition, types, target, Stage::Object,
                       /*wantResources=*/false, variant);
  lock.lock();
  return std::get<KernelImage>(
      images.emplace_back(target, variant, std::move(compiled.image)));
}

const KernelImage &KernelState::withLineTables(const KernelImage &compiled) {
  std::unique_lock lock(mutex);
  auto [target, variant, copy] = *llvm::find_if(images, [&](const auto &entry) {
    return &std::get<KernelImage>(entry) == &compiled;
  });
  lock.unlock();
  variant.hasLineTables = true;
  return image(target,
               llvm::map_to_vector(copy.parameters,
                                   [](const auto &one) { return one.type; }),
               variant);
}

bool KernelState::takesTypesOf(const KernelImage &image,
                               std::span<const Slot> slots) const {
  // Where a type is declared, every specialisation has it.
  const Slot *slot = slots.data();
  for (size_t i = 0; i < parameters.size(); ++i, slot = rt::skipArgument(slot))
    if (!parameters[i].type &&
        !rt::argumentHasType(slot, image.parameters[i].type))
      return false;
  return true;
}

const rt::Executable *KernelState::findLoaded(const rt::DeviceState &device,
                                              std::span<const Slot> slots,
                                              LaunchFacts &facts) const {
  auto serves = [&](const Loaded &entry) {
    return &entry.executable.device() == &device &&
           takesTypesOf(entry.executable.image(), slots);
  };
  for (const Loaded *entry = newest; entry; entry = entry->older)
    if (entry->facts == facts && serves(*entry))
      return &entry->executable;

  unsigned versions = 0;
  for (const Loaded *entry = newest; entry; entry = entry->older)
    versions += !entry->facts.empty() && serves(*entry);
  if (facts.empty() || versions < maxPrivateVersions)
    return nullptr;
  facts = {};
  return findLoaded(device, slots, facts);
}

const rt::Executable &KernelState::executable(rt::DeviceState &device,
                                              const LaunchConfig &config,
                                              std::span<const Slot> slots) {
  LaunchFacts facts = gatherFacts(device.info, config, parameters, slots);
  if (const rt::Executable *found = findLoaded(device, slots, facts))
    return *found;
  const KernelImage &compiled =
      image(device.info.target, typesFor(slots), Variant(device.info, facts));
  std::scoped_lock lock(mutex);
  if (LaunchFacts again = facts;
      const rt::Executable *found = findLoaded(device, slots, again))
    return *found;
  newest = &loaded.emplace_back(device, compiled, std::move(facts), newest);
  return loaded.back().executable;
}

bool KernelState::isLoaded(const rt::DeviceState &device,
                           const LaunchConfig &config,
                           std::span<const Slot> slots) const {
  LaunchFacts facts = gatherFacts(device.info, config, parameters, slots);
  return findLoaded(device, slots, facts) != nullptr;
}

bool Kernel::mayCompileAside(const LaunchConfig &config,
                             std::span<const Slot> slots) const {
  rt::requireArgumentCount(slots, state->parameters.size(), name());
  return !state->compiler.printsProgress() &&
         !state->isLoaded(*rt::deviceOfLaunch(config, slots), config, slots);
}

const std::string &Kernel::name() const { return state->definition.symbol; }

const std::vector<Kernel::Parameter> &Kernel::parameters() const {
  return state->parameters;
}

const rt::Executable &Kernel::executableFor(const LaunchConfig &config,
                                            std::span<const Slot> slots) const {
  rt::requireArgumentCount(slots, state->parameters.size(),
                           state->definition.symbol);
  if (rt::DeviceState *device = rt::deviceOfLaunch(config, slots))
    return state->executable(*device, config, slots);
  // The likelier mistake is a scalar in the place of an array.
  state->typesFor(slots);
  rt::refuse("a launch without arrays must name its device or stream, as in "
             "kernel[{grid, block, device}]");
}

Launcher<Kernel> Kernel::forall(int64_t items, OptionalStream stream) const {
  const frontend::KernelDefinition &kernel = state->definition;
  return {*this, detail::cover(items, kernel.groupSize, kernel.maxGroupSize,
                               std::move(stream))};
}

/// A larger launch may run a private version, which has other registers.
int64_t Kernel::maxGroupsFor(const LaunchConfig &config,
                             std::span<const Slot> slots) const {
  LaunchConfig launch = config;
  launch.grid = 1;
  int64_t most = executableFor(launch, slots).maxGroups(launch);
  launch.grid = most;
  return std::min(most, executableFor(launch, slots).maxGroups(launch));
}

void Kernel::launchSlots(const LaunchConfig &config,
                         std::span<const Slot> slots) const {
  const rt::Executable &executable = executableFor(config, slots);
  try {
    executable.launch(config, slots);
  } catch (const emu::KernelFault &fault) {
    // The emulator runs the code that a GPU would, which has no line tables.
    const KernelImage &image = executable.image();
    throw fault.locate(image.code, state->withLineTables(image).code);
  }
}

void Kernel::launch(const LaunchConfig &config,
                    std::span<const Argument> arguments) const {
  launchSlots(config, Argument::flatten(arguments));
}

const KernelImage &Kernel::prepare(const LaunchConfig &config,
                                   std::span<const Argument> arguments) const {
  std::vector<Slot> slots = Argument::flatten(arguments);
  const rt::Executable &executable = executableFor(config, slots);
  executable.validate(config, slots);
  return executable.image();
}

std::vector<Type> Kernel::typesFor(std::span<const Argument> arguments) const {
  std::vector<Slot> slots = Argument::flatten(arguments);
  rt::requireArgumentCount(slots, parameters().size(), name());
  return state->typesFor(slots);
}

const KernelImage &Kernel::compile(std::string_view target,
                                   std::span<const Type> types) const {
  return state->image(target, state->completeTypes(types));
}

const KernelImage &Kernel::compile(const Device &device,
                                   std::span<const Type> types) const {
  return state->image(device.info().target, state->completeTypes(types),
                      Variant(device.info()));
}

std::string Kernel::emit(Stage stage, std::string_view target,
                         std::span<const Type> types) const {
  return state->compiler
      .compile(state->definition, state->completeTypes(types), target, stage)
      .image.code;
}

Resources Kernel::resources(std::string_view target,
                            std::span<const Type> types) const {
  return state->compiler
      .compile(state->definition, state->completeTypes(types), target,
               Stage::Object, /*wantResources=*/true)
      .resources;
}

static Variant variantFor(const Kernel &kernel, std::string_view target,
                          const LaunchConfig &config,
                          std::span<const Argument> arguments) {
  DeviceInfo device;
  std::optional<Chip> chip = Chip::find(target);
  device.target = chip && chip->vendor != Chip::Vendor::CPU ? target : "cpu";
  device.maxItemsPerGroup = ir::maxItemsPerGroup;
  return Variant(device, gatherFacts(device, config, kernel.parameters(),
                                     Argument::flatten(arguments)));
}

std::string Kernel::emit(Stage stage, std::string_view target,
                         const LaunchConfig &config,
                         std::span<const Argument> arguments) const {
  std::vector<Type> types = typesFor(arguments);
  return state->compiler
      .compile(state->definition, types, target, stage, /*wantResources=*/false,
               variantFor(*this, target, config, arguments))
      .image.code;
}

Resources Kernel::resources(std::string_view target, const LaunchConfig &config,
                            std::span<const Argument> arguments) const {
  std::vector<Type> types = typesFor(arguments);
  return state->compiler
      .compile(state->definition, types, target, Stage::Object,
               /*wantResources=*/true,
               variantFor(*this, target, config, arguments))
      .resources;
}

void Kernel::check(std::string_view target, std::span<const Type> types) const {
  emit(Stage::Gpu, target, types);
}
