// Turns machine code into instructions that are ready to execute.

#ifndef KDSL_EMULATOR_DECODER_H
#define KDSL_EMULATOR_DECODER_H

#include "Checks/Effects.h"
#include "Instructions/Bind.h"

namespace kdsl::emu {

struct Instruction {
  Action execute;
  Effects effects;
};

/// The code of one kernel. An instruction is decoded when a wave first reaches
/// it, so data and other kernels in the segment cost nothing.
class Decoder {
public:
  Decoder(Region text, Machine machine);
  ~Decoder();

  /// Throws a Fault if no instruction that the emulator knows is at `address`.
  const Instruction &at(uint64_t address) {
    uint64_t word = (address - text.start) / 4;
    if (word >= decoded.size() || address % 4 || !decoded[word])
      return firstVisit(address);
    return *decoded[word];
  }

  /// The assembly text at `address`, or nothing if no instruction is there.
  std::string textAt(uint64_t address) const;

  const Machine machine;

private:
  class Disassembler;
  const Instruction &firstVisit(uint64_t address);
  Instruction decode(uint64_t address) const;

  Region text;
  std::unique_ptr<Disassembler> disassembler;
  /// One slot for each word of `text`.
  std::vector<std::unique_ptr<Instruction>> decoded;
};

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_DECODER_H
