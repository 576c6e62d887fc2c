// RDNA needs no wait states, but a few results of the ALUs are not interlocked,
// and need `s_waitcnt_depctr`, which gfx12 calls `s_wait_alu`.

#ifndef KDSL_EMULATOR_CHECKS_ALUWAITS_H
#define KDSL_EMULATOR_CHECKS_ALUWAITS_H

#include "Effects.h"

#include <bitset>

namespace kdsl::emu {

class AluWaits {
public:
  AluWaits(const Machine &machine) : machine(machine) {}

  /// Throws a Fault if `effects` uses a result that it should have waited for.
  void step(const Effects &effects);

private:
  using Scalars = std::bitset<sgpr::count>;

  void checkPermlane(const Effects &effects);
  void checkTranscendentals(const Effects &effects);
  void checkScalars(const Effects &effects);
  void readScalar(const Effects &effects, unsigned index);
  [[noreturn]] void report(unsigned half, const char *wait,
                           const Effects &writer) const;

  const Machine &machine;

  /// The last vector instruction, if it wrote EXEC.
  const Effects *execWriter = nullptr;

  /// The last two transcendental instructions, while they may be unfinished,
  /// each with the value that `vectorCount` had after it.
  std::array<std::pair<const Effects *, uint64_t>, 2> transcendentals = {};
  uint64_t vectorCount = 0;

  /// The pairs of scalar registers that a vector instruction has ever read.
  std::bitset<sgpr::count / 2> readByVector;
  /// Those of their registers that each ALU has written, and by what.
  Scalars fromScalar, fromVector;
  std::array<const Effects *, sgpr::count> writers = {};
};

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_CHECKS_ALUWAITS_H
