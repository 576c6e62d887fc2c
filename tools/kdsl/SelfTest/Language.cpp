// Launches, control flow, the kinds of memory, and reports.

#include "SelfTest.h"

using namespace kdsl;
using namespace kdsl::tool;
using namespace kdsl::tool::selftest;
using enum ScalarKind;

static void checkIds(const Device &device) {
  AnyArray out = device.zeros(Int64, {2 * 3, 3 * 7, 2 * 5});
  compile(R"(
@kdsl.kernel
def test(out):
    code = 0
    for d in kdsl.unroll(3):
        code = code * 100 + kdsl.group_id(d) * 10 + kdsl.local_id(d)
    sizes = kdsl.num_groups(1) * 10 + kdsl.local_size(2)
    out[kdsl.global_id(2), kdsl.global_id(1), kdsl.global_id(0)] = code * 100 + sizes
)")
      .kernel()[{{2, 3, 2}, {5, 7, 3}}](out);
  auto digits = [](int64_t id, int size) { return id / size * 10 + id % size; };
  expectEach("the ids", out, [&](int64_t i) {
    return digits(i % 10, 5) * 1000000 + digits(i / 10 % 21, 7) * 10000 +
           digits(i / 210, 3) * 100 + 33;
  });
}

static void checkArguments(const Device &device) {
  AnyArray out = device.zeros(Float64, 8);
  compile(R"(
@kdsl.kernel
def test(a: int8, b: float64, c: bool, d: tuple[uint16, complex64], e: float16, f: int64, out):
    for k, value in enumerate((a, b, c, d[0], d[1].real, d[1].imag, e, f)):
        out[k] = value
)")
      .kernel()[{1, 1}](int8_t(-5), 0.1, true,
                        std::tuple(uint16_t(65535), std::complex(1.5F, -2.0F)),
                        kdsl::Float16(0.25), int64_t(1) << 40, out);
  expectValues("the arguments", out,
               {-5, 0.1, 1, 65535, 1.5, -2, 0.25, 0x1p40});
}

static void checkControlFlow(const Device &device) {
  AnyArray out = device.zeros(Int64, 600);
  compile(R"(
@kdsl.device
def odd_steps(n):
    count = 0
    for step in range(60):
        if n == 1:
            return count
        if n % 2 == 0:
            n //= 2
            continue
        n, count = 3 * n + 1, count + 1
        if n > 2000:
            break
    return -n

@kdsl.kernel
def test(out):
    i = kdsl.global_id(0)
    if i % 11 == 0:
        return
    out[i] = odd_steps(i)
)")
      .kernel()[{3, 200}](out);
  expectEach("Collatz's steps", out, [](int64_t n) -> int64_t {
    if (n % 11 == 0)
      return 0;
    for (int step = 0, count = 0; step < 60; ++step) {
      if (n == 1)
        return count;
      bool isOdd = n % 2;
      count += isOdd;
      n = isOdd ? 3 * n + 1 : n / 2;
      if (isOdd && n > 2000)
        break;
    }
    return -n;
  });
}

static void checkSharedMemory(const Device &device) {
  constexpr int64_t words = 16384, groups = 3;
  AnyArray out = device.zeros(Int32, {groups, words});
  compile(R"(
@kdsl.kernel
def test(out):
    tile, g = kdsl.shared.array(16384, int32), kdsl.group_id(0)
    for i in range(kdsl.local_id(0), tile.size, kdsl.local_size(0)):
        tile[i] = 3 * i + g
    kdsl.barrier()
    for i in range(kdsl.local_id(0), tile.size, kdsl.local_size(0)):
        out[g, i] = tile[i * 4099 % tile.size]
)")
      .kernel()[{groups, 1024}](out);
  expectEach("the tile", out,
             [](int64_t i) { return 3 * (i * 4099 % words) + i / words; });
}

