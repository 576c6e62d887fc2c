// Random expressions.

#include "Generator.h"

#include <algorithm>

using namespace fuzz;

Expr Generator::query(Expr::Kind kind, int dimension) {
  if (kind == Expr::WaveSize)
    return {kind, int64, "kdsl.WAVE_SIZE"};
  if (kind == Expr::LaneId || kind == Expr::WaveId)
    return call(kind, int64,
                kind == Expr::LaneId ? "kdsl.lane_id" : "kdsl.wave_id", {});
  constexpr std::array names = {"local_id", "local_size", "group_id",
                                "global_id"};
  std::string prefix = scope.table == Table::Hsa ? "hsa.get_" : "kdsl.";
  return call(kind, int64, prefix + names.at(kind - Expr::LocalId),
              {literal(dimension)}, dimension);
}

Expr Generator::leaf(Spread spread) {
  if (!scope.readable.empty() && chance(25)) {
    int array = scope.readable[below(int(scope.readable.size()))];
    if (spread == Spread::Lanes || program.arrays[array].space != Array::Local)
      return respell(element(program, array,
                             {index(program.arrays[array].shape[0], spread)}));
  }
  // Later variables are likelier, so that results flow on.
  for (size_t i = scope.variables.size(); i--;)
    if (scope.variables[i].spread <= spread && chance(30))
      return respell(scope.variables[i].name);
  if (spread == Spread::Lanes)
    return query(pick({Expr::LocalId, Expr::GlobalId, Expr::LaneId}));
  if (spread == Spread::Waves)
    return query(Expr::WaveId);
  return query(pick({Expr::GroupId, Expr::GroupId, Expr::LocalSize}));
}

Expr Generator::small(int limit, Spread spread) {
  Expr value = integer(spread, 0);
  if (std::has_single_bit(unsigned(limit)))
    return op(Op::And, value, literal(limit - 1));
  return op(Op::Modulo, value, literal(limit));
}

Expr Generator::index(int extent, Spread spread) {
  Expr value = extent <= 128 ? small(extent, spread)
                             : op(Op::Modulo, cast(integer(spread, 0), int32),
                                  literal(extent));
  if (chance(20))
    return op(Op::Subtract, cast(value, int64), literal(extent));
  return value;
}

/// A literal that fits the type that it takes beside `type`, and is not zero.
Expr Generator::literalBeside(Type type) {
  if (type.isFloat() && chance(70))
    return floatLiteral(pick({0.5, -1.5, 0.1, 3.0, 16777217.0, -1e10}));
  Type taken = type.isFloat() ? int8 : literalType(false, type, scope.table);
  Integer value = chance(60) ? below(12) : valueOf(taken).integer;
  return literal(value ? value : 1);
}

Expr Generator::partnerOf(const Expr &other, Spread spread, int depth) {
  if (chance(35))
    return literalBeside(other.type);
  Expr partner =
      other.type.isFloat() ? number(spread, depth) : integer(spread, depth);
  return chance(30) ? cast(partner, other.type) : partner;
}

Expr Generator::integerArithmetic(Spread spread, int depth) {
  Expr a = integer(spread, depth);
  if (chance(20)) {
    Expr count =
        chance(50) ? literal(below(70)) : small(pick({8, 128}), spread);
    return op(pick({Op::ShiftLeft, Op::ShiftRight}), a, count);
  }
  Expr b = partnerOf(a, spread, depth);
  if (chance(25))
    std::swap(a, b);
  return op(
      pick({Op::Add, Op::Add, Op::Subtract, Op::Multiply, Op::Multiply,
            Op::FloorDivide, Op::Modulo, Op::And, Op::Or, Op::Xor, Op::Xor}),
      a, b);
}

