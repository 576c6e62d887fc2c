// Decides whether a product goes to the matrix cores, and in what tiles.
// kernels-dsl/linalg/core_matmul.kdsl explains these.

#ifndef KDSL_ALGORITHMS_LINALG_CORETILING_H
#define KDSL_ALGORITHMS_LINALG_CORETILING_H

#include "MatmulTiling.h"

namespace kdsl::planning {

/// The type in which `kdsl.mma` sums factors of these types, if it takes them.
std::optional<ScalarKind> coreSumKind(const Type &a, const Type &b);

/// Whether `kdsl.mma` on such factors becomes matrix instructions.
bool hasCoresFor(const DeviceInfo &device, ScalarKind factor, bool tf32);

/// Whether products go by wgmma, and tiles by TMA.
bool isHopper(const DeviceInfo &device);

/// Whether `kdsl.tiles` can copy 16 bytes at a time along the last axis.
bool isCopiedWide(const DeviceInfo &device, const AnyArray &array);

/// The power of two from 16 to `most` that a tile needs for this extent.
int64_t coverExtent(int64_t extent, int64_t most);

/// What goes into the `Tiling` of core_matmul.kdsl. Its sides are powers of
/// two.
struct CoreTiling {
  /// Nothing if the kernel that needs no matrix cores is to run.
  static std::optional<CoreTiling> choose(const PlanBuilder &builder,
                                          const ProductSize &size,
                                          const Type &factor, bool canGain);

  int64_t rows, columns, depth, groupSize, band;
  /// For split-K, how many values of k a group sums: a multiple of `depth`.
  int64_t kPerSplit;
  /// Unless 0, the most groups to launch, each for many tiles.
  int64_t persistentGroups = 0;
  /// 0 leaves it to the compiler.
  int64_t stages = 0;
};

} // namespace kdsl::planning

#endif // KDSL_ALGORITHMS_LINALG_CORETILING_H
