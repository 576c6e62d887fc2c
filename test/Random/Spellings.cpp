// Other ways to write what a node already means: through records, tables,
// views, generators and locks.

#include "Generator.h"

#include <algorithm>

using namespace fuzz;

Expr Generator::respell(Expr leaf) {
  if (leaf.type == boolean || !spells(25))
    return leaf;
  std::string type = leaf.type.name();
  if (leaf.kind == Expr::Variable) {
    std::string pair = "Pair_" + type + "(0, 1)";
    leaf.text = spells(30)   ? "max(" + leaf.text + " for _ in range(2))"
                : spells(50) ? pair + "._replace(second=" + leaf.text + ").last"
                             : "(" + leaf.text + " @ " + pair + ").first";
    return leaf;
  }
  const Array &array = program.arrays[leaf.index];
  std::string index = leaf.operands[0].text;
  if (array.name == "data" && array.type.isInteger() && spells(50))
    leaf.text = "TABLE[" + index + "]";
  else if (spells(50))
    leaf.text = array.name + ".reshape(-1, 1).T[0, " + index + "]";
  else
    leaf.text = array.name + ".view(uint" + std::to_string(array.type.bits) +
                ").view(" + type + ")[" + index + "]";
  return leaf;
}

std::optional<Statement> Generator::declareDynamic(const Array &array) {
  if (!spells(40))
    return std::nullopt;
  int size = array.type.bits / 8, first = int(program.sharedBytes) / size;
  program.sharedBytes += uint64_t(array.shape[0] * size + 7) / 8 * 8;
  return Statement{Statement::Nothing,
                   array.name + " = kdsl.shared.dynamic(" + array.type.name() +
                       ")[" + std::to_string(first) + ":" +
                       std::to_string(first + array.shape[0]) + "]"};
}

std::string Generator::underLock(const std::string &operation,
                                 const Expr &where, const Expr &value) {
  return std::string(spells(50) ? "spin_first" : "spin_round") +
         "(locks, totals, " + list({where, value}) + ", COMBINE['" + operation +
         "'])";
}

static constexpr const char *lockedUpdates = R"(
COMBINE = {
    "add": lambda a, b: a + b, "sub": lambda a, b: a - b, "min": min, "max": max,
    "and_": lambda a, b: a & b, "or_": lambda a, b: a | b, "xor": lambda a, b: a ^ b,
}

@kdsl.device
def spin_first(locks, a, where, value, combine):
    while kdsl.atomic.cas(locks, where[1], 0, 1, order="acquire") != 0:
        pass
    a[where] = combine(a[where], value)
    kdsl.atomic.store(locks, where[1], 0, order="release")

@kdsl.device
def spin_round(locks, a, where, value, combine):
    while True:
        if kdsl.atomic.exchange(locks, where[1], 1, order="acquire") == 0:
            a[where] = combine(a[where], value)
            kdsl.atomic.store(locks, where[1], 0, order="release")
            break
)";

static std::string definePair(const std::string &type) {
  return "\nclass Pair_" + type + "(NamedTuple):\n    first: " + type +
         "\n    second: " + type + R"(

    @property
    def last(self):
        return self.second

    def __rmatmul__(self, value):
        return self._replace(first=value)
)";
}

void Generator::addDefinitions() {
  std::string source = program.source(), &text = program.definitions;
  auto mentions = [&](const std::string &word) {
    return source.find(word) != source.npos;
  };
  for (const char *type : {"int8", "int16", "int32", "int64", "uint8", "uint16",
                           "uint32", "uint64", "float32", "float64"})
    if (mentions("Pair_" + std::string(type)))
      text += definePair(type);
  if (mentions("COMBINE"))
    text += lockedUpdates;
  if (!mentions("TABLE"))
    return;
  const Array &data = *std::ranges::find(program.arrays, "data", &Array::name);
  text += "\nTABLE = np.array([";
  for (Number entry : data.contents)
    text += show(entry, data.type) + ", ";
  text += "], dtype=" + data.type.name() + ")\n";
}
