#include "CoreTiling.h"

#include "kdsl/Runtime/Chip.h"

#include <bit>
#include <functional>

using namespace kdsl;
using namespace kdsl::planning;
using enum ScalarKind;

std::optional<ScalarKind> planning::coreSumKind(const Type &a, const Type &b) {
  if (a.isScalar() && b.isScalar() && isFloat8(a.scalar()) &&
      isFloat8(b.scalar()))
    return Float32;
  if (a != b)
    return std::nullopt;
  if (a == ScalarKind::Float16 || a == ScalarKind::BFloat16 || a == Float32)
    return Float32;
  if (a == Int8)
    return Int32;
  return a == Float64 ? std::optional(Float64) : std::nullopt;
}

static Chip::MatrixCores coresOf(const DeviceInfo &device) {
  std::optional<Chip> chip = Chip::find(device.target);
  return chip ? chip->matrixCores : Chip::MatrixCores::None;
}

bool planning::hasCoresFor(const DeviceInfo &device, ScalarKind factor,
                           bool tf32) {
  switch (coresOf(device)) {
  case Chip::MatrixCores::None:
    return false;
  case Chip::MatrixCores::Rdna3:
  case Chip::MatrixCores::Rdna4:
    return sizeOf(factor) <= 2;
  case Chip::MatrixCores::Ampere:
  case Chip::MatrixCores::Hopper:
    return factor != Float32 || tf32;
  default:
    return true;
  }
}

bool planning::isHopper(const DeviceInfo &device) {
  return coresOf(device) == Chip::MatrixCores::Hopper;
}

bool planning::isCopiedWide(const DeviceInfo &device, const AnyArray &array) {
  int64_t run = 16 / array.element().size();
  unsigned last = array.rank() - 1;
  for (unsigned axis = 0; axis < last; ++axis)
    if (array.shape()[axis] > 1 &&
        (array.strides()[axis] % run != 0 || array.strides()[axis] < 0))
      return false;
  // TMA can end a line anywhere.
  return array.strides()[last] == 1 && array.offset() % run == 0 &&
         (array.shape()[last] % run == 0 || isHopper(device)) &&
         array.strides()[last - 1] >= array.shape()[last];
}

int64_t planning::coverExtent(int64_t extent, int64_t most) {
  return std::bit_ceil(uint64_t(std::clamp<int64_t>(extent, 16, most)));
}

namespace {
struct Preference {
  int64_t rows, columns, splits;
};
} // namespace

/// The largest tile that gives every compute unit a group, down to 64 x 64, and
/// no larger than the product needs.
static Preference preferLargest(const ProductSize &size, int64_t units,
                                int64_t bytes) {
  int64_t rows = coverExtent(size.rows, 128),
          columns = coverExtent(size.columns, 128),
          most = bytes == 8 ? 64 * 128 : 128 * 128;
  while (rows * columns > (size.tiles(rows, columns) < units ? 64 * 64 : most))
    (rows > columns ? rows : columns) /= 2;
  return {rows, columns, /*splits=*/0};
}

/// In cycles of an H100. A step, which takes 128 bytes along k, waits either
/// for the cores or for TMA, to which a line outside the array costs as much as
/// two inside. Split-K costs a second launch, and the partial sums' way to the
/// cache and back.
static double estimateOnHopper(const ProductSize &size, int64_t units,
                               int64_t bytes, const Preference &tile) {
  int64_t tiles = size.tiles(tile.rows, tile.columns) * tile.splits,
          steps = ceilDiv(size.k * bytes, 128 * tile.splits);
  double elements = tile.rows * tile.columns,
         lines = 2 * (tile.rows + tile.columns) -
                 std::min(tile.rows, size.rows) -
                 std::min(tile.columns, size.columns);
  double onCores =
      bytes < 8 ? elements / 32 : elements / (elements < 128 * 128 ? 7 : 8);
  double step = std::max(onCores, 64 + lines * (tiles < units / 2 ? 2 : 2.4));
  double fromMemory =
      double(size.batches) * (size.rows + size.columns) * size.k * bytes / 1800;
  double splitting =
      tile.splits == 1 ? 0 : 4000 + size.elements() * tile.splits / 200.0;
  // Of two tiles that both wait for memory, the one with time to spare is
  // better.
  double own = ceilDiv(tiles, units) * (steps * step + elements / 12);
  return std::max(own, fromMemory + own / 16) + splitting;
}

