// Operators and functions, on the edge values of each type.

#include "SelfTest.h"

#include <bit>
#include <cmath>

using namespace kdsl;
using namespace kdsl::tool;
using namespace kdsl::tool::selftest;
using enum ScalarKind;

namespace {
/// An expression of `a` and `b`, which have the type `T`, and its value before
/// it is rounded or wrapped to that.
struct Row {
  const char *expression;
  std::function<Number(Number a, Number b)> reference;
};
using Wide = __int128;
} // namespace

/// Tries each row on every pair of `values`.
static void expectRows(const Device &device, ScalarKind kind, Numbers values,
                       const std::vector<Row> &rows, Tolerance tolerance = {}) {
  for (Number &value : values)
    value = convert(kind, value);
  std::string source = "T = " + std::string(nameOf(kind)) + R"(
@kdsl.kernel
def test(values, out):
    i, j = kdsl.group_id(0), kdsl.local_id(0)
    a, b = values[i], values[j]
)";
  for (size_t k = 0; k < rows.size(); ++k)
    source += "    out[" + std::to_string(k) +
              ", i, j] = " + rows[k].expression + "\n";
  int64_t n = std::ssize(values);
  AnyArray out = device.zeros(kind, {std::ssize(rows), n, n});
  compile(source).kernel()[{n, n}](upload(device, kind, values), out);
  for (size_t k = 0; k < rows.size(); ++k)
    expectEach(
        rows[k].expression, out.select(0, k),
        [&](int64_t i) {
          return convert(kind, rows[k].reference(values[i / n], values[i % n]));
        },
        tolerance,
        [&](int64_t i) {
          return "for a = " + toString(values[i / n]) +
                 " and b = " + toString(values[i % n]);
        });
}

static Wide floorDivide(Wide a, Wide b) {
  return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static void checkIntegers(const Device &device, ScalarKind kind) {
  int bits = 8 * sizeOf(kind);
  Number half = std::ldexp(1.0L, bits - 1);
  Numbers values = randomIntegers(12, INT64_MIN, INT64_MAX);
  values.insert(values.end(), {0, 1, 2, 3, 7, 10, -1, -2, -7, Number(bits - 1),
                               Number(bits), half - 1, half, half + 1});
  // The low bits of `a`, and a product that does not overflow.
  auto raw = [=](Number a) {
    return uint64_t(Wide(a)) << (64 - bits) >> (64 - bits);
  };
  auto times = [=](Number a, Number b) { return Number(raw(a) * raw(b)); };
  auto isCount = [=](Number b) { return b >= 0 && b < bits; };
  using N = Number;
  expectRows(
      device, kind, values,
      {{"a + b", [=](N a, N b) { return raw(a) + raw(b); }},
       {"a - b", [=](N a, N b) { return raw(a) - raw(b); }},
       {"a * b", times},
       {"a // b", [](N a, N b) { return floorDivide(a, b); }},
       {"a % b",
        [](N a, N b) {
          return b == 0 ? 0 : Wide(a) - floorDivide(a, b) * Wide(b);
        }},
       {"a // 7", [](N a, N) { return floorDivide(a, 7); }},
       {"a << b", [=](N a, N b) { return isCount(b) ? raw(a) << int(b) : 0; }},
       {"a >> b",
        [=](N a, N b) { return Wide(a) >> (isCount(b) ? int(b) : bits); }},
       {"a & ~b | a >> 3 ^ b",
        [](N a, N b) {
          return (Wide(a) & ~Wide(b)) | (Wide(a) >> 3 ^ Wide(b));
        }},
       {"min(max(a, 3), b)",
        [](N a, N b) { return std::min(std::max(a, 3.0L), b); }},
       {"abs(a)", [](N a, N) { return std::abs(a); }},
       {"a < b", [](N a, N b) { return a < b; }},
       {"kdsl.popcount(a)", [=](N a, N) { return std::popcount(raw(a)); }},
       {"kdsl.clz(a)", [=](N a, N) { return bits - std::bit_width(raw(a)); }},
       {"float64(a) > float32(b)",
        [](N a, N b) { return double(a) > float(b); }}});
}

static void checkFloats(const Device &device, ScalarKind kind) {
  Numbers values = tabulate(12, [draws = randomIntegers(12, -9999, 9999)](
                                    int64_t i) { return draws[i] / 77; });
  // With a subnormal number of each type.
  values.insert(values.end(), {0, 1, -1, 0.5, 2.5, 3, 60000, 3e9, 0x3p-24,
                               0x3p-130, 0x3p-1070, INFINITY, -INFINITY, NAN});
  // Rounding twice is harmless for the narrower types, but not for this one.
  auto once = [=](auto operation) {
    return [=](Number a, Number b) { return operation(double(a), double(b)); };
  };
  using N = Number;
  expectRows(device, kind, values,
             {{"a + b", once(std::plus())},
              {"a - b", once(std::minus())},
              {"a * b", once(std::multiplies())},
              {"a / b", once(std::divides())},
              {"math.sqrt(a)", [](N a, N) { return std::sqrt(double(a)); }},
              {"math.floor(a)", [](N a, N) { return std::floor(a); }},
              {"min(a, b)", [](N a, N b) { return b < a ? b : a; }},
              {"a <= b", [](N a, N b) { return a <= b; }},
              {"float16(float32(a))",
               [](N a, N) { return convert(ScalarKind::Float16, float(a)); }},
              {"int32(a)", [](N a, N) {
                 return std::isnan(a) ? 0
                                      : std::clamp<N>(std::trunc(a), INT32_MIN,
                                                      INT32_MAX);
               }}});
}

static void checkMath(const Device &device, ScalarKind kind) {
  Numbers values = {0.001, 0.3, 1, 1.5, 2.75, 7, 12.5, 20, -0.6, -3, -11};
  using N = Number;
  expectRows(device, kind, values,
             {{"math.exp(a)", [](N a, N) { return std::exp(a); }},
              {"math.log(a)", [](N a, N) { return std::log(a); }},
              {"math.sin(a)", [](N a, N) { return std::sin(a); }},
              {"math.cos(a)", [](N a, N) { return std::cos(a); }},
              {"math.tanh(a)", [](N a, N) { return std::tanh(a); }},
              {"math.erf(a)", [](N a, N) { return std::erf(a); }},
              {"math.atan2(a, b)", [](N a, N b) { return std::atan2(a, b); }},
              {"math.pow(a, b)", [](N a, N b) { return std::pow(a, b); }}},
             // Four units in the last place, and the reference's own rounding.
             {.relative = kind == Float32 ? 5 * 0x1p-23 : 5 * 0x1p-52,
              .absolute = kind == Float32 ? 0x1p-147 : 0});
}

Cases selftest::arithmeticCases() {
  Cases cases;
  auto add = [&](const char *title, auto check, ScalarKind kind) {
    cases.push_back({title + std::string(nameOf(kind)),
                     [=](const Device &device) { check(device, kind); }});
  };
  for (ScalarKind kind :
       {Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64})
    add("operators on ", checkIntegers, kind);
  for (ScalarKind kind :
       {ScalarKind::Float16, ScalarKind::BFloat16, Float32, Float64})
    add("operators on ", checkFloats, kind);
  for (ScalarKind kind : {Float32, Float64})
    add("math functions of ", checkMath, kind);
  return cases;
}
