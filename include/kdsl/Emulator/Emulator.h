// A device that executes AMDGPU code objects, instruction by instruction.

#ifndef KDSL_EMULATOR_EMULATOR_H
#define KDSL_EMULATOR_EMULATOR_H

#include "kdsl/Runtime/Drivers/Driver.h"

#include <array>
#include <string_view>

namespace kdsl::emu {

inline constexpr auto emulatedTargets = std::to_array<std::string_view>(
    {"gfx900", "gfx906", "gfx908", "gfx90a", "gfx90c", "gfx942", "gfx950",
     "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201"});

/// Opens a fresh device, "emu:<target>", with a memory of its own. Throws
/// Error::Kind::NoDevice unless `target` is one of `emulatedTargets`.
KDSL_API std::unique_ptr<rt::Driver> openEmulator(std::string_view target);

/// The offset and the size of each parameter of a kernel that an emulator has
/// loaded, as its code object states them.
KDSL_API std::vector<std::pair<size_t, size_t>>
parametersOf(const rt::LoadedKernel &kernel);

/// How many instructions `emulator` has executed since it was opened. One
/// instruction of one wave counts once, however many lanes are active.
KDSL_API uint64_t instructionsExecuted(const rt::Driver &emulator);

struct LaunchFigures {
  uint64_t instructions = 0;
  /// For each item, as the code object declares them.
  uint64_t vectorRegisters = 0, scratchBytes = 0;
  /// Those of `instructions` that are MFMA or WMMA.
  uint64_t matrixInstructions = 0;
  /// The cycles that LDS has lost to bank conflicts.
  uint64_t bankConflicts = 0;
};

/// What the last launch that `emulator` finished has taken.
KDSL_API LaunchFigures lastLaunch(const rt::Driver &emulator);

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_EMULATOR_H
