// Loads a kernel from a linked code object.

#ifndef KDSL_EMULATOR_CODEOBJECT_H
#define KDSL_EMULATOR_CODEOBJECT_H

#include "Machine.h"
#include "Memory.h"

#include "llvm/Support/AMDHSAKernelDescriptor.h"

#include <array>
#include <optional>
#include <vector>

namespace kdsl::emu {

/// An entry of the argument segment, as the metadata gives it.
struct Argument {
  /// "global_buffer", "by_value", "hidden_group_size_x", ...
  std::string kind;
  uint64_t offset, size;

  bool isHidden() const { return kind.starts_with("hidden_"); }
};

/// A kernel whose code object is in device memory.
struct Kernel {
  std::string name;
  /// The code object, for the source lines of a fault.
  std::string file;
  /// The loadable segments, relocated.
  std::unique_ptr<ScopedRegion> image;
  /// The executable segment, and the first instruction in it.
  Region text;
  uint64_t entry = 0;
  llvm::amdhsa::kernel_descriptor_t descriptor = {};

  std::vector<Argument> arguments;
  uint64_t argumentSegmentBytes = 0;
  uint64_t maxItemsPerGroup = 0;
  uint64_t vectorRegisters = 0;
  std::optional<std::array<uint32_t, 3>> requiredBlock;
};

/// Throws kdsl::Error if `file` is no code object for `chip`, or has no kernel
/// `name` that fits the device.
Kernel loadKernel(std::span<const std::byte> file, const std::string &name,
                  const Chip &chip, Memory &memory);

/// The field of a descriptor's `word` that `mask` covers.
inline unsigned fieldOf(uint32_t word, uint32_t mask) {
  return (word & mask) >> std::countr_zero(mask);
}

Machine machineFor(const Kernel &kernel, const Chip &chip);

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_CODEOBJECT_H