Expr Generator::integerFunction(Spread spread, int depth) {
  Expr a = integer(spread, depth);
  // The language leaves open which type a count of bits has, and whether `hsa`
  // widens a lone operand.
  if (chance(40)) {
    Expr count = unary(pick({Op::Popcount, Op::Clz, Op::Ctz}), a);
    return call(Expr::Convert, int32, "int32", {count});
  }
  if (scope.table == Table::Hsa)
    a = cast(a, int64);
  return unary(pick({Op::Negate, Op::Invert, Op::Abs}), a);
}

Expr Generator::integer(Spread spread, int depth) {
  Expr value;
  if (depth <= 0)
    value = leaf(spread);
  else if (chance(55))
    value = integerArithmetic(spread, depth - 1);
  else if (chance(25))
    value = integerFunction(spread, depth - 1);
  else if (spread >= Spread::Waves && chance(30))
    value = call(Expr::Ballot, uint64, "kdsl.ballot",
                 {condition(Spread::Lanes, depth - 1)});
  else if (chance(15))
    value = condition(spread, depth - 1);
  else
    value = number(spread, depth);
  return value.type.isInteger() && chance(85) ? value
                                              : cast(value, integerType());
}

Expr Generator::real(Spread spread, int depth) {
  Type type = pick({float32, float32, float64});
  if (depth <= 0)
    return cast(leaf(spread), type);
  if (chance(20)) {
    Expr a = cast(cast(integer(spread, depth - 1), int8), type);
    Expr b = chance(50) ? floatLiteral(pick({0.25, -2.5, 3.0}))
                        : cast(integer(spread, 0), {Type::Signed, 16});
    return op(Op::Multiply, a, b);
  }
  if (chance(15)) {
    Expr a = integer(spread, depth - 1);
    return chance(50) ? op(Op::Divide, a, partnerOf(a, spread, 0))
                      : op(Op::Add, a, floatLiteral(0.1));
  }
  Expr a = real(spread, depth - 1);
  if (chance(20))
    return unary(pick({Op::Negate, Op::Abs, Op::Floor, Op::Ceil, Op::Trunc}),
                 a);
  Expr b = partnerOf(a, spread, depth - 1);
  if (chance(40))
    std::swap(a, b);
  return op(pick({Op::Add, Op::Add, Op::Subtract, Op::Divide}), a, b);
}

/// A conditional expression, a minimum or a maximum.
Expr Generator::choice(Spread spread, int depth) {
  Expr a = number(spread, depth), b = partnerOf(a, spread, depth);
  if (chance(50))
    return select(condition(spread, depth), a, b, scope.table);
  return op(pick({Op::Min, Op::Max}), a, b);
}

Expr Generator::laneNumber() {
  if (chance(25))
    return literal(below(140) - 70);
  if (chance(40))
    return integer(chance(70) ? Spread::Lanes : Spread::Groups, 0);
  return op(pick({Op::Xor, Op::Add, Op::Subtract}), query(Expr::LaneId),
            literal(pick({1, 2, 3, 4, 8, 16, 32, 33})));
}

Expr Generator::permute(const Expr &value) {
  Expr lane = laneNumber(), identity = implicit(literal(0), value.type);
  bool isTuple = value.kind == Expr::Tuple, hsa = useHsaWaveOperation();
  if (hsa && !isTuple && chance(60)) {
    bool push = chance(60);
    Expr moved =
        call(push ? Expr::Push : Expr::Permute, value.type,
             push ? "hsa.ds_permute" : "hsa.ds_bpermute", {lane, value});
    moved.operands = {value, lane, identity, truth(false)};
    return moved;
  }

  if (isTuple) {
    std::vector<Expr> members = value.operands;
    for (Expr &member : members)
      member = cast(leaf(Spread::Lanes), member.type);
    identity = tuple(members);
  } else if (chance(60)) {
    identity = chance(50) ? implicit(literal(below(100)), value.type)
                          : cast(leaf(Spread::Lanes), value.type);
  }
  if (hsa)
    return call(Expr::Permute, value.type, "hsa.activelanepermute_wavewidth",
                {value, lane, identity,
                 chance(30) ? condition(Spread::Lanes, 0) : truth(false)});
  Expr moved = call(Expr::Permute, value.type, "kdsl.activelanepermute",
                    identity.text == "0" ? std::vector{value, lane}
                                         : std::vector{value, lane, identity});
  moved.operands = {value, lane, identity, truth(false)};
  return moved;
}

