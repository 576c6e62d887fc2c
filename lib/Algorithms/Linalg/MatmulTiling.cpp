#include "MatmulTiling.h"

#include <bit>
#include <cmath>

using namespace kdsl;
using namespace kdsl::planning;

namespace {
struct Preference {
  MatmulTiling::Side rows, columns;
  int64_t blockK, unrollK;
  /// Split-K makes up to this many groups for each compute unit. 0 turns it
  /// off.
  int64_t groupsPerUnit;
  bool readsAhead = false;
};
} // namespace

static int64_t countSplits(int64_t groups, int64_t tiles, int64_t k) {
  // A shorter split would not repay writing and reading its partial result.
  constexpr int64_t shortest = 64;
  return std::max<int64_t>(std::min(groups / tiles, k / shortest), 1);
}

/// On the CPU, items are SIMD lanes. A row of the block tile is a few SIMD
/// vectors, and the accumulators of a thread tile fit in vector registers.
static Preference preferOnCpu(const ProductSize &size, int64_t bytes) {
  int64_t blockTile = std::min(size.rows, size.columns) <= 32 ? 16 : 64;
  return {{blockTile, bytes > 8 ? 2 : 4}, {blockTile, 1}, 32, 1, 1};
}

/// Roughly how many nanoseconds a GPU takes. Large block tiles have the highest
/// arithmetic intensity, but may leave compute units idle or overhang the edges
/// of the matrix. The constants are fitted to an H100.
static double estimate(const ProductSize &size, int64_t bytes, int64_t units,
                       int64_t rows, int64_t columns, int64_t groupsPerUnit) {
  int64_t tiles = size.tiles(rows, columns);
  int64_t splits = countSplits(groupsPerUnit * units, tiles, size.k);
  // Occupancy: a compute unit runs as many groups at once as its registers
  // hold, and the others in later rounds.
  int64_t groups = ceilDiv(tiles * splits, units);
  int64_t atOnce =
      std::min({groups, 1 + (64 << 10) / (rows * columns * bytes), int64_t(8)});
  double arithmetic = (rows * columns + 32 * (rows + columns)) * bytes / 1470.0;
  double step = ceilDiv(groups, atOnce) * ((atOnce + 0.4) * arithmetic + 8);
  double time = (ceilDiv(size.k, splits) + 16.0) * step;
  if (splits == 1)
    return time;
  return time + 5000 + splits * size.elements() * bytes / 1600.0;
}

static Preference preferOnGpu(const DeviceInfo &device, const ProductSize &size,
                              int64_t bytes) {
  Preference best = {};
  double bestTime = HUGE_VAL;
  // More accumulators would not fit in a group's registers.
  int64_t most = bytes > 4 ? 64 : 128;
  auto least = [](int64_t extent) { return extent > 8 ? 16 : 8; };
  for (int64_t rows = most; rows >= least(size.rows); rows /= 2)
    for (int64_t columns = most; columns >= least(size.columns); columns /= 2)
      for (int64_t groupsPerUnit : {0, 1, 2, 4, 8}) {
        double time = estimate(size, bytes, device.computeUnits, rows, columns,
                               groupsPerUnit);
        if (time < bestTime) {
          best = {
              {rows, 0}, {columns, 0}, bytes > 8 ? 8 : 16, 4, groupsPerUnit};
          bestTime = time;
        }
      }

  if (isNvidia(device) &&
      best.rows.blockTile * best.columns.blockTile == 128 * 128) {
    best.readsAhead = true;
    bool isAligned = size.k % 4 == 0 && size.columns % 4 == 0;
    // With plenty of tiles, a shallow slice that is wholly unrolled is best.
    if (isAligned && size.tiles(128, 128) > device.computeUnits)
      best.blockK = best.unrollK = 8;
    // Without vectorised loads, tiles of half the size beat split-K.
    if (!isAligned && best.groupsPerUnit &&
        2 * size.tiles(64, 128) > device.computeUnits &&
        size.tiles(64, 128) <= device.computeUnits)
      best = {{64, 0}, {128, 0}, 16, 8, 0, true};
  }

  // The squarest thread tile reads least from shared memory.
  int64_t groupSize = isNvidia(device) && bytes <= 8 ? 128 : 256;
  int64_t perItem = std::max<int64_t>(
      best.rows.blockTile * best.columns.blockTile / groupSize, 4);
  best.columns.threadTile = int64_t(1)
                            << std::countr_zero(uint64_t(perItem)) / 2;
  best.rows.threadTile = perItem / best.columns.threadTile;
  return best;
}

