// The language's scalar types and arithmetic, written afresh from its
// definition. Nothing here is shared with the compiler.

#ifndef KDSL_TEST_RANDOM_ARITHMETIC_H
#define KDSL_TEST_RANDOM_ARITHMETIC_H

#include <cstdint>
#include <string>

namespace fuzz {

/// Holds every value of every integer type.
using Integer = __int128;

struct Type {
  enum Kind : uint8_t { Bool, Signed, Unsigned, Float, BFloat };
  Kind kind = Bool;
  int bits = 8;

  bool isInteger() const { return kind == Signed || kind == Unsigned; }
  bool isFloat() const { return kind >= Float; }
  /// Of a float type: the bits of its significand, the hidden one included.
  int digits() const;
  /// Of a float type: 2 to this power is the greatest that it holds.
  int maxExponent() const { return (1 << (bits - digits() - 1)) - 1; }
  /// Of an integer type.
  Integer min() const;
  Integer max() const;
  std::string name() const;

  bool operator==(const Type &) const = default;
};

inline constexpr Type boolean{Type::Bool, 8}, int8{Type::Signed, 8},
    int16{Type::Signed, 16}, int32{Type::Signed, 32}, int64{Type::Signed, 64},
    uint8{Type::Unsigned, 8}, uint16{Type::Unsigned, 16},
    uint32{Type::Unsigned, 32}, uint64{Type::Unsigned, 64},
    float16{Type::Float, 16}, bfloat16{Type::BFloat, 16},
    float32{Type::Float, 32}, float64{Type::Float, 64};

/// A float uses `real`, and every other type `integer`. The other one is zero.
struct Number {
  Integer integer = 0;
  double real = 0;

  explicit operator bool() const { return integer != 0 || real != 0; }
};

/// The promotion table, which a function's decorator chooses.
enum class Table { Native, Hsa };

/// The type of `a + b`.
Type promote(Type a, Type b, Table table);
/// The type where paths join.
Type merge(Type a, Type b, Table table);
/// The type that a literal takes beside a value of type `other`.
Type literalType(bool isFloat, Type other, Table table);

Number convert(Number value, Type from, Type to);
/// A value as it lies in memory, and back. Every NaN becomes the same one.
uint64_t toBits(Number value, Type type);
Number fromBits(uint64_t bits, Type type);
/// Text that tells any two values apart, but not two NaNs.
std::string show(Number value, Type type);

// clang-format off
enum class Op {
  // Functions of one value.
  Negate, Invert, Not, Abs, Floor, Ceil, Trunc, Popcount, Clz, Ctz,
  // Functions of two values.
  Add, Subtract, Multiply, Divide, FloorDivide, Modulo, And, Or, Xor,
  ShiftLeft, ShiftRight, Min, Max,
  Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual,
};
// clang-format on

/// The operator, or the function's name.
std::string spelling(Op op);

/// `type` is that of the result, or of a comparison's first operand. Floats
/// must have that type, while integers count by their value alone.
Number apply(Op op, Type type, Number a, Number b);

} // namespace fuzz

#endif // KDSL_TEST_RANDOM_ARITHMETIC_H
