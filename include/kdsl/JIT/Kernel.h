#ifndef KDSL_JIT_KERNEL_H
#define KDSL_JIT_KERNEL_H

#include "kdsl/Runtime/ABI/CompilerOutput.h"
#include "kdsl/Runtime/ABI/KernelImage.h"
#include "kdsl/Runtime/Core/Launch.h"

namespace kdsl {

namespace jit {
class KernelState;
class ModuleState;
} // namespace jit

/// A kernel of a module. It is compiled when it is first launched with
/// arguments of new types, or on a new device.
///
/// An argument converts to its parameter's declared type if no kind of value is
/// lost. A parameter with no declared type takes that of its argument.
class KDSL_API Kernel {
public:
  struct Parameter {
    std::string name;
    /// Absent where the source leaves the type open.
    std::optional<Type> type;
  };

  const std::string &name() const;
  const std::vector<Parameter> &parameters() const;

  /// `kernel[{grid, block}](arguments...)` queues a launch.
  Launcher<Kernel> operator[](LaunchConfig config) const {
    return {*this, std::move(config)};
  }
  /// A launch of at least `items` items along one dimension.
  Launcher<Kernel> forall(int64_t items, OptionalStream stream = {}) const;
  void launch(const LaunchConfig &config,
              std::span<const Argument> arguments) const;
  /// Like `launch`, for arguments that Argument::flatten has already flattened.
  void launchSlots(const LaunchConfig &config,
                   std::span<const detail::Slot> slots) const;
  /// Compiles, loads and checks all that such a launch needs, and queues
  /// nothing. The arrays may be placeholders. The result may be a private
  /// version, and lives as long as the module.
  const KernelImage &prepare(const LaunchConfig &config,
                             std::span<const Argument> arguments) const;

  /// Launcher::maxGroups, for arguments whose types are known at run time.
  int64_t maxGroups(const LaunchConfig &config,
                    std::span<const Argument> arguments) const {
    return maxGroupsFor(config, Argument::flatten(arguments));
  }

  /// The types for which a launch with `arguments` would compile.
  std::vector<Type> typesFor(std::span<const Argument> arguments) const;

  /// Compiles now what a small launch on `device` with these types would.
  const KernelImage &compile(const Device &device,
                             std::span<const Type> types = {}) const;

  // These need no device. `target` is "gfx942", "sm_90", "cpu" or the like.
  // `types` has one entry for each parameter, or none if all are declared.

  /// The result follows the kernel ABI, and lives as long as the module.
  const KernelImage &compile(std::string_view target,
                             std::span<const Type> types = {}) const;
  /// What compilation has made of the kernel at `stage`.
  std::string emit(Stage stage, std::string_view target,
                   std::span<const Type> types = {}) const;
  Resources resources(std::string_view target,
                      std::span<const Type> types = {}) const;
  /// The same two for the version that this launch would run, which may be a
  /// private one. The arrays may be placeholders, of any device.
  std::string emit(Stage stage, std::string_view target,
                   const LaunchConfig &config,
                   std::span<const Argument> arguments) const;
  Resources resources(std::string_view target, const LaunchConfig &config,
                      std::span<const Argument> arguments) const;
  /// Finds the errors and the warnings, but generates no code.
  void check(std::string_view target, std::span<const Type> types = {}) const;

private:
  friend jit::ModuleState;
  friend Launcher<Kernel>;
  friend class Plan;
  explicit Kernel(std::shared_ptr<jit::KernelState> state)
      : state(std::move(state)) {}

  const rt::Executable &
  executableFor(const LaunchConfig &config,
                std::span<const detail::Slot> slots) const;
  /// Whether this launch needs a compilation that another thread may do.
  bool mayCompileAside(const LaunchConfig &config,
                       std::span<const detail::Slot> slots) const;
  int64_t maxGroupsFor(const LaunchConfig &config,
                       std::span<const detail::Slot> slots) const;

  std::shared_ptr<jit::KernelState> state;
};

} // namespace kdsl

#endif // KDSL_JIT_KERNEL_H
