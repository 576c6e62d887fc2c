// The types that instructions compute with, and arithmetic that several
// families share.

#ifndef KDSL_EMULATOR_INSTRUCTIONS_NUMBERS_H
#define KDSL_EMULATOR_INSTRUCTIONS_NUMBERS_H

#include "Assembly.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kdsl::emu {

using U16 = uint16_t;
using U32 = uint32_t;
using U64 = uint64_t;
using I16 = int16_t;
using I32 = int32_t;
using I64 = int64_t;
using F16 = _Float16;
using F32 = float;
using F64 = double;
enum class BF16 : U16 {};

template <typename T>
inline constexpr Type typeOf = Type::None;
template <>
inline constexpr Type typeOf<U16> = Type::B16;
template <>
inline constexpr Type typeOf<I16> = Type::B16;
template <>
inline constexpr Type typeOf<BF16> = Type::BF16;
template <>
inline constexpr Type typeOf<F16> = Type::F16;
template <>
inline constexpr Type typeOf<U32> = Type::B32;
template <>
inline constexpr Type typeOf<I32> = Type::B32;
template <>
inline constexpr Type typeOf<F32> = Type::F32;
template <>
inline constexpr Type typeOf<U64> = Type::U64;
template <>
inline constexpr Type typeOf<I64> = Type::I64;
template <>
inline constexpr Type typeOf<F64> = Type::F64;

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 8, U64,
                                  std::conditional_t<sizeof(T) == 4, U32, U16>>;

template <typename T>
BitsOf<T> toBits(T value) {
  return std::bit_cast<BitsOf<T>>(value);
}
template <typename T>
T fromBits(BitsOf<T> bits) {
  return std::bit_cast<T>(bits);
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

template <typename T>
T saturate(I64 value) {
  return std::clamp<I64>(value, std::numeric_limits<T>::min(),
                         std::numeric_limits<T>::max());
}

/// `width` bits from `offset` on, extended as T's signedness says.
template <typename T>
T extractBits(T value, unsigned offset, unsigned width) {
  constexpr unsigned bits = 8 * sizeof(T);
  if (width == 0)
    return 0;
  unsigned spare = bits - std::min(width, bits);
  return T(BitsOf<T>(value >> offset % bits) << spare) >> spare;
}

/// The searches for a bit give -1 where there is none.
template <typename T>
I32 leadingZeros(T value) {
  return value ? std::countl_zero(value) : -1;
}
template <typename T>
I32 trailingZeros(T value) {
  return value ? std::countr_zero(value) : -1;
}
template <typename T>
I32 leadingSignBits(T value) {
  return leadingZeros(toBits<T>(value < 0 ? ~value : value));
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

/// The layout of F16, F32 or F64.
template <typename T>
struct Format {
  static constexpr int fractionBits = sizeof(T) == 8   ? 52
                                      : sizeof(T) == 4 ? 23
                                                       : 10;
  static constexpr int maxExponent =
      (1 << (8 * sizeof(T) - 1 - fractionBits)) - 1;
  static constexpr int bias = maxExponent / 2;
  static constexpr BitsOf<T> signBit = BitsOf<T>(1) << (8 * sizeof(T) - 1);
  static constexpr BitsOf<T> quietBit = BitsOf<T>(1) << (fractionBits - 1);
};

/// The biased exponent field.
template <typename T>
int exponentOf(T value) {
  return toBits(value) >> Format<T>::fractionBits & Format<T>::maxExponent;
}
template <typename T>
bool isNegative(T value) {
  return toBits(value) & Format<T>::signBit;
}
template <typename T>
bool isNaN(T value) {
  return value != value; // NOLINT(misc-redundant-expression)
}
template <typename T>
bool isSignalling(T value) {
  return isNaN(value) && !(toBits(value) & Format<T>::quietBit);
}
template <typename T>
T quieted(T nan) {
  return fromBits<T>(toBits(nan) | Format<T>::quietBit);
}
template <typename T>
T flushDenormal(T value) {
  return exponentOf(value) ? value
                           : fromBits<T>(toBits(value) & Format<T>::signBit);
}

/// The clamp modifier: into [0, 1], and NaN becomes 0.
template <typename T>
T clampToUnit(T value) {
  return value > 1 ? T(1) : value > 0 ? value : T(0);
}

inline F32 widen(BF16 value) { return fromBits<F32>(U32(value) << 16); }
inline BF16 roundToBF16(F32 value) {
  if (isNaN(value))
    return BF16(toBits(quieted(value)) >> 16);
  U32 bits = toBits(value);
  return BF16((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/// The lesser or the greater. Among floats, -0 is less than +0, a quiet NaN
/// loses to any number, and a signalling NaN wins (IEEE 754-2008).
template <typename T, bool greater>
T extreme(T a, T b) {
  if constexpr (!std::is_integral_v<T>) {
    if (isSignalling(a) || isSignalling(b))
      return quieted(isSignalling(a) ? a : b);
    if (isNaN(a) || isNaN(b))
      return isNaN(a) ? b : a;
    if (a == b)
      return isNegative(a) != greater ? a : b;
  }
  return (a < b) != greater ? a : b;
}
template <typename T>
T min(T a, T b) {
  return extreme<T, false>(a, b);
}
template <typename T>
T max(T a, T b) {
  return extreme<T, true>(a, b);
}

/// IEEE 754-2019's minimumNumber and maximumNumber: any NaN loses to a number.
template <typename T>
T minNumber(T a, T b) {
  return isNaN(a) == isNaN(b) ? min(a, b) : isNaN(a) ? b : a;
}
template <typename T>
T maxNumber(T a, T b) {
  return isNaN(a) == isNaN(b) ? max(a, b) : isNaN(a) ? b : a;
}

//===----------------------------------------------------------------------===//
// Comparisons
//===----------------------------------------------------------------------===//

/// A comparison's condition is the set of these for which it holds.
enum Relation : U32 { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

template <typename T>
Relation relate(T a, T b) {
  return a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered;
}

/// Parses the "le" or "nlt" of a mnemonic.
inline std::optional<U32> parseCondition(llvm::StringRef name) {
  static constexpr llvm::StringLiteral names[] = {
      "f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
      "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
  auto *found = std::ranges::find(names, name == "ne"  ? "lg"
                                         : name == "t" ? "tru"
                                                       : name);
  if (found == std::end(names))
    return std::nullopt;
  return found - names;
}

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_INSTRUCTIONS_NUMBERS_H
