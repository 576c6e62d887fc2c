// Modules, constants, factories, signatures and specialisation.

#include "Numbers/Tables.h"

namespace kdsl::test {
namespace {

TEST(Modules, Imports) {
  std::filesystem::path inputs = root() / "test/Execution/Inputs";
  AnyArray out = filled(Int64, 3);
  Module::fromFile(inputs / "importer.kdsl",
                   {.includeDirectories = {inputs / "library"}})
      .kernel()[{1, 1}](out, 5);
  expectValues(out, {23, 8004, 5});
}

TEST(Modules, KindsAndEndsOfTypes) {
  Module module = load(R"(
class Point(NamedTuple):
    x: int32

for dtype, kind in ((boolean, "b"), (int8, "i"), (uint64, "u"), (bfloat16, "f"),
                    (complex64, "c"), (Point, "V"), (type((1, 2)), "V")):
    assert dtype.kind == kind

@kernel
def test(out):
    assert type(out.dtype.least) == out.dtype
    out[0], out[1] = out.dtype.least, out.dtype.greatest
)");
  for (ScalarKind kind : {Bool, Int8, Int64, UInt16, UInt64, Float32}) {
    AnyArray out = filled(kind, 2);
    module.kernel()[{1, 1}](out);
    expectValues(out, kind == Bool    ? Numbers{0, 1}
                      : isFloat(kind) ? Numbers{-inf, inf}
                                      : Numbers{lowest(kind), highest(kind)});
  }
  expectError(Error::Kind::Source, {"bool, an integer or a float", "complex64"},
              [] { load("x = complex64.least"); });
}

TEST(Modules, TheChipIsKnownInDeviceCode) {
  const std::string &target = device().info().target;
  bool isMi300 = target == "gfx942" || target == "gfx950";
  expectValues(run(replaceAll(R"(
@kernel
def test(out):
    chip = kdsl.chip
    out[0] = chip.name == "TARGET"
    out[1] = {"amd": 1, "nvidia": 2, "cpu": 3}[chip.vendor]
    out[2] = chip.has("separate_l2s")
    out[3] = kdsl.shared.array(chip.shared_bytes // 64, int8).size >= 1024
    out[4] = chip.generation
)",
                              "TARGET", target),
                   1, 5),
               {1,
                target.starts_with("gfx") ? 1.0L
                : target == "cpu"         ? 3
                                          : 2,
                Number(isMi300), 1,
                target == "cpu" ? 0
                : target.starts_with("sm_")
                    ? std::stold(target.substr(3))
                    : std::stold(target.substr(3, target.size() - 5))});
}

TEST(Modules, EditedAndRedefinedConstants) {
  std::string source = "import kdsl\nK = 3\nL = K * 10\n@kdsl.kernel\ndef "
                       "test(out):\n    out[0] = K + L\n";
  expectValues(run(Module::fromString(source).kernel(), 1, 1), {33});
  expectValues(
      run(Module::fromString(replaceAll(source, "3", "8")).kernel(), 1, 1),
      {88});
  expectValues(run(Module::fromString(source, {.definitions = {{"K", "2 + 2"}}})
                       .kernel(),
                   1, 1),
               {44});
}

TEST(Modules, HowAFileWasSavedDoesNotMatter) {
  Module module = Module::fromString(
      "\xEF\xBB\xBFimport kdsl # \xCF\x80\r\n@kdsl.kernel\r\ndef "
      "test(out):\r\n\tif True:\r\n\t\tout[0] = 7");
  expectValues(run(module.kernel(), 1, 1), {7});
}

TEST(Modules, CodeRunsAtCompileTime) {
  expectRows(native, R"(
def primes(limit):
    found = []
    n = 2
    while n < limit:
        for p in found:
            if n % p == 0:
                break
            if p * p > n:
                found.append(n)
                break
        if not found:
            found.append(n)
        n += 1
    return tuple(found)

PRIMES = primes(30)
WIDTHS = {"narrow": int8, "wide": int32}
SQUARES = [n * n for n in range(5) if n != 2]
WEIGHTED = 0
for i, (p, square) in enumerate(zip(PRIMES, SQUARES)):
    WEIGHTED += i * p * square
NOTHING = None
ELEMENT = float32 if WIDTHS["wide"] == int32 else float64
BIG = 2**70 // 2**60
LOW, FLAG = -float("inf"), 3 > 2
root = math.sqrt
)",
             {{"len(PRIMES)", 10},
              {"PRIMES[-1]", 29},
              {"PRIMES[$int64(4)]", 11},
              {"SQUARES[2]", 9},
              {"WEIGHTED", 3 + 2 * 5 * 9 + 3 * 7 * 16},
              {"WIDTHS['narrow']($int64(257))", 1, Int8},
              {"ELEMENT($int64(2))", 2, Float32},
              {"NOTHING is None", true},
              {"int32 is not int64", true},
              {"intp == int64", true},
              {"'a' + 'b' == 'ab'", true},
              {"BIG", 1024},
              {"LOW", -inf},
              {"FLAG", true, Bool},
              {"root($float32(9))", 3, Float32},
              {"primes(6)[2]", 5}});
}

constexpr std::string_view factories = R"(
@device
def add(a, b):
    return a + b

@device
def larger(a, b):
    return max(a, b)

def make_reducer(dtype, combine, start=0):
    @kernel
    def reduce(x: dtype[::1], out: dtype[::1]):
        total = dtype(start)
        for i in range(x.size):
            total = combine(total, x[i])
        out[0] = total
    return reduce

sum_f32 = make_reducer(float32, add)

def make_unary(which):
    if which == "double":
        @device
        def operation(x):
            return 2 * x
    else:
        @device
        def operation(x):
            return -x

