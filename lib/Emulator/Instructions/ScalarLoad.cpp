// Loads into scalar registers.

#include "Bind.h"
#include "Buffer.h"
#include "Numbers.h"

#include <cstring>

using namespace kdsl;
using namespace kdsl::emu;

/// The compiler widens a scalar load to a power of two where the address is
/// aligned to that, which cannot fault on a GPU. So a load that is aligned to
/// its size need only start in bounds; the rest of it reads as poison.
static void loadScalars(Wave &wave, unsigned index, uint64_t address,
                        unsigned bytes) {
  const Memory &memory = wave.group->memory;
  Region region = memory.near(address);
  if (!region.contains(address, address % std::bit_ceil(bytes) ? bytes : 1))
    throw Fault{"stray access of " + memory.describeStray(address, bytes)};
  if (unsigned alignment = std::min(bytes, 4u); address % alignment)
    throw Fault{"the address of a scalar load is not aligned to " +
                std::to_string(alignment) + " bytes"};
  std::byte *place = region.at(address);
  uint64_t present =
      std::min<uint64_t>(bytes, region.start + region.size - address);
  wave.observe(1, {&place, 1}, present);
  std::fill_n(&wave.sgprs[index], (bytes + 3) / 4, poison);
  std::memcpy(&wave.sgprs[index], place, present);
}

/// Each word that is out of range reads as zero.
static void loadFromBuffer(Wave &wave, unsigned index, const Buffer &buffer,
                           uint64_t offset, unsigned bytes) {
  for (unsigned at = 0; at < bytes; at += 4, ++index) {
    if (offset + at < buffer.scalarLimit())
      loadScalars(wave, index, buffer.base + offset + at, std::min(bytes, 4u));
    else
      wave.sgprs[index] = 0;
  }
}

Action emu::bindScalarLoad(Assembly &assembly) {
  llvm::StringRef type = assembly.mnemonic;
  bool buffered = type.consume_front("s_buffer_load_");
  if (!buffered && !type.consume_front("s_load_"))
    return nullptr;
  Operand result = assembly.operand(0);
  Operand base = assembly.scalars(1, buffered ? 4 : 2);
  Operand distance = assembly.typed(2, Type::B32);
  int64_t offset = assembly.takeNumber("offset").value_or(0);
  assembly.takeCachePolicy();
  if (!result.words)
    return nullptr;

  // RDNA 4 can load 8 or 16 bits, and extend them.
  bool isSigned = type.consume_front("i");
  unsigned bytes = !isSigned && !type.consume_front("u") ? 4 * result.words
                   : type == "8"                         ? 1
                                                         : 2;
  return [=, generation = assembly.machine.chip.generation](Wave &wave) {
    uint64_t at = distance.read(wave) + offset;
    if (buffered)
      loadFromBuffer(wave, result.index, Buffer(wave, base.index, generation),
                     at, bytes);
    else
      loadScalars(wave, result.index, base.read(wave) + at, bytes);
    if (U32 &word = wave.sgprs[result.index]; bytes < 4)
      word = isSigned ? extractBits<I32>(word, 0, 8 * bytes)
                      : extractBits(word, 0, 8 * bytes);
  };
}
