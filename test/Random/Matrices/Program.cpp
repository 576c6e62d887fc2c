#include "Program.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <random>
#include <sstream>
#include <utility>

using namespace fuzz::matrices;
using kdsl::ScalarKind;
using enum ScalarKind;

Grid::Grid(int rows, int columns, const std::function<int64_t(int, int)> &value)
    : rows(rows), columns(columns), values(size_t(rows) * columns) {
  for (int i = 0; value && i < rows * columns; ++i)
    values[i] = value(i / columns, i % columns);
}

static constexpr const char *prelude = R"(import kdsl
from kdsl import boolean, int8, int16, int32, int64
from kdsl import float8_e4m3, float8_e5m2, float16, bfloat16, float32, float64

@kdsl.device
def small(m, dtype):
    return dtype(int32(m) % 9 - 4)

)";

static int64_t small(int64_t value) { return (value % 9 + 9) % 9 - 4; }

static Grid multiplyAdd(const Grid &a, const Grid &b, const Grid &sum) {
  return {a.rows, b.columns, [&](int i, int j) {
            int64_t total = sum.at(i, j);
            for (int k = 0; k < a.columns; ++k)
              total += a.at(i, k) * b.at(k, j);
            return total;
          }};
}

static Grid cut(const Grid &array, int rows, int columns, int top, int left,
                int fill) {
  return {rows, columns, [&](int i, int j) {
            return array.has(top + i, left + j) ? array.at(top + i, left + j)
                                                : fill;
          }};
}

