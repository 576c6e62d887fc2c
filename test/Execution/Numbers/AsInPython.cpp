// Code that reads as plainly right in Python, and gives Python's result.

#include "Tables.h"

#include <cmath>

namespace kdsl::test {
namespace {

TEST(AsInPython, NarrowArithmeticIsWidened) {
  expectRows(native, "",
             {{"$uint8(200) + $uint8(100)", 300, Int32},
              {"($uint8(0) & 15) - 8", -8, Int32},
              {"$uint8(200) * 1000", 200000, Int32},
              {"$int8(-128) // $int8(-1)", 128, Int32},
              {"-$uint8(5)", -5, Int32},
              {"abs($int16(-32768))", 32768, Int32},
              {"$int8(-3) ** $int8(7)", -2187, Int32},
              {"$uint8(255) ** 4", 4228250625, UInt32},
              {"$uint16(65535) * $uint16(65535)", 4294836225, UInt32},
              {"$uint8(255) << 23", 255 * 0x1p23, Int32},
              {"$uint8(255) << 24", 255 * 0x1p24, UInt32},
              {"$uint8(255) << $int32(24)", 255 * 0x1p24, UInt32},
              {"$uint8(255) << 40", 255 * 0x1p40, Int64},
              {"$uint8(255) << $int64(40)", 255 * 0x1p40, Int64},
              {"$uint16(65535) * 100000", 6553500000, Int64},
              {"$uint8(200) >> 1", 100, UInt8},
              {"$uint8(200) ^ $uint8(255)", 55, UInt8},
              {"$uint8(200) % 7", 4, UInt8},
              {"max($int8(-5), $int8(3))", 3, Int8},
              {"uint8($uint8(200) + $uint8(100))", 44, UInt8}});
}

TEST(AsInPython, OnlyChoicesThatFitAdapt) {
  expectRows(
      native, R"(
yes = lambda: kdsl.local_id(0) == 0

@device
def sign(x):
    if x < 0:
        return -1
    return 1

@device
def count(limit):
    n = 0
    while n < limit:
        n += 1
    return n
)",
      {{"(-1 if yes() else 1) * $uint32(5)", -5, Int64},
       {"(3 if yes() else 1) * $uint32(5)", 15, UInt32},
       {"sign(-1 - kdsl.local_id(0)) * $uint32(5)", -5, Int64},
       {"(300, 1)[kdsl.local_id(0)] | $uint8(1)", 301, Int64},
       {"(2, 1)[kdsl.local_id(0)] | $uint8(1)", 3, UInt8},
       {"(1e5 if yes() else 1.0) * $float16(2)", 2e5, Float32},
       {"(0.5 if yes() else 1.0) * $float16(2)", 1, Float16},
       {"count($int32(300)) // $uint8(7)", 42, Int64},
       {"max(count($int32(300)), $uint8(7))", 300, Int64},
       {"(1 << $int32(40) + kdsl.local_id(0)) + $uint8(1)", 0x1p40 + 1, Int64},
       {"(yes() + yes()) - $uint32(3)", -1, Int64}});
}

TEST(AsInPython, ExtremesOfAGeneratorKeepTheirType) {
  for (const Spelling &spelling : {native, hsa})
    expectRows(spelling, "",
               {{"max($uint32(5) for _ in range($int32(2)))", 5, UInt32},
                {"min($int8(-5) for _ in range($int32(2)))", -5, Int8}});
}

TEST(AsInPython, ComplexZerosHaveTheirSigns) {
  expectRows(native, "",
             {{"math.copysign(1, (complex(0, $float64(2)) / complex(0, "
               "$float64(1))).imag)",
               1, Float64},
              {"math.copysign(1, cmath.rect($float64(-0.0), math.inf).imag)", 1,
               Float64}});
}

TEST(AsInPython, VariablesThatStartAsLiterals) {
  expectRows(native, R"(
@device
def repeat(x, times):
    s = 0.0
    for j in range(times):
        s += x
    return s

@device
def unrolled(x):
    s = 0.0
    for j in kdsl.unroll(300):
        s += x
    return s

@device
def weigh(u):
    s = 0.0
    for d in range(3):
        s += (-1, 0, 1)[d] * u[d]
    return s

@device
def least(start, x):
    for j in range(2):
        start = min(start, x)
    return start

@device
def found(x):
    place = -1
    if kdsl.local_id(0) > 0:
        place = x
    return place

@device
def fnv(x):
    h = 2166136261
    for j in range(2):
        h = (h ^ x) * 16777619
    return h

@device
def polynomial(x):
    h = 7
    for j in range(2):
        h = h * 65599 + x
    return h
)",
             {{"repeat($bfloat16(1), 1000)", 1000, Float32},
              {"repeat($float16(1), 3000)", 3000, Float32},
              {"unrolled($bfloat16(1))", 300, Float32},
              {"sum(($float16(2048), $float16(1)))", 2049, Float32},
              {"weigh(($uint8(200), $uint8(100), $uint8(50)))", -150},
              {"least(1000, $uint8(7))", 7, Int32},
              {"least(2**40, $int32(7))", 7, Int64},
              {"least(1e30, $float16(7))", 7, Float32},
              {"least(1e300, $float32(7))", 7, Float64},
              {"found($uint32(7))", -1, Int64},
              {"found($uint8(7))", -1, Int32},
              // FNV-1a of "aa".
              {"fnv($uint8(97))", 0x4c250437, UInt32},
              {"polynomial($uint32(1))",
               uint32_t((7 * 65599U + 1) * 65599U + 1), UInt32}});
}

