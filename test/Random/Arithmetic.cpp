#include "Arithmetic.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <stdexcept>

using namespace fuzz;

Integer Type::min() const {
  return kind == Signed ? -(Integer(1) << (bits - 1)) : 0;
}

Integer Type::max() const { return min() + (Integer(1) << bits) - 1; }

int Type::digits() const {
  return kind == BFloat ? 8 : bits == 16 ? 11 : bits == 32 ? 24 : 53;
}

std::string Type::name() const {
  constexpr std::array stems = {"bool", "int", "uint", "float", "bfloat"};
  return stems[kind] + (kind == Bool ? "" : std::to_string(bits));
}

Type fuzz::promote(Type a, Type b, Table table) {
  bool hsa = table == Table::Hsa;
  if (a.kind < b.kind)
    std::swap(a, b);
  if (b.isFloat())
    return {Type::Float, std::max(a.bits, b.bits)};
  if (a.isFloat())
    return hsa && b.bits > 16 ? float64 : a;
  if (a.kind == b.kind)
    return {a.kind, hsa ? 64 : std::max(a.bits, b.bits)};
  return {Type::Signed, hsa ? 64 : std::clamp(2 * a.bits, b.bits, 64)};
}

Type fuzz::merge(Type a, Type b, Table table) {
  return a == b ? a : promote(a, b, table);
}

Type fuzz::literalType(bool isFloat, Type other, Table table) {
  if (table == Table::Native && (other.isFloat() || !isFloat))
    return other;
  return isFloat ? float64 : int64;
}

static Number wrap(unsigned __int128 value, Type type) {
  Integer low = Integer(value & ((Integer(1) << type.bits) - 1));
  return {low > type.max() ? low - (Integer(1) << type.bits) : low};
}

/// The exponent of the last place of `value`, as a number of `type`.
static int lastPlace(long double value, Type type) {
  return std::max(std::ilogb(value), 1 - type.maxExponent()) -
         (type.digits() - 1);
}

/// To the nearest, and halves to even. A `long double` holds any integer.
static Number round(long double value, Type type) {
  if (type.bits > 16 || !std::isnormal(value))
    return {.real = type == float32 ? float(value) : double(value)};
  int place = lastPlace(value, type);
  value = std::ldexp(std::rint(std::ldexp(value, -place)), place);
  bool overflows = value && std::ilogb(value) > type.maxExponent();
  return {.real = double(overflows ? value * INFINITY : value)};
}

uint64_t fuzz::toBits(Number value, Type type) {
  if (!type.isFloat())
    return wrap(value.integer, {Type::Unsigned, type.bits}).integer;
  double x = std::isnan(value.real) ? NAN : value.real;
  if (type == float64)
    return std::bit_cast<uint64_t>(x);
  if (type != float16)
    return std::bit_cast<uint32_t>(float(x)) >> (32 - type.bits);
  // This gives a float32 the same exponent field, subnormal numbers included.
  uint32_t word = std::bit_cast<uint32_t>(float(x * 0x1p-112));
  return (word >> 16 & 0x8000) | (word >> 13 & 0x7fff);
}

Number fuzz::fromBits(uint64_t bits, Type type) {
  if (!type.isFloat())
    return wrap(bits, type);
  if (type == float64)
    return {.real = std::bit_cast<double>(bits)};
  if (type != float16)
    return {.real = std::bit_cast<float>(uint32_t(bits) << (32 - type.bits))};
  uint32_t word = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
  if ((bits & 0x7c00) == 0x7c00)
    word |= 0x7f800000;
  return {.real = std::bit_cast<float>(word) * 0x1p112};
}

Number fuzz::convert(Number value, Type from, Type to) {
  if (to == boolean)
    return {bool(value)};
  if (to.isFloat() && from.isFloat())
    return round(value.real, to);
  if (to.isFloat())
    return round(static_cast<long double>(value.integer), to);
  if (!from.isFloat())
    return wrap(value.integer, to);
  if (std::isnan(value.real))
    return {};
  Integer whole = Integer(std::clamp(value.real, -1e30, 1e30));
  return {std::clamp(whole, to.min(), to.max())};
}