static void checkLocalMemory(const Device &device) {
  constexpr int64_t items = 300, length = 500;
  AnyArray out = device.zeros(Int64, items);
  compile(R"(
@kdsl.kernel
def test(length, out):
    own, i = kdsl.local.array(500, int32), kdsl.global_id(0)
    for k in range(length):
        own[(k + i) % length] = k * i
    out[i] = own[i * i % length]
)")
      .kernel()[{3, items / 3}](length, out);
  expectEach("the element", out,
             [](int64_t i) { return (i * i - i) % length * i; });
}

static void checkRecordsAndViews(const Device &device) {
  Module module = compile(R"(
class Body(NamedTuple):
    tag: int8
    place: complex64
    mass: float64

@kdsl.kernel
def fill(x, bodies):
    i = kdsl.local_id(0)
    bodies[i] = Body(i, complex64(x[i, 0], x[i, -1]) * 2j, x[i, 1:][1])

@kdsl.kernel
def weigh(bodies, out):
    body = bodies[kdsl.local_id(0)]
    out[kdsl.local_id(0)] = body.tag + body.mass * (body.place.real - body.place.imag)
)");
  constexpr int64_t n = 70;
  Numbers x = randomIntegers(4 * n, -99, 99);
  AnyArray bodies = device.empty(module.parseSignature("Body")[0], n);
  AnyArray out = device.zeros(Float64, n);
  module.kernel("fill")[{1, n}](
      upload(device, Int16, x).reshape({4, n}).transpose(), bodies);
  module.kernel("weigh")[{1, n}](bodies.slice(0, {.step = -1}), out);
  expectEach("the weights", out, [&](int64_t k) {
    int64_t i = n - 1 - k;
    return i + x[2 * n + i] * (-2 * x[3 * n + i] - 2 * x[i]);
  });
}

/// Large enough for the versions that know their arrays' alignment.
static void checkLargeLaunches(const Device &device) {
  int64_t n = bySpeed(device, 1 << 15, 1 << 22);
  Kernel kernel = compile(R"(
@kdsl.kernel
def test(x, out):
    i = 4 * kdsl.global_id(0)
    for k in kdsl.unroll(4):
        out[i + k] = 3 * x[i + 3 - k] + k
)")
                      .kernel();
  Numbers x = randomIntegers(n + 1, -9999, 9999);
  AnyArray all = upload(device, Float32, x), out = device.zeros(Float32, n);
  Stream stream = device.createStream();
  for (int64_t start : {0, 1}) {
    kernel[{n / 1024, 256, stream}](all.slice(0, {start, start + n}), out);
    expectEach(start ? "unaligned" : "aligned", out,
               [&](int64_t i) { return 3 * x[start + (i ^ 3)] + i % 4; });
  }
}

static void checkReports(const Device &device) {
  Kernel kernel = compile(R"(
@kdsl.kernel
def test(limit):
    i = kdsl.global_id(0)
    if i == 77:
        print("item", i, i / 2)
    assert i < limit, "past the limit"
)")
                      .kernel();
  auto text = std::make_shared<std::string>();
  device.setPrintOptions({[text](std::string_view part) { *text += part; }});
  kernel[{2, 64, device}](128);
  if (*text != "item 77 38.5\n")
    throw Difference("print wrote '" + *text + "', not 'item 77 38.5'");
  try {
    kernel[{2, 64, device}](127);
  } catch (const Error &error) {
    if (std::string_view(error.what()).find("past the limit") ==
        std::string::npos)
      throw;
    return;
  }
  throw Difference("a false assert went unreported");
}

Cases selftest::languageCases() {
  return {{"ids in three dimensions", checkIds},
          {"arguments of mixed sizes", checkArguments},
          {"divergent loops, break, continue and return", checkControlFlow},
          {"64 KiB of shared memory, for 1024 items", checkSharedMemory},
          {"local arrays in scratch memory", checkLocalMemory},
          {"records, complex numbers and strided views", checkRecordsAndViews},
          {"large launches on a stream", checkLargeLaunches},
          {"print and assert", checkReports}};
}
