#include "Generator.h"

namespace fuzz::dense {

using enum Op;

Generator::Generator(Dice &dice)
    : dice(dice), maxInputs(2 + dice.below(3)),
      uniformPercent(dice.pick({0, 0, 0, 0, 40, 100, 100})),
      reusePercent(dice.pick({5, 25, 45})),
      constantPercent(dice.pick({0, 25, 50})),
      castPercent(dice.pick({0, 0, 15, 35})),
      selectPercent(dice.pick({0, 0, 25})) {
  for (int count = 2 + dice.below(4); count--;)
    // A division is dozens of instructions, and slow to compile.
    operators.push_back(
        dice.chance(3)
            ? dice.pick({FloorDivide, Modulo})
            : dice.pick({Add,        Add,      Add,       Subtract,  Subtract,
                         Multiply,   Multiply, And,       And,       And,
                         Or,         Or,       Or,        Xor,       Xor,
                         Invert,     Invert,   ShiftLeft, ShiftLeft, ShiftRight,
                         ShiftRight, Min,      Max,       Negate,    Abs,
                         Popcount,   Clz,      Ctz}));
  if (dice.chance(40))
    inputType = dice.pick({int8, uint8, int16, uint16, int32, uint32});
}

Term Generator::run() {
  Type type = dice.chance(22) ? floatType() : integerType();
  Term root =
      dice.chance(55) ? idiom(type) : operation(type, 2 + dice.below(2));
  // What uses a value decides which of its bits matter.
  while (dice.chance(35)) {
    remember(root);
    Term other = operand(root->type, dice.below(2));
    if (dice.chance(50))
      root = cast(typeBeside(root->type), root);
    else if (root->type.isFloat())
      root =
          binary(dice.pick({Add, Subtract, Multiply, Min, Max}), root, other);
    else
      root = binary(dice.pick({Add, Subtract, And, Or, Xor}), root, other);
  }
  return dice.chance(3) ? cast(boolean, root) : root;
}

Type Generator::integerType() {
  return {dice.pick({Type::Signed, Type::Unsigned}),
          dice.pick({8, 16, 32, 32, 32, 64, 64})};
}

Type Generator::floatType() {
  return dice.pick({float16, float16, bfloat16, float32, float32, float64});
}

/// Mostly of the same kind.
Type Generator::typeBeside(Type type) {
  return dice.chance(type.isFloat() ? 60 : 12) ? floatType() : integerType();
}

Term Generator::remember(const Term &term) {
  made.push_back(term);
  return term;
}

Term Generator::freshInput(Type type) {
  bool isUniform = dice.chance(uniformPercent);
  Term earlier = inputs.empty() ? nullptr : dice.pick(inputs);
  Column values(items);
  for (int item = 0; item < items; ++item)
    if (isUniform && item % itemsPerGroup)
      values[item] = values[item - 1];
    else if (earlier && dice.chance(15))
      values[item] = dice.relativeOf(
          convert(earlier->values[item], earlier->type, type), type);
    else
      values[item] = dice.value(type);
  inputs.push_back(input(type, std::move(values), isUniform));
  return inputs.back();
}

Term Generator::leaf(Type type) {
  if (inputs.size() >= maxInputs)
    return cast(type, dice.pick(inputs));
  Type loaded = type.isInteger() && inputType ? *inputType
                : dice.chance(castPercent)    ? typeBeside(type)
                                              : type;
  return cast(type, freshInput(loaded));
}

Term Generator::value(Type type, int depth) {
  if (!made.empty() && dice.chance(reusePercent))
    return cast(type, dice.pick(made));
  return depth <= 0 || dice.chance(15) ? leaf(type) : operation(type, depth);
}

Term Generator::operand(Type type, int depth) {
  return dice.chance(constantPercent) ? constant(type, dice.constantValue(type))
                                      : value(type, depth);
}

Term Generator::shiftCount(Type type) {
  if (dice.chance(65)) {
    int count = dice.below(type.bits);
    return constant(type,
                    {dice.pick({count, count, count & ~7, 1, type.bits - 1})});
  }
  Term count = leaf(dice.chance(70) ? type : integerType());
  return dice.chance(70) ? count & (type.bits - 1) : count;
}

Term Generator::operation(Type type, int depth) {
  if (dice.chance(castPercent)) {
    Type from = typeBeside(type);
    if (from.isFloat() != type.isFloat() && dice.chance(50)) {
      from = {type.isFloat() ? from.kind : Type::Float, type.bits};
      if (from.bits > 8)
        return remember(make(Node::Bitcast, type, {value(from, depth - 1)}));
    } else {
      return remember(cast(type, value(from, depth)));
    }
  }
  if (dice.chance(selectPercent)) {
    Term test = condition(depth - 1);
    if (dice.chance(30))
      return remember(cast(type, test));
    Term first = operand(type, depth - 1);
    return remember(select(test, first, operand(type, depth - 1)));
  }
  return remember(type.isFloat()
                      ? floatOperation(type, depth)
                      : integerOperation(dice.pick(operators), type, depth));
}

Term Generator::integerOperation(Op op, Type type, int depth) {
  // One that has no second operand does not count as a level.
  Term a = value(type, depth - (op >= Add || dice.chance(50)));
  if (op < Add)
    return unary(op, a);
  if (op == ShiftLeft || op == ShiftRight) {
    Term count = shiftCount(type);
    return binary(op, dice.chance(5) ? constant(type, {1}) : a, count);
  }
  bool divides = op == FloorDivide || op == Modulo;
  Term b = divides && dice.chance(60) ? constant(type, dice.constantValue(type))
                                      : operand(type, depth - 1);
  return dice.chance(divides ? 90 : 65) ? binary(op, a, b) : binary(op, b, a);
}

Term Generator::floatOperation(Type type, int depth) {
  Term a = value(type, depth - 1);
  int choice = dice.below(100);
  if (choice < 26)
    return unary(
        dice.pick({Negate, Negate, Negate, Abs, Abs, Floor, Ceil, Trunc}), a);
  if (choice < 28)
    return make(Node::Sqrt, type, {a});
  if (choice < 30)
    return cast(type, make(Node::Round, int64, {a}));
  Term b = operand(type, depth - 1);
  if (dice.chance(35))
    std::swap(a, b);
  if (choice < 36)
    return make(Node::CopySign, type, {a, b});
  if (choice < 44)
    return make(Node::Fma, type, {a, b, operand(type, depth - 1)});
  return binary(choice < 48
                    ? Divide
                    : dice.pick({Add, Subtract, Multiply, Multiply, Min, Max}),
                a, b);
}

Term Generator::condition(int depth) {
  if (dice.chance(8))
    return freshInput(boolean);
  if (depth > 0 && dice.chance(30)) {
    Term a = condition(depth - 1), b = condition(depth - 1);
    return dice.chance(20) ? unary(Not, a)
                           : binary(dice.pick({And, Or, Xor, Equal}), a, b);
  }
  Type type = !inputs.empty() && dice.chance(70) ? dice.pick(inputs)->type
              : dice.chance(25)                  ? floatType()
                                                 : integerType();
  if (type == boolean)
    type = int32;
  Term a = value(type, depth);
  if (type.isFloat() && dice.chance(20))
    return make(dice.pick({Node::IsNan, Node::IsInf, Node::IsFinite}), boolean,
                {a});
  Term b = dice.chance(25) ? constant(type, {}) : operand(type, depth);
  return binary(
      dice.pick({Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual}), a,
      b);
}

} // namespace fuzz::dense