template <typename... Parts>
static std::string text(const Parts &...parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

namespace {
/// The variables while the program is evaluated. A number is a 1 x 1 grid.
using State = std::map<std::string, Grid>;
using Steps = std::vector<std::function<void(State &)>>;
using Formula = std::function<Grid(State &)>;

struct Sides {
  int rows, columns;
  bool operator==(const Sides &) const = default;
  std::string str() const { return text("(", rows, ", ", columns, ")"); }
};

struct Variable {
  std::string name;
  Sides sides;
  ScalarKind kind;
};

class Generator {
public:
  Generator(Program &program, uint64_t seed) : program(program), random(seed) {}
  void run();

private:
  int between(int low, int high) {
    return low + int(random() % (high - low + 1));
  }
  bool chance(int percent) { return between(0, 99) < percent; }
  template <typename T>
  T pick(const std::vector<T> &choices) {
    return choices[random() % choices.size()];
  }
  ScalarKind anyKind() {
    return pick<ScalarKind>(
        {program.element, sumKind(), Int8, Int16, Int32, Float16, Float32});
  }
  ScalarKind sumKind() const {
    return program.element == Int8      ? Int32
           : program.element == Float64 ? Float64
                                        : Float32;
  }
  /// Mostly aligned, and at times outside the array.
  int anyStart() {
    return chance(40) ? 0 : chance(70) ? 16 * between(-1, 3) : between(-5, 20);
  }

  std::string newName() { return text("v", names++); }
  void line(const std::string &code) {
    body += std::string(4 * depth, ' ') + code + "\n";
  }
  void assign(const std::string &name, const std::string &code,
              const Formula &formula);
  /// A new variable, which has `small` of the expression.
  std::string define(Sides sides, ScalarKind kind, const std::string &code,
                     const Formula &formula);
  /// Generates an indented block, whose variables end with it.
  Steps block(const std::function<void()> &contents);

  /// A variable with values from -4 to 4. It may be an old one.
  std::string make(Sides sides, ScalarKind kind);
  std::string leaf(Sides sides, ScalarKind kind);
  std::string transpose(Sides sides, ScalarKind kind);
  std::string combine(Sides sides, ScalarKind kind);
  std::string reduce(Sides sides, ScalarKind kind);
  std::string product(Sides sides, ScalarKind kind);
  std::string controlFlow(Sides sides, ScalarKind kind);
  std::string pipeline(Sides sides, ScalarKind kind);
  /// A pipeline whose right factor is its tile, in a loop that runs twice.
  std::string largeProduct(Sides sides, ScalarKind kind);
  /// The call of `kdsl.tiles`, and the tile of the variable `step`.
  std::pair<std::string, Formula> tiles(Sides sides, const std::string &step);
  void store(const Variable &variable);

  Program &program;
  std::mt19937_64 random;
  std::vector<int> lengths;
  std::vector<Variable> variables;
  Steps steps;
  std::string body;
  int names = 0, depth = 1, budget = 0;
  bool isInPipeline = false, takesTiles = false;
};
} // namespace

static void runAll(const Steps &steps, State &state) {
  for (const auto &step : steps)
    step(state);
}

void Generator::assign(const std::string &name, const std::string &code,
                       const Formula &formula) {
  line(name + " = " + code);
  steps.emplace_back([=](State &state) { state[name] = formula(state); });
}

std::string Generator::define(Sides sides, ScalarKind kind,
                              const std::string &code, const Formula &formula) {
  std::string name = newName();
  assign(name, text("small(", code, ", ", nameOf(kind), ")"),
         [=](State &state) {
           Grid grid = formula(state);
           return Grid(sides.rows, sides.columns,
                       [&](int i, int j) { return small(grid.at(i, j)); });
         });
  variables.push_back({name, sides, kind});
  return name;
}

Steps Generator::block(const std::function<void()> &contents) {
  size_t known = variables.size();
  Steps outer = std::exchange(steps, {});
  ++depth;
  contents();
  --depth;
  variables.resize(known);
  return std::exchange(steps, outer);
}

std::string Generator::make(Sides sides, ScalarKind kind) {
  for (const Variable &old : variables)
    if (old.sides == sides && old.kind == kind && chance(budget > 0 ? 20 : 60))
      return old.name;
  if (--budget < 0)
    return leaf(sides, kind);
  auto way = pick<decltype(&Generator::leaf)>(
      {&Generator::transpose, &Generator::combine, &Generator::combine,
       &Generator::product, &Generator::product, &Generator::controlFlow,
       &Generator::pipeline, &Generator::pipeline});
  if (std::min(sides.rows, sides.columns) == 1 && chance(70))
    way = &Generator::reduce;
  return (this->*way)(sides, kind);
}

std::string Generator::leaf(Sides sides, ScalarKind kind) {
  int a = anyStart(), b = anyStart(), c = between(-4, 4);
  if (chance(25))
    return define(sides, kind,
                  text("kdsl.matrix(", sides.str(),
                       ", int32, lambda i, j: (i + ", a, ") * (j + ", b,
                       ") // 3 + j)"),
                  [=](State &) {
                    return Grid(sides.rows, sides.columns, [&](int i, int j) {
                      return int64_t(std::floor((i + a) * (j + b) / 3.0)) + j;
                    });
                  });
  int input = between(0, program.inputs.size() - 1);
  return define(sides, kind,
                text("kdsl.load_matrix(in", input, ", ", sides.str(), ", (", a,
                     ", ", b, "), ", c, ")"),
                [=, this](State &) {
                  return cut(program.inputs[input].grid, sides.rows,
                             sides.columns, a, b, c);
                });
}

static Grid transposed(const Grid &grid) {
  return {grid.columns, grid.rows, [&](int i, int j) { return grid.at(j, i); }};
}

std::string Generator::transpose(Sides sides, ScalarKind kind) {
  std::string x = make({sides.columns, sides.rows}, kind), name = newName();
  assign(name, x + ".T", [=](State &state) { return transposed(state[x]); });
  variables.push_back({name, sides, kind});
  return name;
}

std::string Generator::combine(Sides sides, ScalarKind kind) {
  Sides other = pick<Sides>({sides, {sides.rows, 1}, {1, sides.columns}});
  std::string x = make(sides, anyKind()), y = make(other, anyKind());
  int form = between(0, 3);
  const std::string codes[] = {
      text(x, " * 2 - ", y), text("max(", y, ", abs(", x, "))"),
      text(x, ".map(lambda a, b, i, j: int32(a) if i < j else int32(b), ", y,
           ")"),
      text("boolean(", x, ").T.T + ", y, ".sum()")};
  return define(sides, kind, codes[form], [=](State &state) {
    int64_t total = 0;
    for (int64_t value : state[y].values)
      total += value;
    return Grid(sides.rows, sides.columns, [&](int i, int j) {
      int64_t a = state[x].at(i, j), b = state[y].at(i, j);
      return std::array{a * 2 - b, std::max(b, std::abs(a)), i < j ? a : b,
                        (a != 0) + total}[form];
    });
  });
}

std::string Generator::reduce(Sides sides, ScalarKind kind) {
  int axis = sides.columns == 1, length = pick(lengths), form = between(0, 3);
  std::string x =
      make(axis ? Sides{sides.rows, length} : Sides{length, sides.columns},
           anyKind());
  const char *calls[] = {".sum(", ".max(", ".min(",
                         ".reduce(lambda a, b: a if a > b else b, "};
  return define(
      sides, kind, text(x, calls[form], "axis=", axis, ")"), [=](State &state) {
        return Grid(sides.rows, sides.columns, [&](int i, int j) {
          int64_t result = state[x].at(i, j);
          for (int k = 1; k < length; ++k) {
            int64_t next = axis ? state[x].at(i, k) : state[x].at(k, j);
            result = form == 0   ? result + next
                     : form == 2 ? std::min(result, next)
                                 : std::max(result, next);
          }
          return result;
        });
      });
}

std::string Generator::product(Sides sides, ScalarKind kind) {
  int inner = pick(lengths);
  std::string a = make({sides.rows, inner}, program.element);
  std::string b = make({inner, sides.columns},
                       isFloat8(program.element)
                           ? pick<ScalarKind>({Float8E4M3, Float8E5M2})
                           : program.element);
  std::string sum = chance(50) ? make(sides, sumKind()) : "";
  return define(sides, kind,
                text("kdsl.mma(", a, ", ", b, sum.empty() ? "" : ", ", sum,
                     chance(30) ? ", tf32=True)" : ")"),
                [=](State &state) {
                  return multiplyAdd(state[a], state[b],
                                     sum.empty() ? Grid(1, 1) : state[sum]);
                });
}

std::string Generator::controlFlow(Sides sides, ScalarKind kind) {
  std::string first = make(sides, kind), name = newName();
  assign(name, first, [=](State &state) { return state[first]; });
  variables.push_back({name, sides, kind});
  int count = between(0, 3);
  bool isLoop = chance(50);
  line(isLoop ? text("for _ in range(two + ", count - 2, "):")
              : text("if two > ", count, ":"));
  Steps inner = block([&] {
    std::string next = make(sides, kind);
    assign(name, next, [=](State &state) { return state[next]; });
  });
  steps.emplace_back([=](State &state) {
    for (int turn = 0; turn < (isLoop ? count : 2 > count); ++turn)
      runAll(inner, state);
  });
  return name;
}

std::pair<std::string, Formula> Generator::tiles(Sides sides,
                                                 const std::string &step) {
  int input = between(0, program.inputs.size() - 1), top = anyStart(),
      left = anyStart();
  int down = pick<int>({0, sides.rows, 16}),
      across = pick<int>({0, sides.columns, sides.columns, 3});
  return {text("kdsl.tiles(in", input, ", ", sides.str(), ", lambda k: (", top,
               " + k * ", down, ", ", left, " + k * ", across, "))"),
          [=, this](State &state) {
            int k = state[step].at(0, 0);
            return cut(program.inputs[input].grid, sides.rows, sides.columns,
                       top + k * down, left + k * across, 0);
          }};
}

std::string Generator::pipeline(Sides sides, ScalarKind kind) {
  // Nested ones might not fit in shared memory.
  if (isInPipeline)
    return product(sides, kind);
  std::string first = make(sides, sumKind()), sum = newName(), step = newName();
  assign(sum, first, [=](State &state) { return state[first]; });
  int inner = pick(lengths), count = between(0, 4), last = between(0, 12);
  struct Factor {
    Sides sides;
    std::string name;
    bool isTransposed;
    Formula tile;
  } factors[] = {{{sides.rows, inner}, newName(), chance(40)},
                 {{inner, sides.columns}, newName(), chance(50)}};
  std::string call = text("kdsl.pipeline(two + ", count - 2);
  for (Factor &factor : factors) {
    auto [code, tile] = tiles(
        factor.isTransposed ? Sides{factor.sides.columns, factor.sides.rows}
                            : factor.sides,
        step);
    call += ", " + code;
    factor.tile = tile;
  }
  call += chance(50) ? text(", stages=", between(1, 3), ")") : ")";
  line(text("for ", step, ", (", factors[0].name, ", ", factors[1].name,
            ") in enumerate(", call, "):"));

  isInPipeline = true;
  Steps loop = block([&] {
    for (Factor &factor : factors) {
      steps.emplace_back(
          [=](State &state) { state[factor.name] = factor.tile(state); });
      if (factor.isTransposed)
        assign(factor.name, factor.name + ".T",
               [=](State &state) { return transposed(state[factor.name]); });
      variables.push_back({factor.name, factor.sides, program.element});
    }
    std::string a =
        chance(70) ? factors[0].name : make(factors[0].sides, program.element);
    std::string b = takesTiles || chance(80)
                        ? factors[1].name
                        : make(factors[1].sides, program.element);
    assign(sum, text("kdsl.mma(", a, ", ", b, ", ", sum, ", tf32=True)"),
           [=](State &state) {
             return multiplyAdd(state[a], state[b], state[sum]);
           });
    if (last < count)
      line(text("if ", step, " == ", last, ": break"));
  });
  isInPipeline = false;
  steps.emplace_back([=](State &state) {
    for (int k = 0; k < std::min(count, last + 1); ++k) {
      state[step] = Grid(1, 1, [&](int, int) { return k; });
      runAll(loop, state);
    }
  });
  return define(sides, kind, sum, [=](State &state) { return state[sum]; });
}

std::string Generator::largeProduct(Sides sides, ScalarKind kind) {
  budget = 0;
  takesTiles = true;
  std::string name = leaf(sides, sumKind());
  line("for _ in range(two):");
  Steps inner = block([&] {
    std::string next = pipeline(sides, sumKind());
    assign(name, next, [=](State &state) { return state[next]; });
  });
  steps.emplace_back([=](State &state) {
    runAll(inner, state);
    runAll(inner, state);
  });
  return define(sides, kind, name, [=](State &state) { return state[name]; });
}

/// Atomic additions show an element that is visited twice.
void Generator::store(const Variable &variable) {
  size_t number = program.outputs.size();
  bool isClipped = chance(30);
  int top = isClipped * between(-2, 2), left = isClipped * between(-2, 2);
  if (!isClipped && chance(30))
    line(text(variable.name, ".for_each(lambda v, i, j: kdsl.atomic.add(out",
              number, ", (i, j), int32(v)))"));
  else
    line(text(variable.name, ".store(out", number, ", (", top, ", ", left,
              "))"));
  program.outputs.emplace_back();
  steps.emplace_back([=, this](State &state) {
    program.outputs[number] = cut(state[variable.name], variable.sides.rows,
                                  variable.sides.columns, -top, -left, 0);
  });
}

void Generator::run() {
  program.groupSize = pick<int>({64, 128, 256, 256, 512});
  program.element = pick<ScalarKind>({Float16, BFloat16, BFloat16, Float32,
                                      Float64, Int8, Float8E4M3, Float8E5M2});
  // Larger ones would not fit in shared memory, or would only take longer.
  int longest = program.element == Float64 || program.groupSize == 64 ? 32 : 64;
  for (int i = 0; i < 3; ++i)
    lengths.push_back(std::min(longest, chance(85) ? 16 << between(0, 2)
                                                   : 1 << between(0, 3)));
  // Only such products reach the widest instructions, and several panels of a
  // tile. The sum has 64 to 256 rows, and the tiles take at most 32 KiB.
  std::optional<Sides> large;
  if (program.groupSize > 64 && chance(30)) {
    large = {64 << between(0, 2), 16 << between(0, 4)};
    large->rows =
        std::min(large->rows, program.groupSize * 128 / large->columns);
    large->rows = std::min(large->rows, (1 << 15) / large->columns);
    unsigned deepest =
        (32 << 10) / (large->rows + large->columns) / sizeOf(program.element);
    lengths = {
        int(std::clamp(std::bit_floor(deepest) >> between(0, 2), 8U, 256U))};
  }
  for (int i = 0; i < 2; ++i) {
    auto extent = [&] {
      return chance(75) ? 16 * between(2, large ? 24 : 9) : between(0, 90);
    };
    int rows = extent(), columns = extent();
    program.inputs.push_back(
        {Grid(rows, columns, [&](int, int) { return between(-4, 4); }),
         chance(65) ? Arrangement::Rows : Arrangement(between(1, 3))});
  }

  for (int count = between(1, 2); count > 0; --count) {
    budget = between(1, 5);
    Variable result{"", {pick(lengths), pick(lengths)}, anyKind()};
    if (large) {
      result.sides = *large;
      result.name = largeProduct(result.sides, result.kind);
      store(result);
      break;
    }
    result.name = make(result.sides, result.kind);
    store(result);
  }
  program.source =
      text(prelude, "@kdsl.kernel(group_size=", program.groupSize,
           chance(10) ? text(", wave_size=", pick<int>({32, 64})) : "",
           ")\ndef program(in0, in1, out0, ",
           program.outputs.size() > 1 ? "out1, " : "", "two):\n", body);
  State state;
  runAll(steps, state);
}

Program::Program(uint64_t seed) { Generator(*this, seed).run(); }
