#include "Assembly.h"

#include "Numbers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace kdsl::emu;
using llvm::StringRef;

[[noreturn]] static void unsupported(const char *what, StringRef text) {
  throw Fault{("the emulator does not model the " + llvm::Twine(what) + " '" +
               text + "'")
                  .str()};
}

/// Takes the text up to the first space outside parentheses.
static StringRef takeWord(StringRef &text) {
  int depth = 0;
  StringRef word = text.take_until([&](char c) {
    depth += (c == '(') - (c == ')');
    return c == ' ' && depth == 0;
  });
  text = text.drop_front(word.size()).ltrim();
  return word;
}

Assembly::Assembly(StringRef text, uint32_t firstWord, const Machine &machine)
    : machine(machine), mnemonic(takeWord(text)), firstWord(firstWord) {
  for (StringRef suffix : {"_dpp", "_sdwa", "_e32", "_e64"})
    hasEncodingSuffix |= mnemonic.consume_back(suffix);
  for (bool more = !text.empty(); more;) {
    StringRef word = takeWord(text);
    more = word.consume_back(",");
    operands.push_back(word);
  }
  while (!text.empty())
    modifiers.push_back(takeWord(text));
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

static bool unwrap(StringRef &text, StringRef open, StringRef close) {
  return text.consume_front(open) && text.consume_back(close);
}

static std::optional<Operand> parseNamed(StringRef text) {
  return llvm::StringSwitch<std::optional<Operand>>(text)
      .Case("off", Operand())
      .Case("null", Operand::constant(0))
      .Case("src_shared_base", Operand::constant(sharedAperture))
      .Case("src_private_base", Operand::constant(privateAperture))
      .Case("vcc", Operand::scalar(sgpr::vcc, 2))
      .Case("vcc_lo", Operand::scalar(sgpr::vcc, 1))
      .Case("vcc_hi", Operand::scalar(sgpr::vcc + 1, 1))
      .Case("exec", Operand::scalar(sgpr::exec, 2))
      .Case("exec_lo", Operand::scalar(sgpr::exec, 1))
      .Case("exec_hi", Operand::scalar(sgpr::exec + 1, 1))
      .Case("flat_scratch", Operand::scalar(sgpr::flatScratch, 2))
      .Case("flat_scratch_lo", Operand::scalar(sgpr::flatScratch, 1))
      .Case("flat_scratch_hi", Operand::scalar(sgpr::flatScratch + 1, 1))
      .Case("m0", Operand::scalar(sgpr::m0, 1))
      .Default(std::nullopt);
}

/// Parses "s4", "ttmp9", "v[2:3]", "a0" or "v1.h".
static std::optional<Operand> parseRegisters(StringRef text,
                                             const Machine &machine) {
  StringRef file = text.take_while(llvm::isAlpha);
  StringRef numbers = text.substr(file.size());
  Operand operand;
  operand.highHalf = numbers.consume_back(".h");
  numbers.consume_back(".l");
  auto [first, last] = unwrap(numbers, "[", "]") ? numbers.split(':')
                                                 : std::pair(numbers, numbers);
  uint16_t lastIndex;
  if (!llvm::is_contained({"s", "ttmp", "v", "a"}, file) ||
      first.getAsInteger(10, operand.index) || last.getAsInteger(10, lastIndex))
    return std::nullopt;
  operand.words = lastIndex - operand.index + 1;
  bool isScalar = file == "s" || file == "ttmp";
  operand.kind = isScalar ? Operand::Kind::Scalar : Operand::Kind::Vector;

  unsigned limit = isScalar ? sgpr::vcc : machine.firstAccumulator;
  if (file == "ttmp") {
    operand.index += sgpr::ttmp;
    limit = sgpr::m0;
  } else if (file == "a") {
    operand.index += machine.firstAccumulator;
    limit = machine.vectorRegisters;
  }
  if (operand.index + operand.words > limit)
    throw Fault{"the kernel's descriptor does not allocate " + text.str()};
  return operand;
}

/// An inline float is converted to the width of the operand, be that a float.
static uint64_t floatBits(double value, Type type) {
  // The hardware's 1/2pi is the nearest in each width, but for float64; the
  // printed digits give exactly these values.
  if (type == Type::F16)
    return toBits(F16(value));
  if (type == Type::BF16)
    return toBits(F32(value)) >> 16;
  return isWide(type) ? toBits(value) : toBits(F32(value));
}

static std::optional<Operand> parseConstant(StringRef text, Type type) {
  int64_t integer;
  if (double real; text.contains('.') && llvm::to_float(text, real))
    return Operand::constant(floatBits(real, type));
  if (text.getAsInteger(0, integer))
    return std::nullopt;
  // Only literals are printed in hexadecimal, and they have 32 bits.
  if (text.starts_with("0x") && type == Type::F64)
    return Operand::constant(uint64_t(integer) << 32);
  if (text.starts_with("0x") && type == Type::I64)
    return Operand::constant(int32_t(integer));
  return Operand::constant(integer);
}

Operand Assembly::operand(unsigned position, Type type) const {
  if (position >= operands.size())
    unsupported("operands of", mnemonic);
  StringRef text = operands[position];
  bool signExtend = unwrap(text, "sext(", ")");
  bool negate =
      unwrap(text, "neg(", ")") ||
      (text.size() > 1 && !llvm::isDigit(text[1]) && text.consume_front("-"));
  bool absolute = unwrap(text, "|", "|");
  unwrap(text, "lit(", ")");

  std::optional<Operand> result = parseRegisters(text, machine);
  if (!result)
    result = parseNamed(text);
  if (!result)
    result = parseConstant(text, type);
  if (!result)
    unsupported("operand", operands[position]);
  result->signExtend = signExtend;
  result->negate = negate;
  result->absolute = absolute;
  return *result;
}

Operand Assembly::typed(unsigned position, Type type) const {
  Operand result = operand(position, type);
  unsigned words = type == Type::Mask ? machine.lanes / 32 : 1 + isWide(type);
  if (result.words && result.words != words)
    unsupported("operand", operands[position]);
  return result;
}

unsigned Assembly::vectors(unsigned position, unsigned words) const {
  Operand result = operand(position);
  if (!result.isVector() || result.words != words || result.highHalf)
    unsupported("operand", operands[position]);
  return result.index;
}

Operand Assembly::scalars(unsigned position, unsigned words) const {
  Operand result = operand(position);
  if (result.kind != Operand::Kind::Scalar || result.words != words)
    unsupported("operand", operands[position]);
  return result;
}

//===----------------------------------------------------------------------===//
// Modifiers
//===----------------------------------------------------------------------===//

std::optional<StringRef> Assembly::take(StringRef name) {
  for (StringRef &modifier : modifiers) {
    if (auto [key, value] = modifier.split(':'); key == name) {
      modifiers.erase(&modifier);
      return value;
    }
  }
  return std::nullopt;
}

static int64_t parseNumber(StringRef text) {
  int64_t number;
  if (text.getAsInteger(0, number))
    unsupported("modifier value", text);
  return number;
}

std::optional<int64_t> Assembly::takeNumber(StringRef name) {
  if (std::optional<StringRef> value = take(name))
    return parseNumber(*value);
  return std::nullopt;
}

llvm::SmallVector<unsigned, 8> Assembly::takeList(StringRef name) {
  llvm::SmallVector<unsigned, 8> list;
  if (std::optional<StringRef> value = take(name))
    for (StringRef element : llvm::split(value->trim("[]"), ','))
      list.push_back(parseNumber(element));
  return list;
}

std::optional<unsigned> Assembly::takeBits(StringRef name) {
  std::optional<unsigned> bits;
  for (auto [position, flag] : llvm::enumerate(takeList(name)))
    bits = bits.value_or(0) | flag << position;
  return bits;
}

void Assembly::takeCachePolicy() {
  for (StringRef name :
       {"glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "th", "scope"})
    take(name);
}

void Assembly::checkModifiersTaken() const {
  if (!modifiers.empty())
    unsupported("modifier", modifiers.front());
}