Expr Generator::callFunction(int results, int depth) {
  std::vector<Expr> arguments;
  int callee = below(int(program.functions.size()) + 2);
  if (callee < int(program.functions.size()) &&
      int(program.functions[callee].results.size()) == results) {
    std::vector<Expr> parameters = program.functions[callee].parameters;
    for (const Expr &parameter : parameters)
      arguments.push_back(cast(number(Spread::Lanes, depth), parameter.type));
  } else {
    for (int count = 1 + below(3); count--;)
      arguments.push_back(number(Spread::Lanes, depth));
    callee = defineFunction(arguments, results);
  }
  const Function &function = program.functions[callee];
  return call(Expr::Call, function.results[0], function.name, arguments,
              callee);
}

Expr Generator::number(Spread spread, int depth) {
  if (chance(10))
    spread = std::min(spread, anySpread());
  if (depth <= 0 || chance(10))
    return leaf(spread);
  if (spread == Spread::Lanes && chance(25))
    return permute(number(spread, depth - 1));
  if (spread == Spread::Lanes && budget > 0 && scope.depth < 3 && chance(10)) {
    --budget;
    int results = pick({1, 1, 2}), member = below(results);
    Expr value = callFunction(results, 0);
    if (results == 1)
      return value;
    return {Expr::Member,
            program.functions[value.index].results[member],
            value.text + "[" + std::to_string(member) + "]",
            {value},
            member};
  }
  if (chance(20))
    return choice(spread, depth - 1);
  return chance(25) ? real(spread, depth) : integer(spread, depth);
}

static bool mayDependOnLanes(const Expr &expr) {
  return expr.kind >= Expr::Permute || expr.kind == Expr::Call ||
         std::ranges::any_of(expr.operands, mayDependOnLanes);
}

Expr Generator::comparison(Spread spread, int depth) {
  // These split the items more evenly than arbitrary operands do.
  if (chance(50)) {
    Expr a = small(pick({2, 3, 4, 5, 8, 64}), spread);
    return op(pick({Op::Less, Op::Greater, Op::Equal, Op::NotEqual}), a,
              literal(1 + below(2)));
  }
  Op order = pick({Op::Less, Op::LessEqual, Op::Greater, Op::GreaterEqual,
                   Op::Equal, Op::NotEqual});
  Expr a = number(spread, depth);
  Expr b = a.type.isInteger() && chance(15)
               ? literal(valueOf(integerType()).integer)
               : partnerOf(a, spread, depth);
  // The reference evaluates the middle of a chain again, in fewer lanes.
  if (b.kind == Expr::Literal || chance(80) || mayDependOnLanes(b))
    return op(order, a, b);
  Expr c = number(spread, depth);
  Expr chain = logical(Expr::Both, op(order, a, b), op(Op::LessEqual, b, c));
  chain.text = "(" + a.text + " " + spelling(order) + " " + b.text +
               " <= " + c.text + ")";
  return chain;
}

Expr Generator::condition(Spread spread, int depth) {
  if (depth <= 0 || chance(50))
    return comparison(spread, depth);
  if (chance(55)) {
    Expr a = condition(spread, depth - 1), b = condition(spread, depth - 1);
    return logical(pick({Expr::Both, Expr::Either}), a, b);
  }
  if (spread >= Spread::Waves && chance(50)) {
    bool any = chance(50);
    return call(any ? Expr::Any : Expr::All, boolean,
                any ? "kdsl.any" : "kdsl.all", {condition(Spread::Lanes, 0)});
  }
  return chance(70) ? unary(Op::Not, condition(spread, depth - 1))
                    : cast(number(spread, depth - 1), boolean);
}
