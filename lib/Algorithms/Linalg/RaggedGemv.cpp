#include "RaggedVector.h"
#include "kdsl/Plan/Internal/Runs.h"

#include <numeric>
#include <utility>

using namespace kdsl;
using namespace kdsl::planning;

namespace {
// The records of ragged.kdsl.
struct Term {
  RaggedVector a;
  int64_t step, columns;
  RaggedVector x;
};
KDSL_RECORD(Term, a, step, columns, x)

struct GemvOutput {
  int64_t base, teams, rows, begin, end;
  Term first;
  RaggedVector y, old, alpha, beta, gamma;
};
KDSL_RECORD(GemvOutput, base, teams, rows, begin, end, first, y, old, alpha,
            beta, gamma)

/// The tables that the kernel reads, and the statistics that choose its tiling.
struct Geometry {
  void addOutput(const RaggedGemv &gemv, int64_t b);
  /// Gives each team blocks of `blockRows` rows, with about `perTeam` matrix
  /// elements in all. The result has the index of each team's output.
  std::vector<int32_t> assignTeams(int64_t blockRows, int64_t perTeam);

  std::vector<GemvOutput> outputs;
  std::vector<Term> terms;
  /// For each output, the columns of all its terms.
  std::vector<int64_t> widths;
  int64_t outputRows = 0;
  /// Of all terms: the rows, and the elements of the matrices and vectors.
  int64_t termRows = 0, matrixElements = 0, vectorElements = 0;
  /// The elements of those matrices whose rows lie together in memory.
  int64_t rowMajorElements = 0;
  /// Whether every row of a matrix, and every x, is contiguous.
  bool hasUnitStride = true;
};
} // namespace

static const AnyArray *arrayOf(const RaggedGemv::Coefficient &coefficient) {
  const auto *ragged = std::get_if<RaggedArray>(&coefficient);
  return ragged ? &ragged->flat() : std::get_if<AnyArray>(&coefficient);
}

static RaggedVector
vectorOfCoefficient(std::string_view name,
                    const RaggedGemv::Coefficient &coefficient, int64_t b,
                    int64_t rows) {
  const auto *ragged = std::get_if<RaggedArray>(&coefficient);
  return ragged ? vectorOf(name, *ragged, b, rows) : RaggedVector{b, 0};
}

void Geometry::addOutput(const RaggedGemv &gemv, int64_t b) {
  int64_t rows = itemOf("y", gemv.y, b).rows, firstTerm = terms.size();
  int64_t &width = widths.emplace_back();
  for (RaggedGemv::Term term : gemv.terms[b]) {
    const RaggedArray::Item &a = itemOf("a", gemv.a, term.a);
    if (a.rows != rows)
      rt::refuse("item ", term.a, " of a has ", a.rows, " rows, but item ", b,
                 " of y has ", rows);
    terms.push_back({{a.start, a.rowStride},
                     a.columnStride,
                     a.columns,
                     vectorOf("x", gemv.x, term.x, a.columns)});
    hasUnitStride &=
        a.columns <= 1 || (a.columnStride == 1 && terms.back().x.stride == 1);
    width += a.columns;
    termRows += rows;
    matrixElements += rows * a.columns;
    vectorElements += a.columns;
    if (rows == 1 || std::abs(a.columnStride) <= std::abs(a.rowStride))
      rowMajorElements += rows * a.columns;
  }
  RaggedVector y = vectorOf("y", gemv.y, b, rows);
  outputs.push_back({0, 0, rows, firstTerm, int64_t(terms.size()),
                     gemv.terms[b].empty() ? Term() : terms[firstTerm], y,
                     gemv.yIn ? vectorOf("yIn", *gemv.yIn, b, rows) : y,
                     vectorOfCoefficient("alpha", gemv.alpha, b, rows),
                     vectorOfCoefficient("beta", gemv.beta, b, rows),
                     vectorOfCoefficient("gamma", gemv.gamma, b, rows)});
  outputRows += rows;
}

