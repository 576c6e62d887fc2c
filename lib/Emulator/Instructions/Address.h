// Where the lanes of a memory instruction point.

#ifndef KDSL_EMULATOR_INSTRUCTIONS_ADDRESS_H
#define KDSL_EMULATOR_INSTRUCTIONS_ADDRESS_H

#include "Assembly.h"

namespace kdsl::emu {

enum class Space { Global, Flat, Shared, Scratch, Buffer };

/// Removes the prefix of a vector memory instruction, such as "global_".
std::optional<Space> consumeSpace(llvm::StringRef &mnemonic);

/// The host's bytes for each active lane.
using Places = std::array<std::byte *, maxLanes>;

struct Address {
  /// Reads the vector address at `position`, the scalar operands, which come
  /// last, and the modifiers.
  Address(Assembly &assembly, Space space, unsigned position);

  /// Throws a Fault unless each active lane's `bytes` are in bounds, and start
  /// at a multiple of `alignment`, a power of two. Returns the lanes that have
  /// a place: all active ones, but for those that a buffer's range check drops.
  LaneMask locate(Wave &wave, unsigned bytes, unsigned alignment,
                  Places &places) const;

  Space space;
  Operand vector, scalar, descriptor;
  int64_t offset;
  /// For a buffer: whether `vector` holds an index, an offset, or both.
  bool hasIndex = false, hasOffset = false;
  unsigned generation;

private:
  LaneMask locateInBuffer(Wave &wave, unsigned bytes, unsigned alignment,
                          Places &places) const;
};

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_INSTRUCTIONS_ADDRESS_H
