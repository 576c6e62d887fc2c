#ifndef KDSL_JIT_KERNELSTATE_H
#define KDSL_JIT_KERNELSTATE_H

#include "Compiler.h"
#include "kdsl/Runtime/Core/Internal/Executable.h"

#include <atomic>
#include <condition_variable>
#include <list>

namespace kdsl::jit {

/// A kernel and its specialisations. Its module owns it.
class KernelState {
public:
  KernelState(Compiler &compiler, frontend::KernelDefinition definition);

  /// The declared types, and those of the arguments where there are none.
  std::vector<Type> typesFor(std::span<const rt::Slot> slots) const;
  /// The declared types if `given` is empty, and else `given`, checked.
  std::vector<Type> completeTypes(std::span<const Type> given) const;

  const KernelImage &image(std::string_view target, std::span<const Type> types,
                           const Variant &variant = {});
  /// Compiles one of the kernel's images again, with line tables.
  const KernelImage &withLineTables(const KernelImage &compiled);
  /// Takes no lock and allocates nothing, once the specialisation is loaded.
  const rt::Executable &executable(rt::DeviceState &device,
                                   const LaunchConfig &config,
                                   std::span<const rt::Slot> slots);
  bool isLoaded(const rt::DeviceState &device, const LaunchConfig &config,
                std::span<const rt::Slot> slots) const;

  Compiler &compiler;
  const frontend::KernelDefinition definition;
  const std::vector<Kernel::Parameter> parameters;

private:
  struct Loaded {
    Loaded(rt::DeviceState &device, const KernelImage &image, LaunchFacts facts,
           const Loaded *older)
        : executable(device, image), facts(std::move(facts)), older(older) {}

    rt::Executable executable;
    LaunchFacts facts;
    const Loaded *older;
  };

  bool takesTypesOf(const KernelImage &image,
                    std::span<const rt::Slot> slots) const;
  /// Clears `facts` if the kernel has `maxPrivateVersions` versions already.
  const rt::Executable *findLoaded(const rt::DeviceState &device,
                                   std::span<const rt::Slot> slots,
                                   LaunchFacts &facts) const;

  /// Guards the lists, whose elements neither move nor change.
  std::mutex mutex;
  std::list<std::tuple<std::string, Variant, KernelImage>> images;
  /// The images that some thread is compiling. Others may compile meanwhile.
  std::list<std::tuple<std::string, Variant, std::vector<Type>>> pending;
  std::condition_variable pendingEnded;
  std::list<Loaded> loaded;
  /// Launches walk `loaded` from here.
  std::atomic<const Loaded *> newest = nullptr;
};

} // namespace kdsl::jit

#endif // KDSL_JIT_KERNELSTATE_H