std::vector<int32_t> Geometry::assignTeams(int64_t blockRows, int64_t perTeam) {
  // The longest rows go first, so that they do not straggle at the end. They
  // take turns with the shortest, which alone would leave memory idle.
  std::vector<int32_t> order(outputs.size()), outputOfTeam;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int32_t output) {
    return std::pair(-powerOfTwo(widths[output] / 64), output);
  });
  for (size_t i = 0; i < order.size(); ++i) {
    int32_t index = order[i % 2 ? order.size() - 1 - i / 2 : i / 2];
    GemvOutput &output = outputs[index];
    int64_t blocks = std::clamp<int64_t>(
        perTeam / blockRows / std::max<int64_t>(widths[index], 1), 1, 16);
    output.base = outputOfTeam.size();
    output.teams = ceilDiv(output.rows, blockRows * blocks);
    outputOfTeam.insert(outputOfTeam.end(), output.teams, index);
  }
  return outputOfTeam;
}

static void checkArguments(const RaggedGemv &gemv) {
  const Type &type = gemv.y.flat().element();
  if (!type.isScalar() || type == ScalarKind::Bool)
    rt::refuse("a ragged product needs numbers, not ", type.str());
  int64_t count = gemv.y.items().size();
  if (int64_t(gemv.terms.size()) != count)
    rt::refuse("y has ", count, " items, but there are terms for ",
               gemv.terms.size());
  auto requireType = [&](const char *name, const AnyArray *array) {
    if (array && array->element() != type)
      rt::refuse(name, " holds ", array->element().str(), ", but y holds ",
                 type.str());
  };
  requireType("a", &gemv.a.flat());
  requireType("x", &gemv.x.flat());
  requireType("yIn", gemv.yIn ? &gemv.yIn->flat() : nullptr);
  for (auto [name, coefficient] :
       {std::pair("alpha", &gemv.alpha), std::pair("beta", &gemv.beta),
        std::pair("gamma", &gemv.gamma)}) {
    requireType(name, arrayOf(*coefficient));
    if (const auto *perItem = std::get_if<AnyArray>(coefficient))
      requireShape(name, perItem->shape(), count);
  }
}

static Geometry pack(const RaggedGemv &gemv) {
  Geometry geometry;
  std::vector<bool> isTaken(gemv.terms.size());
  for (size_t i = 0; i < (gemv.subset ? gemv.subset->size() : isTaken.size());
       ++i) {
    int64_t b = gemv.subset ? (*gemv.subset)[i] : i;
    geometry.addOutput(gemv, b);
    if (isTaken[b])
      rt::refuse("the subset has item ", b, " twice");
    isTaken[b] = true;
  }
  return geometry;
}

static GemvCost costOf(const RaggedGemv &gemv, const Geometry &geometry) {
  int64_t rows = geometry.outputRows;
  int64_t elements = geometry.matrixElements + geometry.vectorElements + rows;
  const auto *beta = std::get_if<double>(&gemv.beta);
  elements += !beta || *beta != 0 ? rows : 0;
  for (const auto *coefficient : {&gemv.alpha, &gemv.beta, &gemv.gamma})
    if (arrayOf(*coefficient))
      elements += std::holds_alternative<RaggedArray>(*coefficient)
                      ? rows
                      : geometry.outputs.size();
  return {2 * geometry.matrixElements,
          elements * int64_t(gemv.y.flat().element().size())};
}

static Operand operandOf(const RaggedGemv::Coefficient &coefficient) {
  if (const AnyArray *array = arrayOf(coefficient))
    return Operand::tuple({Operand(0.0), Operand(*array)});
  return Operand::tuple(std::vector{Operand(std::get<double>(coefficient))});
}

