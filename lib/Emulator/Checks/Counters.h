// A wave's unfinished memory instructions, and the registers that they will
// write. An instruction finishes as late as it may: at the wait that covers it.

#ifndef KDSL_EMULATOR_CHECKS_COUNTERS_H
#define KDSL_EMULATOR_CHECKS_COUNTERS_H

#include "Effects.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace kdsl::emu {

/// Orders the events of one launch. It says nothing of speed.
using Time = uint64_t;

struct Unfinished {
  const Effects *effects = nullptr;
  /// False for a flat access on the counter of a memory that no lane reached.
  bool delivers = true;
  /// The number of its store to global memory, or of the last one that it
  /// writes back. Zero if there is none.
  uint64_t store = 0;
  /// The latest store that it has read: past the caches, and from anywhere.
  Time seenOnDevice = 0, seenInGroup = 0;
};

/// The numbers of a wave's LDS instructions that are unfinished at some time.
struct LdsWindow {
  uint64_t begin, end;

  bool contains(uint64_t number) const {
    return begin <= number && number < end;
  }
};

class Counters {
public:
  using Finish = llvm::function_ref<void(const Unfinished &)>;

  Counters(const Machine &machine) : machine(machine) {}

  /// Throws a Fault if `effects` uses a register that has yet to be written.
  void checkRegisters(const Effects &effects) const {
    if (writers && (isAwaited(effects.reads) || isAwaited(effects.writes)))
      findConflict(effects);
  }

  void issue(Counter counter, const Unfinished &instruction, Finish finish);
  /// Finishes all but the last `left` instructions.
  void wait(Counter counter, unsigned left, Finish finish);

  LdsWindow unfinishedLds() const {
    return {queues[LdsCount].finished, queues[LdsCount].issued};
  }

private:
  /// No counter has more than six bits, and a full one stalls the wave.
  static constexpr unsigned capacity = 64;

  struct Queue {
    uint64_t issued = 0, finished = 0;
    std::array<Unfinished, capacity> ring;
  };

  bool isAwaited(const Registers &registers) const {
    unsigned count = 0;
    for (RegisterRun run : registers)
      for (unsigned half = run.begin; half < run.end; ++half)
        count |= awaited[half];
    return count;
  }
  void countWrites(const Unfinished &instruction, int change);
  void findConflict(const Effects &effects) const;

  const Machine &machine;
  /// How many unfinished instructions write registers, and each half of one.
  unsigned writers = 0;
  std::array<uint8_t, RegisterRun::limit> awaited = {};
  std::array<Queue, counterCount> queues;
};

/// The wait for `counter`, as in "s_waitcnt vmcnt".
const char *nameOfWait(Counter counter, const Chip &chip);

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_CHECKS_COUNTERS_H
