#ifndef KDSL_RUNTIME_BUNDLE_PRECOMPILEDKERNEL_H
#define KDSL_RUNTIME_BUNDLE_PRECOMPILEDKERNEL_H

#include "kdsl/Runtime/Bundle/KernelBundle.h"
#include "kdsl/Runtime/Core/Device.h"
#include "kdsl/Runtime/Core/Launch.h"

namespace kdsl {

/// A kernel that was compiled ahead of time, and needs only the runtime. Each
/// launch takes the code that best suits its device and its arguments.
class KDSL_API PrecompiledKernel {
public:
  explicit PrecompiledKernel(KernelBundle bundle);

  const KernelBundle &bundle() const;
  /// Whether there is code that `device` can run.
  bool supports(const Device &device) const;
  /// Loads now what a first launch would. Throws Error::Kind::NoDevice unless
  /// the kernel supports the device.
  void load(const Device &device) const;

  /// `kernel[{grid, block}](arguments...)` queues a launch.
  Launcher<PrecompiledKernel> operator[](LaunchConfig config) const {
    return {*this, std::move(config)};
  }
  /// A launch of at least `items` items along one dimension.
  Launcher<PrecompiledKernel> forall(int64_t items,
                                     OptionalStream stream = {}) const;
  void launch(const LaunchConfig &config,
              std::span<const Argument> arguments) const;

private:
  friend Launcher<PrecompiledKernel>;
  class State;
  const rt::Executable &
  executableFor(const LaunchConfig &config,
                std::span<const detail::Slot> slots) const;
  void launchSlots(const LaunchConfig &config,
                   std::span<const detail::Slot> slots) const;
  int64_t maxGroupsFor(const LaunchConfig &config,
                       std::span<const detail::Slot> slots) const;

  std::shared_ptr<State> state;
};

} // namespace kdsl

#endif // KDSL_RUNTIME_BUNDLE_PRECOMPILEDKERNEL_H