static void addLaunch(PlanBuilder &builder, const RaggedGemv &gemv,
                      Geometry geometry) {
  const Type &type = gemv.y.flat().element();
  int64_t rows = geometry.outputRows;
  int64_t meanColumns =
      geometry.matrixElements / std::max<int64_t>(geometry.termRows, 1);
  bool hasLongRows = meanColumns >= 8 &&
                     2 * geometry.rowMajorElements >= geometry.matrixElements;
  Tuning tuning = builder.tuning(hasLongRows ? "gemv" : "gemv-short", type,
                                 geometry.matrixElements);
  int64_t groupSize =
      fitGroupSize(builder, tuning.choose("group", isCpu(builder) ? 256 : 64,
                                          {64, 128, 256}));
  // What the lanes of a team divide: the columns of a row, or its terms.
  int64_t divisible = hasLongRows ? meanColumns : geometry.termRows / rows;
  int64_t teamSize = std::min<int64_t>(
      divisible >= 64 || (hasLongRows && 32 * rows < itemsToFill(tuning)) ? 32
      : divisible >= 8                                                    ? 8
                                                                          : 1,
      groupSize);
  // Row blocks save loads of x, but must leave enough items to fill the device.
  int64_t blockRows = 1;
  if (hasLongRows)
    blockRows = powerOfTwo(
        std::min({tuning.choose("rows", isCpu(builder) ? 4 : 8, {2, 4, 8}),
                  rows / std::ssize(geometry.outputs),
                  3 * rows * teamSize / itemsToFill(tuning)}),
        teamSize);
  int64_t loads =
      tuning.choose("bytes",
                    !hasLongRows                                         ? 32
                    : isNvidia(builder.device().info()) && blockRows > 1 ? 128
                                                                         : 64,
                    {32, 64, 128}) /
      std::max<int64_t>(type.size(), 4);
  // With few rows, the time is that of the longest.
  int64_t columns =
      hasLongRows && blockRows == 1
          ? std::ranges::max(geometry.terms, {}, &Term::columns).columns
          : meanColumns;
  int64_t unroll = powerOfTwo(columns / (hasLongRows ? teamSize : 1),
                              isCpu(builder) ? 1 : loads / blockRows);

  // A 32-bit index takes one register, and a 64-bit one takes two.
  Type index = std::max({gemv.a.flat().size(), gemv.x.flat().size(),
                         std::ranges::max(geometry.widths)}) <= INT32_MAX
                   ? ScalarKind::UInt32
                   : ScalarKind::UInt64;
  // A team needs several dependent loads to find its output. To amortise them,
  // it gets as much work as still leaves enough teams to fill the device a few
  // times over.
  int64_t perLane =
      std::min(tuning.choose("each", 256, {64, 256, 1024}),
               geometry.matrixElements / (4 * itemsToFill(tuning)));
  std::vector<int32_t> outputOfTeam =
      geometry.assignTeams(blockRows, teamSize * perLane);
  int64_t teams = outputOfTeam.size();
  if (teams <= itemsToFill(tuning) / 16) {
    std::vector<GemvOutput> copies;
    for (int32_t output : std::exchange(outputOfTeam, {}))
      copies.push_back(geometry.outputs[output]);
    geometry.outputs = std::move(copies);
  }
  const Device &device = builder.device();
  Symbol tiling = Symbol::library("linalg.ragged", "Tiling")
                      .with({{"group_size", groupSize},
                             {"team_size", teamSize},
                             {"splits_columns", hasLongRows},
                             {"block_rows", blockRows},
                             {"unroll", unroll}});
  Symbol kernel = Symbol::library("linalg.ragged", "make_gemv")
                      .with({{"dtype", type},
                             {"index_type", index},
                             {"has_unit_stride", geometry.hasUnitStride},
                             {"tiling", tiling}});
  AnyArray teamTable = device.upload(outputOfTeam),
           outputs = device.upload(geometry.outputs),
           terms = device.upload(geometry.terms);
  forEachGrid(builder, ceilDiv(teams, groupSize / teamSize),
              [&](int64_t first, int64_t grid) {
                builder.launch(
                    kernel, grid, groupSize,
                    {teamTable, outputs, terms, gemv.a.flat(), gemv.x.flat(),
                     (gemv.yIn ? *gemv.yIn : gemv.y).flat(), gemv.y.flat(),
                     operandOf(gemv.alpha), operandOf(gemv.beta),
                     operandOf(gemv.gamma), first});
              });
}

GemvCost kdsl::planRaggedGemv(PlanBuilder &builder, const RaggedGemv &gemv) {
  checkArguments(gemv);
  Geometry geometry = pack(gemv);
  if (geometry.outputRows == 0)
    return {};
  std::vector<int64_t> all(gemv.terms.size());
  std::iota(all.begin(), all.end(), 0);
  requireNoOverlap(builder, gemv, gemv.subset.value_or(all));
  builder.addTuned([&] { addLaunch(builder, gemv, geometry); });
  return costOf(gemv, geometry);
}

void kdsl::raggedGemv(const RaggedGemv &gemv, const OptionalStream &stream) {
  runOnce(gemv.y.flat().device(), stream,
          [&](PlanBuilder &builder) { planRaggedGemv(builder, gemv); });
}
