#ifndef KDSL_RUNTIME_CORE_INTERNAL_EXECUTABLE_H
#define KDSL_RUNTIME_CORE_INTERNAL_EXECUTABLE_H

#include "kdsl/Runtime/ABI/KernelImage.h"
#include "kdsl/Runtime/Core/Internal/Arguments.h"
#include "kdsl/Runtime/Core/Internal/State.h"
#include "kdsl/Runtime/Core/Launch.h"

namespace kdsl::rt {

/// Where a launch runs: on the device of its stream, else of its first array.
/// Null if it has neither.
KDSL_API DeviceState *deviceOfLaunch(const LaunchConfig &config,
                                     std::span<const Slot> slots);

/// A kernel image loaded on a device. It needs no compiler.
class KDSL_API Executable {
public:
  /// `image` must outlive the executable.
  Executable(DeviceState &device, const KernelImage &image);
  ~Executable();

  const DeviceState &device() const { return *owner; }
  const KernelImage &image() const { return source; }

  /// Checks and converts the arguments, checks the shape, and queues the
  /// kernel. `slots` hold one argument for each parameter.
  void launch(const LaunchConfig &config, std::span<const Slot> slots) const;
  /// Like `launch`, but hands the request to `sink`, and leaves assertions to
  /// the device's AssertionTable. The caller tells the arrays of their use.
  /// False, with nothing done, if the launch takes more than a request.
  using Sink = std::function<void(LoadedKernel &, const LaunchRequest &)>;
  bool describe(const LaunchConfig &config, std::span<const Slot> slots,
                const Sink &sink) const;
  /// Makes the same checks, but allows placeholders and queues nothing.
  void validate(const LaunchConfig &config, std::span<const Slot> slots) const;
  /// How many groups like those of `config` the device can run at once.
  int64_t maxGroups(const LaunchConfig &config) const;

private:
  /// Whether there is anything to run. Throws if the device cannot run it.
  bool checkLaunch(const LaunchConfig &config) const;
  void checkSharedBytes(const LaunchConfig &config) const;
  LaunchRequest requestFor(const LaunchConfig &config) const;
  /// Adds the parameters that the source does not name.
  LaunchRequest complete(const LaunchConfig &config, ArgumentPacker &packer,
                         DeviceAddress reports, DeviceAddress gridState) const;
  void packParameters(std::span<const Slot> slots,
                      ArgumentPacker &packer) const;
  void submit(const LaunchConfig &config, ArgumentPacker &packer) const;

  std::shared_ptr<DeviceState> owner;
  const KernelImage &source;
  std::unique_ptr<LoadedKernel> loaded;
};

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_CORE_INTERNAL_EXECUTABLE_H
