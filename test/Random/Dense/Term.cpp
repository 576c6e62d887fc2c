#include "Term.h"

#include <algorithm>
#include <map>

namespace fuzz::dense {

Term input(Type type, Column values, bool isUniform) {
  return std::make_shared<Node>(Node{.kind = Node::Input,
                                     .type = type,
                                     .values = std::move(values),
                                     .isUniform = isUniform});
}

Term constant(Type type, Number value) {
  return std::make_shared<Node>(
      Node{.kind = Node::Constant, .type = type, .values = {value}});
}

Term make(Node::Kind kind, Type type, std::vector<Term> operands, Op op) {
  bool isUniform = std::ranges::all_of(operands, &Node::isUniform);
  return std::make_shared<Node>(
      Node{kind, type, std::move(operands), op, {}, isUniform});
}

Term cast(Type type, const Term &value) {
  if (value->type == type)
    return value;
  if (value->kind == Node::Constant)
    return constant(type, convert(value->values[0], value->type, type));
  return make(Node::Cast, type, {value});
}

Term unary(Op op, const Term &a) { return make(Node::Apply, a->type, {a}, op); }

static bool isShift(Op op) {
  return op == Op::ShiftLeft || op == Op::ShiftRight;
}

Term binary(Op op, const Term &a, const Term &b) {
  return make(Node::Apply, op >= Op::Less ? boolean : a->type,
              {a, isShift(op) ? b : cast(a->type, b)}, op);
}

Term binary(Op op, const Term &a, Integer b) {
  return binary(op, a, cast(a->type, constant(int64, fromBits(b, int64))));
}

Term select(const Term &condition, const Term &a, const Term &b) {
  return make(Node::Select, a->type, {condition, a, cast(a->type, b)});
}

static void addNodes(const Term &term, std::vector<Term> &nodes) {
  if (std::ranges::count(nodes, term))
    return;
  for (const Term &operand : term->operands)
    addNodes(operand, nodes);
  nodes.push_back(term);
}

std::vector<Term> nodesOf(const Term &root) {
  std::vector<Term> nodes;
  addNodes(root, nodes);
  return nodes;
}

Term substitute(const Term &root, const Term &from, const Term &to) {
  std::map<Term, Term> replacements = {{from, to}};
  for (const Term &node : nodesOf(root)) {
    std::vector<Term> operands;
    operands.reserve(node->operands.size());
    for (const Term &operand : node->operands)
      operands.push_back(replacements[operand]);
    replacements.emplace(
        node, operands == node->operands
                  ? node
                  : make(node->kind, node->type, operands, node->op));
  }
  return replacements[root];
}

} // namespace fuzz::dense
