// What PTX from the compiler tells whoever launches it, in comments at its
// start. They are part of the kernel ABI, which docs/targets.md describes.

#ifndef KDSL_RUNTIME_ABI_INTERNAL_PTX_H
#define KDSL_RUNTIME_ABI_INTERNAL_PTX_H

#include "kdsl/Runtime/Support/Export.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kdsl::rt {

/// Describes an array to Hopper's tensor memory accelerator (TMA). Its four
/// axes are the place in a line, the line, and the distance of a plane from
/// `base`, in units of `planeStrides`. So one map serves every view of an array
/// that has these extents and this pitch.
struct KDSL_API TensorMap {
  /// A number, or the index of the 64-bit parameter that holds it.
  struct Value {
    int64_t number = 0;
    bool isParameter = false;
  };

  static constexpr uint64_t planeStrides[] = {16, uint64_t(1) << 35},
                            planeCounts[] = {uint64_t(1) << 31, 64};
  /// A tile at any coordinate up to this ends within 32 bits.
  static constexpr int64_t maxExtent = (int64_t(1) << 31) - (1 << 16);
  static constexpr unsigned bytes = 128, alignment = 64;

  /// The index of a pointer parameter.
  unsigned base = 0;
  /// In elements.
  Value length, lines, pitch;
  unsigned elementBytes = 0;
  /// What one copy takes. Its lines are swizzled, and have 32 to 128 bytes.
  unsigned boxLength = 0, boxLines = 0;

  /// "base p0, length p2, lines p1, pitch 64, element 2, box 64 x 128".
  std::string str() const;
};

struct KDSL_API PtxPreamble {
  /// Unless 0, the launch gives the kernel its shared memory.
  unsigned dynamicSharedBytes = 0;
  /// Threads that each group has along x, after those of its items.
  unsigned copierThreads = 0;
  /// If there are any, one more parameter holds them, and then a word with a
  /// bit for each that is valid.
  std::vector<TensorMap> tensorMaps;
  /// With tensor maps, the size of each of the other parameters.
  std::vector<unsigned> parameterBytes;

  static constexpr std::string_view sharedLine = "// dynamic shared memory: ",
                                    copierLine = "// extra threads: ",
                                    mapLine = "// tensor map: ",
                                    parametersLine = "// parameter sizes:";

  static PtxPreamble parse(std::string_view ptx);
};

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_ABI_INTERNAL_PTX_H
