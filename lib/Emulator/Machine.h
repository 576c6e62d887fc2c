// A chip as one kernel's descriptor sets it up.

#ifndef KDSL_EMULATOR_MACHINE_H
#define KDSL_EMULATOR_MACHINE_H

#include "kdsl/Runtime/Chip.h"

namespace kdsl::emu {

inline constexpr unsigned maxItemsPerGroup = 1024;

/// DX10_CLAMP and IEEE in the MODE register. RDNA 4 has neither, and behaves as
/// if both were set.
inline constexpr uint32_t fixedModeBits = 0x300;

struct Machine {
  const Chip &chip;
  unsigned lanes;
  /// The vector registers of a wave. The accumulation registers, a0 and up,
  /// are those from `firstAccumulator` on.
  unsigned vectorRegisters, firstAccumulator;

  bool isRDNA() const { return chip.generation >= 10; }
};

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_MACHINE_H