    @kernel
    def apply(x):
        x[0] = operation(x[0])
    return apply

def make_polynomial(coefficients, negate):
    terms = []
    for power, coefficient in enumerate(coefficients):
        if coefficient != 0:
            terms.append((power, -coefficient if negate else coefficient))

    @kernel
    def evaluate(x):
        total = 0.0
        for power, coefficient in terms:
            total += coefficient * x[0] ** power
        x[0] = total
    return evaluate

def make_both():
    return make_unary("double"), make_unary("negate")
)";

TEST(Factories, CalledAtModuleLevel) {
  Kernel kernel = load(factories).kernel("sum_f32");
  EXPECT_EQ(kernel.name(), "sum_f32");
  AnyArray out = filled(Float32, 1);
  kernel[{1, 1}](upload(Float32, {1, 2, 0.5}), out);
  expectValues(out, {3.5});
}

TEST(Factories, CalledFromTheHost) {
  Module module = load(factories);
  AnyArray out = filled(Int16, 1), x = filled(Float64, 1, 2);
  module.instantiate("make_reducer",
                     {Int16, Constant::named("larger"), -100})[{1, 1}](
      upload(Int16, {-7, -3, -9}), out);
  expectValues(out, {-3});
  module.instantiate("make_polynomial",
                     {Constant::tuple({1, 0, 0.5, 3}), true})[{1, 1}](x);
  expectValues(x, {-27});
}

TEST(Factories, KernelsSharingANameStayApart) {
  Module module = load(factories, hsa);
  for (auto [which, expected] : {std::pair{"double", 12}, {"negate", -6}}) {
    AnyArray x = filled(Int64, 1, 6);
    module.instantiate("make_unary", {which})[{1, 1}](x);
    expectValues(x, {Number(expected)});
  }
  AnyArray x = filled(Int64, 1, 6);
  for (const Kernel &kernel : module.instantiateAll("make_both"))
    kernel[{1, 1}](x);
  expectValues(x, {-12});
}

