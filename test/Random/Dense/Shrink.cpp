// Makes a failing kernel small: first to one expression, then to a short one.

#include "Kernel.h"

#include <algorithm>

namespace fuzz::dense {

/// Expressions with fewer nodes, the boldest cuts first.
static std::vector<Term> simplificationsOf(const Term &root) {
  std::vector<Term> nodes = nodesOf(root), candidates;
  std::erase_if(nodes, [](const Term &node) { return node->operands.empty(); });
  for (const Term &node : nodes)
    if (node != root)
      candidates.push_back(node);
  std::ranges::reverse(nodes);
  for (const Term &node : nodes) {
    if (node != root)
      candidates.push_back(substitute(
          root, node,
          input(node->type, evaluate(node).values, node->isUniform)));
    for (const Term &operand : node->operands)
      if (operand->type == node->type && operand->kind != Node::Constant)
        candidates.push_back(substitute(root, node, operand));
  }
  return candidates;
}

Kernel shrink(Kernel kernel, const kdsl::Device &device) {
  std::optional<Kernel::Failure> failure = kernel.check(device);
  auto adoptIfFailing = [&](std::vector<Term> expressions) {
    Kernel smaller = kernel;
    smaller.expressions = std::move(expressions);
    std::optional<Kernel::Failure> next = smaller.check(device);
    if (!next ||
        next->expression.has_value() != failure->expression.has_value())
      return false;
    kernel = smaller;
    return true;
  };
  if (!failure)
    return kernel;
  if (failure->expression)
    adoptIfFailing({kernel.expressions[*failure->expression]});

  // A fault may need several expressions, or name none.
  for (size_t run = kernel.expressions.size() / 2; run; run /= 2)
    for (size_t start = 0; start + run <= kernel.expressions.size() &&
                           run < kernel.expressions.size();) {
      std::vector<Term> rest = kernel.expressions;
      rest.erase(rest.begin() + start, rest.begin() + start + run);
      if (!adoptIfFailing(rest))
        start += run;
    }

  for (size_t i = 0; i < kernel.expressions.size();) {
    auto isAdopted = [&](const Term &candidate) {
      std::vector<Term> changed = kernel.expressions;
      changed[i] = candidate;
      return adoptIfFailing(changed);
    };
    if (std::ranges::none_of(simplificationsOf(kernel.expressions[i]),
                             isAdopted))
      ++i;
  }
  return kernel;
}

} // namespace fuzz::dense
