// What each chip has. The compiler, the emulator, the planners and kernels all
// ask here, so that none of them has to tell chips apart by name.

#ifndef KDSL_RUNTIME_CHIP_H
#define KDSL_RUNTIME_CHIP_H

#include "kdsl/Runtime/Support/Export.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace kdsl {

struct KDSL_API Chip {
  enum class Vendor : uint8_t { AMD, NVIDIA, CPU };

  enum Feature : uint32_t {
    /// DPP that shifts, rotates or broadcasts across the rows of a wave.
    WaveDpp = 1 << 0,
    /// DPP that gives one lane of each row to the whole row.
    RowShare = 1 << 1,
    /// `v_permlane16`, `v_permlanex16`, and DPP's `row_xmask`.
    Permlane16 = 1 << 2,
    /// `v_permlane64`, which swaps the halves of a 64-lane wave.
    Permlane64 = 1 << 3,
    /// The accumulation registers, a0 and up.
    Accumulators = 1 << 4,
    /// They share one file with the vector registers.
    UnifiedRegisters = 1 << 5,
    /// An item's three ids arrive in one register.
    PackedItemIds = 1 << 6,
    /// The hardware sets up scratch memory, with no buffer descriptor.
    ArchitectedScratch = 1 << 7,
    /// Each chiplet has an L2 cache of its own, which the others do not see.
    SeparateL2s = 1 << 8,
    /// The atomic addition of float16 and of bfloat16, each by itself.
    Float16Atomics = 1 << 9,
    BFloat16Atomics = 1 << 10,
    /// An atomic float32 addition to global memory, which by the chip's manual
    /// flushes subnormal numbers to zero.
    FlushingAtomicAdd = 1 << 11,
    /// Copies of 16 bytes from global to shared memory, past the registers.
    AsyncCopies = 1 << 12,
  };

  /// The generation of matrix instructions that kdsl uses: MFMA on CDNA, WMMA
  /// on RDNA, and `mma.sync` on NVIDIA. Hopper adds wgmma, and TMA to feed it.
  enum class MatrixCores : uint8_t {
    None,
    Cdna2,
    Cdna3,
    Cdna4,
    Rdna3,
    Rdna4,
    Ampere,
    Hopper
  };

  /// As a target is named: "gfx942", "sm_90", "cpu".
  std::string_view name;
  Vendor vendor;
  /// For AMD, the major version of the instruction set: 9 for GCN 5 and CDNA,
  /// and 10 to 12 for RDNA. For NVIDIA, the compute capability, such as 90.
  unsigned generation;
  /// The wave size of a kernel that does not ask for one.
  unsigned waveSize;
  /// The most memory that a group's shared arrays may take.
  uint64_t sharedBytes;
  /// The most memory that an item's local arrays may take.
  uint64_t localBytes;
  uint32_t features;
  MatrixCores matrixCores = MatrixCores::None;

  bool has(Feature feature) const { return features & feature; }
  /// The target whose code also runs on later GPUs: "sm_90" for "sm_90a", and
  /// otherwise `name`.
  std::string_view portableName() const {
    return name.substr(0, name.size() - (matrixCores == MatrixCores::Hopper));
  }

  struct NamedFeature {
    std::string_view name;
    Feature feature;
  };
  /// As kernels spell them: "separate_l2s".
  static std::span<const NamedFeature> featureNames();

  /// Every chip that kdsl compiles for.
  static std::span<const Chip> all();
  /// The chip whose code runs on `target`, if there is one. An NVIDIA GPU that
  /// is not listed gets the one before it, and each level of the CPU "cpu".
  static std::optional<Chip> find(std::string_view target);
};

} // namespace kdsl

#endif // KDSL_RUNTIME_CHIP_H