std::string fuzz::show(Number value, Type type) {
  if (!type.isFloat())
    return value.integer < 0 ? std::to_string(int64_t(value.integer))
                             : std::to_string(uint64_t(value.integer));
  if (std::isnan(value.real))
    return "nan";
  char buffer[32];
  std::string text(buffer,
                   std::to_chars(buffer, std::end(buffer), value.real).ptr);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string fuzz::spelling(Op op) {
  // clang-format off
  constexpr std::array spellings = {
      "-", "~", "not ", "abs", "math.floor", "math.ceil", "math.trunc",
      "kdsl.popcount", "kdsl.clz", "kdsl.ctz",
      "+", "-", "*", "/", "//", "%", "&", "|", "^", "<<", ">>", "min", "max",
      "<", "<=", ">", ">=", "==", "!="};
  // clang-format on
  static_assert(spellings.size() == size_t(Op::NotEqual) + 1);
  return spellings[size_t(op)];
}

template <typename T>
static bool compare(Op op, T a, T b) {
  const std::array results = {(a < b), a <= b, (a > b), a >= b, a == b, a != b};
  return results.at(size_t(op) - size_t(Op::Less));
}

/// The result before it wraps.
static Integer onIntegers(Op op, int bits, Integer a, Integer b) {
  uint64_t pattern = wrap(a, {Type::Unsigned, bits}).integer;
  switch (op) {
  case Op::Negate:
    return -a;
  case Op::Invert:
    return ~a;
  case Op::Abs:
    return a < 0 ? -a : a;
  case Op::Popcount:
    return std::popcount(pattern);
  case Op::Clz:
    return bits - std::bit_width(pattern);
  case Op::Ctz:
    return std::min(bits, std::countr_zero(pattern));
  case Op::Add:
    return a + b;
  case Op::Subtract:
    return a - b;
  case Op::Multiply:
    return uint64_t(a) * uint64_t(b);
  case Op::FloorDivide:
    return b ? (a - onIntegers(Op::Modulo, bits, a, b)) / b : 0;
  case Op::Modulo:
    return b ? (a % b + b) % b : 0;
  case Op::And:
    return a & b;
  case Op::Or:
    return a | b;
  case Op::Xor:
    return a ^ b;
  case Op::ShiftLeft:
    return b < bits ? pattern << b : 0;
  case Op::ShiftRight:
    return a >> std::min<Integer>(b, bits);
  case Op::Min:
    return std::min(a, b);
  case Op::Max:
    return std::max(a, b);
  default:
    throw std::logic_error("not an operation on integers");
  }
}

/// Rounding this to a narrower type gives what that type's arithmetic would,
/// since float64 has more than twice the digits.
static double onFloats(Op op, double a, double b) {
  switch (op) {
  case Op::Negate:
    return -a;
  case Op::Abs:
    return std::fabs(a);
  case Op::Floor:
    return std::floor(a);
  case Op::Ceil:
    return std::ceil(a);
  case Op::Trunc:
    return std::trunc(a);
  case Op::Add:
    return a + b;
  case Op::Subtract:
    return a - b;
  case Op::Multiply:
    return a * b;
  case Op::Divide:
    return a / b;
  case Op::Min:
    return b < a ? b : a;
  case Op::Max:
    return b > a ? b : a;
  default:
    throw std::logic_error("not an operation on floats");
  }
}

Number fuzz::apply(Op op, Type type, Number a, Number b) {
  if (op == Op::Not)
    return {!a};
  if (op >= Op::Less)
    return {type.isFloat() ? compare(op, a.real, b.real)
                           : compare(op, a.integer, b.integer)};
  if (type.isFloat())
    return round(onFloats(op, a.real, b.real), type);
  return wrap(onIntegers(op, type.bits, a.integer, b.integer), type);
}
