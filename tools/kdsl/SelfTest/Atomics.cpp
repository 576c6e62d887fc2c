// Atomics that many groups contend for. No result depends on their order.

#include "SelfTest.h"

#include "kdsl/Runtime/Chip.h"

#include <cmath>

using namespace kdsl;
using namespace kdsl::tool;
using namespace kdsl::tool::selftest;
using enum ScalarKind;

/// Each item applies each operation to one of these cells. Narrow cells share a
/// word, and an odd number spreads a wave's lanes over all of them.
static constexpr int64_t cells = 61, groupSize = 192;

namespace {
struct Update {
  std::string name;
  Number start;
  std::function<Number(Number old, Number operand)> reference;
};
} // namespace

static std::vector<Update> updatesOf(ScalarKind kind) {
  using N = Number;
  using Wide = __int128;
  // Integers wrap before they outgrow a Number.
  auto sum = [=](N a, N b) {
    return isFloat(kind) ? a + b : N(uint64_t(Wide(a) + Wide(b)));
  };
  std::vector<Update> updates = {
      {"add", 0, [=](N a, N b) { return sum(a, b); }},
      {"sub", 0, [=](N a, N b) { return sum(a, -b); }},
      // A number is preferred to NaN.
      {"min", isFloat(kind) ? NAN : 100,
       [](N a, N b) { return std::fmin(a, b); }},
      {"max", isFloat(kind) ? NAN : 0,
       [](N a, N b) { return std::fmax(a, b); }}};
  if (isInteger(kind))
    updates.insert(updates.end(),
                   {{"and_", -1, [](N a, N b) { return Wide(a) & Wide(b); }},
                    {"or_", 0, [](N a, N b) { return Wide(a) | Wide(b); }},
                    {"xor", 0, [](N a, N b) { return Wide(a) ^ Wide(b); }}});
  return updates;
}

static void checkUpdates(const Device &device, ScalarKind kind) {
  // A cell's sum must be exact, and bfloat16 counts only to 256.
  int64_t groups =
      isFloat(kind) && sizeOf(kind) == 2 ? 8 : bySpeed(device, 8, 128);
  Numbers operands = randomIntegers(groups * groupSize, -9, 9);
  for (Number &operand : operands)
    operand = convert(kind, isFloat(kind) ? operand : operand * 0x1234567891);
  std::vector<Update> updates = updatesOf(kind);
  int64_t count = std::ssize(updates);
  std::string names;
  for (const Update &update : updates)
    names += "kdsl.atomic." + update.name + ", ";

  // A row for each scope in global memory, and one for the first group's tile.
  AnyArray out = upload(device, kind,
                        tabulate(3 * count * cells,
                                 [&](int64_t i) {
                                   return updates[i / cells % count].start;
                                 }))
                     .reshape({3, count, cells});
  compile("UPDATES = (" + names + R"()
@kdsl.kernel
def test(operands, out):
    t, i = kdsl.local_id(0), kdsl.global_id(0)
    tile = kdsl.shared.array((len(UPDATES), 61), out.dtype)
    owns_cell = i < 61
    for k, update in enumerate(UPDATES):
        update(out, (0, k, i % 61), operands[i])
        update(out, (1, k, i % 61), operands[i], scope="system")
        if t < 61:
            tile[k, t] = out[2, k, t] if owns_cell else 0
        kdsl.barrier()
        update(tile, (k, i % 61), operands[i], scope="group")
        kdsl.barrier()
        if owns_cell:
            out[2, k, t] = tile[k, t]
)")
      .kernel()[{groups, groupSize}](upload(device, kind, operands), out);

  const char *places[] = {" at device scope", " at system scope",
                          " in shared memory"};
  for (int row = 0; row < 3; ++row)
    for (int64_t k = 0; k < count; ++k)
      expectEach(updates[k].name + places[row], out.select(0, row).select(0, k),
                 [&](int64_t i) {
                   Number value = convert(kind, updates[k].start);
                   for (; i < (row == 2 ? 1 : groups) * groupSize; i += cells)
                     value = convert(kind,
                                     updates[k].reference(value, operands[i]));
                   return value;
                 });
}

/// Each old value is given to exactly one item, whichever way it is replaced.
static void checkOldValues(const Device &device) {
  int64_t groups = bySpeed(device, 4, 64), n = groups * 64;
  AnyArray counters = device.zeros(Int32, 3),
           seen = device.zeros(Int32, {3, n + 1});
  compile(R"(
@kdsl.kernel
def test(counters, seen):
    kdsl.atomic.add(seen, (0, kdsl.atomic.add(counters, 0, 1)), 1)
    kdsl.atomic.add(seen, (1, kdsl.atomic.exchange(counters, 1, kdsl.global_id(0) + 1)), 1)
    expected = kdsl.atomic.load(counters, 2)
    while True:
        old = kdsl.atomic.cas(counters, 2, expected, expected + 1)
        if old == expected:
            break
        expected = old
    kdsl.atomic.add(seen, (2, expected), 1)
)")
      .kernel()[{groups, 64}](counters, seen);
  Numbers last = download(counters);
  const char *names[] = {"add", "exchange", "cas"};
  for (int k = 0; k < 3; ++k)
    expectEach(std::string("how often ") + names[k] + " gave each value",
               seen.select(0, k),
               [&](int64_t value) { return value != (k == 1 ? last[k] : n); });
}

static void checkSubnormals(const Device &device) {
  // As in CUDA C, NVIDIA flushes them in an addition.
  bool adds = Chip::find(device.info().target)->vendor != Chip::Vendor::NVIDIA;
  AnyArray out = upload(device, Float32, {0, 0, 1, 0x1.8p-126});
  compile(R"(
@kdsl.kernel
def test(tiny, adds: bool, out):
    t = kdsl.global_id(0)
    kdsl.atomic.max(out, 1, tiny[t])
    kdsl.atomic.min(out, 2, tiny[t])
    if adds:
        kdsl.atomic.add(out, 0, tiny[t])
        kdsl.atomic.add(out, 3, -2.0**-126 if t == 0 else 0.0)
)")
      .kernel()[{2, 50}](
          upload(device, Float32,
                 tabulate(100, [](int64_t t) { return (t + 1) * 0x1p-149; })),
          adds, out);
  expectValues("add, max, min and add", out,
               {adds ? 5050 * 0x1p-149 : 0, 100 * 0x1p-149, 0x1p-149,
                adds ? 0x1p-127 : 0x1.8p-126});
}

Cases selftest::atomicCases() {
  Cases cases;
  for (ScalarKind kind :
       {Int8, UInt16, Int32, UInt32, Int64, UInt64, ScalarKind::Float16,
        ScalarKind::BFloat16, Float32, Float64})
    cases.push_back(
        {"contended updates of " + std::string(nameOf(kind)),
         [=](const Device &device) { checkUpdates(device, kind); }});
  cases.push_back({"old values of add, exchange and cas", checkOldValues});
  cases.push_back({"subnormal float32", checkSubnormals});
  return cases;
}