TEST(Functions, ArgumentsOfEveryKind) {
  expectRows(native, R"(
@device
def twice(f, x):
    return f(f(x))

@device
def square(x):
    return x * x

@device
def affine(x, scale=2, *, offset=0, dtype=int64):
    return dtype(x) * scale + offset

@device
def scratch(n):
    return kdsl.local.array(n, int32).size

@device
def divide(a: int64, b: int64):
    return a // b, a % b

@device
def half(x: float32) -> float32:
    return x / 2

@device
def shifted(x, by):
    return twice(lambda y: y + by, x)

def make_adder(n):
    @device
    def adder(x):
        return x + n
    return adder

add3, add4 = make_adder(3), make_adder(4)
)",
             {{"twice(square, $int8(4))", 256, Int32},
              {"twice(square, $float32(1.5))", 5.0625, Float32},
              {"twice(math.sqrt, $float64(16))", 2},
              {"twice(lambda x: x + 1, $int32(1))", 3},
              {"shifted($int32(1), $int32(10))", 21},
              {"affine($int32(5))", 10, Int64},
              {"affine($int32(5), 3, offset=$int64(1))", 16},
              {"affine(dtype=float32, scale=0.5, x=$int32(5))", 2.5, Float32},
              {"scratch(3) + scratch(2 * 4)", 11},
              {"divide($int32(17), 5)[1]", 2, Int64},
              {"divide(*($int64(17), $int64(5)))[0]", 3},
              {"half($int32(3))", 1.5, Float32},
              {"add3($int32(1)) * add4($int32(1))", 20}});
}

TEST(Functions, KernelsAreSpecialisedPerArgumentTypes) {
  Kernel kernel = compile(R"(
@kernel
def test(x, value):
    x[0] = value + value
)");
  AnyArray out = filled(Float64, 1);
  kernel[{1, 1}](out, INT32_MAX);
  expectValues(out, {-2});
  kernel[{1, 1}](out, 100);
  expectValues(out, {200});
  kernel[{1, 1}](out, 0.25f);
  expectValues(out, {0.5});
}

TEST(Functions, ScalarParametersOfEveryType) {
  AnyArray out = filled(Float64, 13);
  compile(R"(
@kernel
def test(a, b, c, d, e, f, g, out, h, i, j, k, l, m):
    for n, value in enumerate((a, b, c, d, e, f, g, h, i, j, k, l, m)):
        out[n] = value
)")[{1, 1}](true, -2.5, int8_t(-3), int16_t(-4), uint8_t(250), -6,
            kdsl::Float16(0.5), out, int64_t(-8), uint16_t(65000), 4000000000u,
            kdsl::BFloat16(-1.5), uint64_t(1) << 63, 0.25f);
  expectValues(out, {1, -2.5, -3, -4, 250, -6, 0.5, -8, 65000, 4000000000, -1.5,
                     0x1p63, 0.25});
}

TEST(Signatures, AllOfNumbasForms) {
  for (std::string signature :
       {"void(int32[::1], intp)", "(int32[:], intp)", "int32[:], int64"}) {
    Kernel kernel = compile(R"x(
@hsa.jit("int32(int32, int32)", device=True)
def add(a, b):
    return a + b

@hsa.jit(")x" + signature + R"x(")
def test(out, n):
    out[0] = n
    out[1] = add(out[0], 2147483647) // 2
)x");
    AnyArray out = filled(Int32, 2);
    kernel[{1, 1}](out, 1);
    expectValues(out, {1, -0x1p30});
    expectError(Error::Kind::Argument, {"int32", "float32"},
                [&] { kernel[{1, 1}](filled(Float32, 2), 1); });
  }
}

TEST(Signatures, AnnotationsAreChecked) {
  expectRefused(R"(
@device
def first(x: float32[::1]):
    return x[0]

@kernel
def test(out):
    out[0] = first(out)
)",
                {"float32[::1]", "int64[::1]"});
  expectRefused(R"(
@device
def same(x: int32):
    return x

@kernel
def test(out):
    out[0] = same(out[0] / 2)
)",
                {"int32", "float64"});
}

TEST(Refusals, NameTheConstruct) {
  expectRefused(R"(
@device
def factorial(n):
    return n * factorial(n - 1) if n else 1

@kernel
def test(out):
    out[0] = factorial(out[0])
)",
                {"recurs"});
  expectRefused("@kernel\ndef test(out):\n    values = [out[0]]", {"list"});
  expectRefused("SIZE = kdsl.WAVE_SIZE", {"kernel"});
}

} // namespace
} // namespace kdsl::test
