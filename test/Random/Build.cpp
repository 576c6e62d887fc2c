#include "Build.h"

#include <algorithm>
#include <array>
#include <cctype>

using namespace fuzz;

Expr fuzz::literal(Integer value) {
  return {.type = int64, .text = show({value}, int64), .value = {value}};
}

Expr fuzz::floatLiteral(double value) {
  Number number{.real = value};
  return {.type = float64, .text = show(number, float64), .value = number};
}

Expr fuzz::truth(bool value) {
  return {.type = boolean, .text = value ? "True" : "False", .value = {value}};
}

Expr fuzz::implicit(Expr value, Type type) {
  if (value.type == type)
    return value;
  return {Expr::Convert, type, value.text, {value}};
}

Expr fuzz::cast(Expr value, Type type) {
  if (value.type == type && value.kind != Expr::Literal)
    return value;
  return call(Expr::Convert, type, type.name(), {std::move(value)});
}

std::string fuzz::list(const std::vector<Expr> &items) {
  std::string text;
  for (const Expr &item : items)
    text += (text.empty() ? "" : ", ") + item.text;
  return text;
}

Expr fuzz::call(Expr::Kind kind, Type type, const std::string &callee,
                std::vector<Expr> operands, int index) {
  std::string text = callee + "(" + list(operands) + ")";
  return {kind, type, text, std::move(operands), index};
}

Expr fuzz::tuple(std::vector<Expr> members) {
  return call(Expr::Tuple, {}, "", std::move(members));
}

Expr fuzz::element(const Program &program, int array,
                   std::vector<Expr> indices) {
  const Array &source = program.arrays[array];
  std::string text = source.name + "[" + list(indices) + "]";
  return {Expr::Element, source.type, text, std::move(indices), array};
}

static bool isNarrow(Type type) { return type.isInteger() && type.bits < 32; }

Expr fuzz::unary(Op op, Expr a) {
  bool widens = (op == Op::Negate || op == Op::Abs) && isNarrow(a.type);
  Type type = op == Op::Not ? boolean : widens ? int32 : a.type;
  std::string text = op <= Op::Not ? "(" + spelling(op) + a.text + ")"
                                   : spelling(op) + "(" + a.text + ")";
  return {Expr::Arithmetic, type, text, {std::move(a)}, 0, op};
}

/// Gives a literal among `a` and `b` its type.
static void meet(Expr &a, Expr &b, Table table) {
  if (a.kind == Expr::Literal)
    a = implicit(a, literalType(a.type.isFloat(), b.type, table));
  else if (b.kind == Expr::Literal)
    b = implicit(b, literalType(b.type.isFloat(), a.type, table));
}

/// The least and the greatest that an integer operand may be.
static std::array<Integer, 2> endsOf(const Expr &operand) {
  if (operand.kind == Expr::Literal)
    return {operand.value.integer, operand.value.integer};
  return {operand.type.min(), operand.type.max()};
}

/// The first of int32, uint32 and int64 that holds the operands and each
/// result.
static Type widen(Op op, const Expr &a, const Expr &b) {
  if (op == Op::ShiftLeft && b.kind != Expr::Literal)
    return {b.type.bits == 64 ? Type::Signed : a.type.kind,
            std::max(b.type.bits, 32)};
  std::vector<Integer> values;
  for (Integer x : endsOf(a))
    for (Integer y : endsOf(b))
      values.insert(values.end(), {x, y,
                                   op == Op::Add         ? x + y
                                   : op == Op::Subtract  ? x - y
                                   : op == Op::Multiply  ? x * y
                                   : op == Op::ShiftLeft ? x << y
                                                         : -x * (y < 0)});
  auto [least, greatest] = std::ranges::minmax(values);
  for (Type type : {int32, uint32})
    if (least >= type.min() && greatest <= type.max())
      return type;
  return int64;
}

/// Converts the operands of `op` as the language does, and gives its type.
static Type convertOperands(Op op, Expr &a, Expr &b, Table table) {
  if (op == Op::ShiftLeft || op == Op::ShiftRight) {
    Type type = {a.type.kind, table == Table::Hsa ? 64 : a.type.bits};
    return op == Op::ShiftLeft && isNarrow(type) ? widen(op, a, b) : type;
  }
  // Integers are compared exactly, by `min` and `max` too.
  bool exact = !a.type.isFloat() && !b.type.isFloat();
  if (op >= Op::Less && exact)
    return boolean;
  Expr left = a, right = b;
  meet(a, b, table);
  bool chooses = op == Op::Min || op == Op::Max;
  bool divides = op == Op::FloorDivide || op == Op::Modulo;
  Type type = (chooses ? merge : promote)(a.type, b.type, table);
  // With a uint64, these work from the true values.
  if (exact && (a.type == uint64 || b.type == uint64) &&
      (op == Op::Max || (op == Op::Modulo && b.type == uint64)))
    return uint64;
  if (isNarrow(type) && op >= Op::Add && op <= Op::FloorDivide &&
      op != Op::Divide)
    type = widen(op, left, right);
  if ((chooses || divides) && exact)
    return type;
  if (op == Op::Divide && exact)
    type = float64;
  a = implicit(a, type);
  b = implicit(b, type);
  return op >= Op::Less ? boolean : type;
}

Expr fuzz::binary(Op op, Expr a, Expr b, Table table) {
  std::string name = spelling(op);
  std::string text = std::isalpha(name[0])
                         ? name + "(" + a.text + ", " + b.text + ")"
                         : "(" + a.text + " " + name + " " + b.text + ")";
  Type type = convertOperands(op, a, b, table);
  return {Expr::Arithmetic, type, text, {std::move(a), std::move(b)}, 0, op};
}

Expr fuzz::logical(Expr::Kind kind, Expr a, Expr b) {
  std::string text =
      "(" + a.text + (kind == Expr::Both ? " and " : " or ") + b.text + ")";
  return {kind, boolean, text, {std::move(a), std::move(b)}};
}

Expr fuzz::select(Expr condition, Expr a, Expr b, Table table) {
  std::string text =
      "(" + a.text + " if " + condition.text + " else " + b.text + ")";
  meet(a, b, table);
  Type type = merge(a.type, b.type, table);
  return {Expr::Select,
          type,
          text,
          {std::move(condition), implicit(a, type), implicit(b, type)}};
}

Statement fuzz::assign(const Expr &target, Expr value) {
  std::string text = target.text + " = " + value.text;
  return {Statement::Assign,
          text,
          implicit(std::move(value), target.type),
          {target}};
}

Statement fuzz::update(const Expr &target, Op op, const Expr &value,
                       Table table) {
  Statement statement = assign(target, binary(op, target, value, table));
  statement.text = target.text + " " + spelling(op) + "= " + value.text;
  return statement;
}

Statement fuzz::ifThen(Expr condition, Block body, Block orElse) {
  std::string text = "if " + condition.text + ":";
  return {Statement::If,    text, std::move(condition), {}, std::move(body),
          std::move(orElse)};
}
