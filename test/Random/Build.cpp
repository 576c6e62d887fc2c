#include "Build.h"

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

Expr fuzz::unary(Op op, Expr a) {
  Type type = op == Op::Not ? boolean : a.type;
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

/// Converts the operands of `op` as the language does, and gives its type.
static Type convertOperands(Op op, Expr &a, Expr &b, Table table) {
  if (op == Op::ShiftLeft || op == Op::ShiftRight)
    return {a.type.kind, table == Table::Hsa ? 64 : a.type.bits};
  // Integers are compared exactly, by `min` and `max` too.
  bool exact = !a.type.isFloat() && !b.type.isFloat();
  if (op >= Op::Less && exact)
    return boolean;
  meet(a, b, table);
  bool chooses = op == Op::Min || op == Op::Max;
  Type type = (chooses ? merge : promote)(a.type, b.type, table);
  if (chooses && exact)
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
