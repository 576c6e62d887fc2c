#include "Kernel.h"

#include "kdsl/kdsl.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

namespace fuzz::dense {

/// An array of this many elements gets a launch a private version.
static constexpr int64_t largeArray = 1 << 12;

namespace {
/// One array of the kernel, with a value of each term for each item.
struct Table {
  Type type;
  bool isByItem;
  std::vector<Term> columns = {};

  size_t indexOf(size_t column, int item) const {
    return isByItem ? item * columns.size() + column : column * items + item;
  }
};

/// The kernel's text, and where its inputs and results lie.
class Writer {
public:
  explicit Writer(const Kernel &kernel) : kernel(kernel) {
    for (const Term &root : kernel.expressions)
      addExpression(root);
  }

  std::string source() const;

  /// By the name of the parameter.
  std::map<std::string, Table> tables;
  /// The table and the column of each expression's result.
  std::vector<std::pair<std::string, size_t>> results;

private:
  void addExpression(const Term &root);
  void addAssignment(const std::string &name, const Term &value,
                     const std::string &indent);
  std::string addColumn(const Term &term, const std::string &suffix,
                        const std::string &row);
  std::string spell(const Term &term) const;

  const Kernel &kernel;
  std::map<Term, std::string> variables;
  std::string body;
};
} // namespace

static std::string spellConstant(Number value, Type type) {
  if (type == boolean)
    return value ? "True" : "False";
  std::string text = show(value, type);
  return type.name() + "(" + text + ")";
}

std::string Writer::spell(const Term &term) const {
  if (auto found = variables.find(term); found != variables.end())
    return found->second;
  std::vector<std::string> x;
  std::string list;
  for (const Term &operand : term->operands) {
    x.push_back(spell(operand));
    list += (list.empty() ? "" : ", ") + x.back();
  }
  auto call = [&](const std::string &name) { return name + "(" + list + ")"; };
  std::string type = term->type.name();
  switch (term->kind) {
  case Node::Constant:
    return spellConstant(term->values[0], term->type);
  case Node::Cast:
    return call(type);
  case Node::Bitcast:
    return "kdsl.bitcast(" + list + ", " + type + ")";
  case Node::Select:
  case Node::Branch:
    return "(" + x[1] + " if " + x[0] + " else " + x[2] + ")";
  case Node::Apply:
    break;
  default:
    return call(std::array{"math.fma", "math.sqrt", "math.copysign", "round",
                           "math.isnan", "math.isinf",
                           "math.isfinite"}[term->kind - Node::Fma]);
  }
  std::string op = spelling(term->op);
  // Unlike `&` and `|`, these may skip their second operand.
  if (term->type == boolean && x.size() == 2 && x[1].size() % 2)
    op = term->op == Op::And ? "and" : term->op == Op::Or ? "or" : op;
  std::string text =
      term->op <= Op::Not ? op + x[0]
      : term->op < Op::Add || term->op == Op::Min || term->op == Op::Max
          ? call(op)
          : x[0] + " " + op + " " + x[1];
  if (term->type.isInteger() && term->type.bits < 32)
    return type + "(" + text + ")";
  return text == call(op) && term->op > Op::Not ? text : "(" + text + ")";
}

/// Gives the element of the new column that an item uses.
std::string Writer::addColumn(const Term &term, const std::string &suffix,
                              const std::string &row) {
  std::string name = term->type.name() + suffix;
  Table &table =
      tables.try_emplace(name, term->type, kernel.isByItem).first->second;
  size_t column = table.columns.size();
  table.columns.push_back(term);
  return name + "[" +
         (kernel.isByItem
              ? name + "_width * " + row + " + " + std::to_string(column)
              : std::to_string(column * items) + " + " + row) +
         "]";
}

void Writer::addAssignment(const std::string &name, const Term &value,
                           const std::string &indent) {
  if (value->kind != Node::Branch || variables.contains(value)) {
    body += indent + name + " = " + spell(value) + "\n";
    return;
  }
  std::string inner = indent + "    ";
  body += indent + "if " + spell(value->operands[0]) + ":\n" + inner +
          "spare[item] += 1\n";
  addAssignment(name, value->operands[1], inner);
  body += indent + "else:\n";
  addAssignment(name, value->operands[2], inner);
}

void Writer::addExpression(const Term &root) {
  std::vector<Term> nodes = nodesOf(root);
  // A value gets a variable if it is used twice, or is a branch that is not
  // itself an arm of one.
  std::map<Term, int> uses = {{root, 1 + (root->kind == Node::Branch)}};
  for (const Term &node : nodes)
    for (const Term &operand : node->operands)
      uses[operand] +=
          1 + (operand->kind == Node::Branch && node->kind != Node::Branch);
  variables.clear();
  body += "\n";
  const std::string indent(4, ' ');
  for (const Term &node : nodes) {
    std::string name = "x" + std::to_string(variables.size());
    if (node->kind == Node::Input)
      body += indent + name + " = " +
              addColumn(node, "_in", node->isUniform ? "first" : "item") + "\n";
    else if (uses[node] > 1 && node->kind != Node::Constant)
      addAssignment(name, node, indent);
    else
      continue;
    variables[node] = name;
  }
  addAssignment(addColumn(root, "_out", "item"), root, indent);
  std::string name = root->type.name() + "_out";
  results.emplace_back(name, tables[name].columns.size() - 1);
}

std::string Writer::source() const {
  std::string text = R"(import math
from math import inf, nan
import kdsl
from kdsl import int8, int16, int32, int64, uint8, uint16, uint32, uint64
from kdsl import bfloat16, float16, float32, float64

)";
  for (const auto &[name, table] : tables)
    if (kernel.isByItem)
      text += name + "_width = " + std::to_string(table.columns.size()) + "\n";
  text += kernel.hasWideWaves ? "@kdsl.kernel(wave_size=64)" : "@kdsl.kernel";
  text += "\ndef dense(";
  for (const auto &[name, table] : tables)
    text += name + ": " + table.type.name() + "[::1], ";
  text += "spare: uint8[::1]):\n    item, first = kdsl.global_id(0), " +
          std::to_string(itemsPerGroup) + " * kdsl.group_id(0)\n";
  return text + body;
}