TEST(AsInPython, RangeVariablesAreInt64) {
  expectRows(native, R"(
@device
def squares(n):
    s = 0
    for i in range(n):
        s += i * i
    return s

@device
def before(m):
    for j in range(m):
        return max(j - 1, 0)
    return -1
)",
             {{"squares($int32(100000))", 333328333350000, Int64},
              {"before($uint32(1))", 0, Int64},
              {"before($uint64(1))", 0, Int64}});
}

TEST(AsInPython, HalvesWithIntegers) {
  expectRows(native, "",
             {{"$float16(60000) / $int64(100000)", 0.6f, Float32},
              {"$bfloat16(1) + $uint8(255) + $uint8(1)", 257, Float32},
              {"$float16(300) ** $int32(2)", 90000, Float32},
              {"$float16(3) * $bool(1)", 3, Float16},
              {"$float16(inf) > 100000", true},
              {"$float32(0) < 1e-60", true}});
  for (std::string text :
       {"float16(out[0]) / 100000", "float32(out[0]) * 1e39",
        "float16(out[0]) + 1e-12", "math.hypot(float16(out[0]), 1e5)"})
    expectRefused("@kernel\ndef test(out):\n    out[0] = " + text,
                  {"does not fit"});
}

KDSL_SUITE(MixedSigns, native, hsa);

TEST_P(MixedSigns, WorkFromTheTrueValues) {
  using Wide = __int128;
  auto rest = [](Number a, Number b) -> Number {
    return b ? (Wide(a) % Wide(b) + Wide(b)) % Wide(b) : 0;
  };
  auto quotient = [&](Number a, Number b) -> Number {
    return b ? wrap(Int64, (Wide(a) - Wide(rest(a, b))) / Wide(b)) : 0;
  };
  auto least = [](Number a, Number b) { return std::min(a, b); };
  auto greatest = [](Number a, Number b) { return std::max(a, b); };
  Numbers huge = {0, 6, 0x1p63L, 0x1p63L + 12345, highest(UInt64)},
          small = {lowest(Int64), -7, -2, 0, 2, 7, highest(Int64)};
  expectFormulas(GetParam(), allPairs(UInt64, huge, Int64, small),
                 {{"a % b", Int64, rest},
                  {"divmod(a, b)[0]", Int64, quotient},
                  {"min(a, b)", Int64, least},
                  {"max(a, b)", UInt64, greatest},
                  {"int(a)", UInt64, [](Number a, Number) { return a; }}});
  expectFormulas(GetParam(), allPairs(Int64, small, UInt64, huge),
                 {{"a % b", UInt64, rest},
                  {"a // b", Int64, quotient},
                  {"max(a, b)", UInt64, greatest}});
  expectRows(GetParam(), "",
             {{"$uint64(9223372036854775808) / $int8(-2)", -0x1p62, Float64}});
}

TEST(AsInPython, InvertedBools) {
  expectRows(native, "",
             {{"~$bool(1)", false, Bool}, {"~$bool(0)", true, Bool}});
}

