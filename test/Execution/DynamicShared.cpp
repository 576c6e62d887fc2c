// Shared memory whose size the launch gives.

#include "Harness.h"

namespace kdsl::test {
namespace {

/// Reverses as much of `x` as fits, beside a static array of `fixed` numbers.
Kernel reverser(int fixed) {
  return compile(replaceAll(R"(
@kernel
def test(x, sizes):
    room = kdsl.shared.dynamic(int64)
    other = kdsl.shared.array(FIXED, int32)
    t, step = kdsl.local_id(0), kdsl.local_size(0)
    for i in range(t, room.size, step):
        room[i] = x[i]
    for i in range(t, FIXED, step):
        other[i] = i
    kdsl.barrier()
    for i in range(t, room.size, step):
        x[i] = room[-1 - i] + other[i % FIXED] - i % FIXED
    if t == 0:
        sizes[0], sizes[1] = room.size, kdsl.shared.dynamic(int16).size
)",
                            "FIXED", std::to_string(fixed)));
}

void expectReversal(const Kernel &kernel, int64_t bytes) {
  int64_t count = bytes / 8;
  AnyArray x = iota(Int64, count + 2), sizes = filled(Int64, 2);
  kernel[{1, 64, {}, uint64_t(bytes)}](x, sizes);
  int64_t halves = bytes / 2;
  expectValues(sizes, {Number(count), Number(halves)});
  expectEach(x, [&](int64_t i) { return i < count ? count - 1 - i : i; });
}

TEST(DynamicShared, HasTheSizeOfEachLaunch) {
  Kernel kernel = reverser(3);
  for (int64_t bytes : {0, 7, 8, 1004, 60'000})
    expectReversal(kernel, bytes);
}

TEST(DynamicShared, FillsAllThatLargeArraysLeave) {
  int64_t room = device().info().sharedBytesPerGroup - 50'016;
  Kernel kernel = reverser(12'501);
  expectReversal(kernel, room);
  expectError(Error::Kind::Launch,
              {"bytes of shared memory", "is " + std::to_string(room)},
              [&] { expectReversal(kernel, room + 1); });
}

TEST(DynamicShared, AllTypesViewTheSameBytes) {
  AnyArray out = filled(Int64, {2, 8});
  compile(R"(
@kernel
def test(out):
    words, octets = kdsl.shared.dynamic(uint32), kdsl.shared.dynamic(uint8)
    g, t = kdsl.group_id(0), kdsl.local_id(0)
    if t < 2:
        words[t] = 0
    kdsl.barrier()
    kdsl.atomic.add(words, t // 4, uint32((10 * g + t) << 8 * (t % 4)))
    kdsl.barrier()
    out[g, t] = octets[t]
)")[{2, 8, {}, 8}](out);
  expectEach(out, [](int64_t i) { return i / 8 * 10 + i % 8; });
}

TEST(DynamicShared, AnIndexBeyondItIsFound) {
  Kernel kernel = Module::fromString(R"(
import kdsl

@kdsl.kernel
def test():
    room = kdsl.shared.dynamic(kdsl.int32)
    room[kdsl.local_id(0)] = 1
)",
                                     {.boundsChecks = true})
                      .kernel();
  expectError(device().info().checks ? Error::Kind::Check
                                     : Error::Kind::Assertion,
              {":7:", "'room', whose extent is 3"},
              [&] { kernel[{1, 4, device(), 15}](); });
}

} // namespace
} // namespace kdsl::test
