// What the runtime and the hardware set up before a kernel's first instruction.

#ifndef KDSL_EMULATOR_DISPATCH_H
#define KDSL_EMULATOR_DISPATCH_H

#include "CodeObject.h"
#include "Wave.h"

#include "kdsl/Runtime/Drivers/Driver.h"

namespace kdsl::emu {

using Index3 = std::array<uint32_t, 3>;

/// One launch: its argument segment, its dispatch packet, and the state in
/// which its waves start.
class Dispatch {
public:
  /// Throws kdsl::Error if `request` does not fit the kernel or the device.
  Dispatch(const Kernel &kernel, const Machine &machine,
           const rt::LaunchRequest &request, Memory &memory);

  unsigned wavesPerGroup() const;
  /// The kernel's own LDS, and after it what the launch asks for.
  uint64_t ldsBytes() const {
    return uint64_t(kernel.descriptor.group_segment_fixed_size) +
           dynamicLdsBytes;
  }
  /// The place in its group of the item that a wave's lane holds.
  Index3 itemOf(unsigned wave, unsigned lane) const;
  /// Makes `wave` the `index`th of the group at `groupId`, about to start.
  void startWave(Wave &wave, unsigned index, Index3 groupId) const;

  const Kernel &kernel;
  const Index3 grid, block;

private:
  unsigned itemsPerGroup() const { return block[0] * block[1] * block[2]; }
  void checkResources() const;
  void writeArguments(std::span<const std::byte> explicitBytes);
  void writePacket();
  unsigned writeUserRegisters(Wave &wave) const;
  void writeSystemRegisters(Wave &wave, unsigned index, Index3 groupId) const;
  void writeItemIds(Wave &wave, unsigned index, unsigned active) const;

  const Machine &machine;
  ScopedRegion arguments, packet;
  uint32_t scratchBytes, dynamicLdsBytes;
};

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_DISPATCH_H