MatmulTiling::MatmulTiling(const PlanBuilder &builder, const ProductSize &size,
                           const Type &accumulator) {
  const DeviceInfo &device = builder.device().info();
  int64_t bytes = accumulator.size();
  bool onCpu = isCpu(builder);
  Preference best =
      onCpu ? preferOnCpu(size, bytes) : preferOnGpu(device, size, bytes);
  Tuning tuning = builder.tuning("matmul", accumulator, size.elements());
  auto choose = [&](const char *name, int64_t preferred,
                    std::vector<int64_t> candidates) -> int64_t {
    return std::bit_floor(uint64_t(std::clamp<int64_t>(
        tuning.choose(name, preferred, std::move(candidates)), 1, 1024)));
  };
  rows = {choose("rows", best.rows.blockTile, {32, 64, 128}),
          choose("item_rows", best.rows.threadTile, {4, 8, 16})};
  columns = {choose("columns", best.columns.blockTile, {32, 64, 128}),
             choose("item_columns", best.columns.threadTile, {2, 4, 8})};
  blockK = choose("depth", best.blockK, {8, 16, 32});
  vectorWidth = onCpu ? 1 : std::clamp<int64_t>(16 / bytes, 1, 4);
  fit(builder.limits(), bytes);
  unrollK = std::min(blockK, choose("unrolled", best.unrollK, {2, 4, 8}));
  readsAhead = tuning.choose("ahead", best.readsAhead, {0, 1});
  interleave = onCpu ? 1 : std::min<int64_t>(rows.items(), 2);

  int64_t groupsPerUnit = std::clamp<int64_t>(
      tuning.choose("load", best.groupsPerUnit, {0, 2, 8}), 0, 1024);
  int64_t splits =
      countSplits(groupsPerUnit * device.computeUnits,
                  size.tiles(rows.blockTile, columns.blockTile), size.k);
  kPerSplit = ceilDiv(ceilDiv(size.k, splits), blockK) * blockK;
}

/// Shrinks the tiling until its group is within `limits`.
void MatmulTiling::fit(const Limits &limits, int64_t bytes) {
  while (true) {
    for (Side *side : {&rows, &columns})
      side->threadTile = std::min(side->threadTile, side->blockTile);
    // A slice must have at least one element for every item to copy.
    int64_t leastBlockK =
        ceilDiv(groupSize(), std::min(rows.blockTile, columns.blockTile));
    blockK = std::max(blockK, leastBlockK);
    int64_t shared = 2 * blockK *
                     (rows.blockTile + columns.blockTile + 2 * vectorWidth) *
                     bytes;
    if (groupSize() <= limits.groupSize && shared <= limits.sharedBytes)
      return;
    if (groupSize() <= limits.groupSize && blockK > leastBlockK)
      blockK /= 2;
    else if (rows.blockTile * columns.blockTile > 1)
      (rows.blockTile >= columns.blockTile ? rows : columns).blockTile /= 2;
    else if (vectorWidth > 1)
      vectorWidth = 1;
    else
      rt::fail(Error::Kind::Launch, "even the smallest group needs ", shared,
               " bytes of shared memory; the limit is ", limits.sharedBytes);
  }
}

CpuMatmulTiling::CpuMatmulTiling(const PlanBuilder &builder,
                                 const ProductSize &size,
                                 const Type &accumulator) {
  int64_t bytes = std::max<int64_t>(accumulator.size(), 4);
  Tuning tuning = builder.tuning("cpu_matmul", accumulator, size.elements());
  // The sums take 12 of AVX2's 16 registers. A slice of one vector of columns
  // stays in the first cache, and the three tiles in the second.
  threadRows = std::max<int64_t>(24 / bytes, 1);
  rows = threadRows * tuning.choose("rows", 32, {16, 32});
  columns = cpuLanes * tuning.choose("columns", 16, {8, 16});
  depth = ceilDiv(tuning.choose("depth", 1024, {256, 512, 1024}), bytes);
  int64_t groupsPerUnit = tuning.choose("load", size.k >= 2048 ? 1 : 0, {0, 1});
  int64_t splits =
      countSplits(groupsPerUnit * builder.device().info().computeUnits,
                  size.tiles(rows, columns), size.k);
  kPerSplit = ceilDiv(size.k, splits);
}
