// Generates one short expression, of the kinds that a back end combines into
// special instructions.
//
// Each expression first draws a few operators, a few inputs and their types.
// What it is made of then recurs, so it meets a pattern far more often than an
// even mix of everything would.
//
// No call has two arguments that throw the dice, since C++ leaves their order
// open, and a seed must mean the same whoever compiles this.

#ifndef KDSL_TEST_RANDOM_DENSE_GENERATOR_H
#define KDSL_TEST_RANDOM_DENSE_GENERATOR_H

#include "Dice.h"
#include "Term.h"

#include <optional>

namespace fuzz::dense {

class Generator {
public:
  explicit Generator(Dice &dice);
  Term run();

private:
  // Generator.cpp: expressions of any shape. None is a constant.
  Type integerType();
  Type floatType();
  Type typeBeside(Type type);
  Term freshInput(Type type);
  Term leaf(Type type);
  Term value(Type type, int depth);
  Term operation(Type type, int depth);
  Term integerOperation(Op op, Type type, int depth);
  Term floatOperation(Type type, int depth);
  Term condition(int depth);
  /// These two may be constants.
  Term operand(Type type, int depth);
  Term shiftCount(Type type);
  /// Mostly a leaf, and sometimes a little more.
  Term small(Type type) { return value(type, dice.chance(20)); }
  Term remember(const Term &term);

  // Idioms.cpp: what programs write, and chips have instructions for.
  Term idiom(Type type);
  Term sumOfProducts(Type type);
  Term clamp(Type type);
  Term clampTo(const Term &x, const Term &low, const Term &high, int style);
  Term pack(Type type);
  Term rotate(Type type);
  Term carry(Type type);
  Term bitField(Type type);
  Term byteSelect(Type type);
  Term castChain(Type type);
  Term logic(Type type);
  Term highProduct(Type type);
  Term quotient(Type type);
  Term distance(Type type);
  Term chooseByComparison(Type type);
  Term branches(Type type);

  Dice &dice;
  /// The values so far, which may be used again.
  std::vector<Term> made, inputs;
  std::vector<Op> operators;
  /// If set, all integer inputs have this type, and are cast.
  std::optional<Type> inputType;
  size_t maxInputs;
  int uniformPercent, reusePercent, constantPercent, castPercent, selectPercent;
};

} // namespace fuzz::dense

#endif // KDSL_TEST_RANDOM_DENSE_GENERATOR_H
