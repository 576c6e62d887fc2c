#include "Emulated.h"

#include <numeric>
#include <set>

using kdsl::Error;

namespace {

class Caches : public Emulated {
protected:
  ~Caches() override { unsetenv("KDSL_EMULATOR_SEED"); }

  /// The verdict may not depend on the order in which the waves run.
  void forSeveralSeeds(const std::function<void()> &body) {
    for (const char *seed : {"0", "1", "2", "3"}) {
      SCOPED_TRACE(std::string("seed ") + seed);
      setenv("KDSL_EMULATOR_SEED", seed, /*overwrite=*/1);
      data.assign(20 * 128, 0);
      flags.assign(128, 0);
      out.assign(128, 0);
      body();
    }
  }

  void expectStale(const std::string &kernel, U32 groups, U32 items,
                   const std::vector<Argument> &arguments,
                   const std::vector<std::string> &parts) {
    forSeveralSeeds([&] {
      expectError(Error::Kind::Device, parts, [&] {
        run("Caches." + kernel, {groups}, {items}, arguments);
      });
    });
  }

  /// What the writer is told to add.
  std::string release() const {
    unsigned generation = gpu.chip().generation;
    return gpu.chip().has(kdsl::Chip::SeparateL2s) ? "buffer_wbl2"
           : generation == 9                       ? "vmcnt"
           : generation < 12                       ? "vscnt"
                                                   : "s_wait_storecnt";
  }

  std::vector<U32> data = std::vector<U32>(20 * 128),
                   flags = {data.begin(), data.begin() + 128}, out = flags;
};

} // namespace

INSTANTIATE_ON_EVERY_GPU(Caches);

TEST_P(Caches, ReleaseAndAcquirePassData) {
  forSeveralSeeds([&] {
    run("Caches.chain", {20}, {32}, {data, flags, 1, 1});
    for (U32 i = 0; i < 20 * 32; ++i)
      ASSERT_EQ(data[i], i / 32 + 1);
  });
}

TEST_P(Caches, OneItemReleasesAndAcquiresForItsGroup) {
  forSeveralSeeds([&] {
    run("Caches.last_group_adds", {20}, {128}, {data, flags, out, 20});
    EXPECT_EQ(out, std::vector<U32>(128, 19 * 20 / 2));
  });
}

TEST_P(Caches, MissingReleaseOrAcquireIsReportedWithItsLines) {
  expectStale("chain", 2, 32, {data, flags, U64(0), 1},
              {"stale data", "another group", release(), "global_load",
               "Caches.hip:100:", "of group (1, 0, 0)", "global_store",
               "Caches.hip:200:"});
  expectStale("chain", 2, 32, {data, flags, 1, U64(0)},
              {"stale data", "has not invalidated", "Caches.hip:100:"});
}

TEST_P(Caches, LuckDoesNotHelp) {
  expectStale("misplaced", 2, 32, {data, flags, U64(0)},
              {"stale data", "has not invalidated"});
  expectStale("misplaced", 2, 32, {data, flags, 1},
              {"stale data", "no flag", release()});
}

TEST_P(Caches, WavesOfAGroupShareACacheExceptOnRDNA) {
  auto expectRight = [&](U64 fences) {
    run("Caches.between_waves", {1}, {128}, {data, out, fences, fences});
    for (U32 i = 0; i < 128; ++i)
      ASSERT_EQ(out[i], 127 - i);
  };
  expectRight(1);
  if (!gpu.isRDNA())
    return expectRight(0);
  expectStale("between_waves", 1, 128, {data, out, 1, U64(0)},
              {"stale data", "another wave", "has not invalidated"});
  expectStale("between_waves", 1, 128, {data, out, U64(0), 1},
              {"stale data", "another wave", release()});
}

TEST_P(Caches, StoresDoNotUpdateTheScalarCache) {
  run("Caches.through_scalar_cache", {1}, {1}, {data, 1});
  EXPECT_EQ(data[1], 5u);
  expectStale("through_scalar_cache", 1, 1, {data, U64(0)},
              {"the wave itself", "scalar cache", "s_load"});
}

TEST_P(Caches, NeighbouringBytesAndFirstGuessesAreNotStale) {
  forSeveralSeeds([&] {
    std::vector<U8> bytes(20), expected(20);
    std::iota(expected.begin(), expected.end(), 1);
    out[0] = 1;
    run("Caches.harmless", {20}, {1}, {bytes, out});
    EXPECT_EQ(bytes, expected);
    EXPECT_EQ(out[0], 1u << 20);
  });
}

/// LLVM 22 leaves out the wait after `buffer_wbl2` if the wave has no other
/// access outstanding.
TEST_P(Caches, ClangsUnorderedRelease) {
  if (gpu.chip().has(kdsl::Chip::UnifiedRegisters))
    return expectStale("unordered_release", 1, 32, {out, data, flags},
                       {"unordered release", "s_waitcnt vmcnt", "global_store",
                        "after 0x", "buffer_wbl2"});
  out[3] = 9;
  run("Caches.unordered_release", {1}, {32}, {out, data, flags});
  EXPECT_EQ(flags[3], 9u);
}

TEST_P(Caches, TheSeedDecidesHowLongGroupsWait) {
  std::set<std::vector<U32>> outcomes;
  forSeveralSeeds([&] {
    run("Caches.count_polls", {8}, {1}, {flags, out, 7});
    EXPECT_GT(std::ranges::max(out), 0u);
    outcomes.insert(out);
    std::ranges::fill(flags, 0);
    run("Caches.count_polls", {8}, {1}, {flags, data, 7});
    EXPECT_TRUE(std::ranges::equal(out, std::span(data).first(128)));
  });
  EXPECT_GT(outcomes.size(), 1u);

  setenv("KDSL_EMULATOR_SEED", "-1", /*overwrite=*/1);
  expectError(Error::Kind::Argument, {"KDSL_EMULATOR_SEED", "'-1'"},
              [&] { run("Caches.count_polls", {8}, {1}, {flags, out, 7}); });
}
