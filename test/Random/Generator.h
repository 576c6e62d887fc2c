// Generates kernels that have one right result.
//
// Three rules see to that. Every expression but a literal depends on a run-time
// value, so no branch is dropped at compile time and changes a type. Every
// float product is exact, so fusing it into a sum changes nothing. And memory
// that items share is written only in the patterns of Memory.cpp.

#ifndef KDSL_TEST_RANDOM_GENERATOR_H
#define KDSL_TEST_RANDOM_GENERATOR_H

#include "Build.h"

#include <array>
#include <bit>
#include <functional>
#include <optional>
#include <random>
#include <utility>

namespace fuzz {

/// Among whom a value, or the way through the code, may differ.
enum class Spread { Groups, Waves, Lanes };

class Generator {
public:
  explicit Generator(uint64_t seed) : engine(seed), speller(~seed) {}
  Program run();

private:
  struct Variable {
    Expr name;
    Spread spread = Spread::Lanes;
    bool assignable = true;
  };

  /// What holds at a place in a function.
  struct Scope {
    Table table = Table::Native;
    std::vector<Variable> variables = {};
    /// The arrays of which any element may be read here.
    std::vector<int> readable = {};
    Spread flow = Spread::Lanes;
    /// The flow at the head of the innermost loop.
    std::optional<Spread> loop = std::nullopt;
    int depth = 0;
    /// In a device function, makes a `return` statement.
    std::function<Statement()> makeReturn = nullptr;
  };

  // Generator.cpp
  int below(int limit) { return int(engine() % limit); }
  bool chance(int percent) { return below(100) < percent; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(int(choices.size()))];
  }
  Type integerType();
  Type numberType();
  Number valueOf(Type type);
  Expr fresh(Type type);
  void chooseLaunch();
  /// Defines a function that returns `results` values, and gives its number.
  int defineFunction(const std::vector<Expr> &arguments, int results);
  /// Whether to spell a wave operation the `hsa` way. That sets the wave size,
  /// so no generated expression may be left out of the program.
  bool useHsaWaveOperation();

  // Expressions.cpp. A result differs among no more than `spread`.
  Expr number(Spread spread, int depth);
  Expr integer(Spread spread, int depth);
  Expr real(Spread spread, int depth);
  Expr condition(Spread spread, int depth);
  Expr leaf(Spread spread);
  Expr query(Expr::Kind kind, int dimension = 0);
  Expr literalBeside(Type type);
  Expr partnerOf(const Expr &other, Spread spread, int depth);
  Expr integerArithmetic(Spread spread, int depth);
  Expr integerFunction(Spread spread, int depth);
  Expr comparison(Spread spread, int depth);
  Expr choice(Spread spread, int depth);
  Expr laneNumber();
  Expr permute(const Expr &value);
  Expr callFunction(int results, int depth);
  /// From 0 to `limit` - 1, with `limit` at most 128.
  Expr small(int limit, Spread spread);
  Expr index(int extent, Spread spread);
  Expr op(Op op, Expr a, Expr b) {
    return binary(op, std::move(a), std::move(b), scope.table);
  }

  // Statements.cpp
  void addStatements(Block &block, int count);
  void addStatement(Block &block);
  Block nested(Spread flow, const std::function<void(Block &)> &fill);
  Expr define(Block &block, const Expr &value, Spread spread, bool assignable);
  void addAssignment(Block &block);
  void addUnpacking(Block &block);
  void addJoin(Block &block);
  void addIf(Block &block);
  void addJump(Block &block);
  void addLoop(Block &block);
  Statement whileHead(Block &block, Spread spread);
  Statement forHead(Block &block, Spread spread);
  Spread anySpread();

  // Memory.cpp
  void declareArrays(Block &block);
  void finishArrays();
  int addArray(const std::string &name, Array::Space space, Type type,
               std::vector<int> shape);
  int sharedArray(Block &block, const std::string &name, Type type);
  /// Records `value` in the outputs.
  void observe(Block &block, const Expr &value);
  void addMemoryStatement(Block &block);
  Statement atomic(int array, std::vector<Expr> indices, int operation);
  Statement barrier();
  Statement waveBarrier();
  void addGroupExchange(Block &block);
  void addWaveExchange(Block &block);
  void addRelay(Block &block);

  // Spellings.cpp
  bool spells(int percent) { return int(speller() % 100) < percent; }
  Expr respell(Expr leaf);
  /// The declaration of a shared array, which may be sized by the launch.
  std::optional<Statement> declareDynamic(const Array &array);
  /// The text of an update of `totals` under a spin lock.
  std::string underLock(const std::string &operation, const Expr &where,
                        const Expr &value);
  void addDefinitions();

  /// Spellings have their own dice, so that a seed keeps its meaning.
  std::mt19937_64 engine, speller;
  Program program;
  Scope scope;
  /// How many more statements the program may have.
  int budget = 0;
  /// The item's number in its group, and in the launch.
  Expr localItem, globalItem;
  /// Numbers of arrays; see Memory.cpp. Those that the kernel lacks are -1.
  int integers = -1, reals = -1, totals = -1, scratch = -1, tile = -1,
      lanes = -1, relay = -1, locks = -1;
};

} // namespace fuzz

#endif // KDSL_TEST_RANDOM_GENERATOR_H
