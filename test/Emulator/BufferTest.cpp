#include "Emulated.h"

#include <numeric>

using kdsl::Error;
using Words = std::vector<U32>;

using Buffers = Emulated;
INSTANTIATE_ON_EVERY_GPU(Buffers);

/// 100, 101, ...
static Words counting(size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 100);
  return words;
}

TEST_P(Buffers, CheckTheRangeOfEachWord) {
  Words in = counting(6), out(12, 7);
  run("Buffers.copy_quads", {1}, {40}, {in, 4 * 6, out, 4 * 9});
  EXPECT_EQ(out, (Words{101, 102, 103, 104, 105, 106, 1, 1, 1, 7, 7, 7}));
}

TEST_P(Buffers, GiveZeroToMaskedLanes) {
  std::vector<I8> in = {1, -2, 3, 4, -5};
  std::vector<I16> out(5, 7);
  run("Buffers.widen_odd", {1}, {5}, {in, out});
  EXPECT_EQ(out, (std::vector<I16>{0, -2, 0, 4, 0}));
}

TEST_P(Buffers, CountTheScalarOffsetInTheRangeOnRDNA) {
  Words in = counting(8), out(5);
  run("Buffers.with_scalar_offset", {1}, {5}, {in, 4 * 5, 4 * 2, out});
  EXPECT_EQ(out, (gpu.isRDNA() ? Words{103, 104, 0, 0, 0}
                               : Words{103, 104, 105, 106, 0}));
}

TEST_P(Buffers, NeedAFormat) {
  Words in = counting(2), out(2, 7);
  run("Buffers.without_format", {1}, {2}, {in, out});
  EXPECT_EQ(out, (Words{0, 0}));
}

TEST_P(Buffers, IndexRecords) {
  Words in = counting(48), out(11);
  run("Buffers.from_records", {1}, {11}, {in, 10, 1, U64(false), out});
  EXPECT_EQ(out, (Words{101, 104, 107, 110, 113, 116, 119, 122, 125, 128, 0}));
  // Swizzled, eight records' first words come before their second words.
  run("Buffers.from_records", {1}, {11}, {in, 10, 1, U64(true), out});
  EXPECT_EQ(out, (Words{108, 109, 110, 111, 112, 113, 114, 115, 132, 133, 0}));
}

TEST_P(Buffers, DropAtomicsOutOfRange) {
  Words words = counting(4), oldWords(4, 7);
  std::vector<U64> pairs(4, 7), oldPairs(4, 9);
  run("Buffers.atomics", {1}, {4}, {words, pairs, 3, oldWords, oldPairs});
  EXPECT_EQ(words, (Words{1100, 1102, 1104, 103}));
  EXPECT_EQ(oldWords, (Words{100, 101, 102, 0}));
  EXPECT_EQ(pairs, (std::vector<U64>{0, 7, U64(2) << 40, 7}));
  EXPECT_EQ(oldPairs, (std::vector<U64>{7, 7, 7, 0}));
}

TEST_P(Buffers, LoadIntoScalarRegisters) {
  Words in = counting(5), out(4, 7);
  run("Buffers.into_scalars", {1}, {1}, {in, 4 * 5, 4 * 2, out});
  EXPECT_EQ(out, (Words{102, 103, 104, 0}));
}

TEST_P(Buffers, MustLieInAnAllocation) {
  Words in(6), out(8);
  expectError(Error::Kind::Device,
              {"offset 24 in an allocation of 24 bytes", "buffer_load"},
              [&] { run("Buffers.copy_quads", {1}, {2}, {in, 32, out, 32}); });
}

TEST_P(Buffers, ReachMemoryAfterManyAllocations) {
  for (int i = 0; i < 20'000; ++i)
    device->release(device->allocate(1));
  Words in = counting(4), out(4);
  run("Buffers.copy_quads", {1}, {1}, {in, 16, out, 16});
  EXPECT_EQ(out, (Words{101, 102, 103, 104}));
}

using DynamicLds = Emulated;
INSTANTIATE_ON_EVERY_GPU(DynamicLds);

TEST_P(DynamicLds, FollowsTheKernelsOwn) {
  Words data = counting(150), sizes(2);
  run("Buffers.reverse", {1}, {150}, {data, sizes}, 600);
  for (U32 i = 0; i < 150; ++i)
    ASSERT_EQ(data[i], 249 - i + (i + 1) % 5);
  EXPECT_EQ(sizes[0], 620u);
  // Its code objects are of version 4, which has no such hidden argument.
  if (gpu.target != "gfx90a")
    EXPECT_EQ(sizes[1], 600u);
}

TEST_P(DynamicLds, EndsWhereTheLaunchSays) {
  Words data(150), sizes(2);
  auto runWith = [&](U32 bytes) {
    run("Buffers.reverse", {1}, {150}, {data, sizes}, bytes);
  };
  expectError(Error::Kind::Device, {"offset 616 in 616 bytes of LDS"},
              [&] { runWith(596); });
  U32 most = gpu.chip().sharedBytes - 20;
  runWith(most);
  expectError(Error::Kind::Launch, {"bytes of LDS are more than the limit"},
              [&] { runWith(most + 1); });
}
