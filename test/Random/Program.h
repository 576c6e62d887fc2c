// A generated kernel with its data. Every node holds both its source text, for
// the compiler, and its meaning, for the evaluator.

#ifndef KDSL_TEST_RANDOM_PROGRAM_H
#define KDSL_TEST_RANDOM_PROGRAM_H

#include "Arithmetic.h"

#include <deque>
#include <vector>

namespace fuzz {

struct Expr {
  enum Kind {
    Literal,  ///< `value`.
    Variable, ///< The variable numbered `index`.
    Element,  ///< Of the array numbered `index`; the operands are indices.
    Call,     ///< Of the function numbered `index`.
    Tuple,
    Member,     ///< Number `index` of a tuple.
    Convert,    ///< To `type`, whether or not the text has a cast.
    Arithmetic, ///< `op`.
    Both,       ///< `a and b`.
    Either,     ///< `a or b`.
    Select,     ///< The condition, then the arms.
    LocalId,    ///< In dimension `index`, as are the next three.
    LocalSize,
    GroupId,
    GlobalId,
    LaneId,
    WaveId,
    WaveSize,
    Permute, ///< The value, the lane, the identity and `use_identity`.
    Push,    ///< The value and the lane.
    Ballot,
    Any,
    All,
  };

  Kind kind = Literal;
  /// Means nothing for a tuple.
  Type type;
  std::string text;
  std::vector<Expr> operands = {};
  int index = 0;
  Op op = Op::Add;
  Number value = {};
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum Kind {
    Nothing, ///< A declaration, or a barrier.
    Assign,  ///< `value` to `targets`, whose types it has.
    Atomic,  ///< Updates the one target with `op` and `value`.
    If,
    While,
    ForRange, ///< `value` is a tuple of the start, the stop and the step.
    ForTuple,
    Break,
    Continue,
    Return,
  };

  Kind kind = Nothing;
  /// The statement's first line.
  std::string text;
  Expr value = {};
  std::vector<Expr> targets = {};
  Block body = {}, orElse = {};
  Op op = Op::Add;
};

struct Function {
  std::string name, decorator;
  std::vector<Expr> parameters;
  /// More than one make a tuple.
  std::vector<Type> results;
  Block body;
};

struct Array {
  enum Space { Global, Shared, Local };

  std::string name;
  Space space;
  Type type;
  std::vector<int> shape;
  /// Of a global array, in C order.
  std::vector<Number> contents = {};
};

struct Program {
  int groups = 1, blockX = 1, blockY = 1;
  /// 0 where the target chooses.
  int waveSize = 0;
  int variables = 0;
  /// For `kdsl.shared.dynamic`.
  uint64_t sharedBytes = 0;
  /// Module-level text, before the functions.
  std::string definitions;
  /// The kernel takes the global arrays, then its `parameters`.
  std::vector<Array> arrays;
  std::vector<Number> arguments;
  Function kernel;
  std::deque<Function> functions;

  /// The array whose first element receives `WAVE_SIZE`.
  static constexpr int waveSizeArray = 0;

  int groupSize() const { return blockX * blockY; }
  std::string source() const;
};

/// The same seed always gives the same program.
Program generate(uint64_t seed);

/// What the arrays hold after a launch with waves of `waveSize` lanes.
std::vector<Array> evaluate(const Program &program, int waveSize);

} // namespace fuzz

#endif // KDSL_TEST_RANDOM_PROGRAM_H
