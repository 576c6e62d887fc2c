// One instruction in LLVM's assembly syntax, taken apart.

#ifndef KDSL_EMULATOR_INSTRUCTIONS_ASSEMBLY_H
#define KDSL_EMULATOR_INSTRUCTIONS_ASSEMBLY_H

#include "../Machine.h"
#include "../Wave.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace kdsl::emu {

/// How an instruction reads an operand. It fixes the operand's width, and the
/// bits that a constant stands for.
enum class Type : uint8_t {
  None,
  B16,
  BF16,
  F16,
  B32,
  F32,
  U64,
  I64,
  F64,
  /// One bit for each lane, in scalar registers.
  Mask,
  /// Never written in the assembly: the lane's number, and the variant of the
  /// operation that the mnemonic or a modifier selects.
  LaneId,
  Variant,
};

constexpr bool isNarrow(Type type) {
  return type == Type::B16 || type == Type::BF16 || type == Type::F16;
}
constexpr bool isWide(Type type) {
  return type == Type::U64 || type == Type::I64 || type == Type::F64;
}

struct Operand {
  /// Writing to a constant, which `null` is, has no effect.
  enum class Kind : uint8_t { Off, Constant, Scalar, Vector };

  Kind kind = Kind::Off;
  /// A run of registers, all of which the wave has.
  uint16_t index = 0, words = 0;
  /// Written as v0.h, -v0, |v0| and sext(v0).
  bool highHalf = false, negate = false, absolute = false, signExtend = false;
  uint64_t value = 0;

  static Operand constant(uint64_t value) {
    return {.kind = Kind::Constant, .value = value};
  }
  static Operand scalar(unsigned index, unsigned words) {
    return {Kind::Scalar, uint16_t(index), uint16_t(words)};
  }

  bool isOff() const { return kind == Kind::Off; }
  bool isVector() const { return kind == Kind::Vector; }

  /// The value of anything but a vector register; zero for `off`.
  uint64_t read(const Wave &wave) const {
    if (kind != Kind::Scalar)
      return value;
    return words == 1 ? wave.sgprs[index] : wave.pair(index);
  }
  uint64_t read(const Wave &wave, unsigned lane) const {
    if (!isVector())
      return read(wave);
    uint64_t high = words == 1 ? 0 : wave.vgprs[index + 1][lane];
    return wave.vgprs[index][lane] | high << 32;
  }
  /// Sets a scalar register or pair.
  void write(Wave &wave, uint64_t bits) const {
    if (kind != Kind::Scalar)
      return;
    if (words == 1)
      wave.sgprs[index] = bits;
    else
      wave.setPair(index, bits);
  }
};

/// Whatever does not fit a request throws a Fault.
class Assembly {
public:
  /// `text` must outlive this object.
  Assembly(llvm::StringRef text, uint32_t firstWord, const Machine &machine);

  const Machine &machine;
  /// Without the suffix for the encoding: _e32, _e64, _dpp or _sdwa.
  llvm::StringRef mnemonic;
  bool hasEncodingSuffix = false;
  /// For the immediates that are printed in symbolic forms of their own.
  uint32_t firstWord;

  unsigned operandCount() const { return operands.size(); }
  /// An operand of any kind and length.
  Operand operand(unsigned position, Type type = Type::B32) const;
  /// An operand which, if it is a register, is as wide as `type`.
  Operand typed(unsigned position, Type type) const;
  /// The first of `words` vector registers.
  unsigned vectors(unsigned position, unsigned words = 1) const;
  /// A run of `words` scalar registers.
  Operand scalars(unsigned position, unsigned words) const;

  /// These remove a modifier, `name` or `name:value`, and return its value.
  std::optional<llvm::StringRef> take(llvm::StringRef name);
  std::optional<int64_t> takeNumber(llvm::StringRef name);
  /// Empty if the modifier is absent.
  llvm::SmallVector<unsigned, 8> takeList(llvm::StringRef name);
  /// A list of flags, the first in bit 0.
  std::optional<unsigned> takeBits(llvm::StringRef name);
  /// Removes the modifiers that steer caches, which only the checks read.
  void takeCachePolicy();
  void takeAll() { modifiers.clear(); }

  /// No modifier may be passed over: it would change what the hardware does.
  void checkModifiersTaken() const;

private:
  llvm::SmallVector<llvm::StringRef> operands, modifiers;
};

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_INSTRUCTIONS_ASSEMBLY_H