std::string Kernel::source() const { return Writer(*this).source(); }

static kdsl::AnyArray upload(const kdsl::Device &device, const Table &table,
                             bool isInput) {
  size_t size = table.type.bits / 8, width = table.columns.size();
  // A result that is never stored should not pass for zero.
  std::vector<std::byte> bytes(items * width * size, std::byte(0xa5));
  for (size_t column = 0; isInput && column < width; ++column)
    for (int item = 0; item < items; ++item) {
      uint64_t bits = toBits(table.columns[column]->values[item], table.type);
      std::memcpy(&bytes[table.indexOf(column, item) * size], &bits, size);
    }
  kdsl::AnyArray array =
      device.empty(*kdsl::scalarKindNamed(table.type.name()), items * width);
  array.writeBytes(bytes);
  return array;
}

static std::string describeWrong(const Term &root, int item, Number actual,
                                 Number expected) {
  std::string text = "item " + std::to_string(item) + " gives " +
                     show(actual, root->type) + ", not " +
                     show(expected, root->type) + "; its inputs are";
  for (const Term &node : nodesOf(root))
    if (node->kind == Node::Input)
      text += " " + spellConstant(node->values[item], node->type);
  return text;
}

std::optional<Kernel::Failure> Kernel::check(const kdsl::Device &device) const {
  Writer writer(*this);
  std::map<std::string, kdsl::AnyArray> arrays;
  std::vector<kdsl::Argument> arguments;
  for (const auto &[name, table] : writer.tables)
    arguments.emplace_back(
        arrays.emplace(name, upload(device, table, name.ends_with("_in")))
            .first->second);
  kdsl::AnyArray spare =
      device.empty<uint8_t>(isSpecialized ? largeArray : items);
  arguments.emplace_back(spare);

  std::map<std::string, std::vector<std::byte>> stored;
  try {
    kdsl::Module::fromString(writer.source())
        .kernel()
        .launch({groups, itemsPerGroup}, arguments);
    for (const auto &[name, array] : arrays) {
      stored[name].resize(array.size() * array.element().size());
      array.readBytes(stored[name]);
    }
  } catch (const kdsl::Error &error) {
    return Failure{std::nullopt, error.what()};
  }

  for (size_t index = 0; index < expressions.size(); ++index) {
    const Term &root = expressions[index];
    const auto &[name, column] = writer.results[index];
    size_t size = root->type.bits / 8;
    const Table &table = writer.tables.at(name);
    const std::vector<std::byte> &bytes = stored[name];
    Evaluation expected = evaluate(root);
    for (int item = 0; item < items; ++item) {
      uint64_t bits = 0;
      std::memcpy(&bits, &bytes[table.indexOf(column, item) * size], size);
      Number actual = fromBits(bits, root->type),
             wanted = expected.values[item];
      if (!expected.isOpen[item] &&
          toBits(actual, root->type) != toBits(wanted, root->type))
        return Failure{index, describeWrong(root, item, actual, wanted)};
    }
  }
  return std::nullopt;
}

} // namespace fuzz::dense
