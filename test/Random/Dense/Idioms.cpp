// What programs write, and chips have instructions for. Each idiom also comes
// slightly wrong, since a faulty combine is one that accepts too much.

#include "Generator.h"

namespace fuzz::dense {

using enum Op;

static Integer ones(int count) { return (Integer(1) << count) - 1; }
static Type unsignedOf(Type type) { return {Type::Unsigned, type.bits}; }

Term Generator::idiom(Type type) {
  using G = Generator;
  // These two are slow to compile.
  if (dice.chance(type.isFloat() ? 10 : 4))
    return branches(type);
  if (type.isInteger() && dice.chance(2))
    return quotient(type);
  auto chosen =
      type.isFloat()
          ? dice.pick({&G::sumOfProducts, &G::clamp, &G::castChain,
                       &G::chooseByComparison})
          : dice.pick({&G::sumOfProducts, &G::sumOfProducts, &G::clamp,
                       &G::pack, &G::pack, &G::rotate, &G::carry, &G::carry,
                       &G::bitField, &G::byteSelect, &G::castChain, &G::logic,
                       &G::logic, &G::logic, &G::highProduct, &G::distance,
                       &G::chooseByComparison});
  return cast(type, (this->*chosen)(type));
}

Term Generator::sumOfProducts(Type type) {
  auto factorType = [&] {
    return type.isFloat()
               ? dice.pick({type, float16, float16, bfloat16})
               : dice.pick({int8, uint8, uint8, int16, uint16, type});
  };
  Type left = factorType(), right = dice.chance(75) ? left : factorType();
  int count = 1 + dice.below(4);
  // The factors are neighbours in memory, or the fields of one word.
  auto factors = [&](Type each) {
    Term word = type.isInteger() && each.bits * count <= 32 && dice.chance(40)
                    ? freshInput(dice.pick({int32, uint32}))
                    : nullptr;
    std::vector<Term> result(count);
    for (int i = 0; i < count; ++i)
      result[i] = cast(type, word ? cast(each, word >> i * each.bits)
                                  : freshInput(each));
    return result;
  };
  std::vector<Term> a = factors(left), b = dice.chance(90) ? factors(right) : a;
  Term sum = dice.chance(70) ? operand(type, 0) : nullptr;
  for (int i = 0; i < count; ++i) {
    Term product = remember(a[i] * b[i]);
    Op op = dice.chance(88)  ? Add
            : type.isFloat() ? Subtract
                             : dice.pick({Subtract, And, Or, Xor});
    sum = remember(!sum              ? product
                   : dice.chance(50) ? binary(op, sum, product)
                                     : binary(op, product, sum));
  }
  return sum;
}

Term Generator::clampTo(const Term &x, const Term &low, const Term &high,
                        int style) {
  switch (style % 4) {
  case 0:
    return binary(Min, binary(Max, x, low), high);
  case 1:
    return binary(Max, binary(Min, x, high), low);
  case 2:
    return binary(Max, low, binary(Min, high, x));
  default:
    return select(binary(Less, x, low), low,
                  select(binary(Greater, x, high), high, x));
  }
}

Term Generator::clamp(Type type) {
  Term x = value(type, dice.below(2));
  Term low = operand(type, 0), high = operand(type, 0);
  if (dice.chance(15)) // The median of three.
    return binary(Max, binary(Min, x, low),
                  binary(Min, binary(Max, x, low), high));
  if (dice.chance(60)) {
    Type range = dice.pick({int8, uint8, int16, uint16, int32});
    bool isUnit = type.isFloat() && dice.chance(60);
    low = cast(type, constant(int64, {isUnit ? 0 : range.min()}));
    high = cast(type, constant(int64, {isUnit ? 1 : range.max()}));
  }
  return clampTo(x, low, high, dice.below(4));
}

Term Generator::pack(Type type) {
  int width = std::min(dice.pick({4, 8, 8, 8, 16, 16, 32}), type.bits / 2);
  Type source = dice.pick({int32, int32, int32, uint32, int16, type, float32});
  bool isSigned = dice.chance(30), clamps = dice.chance(50);
  Integer least = isSigned ? -(Integer(1) << (width - 1)) : 0;
  int shift = dice.chance(60) ? dice.below(12) : 0, style = dice.below(4);
  Op join = dice.pick({Or, Or, Or, Add, Xor});
  Term word;
  for (int i = 0; i < std::min(type.bits / width, 4); ++i) {
    Term field = freshInput(source);
    if (source.isFloat() && width == 16)
      field = make(Node::Bitcast, uint16,
                   {cast(isSigned ? bfloat16 : float16, field)});
    else if (source.isInteger() && shift)
      field = field >> shift;
    auto bound = [&](Integer end) {
      return cast(field->type, constant(int64, {end}));
    };
    if (clamps)
      field = clampTo(field, bound(least), bound(least + ones(width)), style);
    field = cast(type, field);
    if ((isSigned || !clamps) && dice.chance(90))
      field = field & ones(width);
    word = word ? binary(join, word, field << i * width) : field;
    if (i == 1 && dice.chance(30))
      break;
  }
  return word;
}

Term Generator::rotate(Type type) {
  if (dice.chance(85))
    type = unsignedOf(type);
  Term high = small(type), low = dice.chance(60) ? high : small(type);
  Term count = shiftCount(type);
  Term rest = dice.chance(50) ? constant(type, {type.bits}) - count
                              : unary(Negate, count) & (type.bits - 1);
  if (dice.chance(50))
    std::swap(count, rest);
  return binary(dice.pick({Or, Or, Or, Xor, Add}), high << count, low >> rest);
}

Term Generator::carry(Type type) {
  Type word = dice.chance(60) ? unsignedOf(type) : dice.pick({type, uint32});
  Term a = small(word), b = operand(word, 0);
  bool adds = dice.chance(55);
  Term result = remember(adds ? a + b : a - b);
  Op test = dice.pick({Less, Less, Less, Less, LessEqual, GreaterEqual});
  Term carried = adds ? binary(test, result, a) : binary(test, a, b);
  Term c = operand(type, 0);
  switch (dice.below(6)) {
  case 0: // Saturating.
    return select(carried, constant(word, {adds ? word.max() : 0}), result);
  case 1: { // A carry in, and a carry out.
    Term lower = leaf(word);
    Term in = cast(word, dice.chance(60)
                             ? binary(Less, lower + freshInput(word), lower)
                             : condition(0));
    Term total = remember(adds ? result + in : result - in);
    Term out = adds ? binary(Less, total, result) : binary(Less, result, in);
    return (dice.chance(50) ? c : cast(type, total)) +
           (dice.chance(50) ? out | carried : out);
  }
  case 2: // By way of a wider type.
    return c + (binary(adds ? Add : Subtract, cast(uint64, a), b) >>
                std::min(word.bits, 63));
  case 3:
    return binary(dice.pick({Add, Subtract, Xor}), cast(type, result), carried);
  default: { // The upper words of a long sum.
    Term upper = binary(dice.pick({Add, Subtract}), small(type), c);
    return binary(dice.pick({Add, Subtract}), upper, carried);
  }
  }
}

Term Generator::bitField(Type type) {
  Term x = small(type), start = shiftCount(type), width = shiftCount(type);
  Term mask = (constant(type, {1}) << width) - 1;
  switch (dice.below(5)) {
  case 0:
    return x >> start & mask;
  case 1:
    return x << start >> width;
  case 2:
    return (x & mask << start) >> start;
  case 3:
    return (x & ~(mask << start)) | (small(type) & mask) << start;
  default:
    mask = operand(type, 0);
    return (x & mask) | (small(type) & ~mask);
  }
}

Term Generator::byteSelect(Type type) {
  int bytes = type.bits / 8;
  std::vector<Term> sources = {small(type), small(integerType())};
  Term word;
  for (int place = 0; place < bytes; place += 1 + dice.chance(bytes * 6)) {
    Term source = dice.pick(sources);
    Term moved = source >> 8 * dice.below(source->type.bits / 8);
    Type part = dice.pick({uint8, uint8, uint8, uint8, int8, uint16});
    Term field = dice.chance(50) ? cast(type, cast(part, moved))
                                 : cast(type, moved) & ones(part.bits);
    field = field << 8 * place;
    word = word ? word | field : field;
  }
  return dice.chance(25) ? word | operand(type, 0) : word;
}

Term Generator::castChain(Type type) {
  Term x = leaf(typeBeside(type));
  for (int count = 1 + dice.below(3); count--;) {
    x = remember(cast(typeBeside(x->type), x));
    if (dice.chance(50)) {
      Term other = operand(x->type, 0);
      x = x->type.isFloat()
              ? binary(dice.pick({Add, Multiply}), x, other)
              : binary(dice.pick({Add, Multiply, And, Or}), x, other);
    }
  }
  return x;
}

/// Each step takes the one before it, and any earlier value.
Term Generator::logic(Type type) {
  // The upper bits of a widened value are constants.
  Type first = dice.chance(30) ? dice.pick({uint8, uint16, uint32}) : type;
  std::vector<Term> values = {cast(type, small(first)), leaf(type),
                              operand(type, 0)};
  Term last = values[0];
  auto perhapsInverted = [&](Term x) {
    if (!dice.chance(30))
      return x;
    values.push_back(~x);
    return values.back();
  };
  int sumPercent = dice.pick({0, 0, 30});
  for (int count = 2 + dice.below(6); count--;) {
    Term a = perhapsInverted(dice.chance(75) ? last : dice.pick(values));
    Term b = perhapsInverted(dice.pick(values));
    last =
        binary(dice.chance(sumPercent) ? Add : dice.pick({And, Or, Xor}), a, b);
    values.push_back(last);
  }
  return last;
}

Term Generator::highProduct(Type type) {
  Type wide = {type.kind, std::min(2 * type.bits, 64)};
  int bits = dice.pick({wide.bits / 2, 24, 24, 24, 23, 25});
  int spare = wide.bits - bits, style = dice.below(3);
  auto factor = [&] {
    Term x = cast(wide, small({integerType().kind, wide.bits / 2}));
    return spare <= 0 || style == 0 || dice.chance(10) ? x
           : style == 1                                ? x & ones(bits)
                                                       : x << spare >> spare;
  };
  Term a = factor();
  Term product = remember(a * (dice.chance(70) ? factor() : operand(wide, 0)));
  if (dice.chance(55))
    product = product + operand(wide, 0);
  return dice.chance(45) ? product >> wide.bits / 2 : product;
}

/// Divisions have short cuts for operands of few bits.
Term Generator::quotient(Type type) {
  int bits = dice.pick({16, 22, 23, 24, 24, 24, 25, 31, 32});
  bool isSigned = dice.chance(35);
  auto narrow = [&] {
    Term x = freshInput(type.bits < 32 ? int32 : type);
    int spare = x->type.bits - bits;
    return isSigned ? x << spare >> spare : x & ones(bits);
  };
  Term a = narrow(),
       b = dice.chance(60) ? narrow() : leaf(dice.pick({int8, uint8, uint16}));
  return cast(type, binary(dice.pick({FloorDivide, Modulo}), a, b));
}

Term Generator::distance(Type type) {
  Term a = small(type), b = operand(type, 0);
  Term difference =
      dice.pick({unary(Abs, a - b), binary(Max, a, b) - binary(Min, a, b),
                 select(binary(Greater, a, b), a - b, b - a),
                 (a & b) + ((a ^ b) >> 1), (a + b + 1) >> 1});
  return dice.chance(60) ? difference + operand(type, 0) : difference;
}

/// Minima, magnitudes, signs and their near misses.
Term Generator::chooseByComparison(Type type) {
  Term a = small(type),
       b = dice.chance(40) ? constant(type, {}) : operand(type, 0);
  Term test = binary(
      dice.pick({Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual}), a,
      b);
  std::vector<Term> arms = {a,
                            a,
                            b,
                            b,
                            unary(Negate, a),
                            unary(Negate, b),
                            unary(Abs, a),
                            constant(type, dice.constantValue(type)),
                            type.isFloat() ? a - unary(Floor, a)
                                           : unary(dice.pick({Clz, Ctz}), a)};
  Term first = dice.pick(arms);
  return select(dice.chance(20) ? unary(Not, test) : test, first,
                dice.pick(arms));
}

/// Values that cost nothing to compute meet after nested branches.
Term Generator::branches(Type type) {
  auto arm = [&] {
    Type wide = type.isFloat() ? Type{Type::Signed, type.bits} : int64;
    if (dice.chance(60))
      return operand(type, dice.below(2));
    Term x = value(wide, 0);
    remember(x);
    return type.isFloat() ? make(Node::Bitcast, type, {x}) : cast(type, x);
  };
  Term result = arm();
  for (int count = 1 + dice.below(2); count--;) {
    Term other = arm();
    if (dice.chance(50))
      std::swap(result, other);
    result =
        make(Node::Branch, type, {condition(dice.below(2)), result, other});
  }
  return result;
}

} // namespace fuzz::dense