TEST(AsInPython, PowersAreExactWhereTheyCanBe) {
  for (ScalarKind kind : {Float32, Float64}) {
    Operands operands = {kind, Int32};
    for (Number base : {-7.0, -2.0, 0.25, 0.75, 1.0, 3.0, 8.0, 10.0, 1023.0})
      for (int sign : {1, -1}) {
        // A long double has digits to spare, so it shows where one is lost.
        Number factor = sign > 0 ? base : 1 / base, power = 1;
        for (int n = 0; n < 150 && convert(kind, power) == power; ++n) {
          operands.a.push_back(base);
          operands.b.push_back(sign * n);
          power *= factor;
        }
      }
    auto power = [](Number a, Number b) { return std::pow(a, b); };
    expectFormulas(native, operands,
                   {{"a ** b", kind, power},
                    {"math.pow(a, kdsl.typeof(a)(b))", kind, power}});
  }
  expectRows(native, "",
             {{"$float32(8) ** 6", 262144, Float32},
              {"$float16(256) ** -2", 0x1p-16, Float16}});
}

TEST(AsInPython, EachLocalArrayIsNew) {
  expectRows(native, R"(
@device
def pair(a, b):
    v = kdsl.local.array(2, int64)
    v[0], v[1] = a, b
    return v

@device
def step(v):
    w = kdsl.local.array(2, int64)
    w[0] = v[1]
    w[1] = v[0] + v[1]
    return w

@device
def fibonacci(rows, columns):
    v = pair(0, 1)
    for i in range(rows):
        for j in range(columns):
            v = step(v)
    return v[0]

@device
def lagging(n):
    a = b = c = pair(0, 1)
    for i in range(n):
        a, b, c = b, c, step(c)
    return 10000 * a[0] + 100 * b[0] + c[0]

@device
def keeps_the_best(n):
    best = pair(0, -1)
    for i in range(n):
        tried = pair(i * 5 % 7, i)
        if tried[0] > best[0]:
            best = tried[:]
    return best[1]

@device
def aliases(n):
    first = v = pair(0, 0)
    for i in range(n):
        v[0] += 1
        if i == 2:
            v = pair(10, 0)
    return 100 * first[0] + v[0]

@device
def captured(n):
    v = pair(0, 1)
    following = lambda: step(v)
    for i in range(n):
        v = following()
    return v[0]
)",
             {{"fibonacci(1, $int32(10))", 55},
              {"fibonacci($int32(5), $int32(2))", 55},
              {"fibonacci($int32(10), 1)", 55},
              {"lagging($int32(10))", 213455},
              {"keeps_the_best($int32(7))", 4},
              {"aliases($int32(5))", 312},
              {"captured($int32(10))", 55}});
}

TEST(AsInPython, EachRecordKeepsItsDefaults) {
  expectRows(native, R"(
def make(n):
    class P(NamedTuple):
        x: int64 = n
    return P

A, B = make(1), make(2)
)",
             {{"A().x", 1}, {"B().x", 2}});
}

TEST(AsInPython, RecordsAreNotConcatenated) {
  for (std::string text : {"V(1, 2) + V(3, 4)", "V(1, 2) * 2", "2 * V(1, 2)",
                           "(1,) + V(1, 2)", "V(1, 2) + (1,)"})
    expectRefused(R"(
class V(NamedTuple):
    x: int32
    y: int32

@kernel
def test(out):
    out[0] = ()" + text +
                      ")[0]",
                  {"cannot apply", "V"});
}

TEST(AsInPython, Float32CodeMeetsNoFloat64) {
  for (std::string loops : {"for i in range(x.size):\n        ",
                            "for i in range(x.size):\n        for j in "
                            "range(2): "}) {
    Kernel kernel = compile(R"(
@kernel
def test(x: float32[::1]):
    s = 0
    t = 0.0
    )" + loops + R"(t += s * int32(i)
        s += x[i]
    x[0] = t
)");
    EXPECT_EQ(kernel.compile("sm_90").code.find(".f64"), std::string::npos);
  }
}

TEST(AsInPython, AWidthMustFitTheWave) {
  for (auto [width, cause] :
       {std::pair("64", "exceeds"), {"12", "no power of two"}, {"0", "power"}})
    expectRefused(std::string(R"(
import wave
@kdsl.kernel(wave_size=32)
def test(out):
    out[0] = wave.all_reduce(1, lambda a, b: a + b, width=)") +
                      width + ")",
                  {cause});
}

TEST(AsInPython, AFailedAssertionInAFunctionGivesItsText) {
  expectRefused(R"(
TILE = 24
@device
def rows():
    assert TILE % 16 == 0, "TILE must be a multiple of 16"
    return TILE // 16

@kernel
def test(out):
    if out.size > 0:
        out[0] = rows() + 1
)",
                {"TILE must be a multiple of 16"});
}

} // namespace
} // namespace kdsl::test
