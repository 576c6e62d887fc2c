// A short expression, as a graph in which a value may be used several times.
//
// The operands of an operator have one type, and so does its result. No rule of
// promotion is involved: these expressions test the back ends.

#ifndef KDSL_TEST_RANDOM_DENSE_TERM_H
#define KDSL_TEST_RANDOM_DENSE_TERM_H

#include "../Arithmetic.h"

#include <memory>
#include <vector>

namespace fuzz::dense {

/// Each expression is evaluated once by each item, on values of its own.
inline constexpr int groups = 32, itemsPerGroup = 8,
                     items = groups * itemsPerGroup;

/// A value for each item.
using Column = std::vector<Number>;

struct Node;
using Term = std::shared_ptr<const Node>;

struct Node {
  // clang-format off
  enum Kind : uint8_t {
    Input, Constant, Cast, Bitcast, Apply, Select, Branch,
    Fma, Sqrt, CopySign, Round, IsNan, IsInf, IsFinite,
  };
  // clang-format on

  Kind kind;
  Type type;
  /// A select has its condition first. A branch is a select that has a store
  /// on its first path, so that no compiler can do without the jump.
  std::vector<Term> operands = {};
  /// What `Apply` applies.
  Op op = Op::Add;
  /// Those of an input, or the one of a constant.
  Column values = {};
  /// Whether the compiler can see that a group's items agree on the value.
  bool isUniform = true;
};

Term input(Type type, Column values, bool isUniform);
Term constant(Type type, Number value);
Term make(Node::Kind kind, Type type, std::vector<Term> operands,
          Op op = Op::Add);
Term cast(Type type, const Term &value);
Term unary(Op op, const Term &a);
/// `b` is cast to the type of `a`, unless it is the count of a shift.
Term binary(Op op, const Term &a, const Term &b);
Term binary(Op op, const Term &a, Integer b);
Term select(const Term &condition, const Term &a, const Term &b);

#define KDSL_OPERATOR(symbol, op)                                              \
  Term operator symbol(const Term &a, const auto &b) {                         \
    return binary(Op::op, a, b);                                               \
  }
KDSL_OPERATOR(+, Add)
KDSL_OPERATOR(-, Subtract)
KDSL_OPERATOR(*, Multiply)
KDSL_OPERATOR(&, And)
KDSL_OPERATOR(|, Or)
KDSL_OPERATOR(^, Xor)
KDSL_OPERATOR(<<, ShiftLeft)
KDSL_OPERATOR(>>, ShiftRight)
#undef KDSL_OPERATOR
inline Term operator~(const Term &a) { return unary(Op::Invert, a); }

/// Each node once, after its operands.
std::vector<Term> nodesOf(const Term &root);
/// `root`, with `to` wherever it had `from`.
Term substitute(const Term &root, const Term &from, const Term &to);

struct Evaluation {
  Column values;
  /// The items for which the language allows more than one result: a product
  /// may be fused into a sum, and a NaN may have any bits.
  std::vector<bool> isOpen;
};
Evaluation evaluate(const Term &root);

} // namespace fuzz::dense

#endif // KDSL_TEST_RANDOM_DENSE_TERM_H
