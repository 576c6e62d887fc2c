// Atomic operations and fences.

#include "Harness.h"

namespace kdsl::test {
namespace {

Numbers sorted(const AnyArray &array) {
  Numbers values = download(array);
  std::sort(values.begin(), values.end());
  return values;
}

/// The last three are for integers only.
constexpr const char *operations[] = {"add",      "sub",  "min", "max",
                                      "exchange", "and_", "or_", "xor"};

/// What each of the operations leaves in a cell of type `kind`.
Numbers results(ScalarKind kind, Number old, Number operand) {
  Number least = std::min(old, operand), greatest = std::max(old, operand);
  if (isFloat(kind))
    return {convert(kind, old + operand), convert(kind, old - operand), least,
            greatest, operand};
  Wide a = old, b = operand;
  return {wrap(kind, a + b), wrap(kind, a - b), least,
          greatest,          operand,           wrap(kind, a & b),
          wrap(kind, a | b), wrap(kind, a ^ b)};
}

using Atomics = testing::TestWithParam<ScalarKind>;
INSTANTIATE_TEST_SUITE_P(, Atomics,
                         testing::Values(Int8, Int16, Int32, Int64, UInt8,
                                         UInt16, UInt32, UInt64, Float16,
                                         BFloat16, Float32, Float64),
                         [](const auto &info) { return name(info.param); });

/// Each item has cells of its own, but narrow ones share a word with others'.
TEST_P(Atomics, EveryOperationInGlobalAndSharedMemory) {
  ScalarKind kind = GetParam();
  Numbers values =
      isFloat(kind) ? Numbers{-2.5, 0.75, 3, 40, -7, 100} : edgeValues(kind);
  Numbers start = tabulate(36, [&](int t) { return values[t / 6]; });
  Numbers operand = tabulate(36, [&](int t) { return values[t % 6]; });
  int count = isFloat(kind) ? 5 : 8;
  std::string names;
  for (int k = 0; k < count; ++k)
    names += std::string("kdsl.atomic.") + operations[k] + ", ";

  AnyArray out = filled(kind, {2, count, 2, 36});
  compile("OPERATIONS = (" + names + R"()
@kernel
def test(start, operand, out):
    tile = kdsl.shared.array(36, out.dtype)
    t = kdsl.local_id(0)
    for k, operation in enumerate(OPERATIONS):
        out[0, k, 1, t] = tile[t] = start[t]
        out[0, k, 0, t] = operation(out, (0, k, 1, t), operand[t])
        out[1, k, 0, t] = operation(tile, t, operand[t])
        out[1, k, 1, t] = tile[t]
)")[{1, 36}](upload(kind, start), upload(kind, operand), out);
  expectEach(out, [&](int n) {
    int t = n % 36;
    return n / 36 % 2 ? results(kind, start[t], operand[t])[n / 72 % count]
                      : start[t];
  });
}

TEST_P(Atomics, CompareAndSwapLoadAndStore) {
  AnyArray out = filled(GetParam(), {2, 4, 5});
  compile(R"(
@device
def exercise(cells, t, out):
    kdsl.atomic.store(cells, t, 7)
    out[0] = kdsl.atomic.cas(cells, t, 6, 1)
    out[1] = kdsl.atomic.load(cells, t)
    out[2] = kdsl.atomic.cas(cells, t, 7, t)
    out[3] = kdsl.atomic.load(cells, t)

@kernel
def test(cells, out):
    t = kdsl.local_id(0)
    exercise(cells, t, out[0, :, t])
    exercise(kdsl.shared.array(5, out.dtype), t, out[1, :, t])
)")[{1, 5}](filled(GetParam(), 5), out);
  expectEach(out, [](int n) { return n % 20 < 15 ? 7 : n % 5; });
}

TEST_P(Atomics, ContendedAddsEachSeeAnotherOldValue) {
  AnyArray counter = filled(GetParam(), 3), old = filled(Int64, 120),
           oldShared = filled(Int64, 120);
  compile(R"(
@kernel
def test(counter, old, old_shared):
    cell = kdsl.shared.array(1, counter.dtype)
    if kdsl.local_id(0) == 0:
        cell[0] = 40 * kdsl.group_id(0)
    kdsl.barrier()
    old[kdsl.global_id(0)] = kdsl.atomic.add(counter, 1, 1)
    old_shared[kdsl.global_id(0)] = kdsl.atomic.add(cell, 0, 1)
)")[{3, 40}](counter, old, oldShared);
  expectValues(counter, {0, 120, 0});
  EXPECT_EQ(sorted(old), tabulate(120, std::identity()));
  EXPECT_EQ(sorted(oldShared), tabulate(120, std::identity()));
}

TEST(AtomicRules, HsaAddReturnsTheOldValue) {
  AnyArray counter = filled(Int32, 1, 40), old = filled(Int32, 4);
  compile(R"(
@hsa.jit
def test(counter, old):
    old[hsa.get_global_id(0)] = hsa.atomic.add(counter, 0, 1)
)")[{1, 4}](counter, old);
  EXPECT_EQ(sorted(old), (Numbers{40, 41, 42, 43}));
  expectValues(counter, {44});
}

TEST(AtomicRules, NegativeIndicesAndStridedViews) {
  AnyArray x = filled(Int32, {2, 3});
  compile(R"(
@kernel
def test(x):
    t = kdsl.local_id(0)
    kdsl.atomic.add(x, (-1, t % 2 - 2), 1)
    kdsl.atomic.sub(x[0], -1, 2)
)")[{1, 9}](x.transpose());
  expectValues(x, {0, 0, 5, -18, 0, 4});
}

TEST(AtomicRules, ManyGroupsContendInDivergentCode) {
  Numbers values = randomIntegers(5000, -1000000, 1000000);
  AnyArray integers = filled(Int64, 4), floats = filled(Float32, 3);
  compile(R"(
@kernel
def test(x, integers, floats):
    value = x[kdsl.global_id(0)]
    if value % 3 == 0:
        kdsl.atomic.add(integers, 0, value)
        kdsl.atomic.xor(integers, 1, value)
        kdsl.atomic.min(integers, 2, value)
        kdsl.atomic.max(floats, 0, value)
        kdsl.atomic.min(floats, 1, value)
        kdsl.atomic.add(floats, 2, 0.5)
    elif value % 50 == 1:
        seen = kdsl.atomic.load(integers, 3)
        while True:
            old = kdsl.atomic.cas(integers, 3, seen, seen + value)
            if old == seen:
                break
            seen = old
)")[{25, 200}](upload(Int64, values), integers, floats);

  int64_t sum = 0, parity = 0, least = 0, greatest = 0, count = 0, swapped = 0;
  for (int64_t value : values) {
    if (value % 3 == 0) {
      sum += value;
      parity ^= value;
      least = std::min(least, value);
      greatest = std::max(greatest, value);
      ++count;
    } else if ((value - 1) % 50 == 0) {
      swapped += value;
    }
  }
  expectValues(integers,
               {Number(sum), Number(parity), Number(least), Number(swapped)});
  expectValues(floats, {Number(greatest), Number(least), count / 2.0L});
}

/// A GPU's instruction flushes them, so tiny addends take another way there.
TEST(AtomicRules, Float32AdditionKeepsSubnormals) {
  Numbers values = {0,        0x1p-149,        0x1.fffffcp-127,
                    0x1p-126, 0x1.000002p-126, 0x1p-102,
                    0x1p-101, 0x1.fffffep-102, 1.5};
  for (size_t k = 1, count = values.size(); k < count; ++k)
    values.push_back(-values[k]);
  int n = values.size();
  Numbers start = tabulate(n * n, [&](int t) { return values[t / n]; });
  Numbers operand = tabulate(n * n, [&](int t) { return values[t % n]; });
  AnyArray out = filled(Float32, {2, 2, n * n}), total = filled(Float32, 1);
  compile(R"(
@kernel
def test(start, operand, out, total):
    t = kdsl.local_id(0)
    for k, order in enumerate(("relaxed", "acq_rel")):
        out[k, 1, t] = start[t]
        out[k, 0, t] = kdsl.atomic.add(out, (k, 1, t), operand[t], order=order)
    kdsl.atomic.add(total, 0, abs(operand[t % 2]))
)")[{1, n * n}](upload(Float32, start), upload(Float32, operand), out, total);
  expectEach(out, [&](int i) -> Number {
    int t = i % (n * n);
    return i / (n * n) % 2 ? float(start[t]) + float(operand[t]) : start[t];
  });
  expectValues(total, {(n * n - 1) * 0x1p-150L});
}

TEST(AtomicRules, EveryOrderAndScope) {
  AnyArray cells = filled(Int32, 2);
  compile(R"(
@kernel
def test(cells):
    for scope in ("group", "device", "system"):
        for order in ("relaxed", "acquire", "release", "acq_rel"):
            kdsl.atomic.add(cells, 0, 1, order=order, scope=scope)
            kdsl.atomic.cas(cells, 1, -1, 9, order=order, scope=scope)
        kdsl.fence(scope)
        seen = kdsl.atomic.load(cells, 1, order="acquire", scope=scope)
        kdsl.atomic.store(cells, 1, seen, order="release", scope=scope)
)")[{1, 70}](cells);
  expectValues(cells, {12 * 70, 0});
}

/// The group that finishes last sees what all others wrote, so none waits.
void expectLastGroupSeesAll(const std::string &fence,
                            const std::string &order) {
  constexpr int groups = 200;
  AnyArray out = filled(Int64, 1);
  compile(replaceAll(replaceAll(R"(
@kernel
def test(parts, finished, out):
    if kdsl.local_id(0) != 0:
        return
    parts[kdsl.group_id(0)] = kdsl.group_id(0) + 1
    FENCE
    if kdsl.atomic.add(finished, 0, 1, order="ORDER") == parts.size - 1:
        FENCE
        for i in range(parts.size):
            out[0] += parts[i]
)",
                                "FENCE", fence),
                     "ORDER", order))[{groups, 32}](filled(Int64, groups),
                                                    filled(Int32, 1), out);
  expectValues(out, {groups * (groups + 1) / 2.0});
}

TEST(Ordering, ReleaseAndAcquire) { expectLastGroupSeesAll("pass", "acq_rel"); }

TEST(Ordering, Fences) {
  expectLastGroupSeesAll("kdsl.fence('device')", "relaxed");
  expectLastGroupSeesAll("hsa.mem_fence(hsa.CLK_GLOBAL_MEM_FENCE)", "relaxed");
}

TEST(Ordering, AGroupMayWaitForOneThatStartedEarlier) {
  AnyArray chain = filled(Int64, 41);
  compile(R"(
@kernel
def test(tickets, ready, chain):
    if kdsl.local_id(0) != 0:
        return
    n = kdsl.atomic.add(tickets, 0, 1)
    while n > 0 and kdsl.atomic.load(ready, n - 1, order="acquire") == 0:
        pass
    chain[n + 1] = chain[n] + n
    kdsl.atomic.store(ready, n, 1, order="release")
)")[{40, 64}](filled(Int32, 1), filled(Int32, 40), chain);
  expectEach(chain, [](int n) { return n * (n - 1) / 2; });
}

} // namespace
} // namespace kdsl::test
