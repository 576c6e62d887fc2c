// A device that executes AMDGPU code objects, instruction by instruction.

#ifndef KDSL_EMULATOR_EMULATOR_H
#define KDSL_EMULATOR_EMULATOR_H

#include "kdsl/Runtime/Driver.h"

#include <array>
#include <string_view>

namespace kdsl::emu {

inline constexpr std::array<std::string_view, 4> emulatedTargets = {
    "gfx90a", "gfx942", "gfx950", "gfx1100"};

/// Opens a fresh device, "emu:<target>", with a memory of its own. Throws
/// Error::Kind::NoDevice unless `target` is one of `emulatedTargets`.
KDSL_API std::unique_ptr<rt::Driver> openEmulator(std::string_view target);

/// How many instructions `emulator` has executed since it was opened. One
/// instruction of one wave counts once, however many lanes are active.
KDSL_API uint64_t instructionsExecuted(const rt::Driver &emulator);

struct LaunchFigures {
  uint64_t instructions = 0;
  /// For each item, as the code object declares them.
  uint64_t vectorRegisters = 0, scratchBytes = 0;
};

/// What the last launch that `emulator` finished has taken.
KDSL_API LaunchFigures lastLaunch(const rt::Driver &emulator);

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_EMULATOR_H