static Preference preferOnHopper(const ProductSize &size, int64_t units,
                                 int64_t bytes) {
  auto estimate = std::bind_front(estimateOnHopper, size, units, bytes);
  Preference best = {64, 64, 1};
  for (auto [rows, columns] : {std::pair(128, 256),
                               {128, 128},
                               {128, 64},
                               {64, 128},
                               {64, 64},
                               {64, 32},
                               {32, 128},
                               {32, 64},
                               {16, 128},
                               {16, 64},
                               {128, 32},
                               {128, 16},
                               {64, 16}})
    for (int64_t most = units / size.tiles(rows, columns);
         int64_t splits : {int64_t(1), most / 2, most})
      if (Preference tile = {rows, columns, splits};
          splits > 0 && (bytes < 8 || columns < 256) &&
          estimate(tile) < estimate(best))
        best = tile;
  return best;
}

/// One or two groups stay on each compute unit, with all the stages that fit,
/// so that the next tile's factors arrive while the last is stored.
static void fitToHopper(CoreTiling &tiling, const PlanBuilder &builder,
                        const Tuning &tuning, int64_t tiles, int64_t stage) {
  int64_t units = builder.device().info().computeUnits;
  bool canShare = tiling.groupSize < 256 && tiles > units;
  int64_t perUnit = std::clamp<int64_t>(
      tuning.choose("residents", 1 + canShare, {1, 1 + canShare}), 1, 4);
  // The rest is for the exchange before the stores, and for the mbarriers.
  int64_t room =
      builder.limits().sharedBytes / perUnit - tiling.groupSize * 64 - 2048;
  tiling.stages = std::clamp<int64_t>(room / stage, 1, 8);
  // Fewer groups that all have as many tiles are done as soon, and use less
  // power.
  tiling.persistentGroups = ceilDiv(tiles, ceilDiv(tiles, perUnit * units));
}

std::optional<CoreTiling> CoreTiling::choose(const PlanBuilder &builder,
                                             const ProductSize &size,
                                             const Type &factor, bool canGain) {
  const DeviceInfo &device = builder.device().info();
  Tuning tuning = builder.tuning("core_matmul", factor, size.elements());
  if (!tuning.choose("enabled", canGain, {0, canGain}))
    return std::nullopt;

  auto choose = [&](const char *name, int64_t preferred,
                    std::vector<int64_t> candidates, int64_t least,
                    int64_t most) -> int64_t {
    return std::bit_floor(uint64_t(std::clamp(
        tuning.choose(name, preferred, std::move(candidates)), least, most)));
  };
  bool onHopper = isHopper(device);
  int64_t bytes = factor.size(), units = device.computeUnits;
  Preference preferred =
      (onHopper ? preferOnHopper : preferLargest)(size, units, bytes);
  CoreTiling tiling;
  tiling.rows = choose("rows", preferred.rows, {64, 128}, 16, 256);
  tiling.columns =
      choose("columns", preferred.columns,
             {64, 128, onHopper && bytes < 8 ? 256 : 128}, 16, 256);
  // A line of a tile is a whole cache line.
  tiling.depth = choose("depth_bytes", 128, {64, 128}, 64, 256) / bytes;
  tiling.band = choose("band", onHopper ? 16 : 8, {1, 8}, 1, 64);
  tiling.groupSize =
      onHopper
          ? (tiling.rows * tiling.columns < (bytes < 8 ? 128 : 64) * 128 ? 128
                                                                         : 256)
          : std::clamp<int64_t>(tiling.rows * tiling.columns / 16, 64, 256);

  // Split-K fills idle compute units, while each split has several steps.
  int64_t tiles = size.tiles(tiling.rows, tiling.columns),
          steps = ceilDiv(size.k, tiling.depth);
  int64_t load = std::clamp<int64_t>(
      tuning.choose("load", preferred.splits != 1, {0, 1, 2}), 0, 1024);
  int64_t splits = std::min(load * units / tiles, steps / 4);
  if (onHopper && load == 1 && preferred.splits > 1 &&
      tiles == size.tiles(preferred.rows, preferred.columns))
    splits = preferred.splits;
  tiling.kPerSplit =
      std::max<int64_t>(ceilDiv(steps, std::max<int64_t>(splits, 1)), 1) *
      tiling.depth;

  // By itself, the compiler takes two buffers only where there is room for
  // four.
  int64_t stage = (tiling.rows + tiling.columns) * tiling.depth * bytes;
  int64_t shared =
      4 * stage <= int64_t(device.sharedBytesPerGroup) ? 2 * stage : stage;
  if (tiling.groupSize > builder.limits().groupSize ||
      shared > builder.limits().sharedBytes)
    return std::nullopt;
  if (onHopper)
    fitToHopper(tiling, builder, tuning,
                tiles * std::max<int64_t>(ceilDiv(size.k, tiling.kPerSplit), 1),
                stage);
  return tiling;
}
