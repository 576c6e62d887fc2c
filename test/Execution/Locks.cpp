// Spin locks that the lanes of one wave contend for, and real deadlocks.

#include "Harness.h"

namespace kdsl::test {
namespace {

/// `body` must add 1 to `v[i % 3]` under `lock[i % 3]`, and leave the old value
/// in `seen`.
void expectExclusion(const std::string &body,
                     const char *decorator = "@kernel") {
  SCOPED_TRACE(body);
  constexpr int64_t groups = 3, items = 71, n = groups * items;
  AnyArray lock = filled(Int32, 3), next = filled(Int32, 3),
           v = filled(Int32, 3), turns = filled(Int32, {3, n / 3});
  compile(R"(
@device
def acquire(lock, k):
    while kdsl.atomic.cas(lock, k, 0, 1, order="acquire") != 0:
        pass

@device
def release(lock, k):
    kdsl.atomic.store(lock, k, 0, order="release")

@device
def count(v, k):
    v[k] += 1
    return v[k] - 1

)" + std::string(decorator) +
          R"(
def test(lock, next, v, turns):
    i = kdsl.global_id(0)
    k = i % 3)" +
          body + R"(
    kdsl.barrier()
    kdsl.atomic.add(turns, (k, seen), 1)
)")[{groups, items}](lock, next, v, turns);
  int64_t third = n / 3;
  expectValues(v, Numbers(3, third));
  expectValues(turns, Numbers(n, 1));
}

TEST(Locks, FourItemsOfOneWave) {
  AnyArray v = filled(Int32, 1);
  compile(R"(
@kernel
def test(lock, v):
    while kdsl.atomic.cas(lock, 0, 0, 1, order="acquire") != 0:
        pass
    v[0] += 1
    kdsl.atomic.store(lock, 0, 0, order="release")
)")[{1, 4}](filled(Int32, 1), v);
  expectValues(v, {4});
}

TEST(Locks, InDeviceFunctionsAtEachWaveSize) {
  for (const char *decorator :
       {"@kdsl.kernel(wave_size=32)", "@kdsl.kernel(wave_size=64)"})
    expectExclusion(R"(
    acquire(lock, k)
    seen = count(v, k)
    release(lock, k))",
                    decorator);
}

TEST(Locks, ReleasedInsideTheLoop) {
  expectExclusion(R"(
    seen = -1
    while seen < 0:
        if kdsl.atomic.exchange(lock, k, 1, order="acquire") == 0:
            seen = count(v, k)
            release(lock, k))");
}

TEST(Locks, TestedBeforeEachAttempt) {
  expectExclusion(R"(
    while True:
        while kdsl.atomic.load(lock, k) != 0:
            pass
        if kdsl.atomic.cas(lock, k, 0, 1, order="acquire") == 0:
            break
    seen = count(v, k)
    release(lock, k))");
}

TEST(Locks, WithTickets) {
  expectExclusion(R"(
    ticket = kdsl.atomic.add(next, k, 1)
    while kdsl.atomic.load(lock, i % 3, order="acquire") != ticket:
        pass
    seen = count(v, k)
    kdsl.atomic.add(lock, i % 3, 1, order="release"))");
}

TEST(Locks, WithFencesAndAViewThatOutlivesThem) {
  expectExclusion(R"(
    spins = 0
    while kdsl.atomic.cas(lock, k, 0, 1) != 0:
        spins += 1
    kdsl.fence()
    row = turns[k, count(v, k):]
    kdsl.fence()
    kdsl.atomic.exchange(lock, k, 0)
    seen = turns.shape[1] - row.size + kdsl.atomic.add(row, 0, min(spins, 0)) // 2)");
}

TEST(Locks, TwoAtOnceInABranchAndALoop) {
  expectExclusion(R"(
    seen = 0
    for turn in range(2):
        if turn == i // 3 % 2:
            low, high = min(k, (k + 1) % 3), max(k, (k + 1) % 3)
            acquire(lock, low)
            acquire(lock, high)
            seen = count(v, k)
            release(lock, high)
            release(lock, low))");
}

TEST(Locks, InSharedMemoryWithAReturnUnderThem) {
  AnyArray total = filled(Int64, 1);
  compile(R"(
@kernel
def test(total):
    lock, t = kdsl.shared.array(1, int32), kdsl.local_id(0)
    if t == 0:
        lock[0] = 0
    kdsl.barrier()
    while kdsl.atomic.cas(lock, 0, 0, 1, order="acquire", scope="group") != 0:
        pass
    if t % 2:
        kdsl.atomic.store(lock, 0, 0, order="release", scope="group")
        return
    total[0] += t
    kdsl.atomic.store(lock, 0, 0, order="release", scope="group")
)")[{1, 100}](total);
  expectValues(total, {49 * 50});
}

void expectDeadlock(const std::string &body, Dim3 grid = 2) {
  SCOPED_TRACE(body);
  Kernel kernel =
      compile("@kernel\ndef test(x):\n    i = kdsl.global_id(0)" + body);
  expectError(Error::Kind::Device, {"deadlock", "<string>:"},
              [&] { kernel[{grid, 40}](filled(Int32, 100)); });
}

TEST(Deadlocks, AreReported) {
  if (!isEmulated() && device().info().target != "cpu")
    GTEST_SKIP() << "a real GPU would hang";
  // A lock that nobody releases.
  expectDeadlock(R"(
    while kdsl.atomic.cas(x, 0, 0, 1, order="acquire") != 0:
        pass)");
  // A barrier under a lock.
  expectDeadlock(R"(
    while kdsl.atomic.exchange(x, 0, 1, order="acquire") != 0:
        pass
    kdsl.barrier()
    kdsl.atomic.store(x, 0, 0, order="release"))");
  // One lock taken twice.
  expectDeadlock(R"(
    while kdsl.atomic.or_(x, i, 1, order="acquire") != 0:
        pass
    while kdsl.atomic.or_(x, i, 1, order="acquire") != 0:
        pass
    kdsl.atomic.store(x, i, 0, order="release"))");
  // A whole group that waits, for a group that waits for it.
  expectDeadlock(R"(
    if kdsl.group_id(0) == 0:
        while kdsl.atomic.load(x, 0) == 0:
            kdsl.barrier()
    kdsl.grid_barrier()
    kdsl.atomic.store(x, 0, 1))");
  // The last group would have to start first.
  expectDeadlock(R"(
    if i == kdsl.global_size(0) - 1:
        kdsl.atomic.store(x, 0, 1)
    elif kdsl.group_id(0) + 1 < kdsl.num_groups(0):
        while kdsl.atomic.load(x, 0) == 0:
            pass)",
                 10'000);
}

TEST(Deadlocks, ALongWaitIsNone) {
  // Group 0 takes long, and itself goes round a loop on an atomic.
  int64_t steps = isEmulated() ? 300 : 30'000;
  AnyArray x = filled(Int64, 3);
  compile(R"(
@kernel
def test(x, steps):
    if kdsl.group_id(0) == 0:
        while kdsl.atomic.add(x, 1, 1) < steps:
            pass
        spins = 1
        while kdsl.atomic.load(x, 0) == 0:
            spins = spins * 2 % 1019
            if spins == 1:
                kdsl.atomic.store(x, 0, 1)
    else:
        while kdsl.atomic.load(x, 0) == 0:
            pass
        kdsl.atomic.add(x, 2, 1)
)")[{4, 1}](x, steps);
  expectValues(x, {1, Number(steps + 1), 3});
}

} // namespace
} // namespace kdsl::test
