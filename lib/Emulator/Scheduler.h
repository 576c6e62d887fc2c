// Runs a launch: a few groups at a time, whose waves take turns in an order
// that a seed decides.

#ifndef KDSL_EMULATOR_SCHEDULER_H
#define KDSL_EMULATOR_SCHEDULER_H

#include "Decoder.h"
#include "Dispatch.h"
#include "kdsl/Emulator/Emulator.h"

namespace kdsl::emu {

/// How many groups run at once.
inline constexpr unsigned residentGroups = 8;

/// Returns what it has counted. Throws a KernelFault at the first
/// fault or deadlock.
LaunchFigures run(const Dispatch &dispatch, Decoder &decoder, Memory &memory);

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_SCHEDULER_H
