#include "kdsl/Runtime/Chip.h"

#include "kdsl/Runtime/ABI/Internal/CpuLevels.h"
#include "kdsl/Runtime/CpuKernel.h"

#include <algorithm>
#include <charconv>

using namespace kdsl;
using enum Chip::Feature;
using enum Chip::MatrixCores;

static constexpr uint64_t kib = 1024;

static constexpr Chip amd(std::string_view name, unsigned generation,
                          uint32_t features, Chip::MatrixCores cores = None,
                          uint64_t sharedKib = 64) {
  return {.name = name,
          .vendor = Chip::Vendor::AMD,
          .generation = generation,
          .waveSize = generation < 10 ? 64U : 32U,
          .sharedBytes = sharedKib * kib,
          // Scratch memory ends just short of 128 KiB, and holds spills.
          .localBytes = 120 * kib,
          .features = features,
          .matrixCores = cores};
}

/// `sharedKib` is what a kernel can opt in to.
static constexpr Chip nvidia(std::string_view name, unsigned capability,
                             uint64_t sharedKib) {
  return {.name = name,
          .vendor = Chip::Vendor::NVIDIA,
          .generation = capability,
          .waveSize = 32,
          .sharedBytes = sharedKib * kib,
          .localBytes = 500 * kib,
          .features = FlushingAtomicAdd | Float16Atomics |
                      (capability < 80 ? 0 : AsyncCopies) |
                      (capability < 90 ? 0 : BFloat16Atomics),
          .matrixCores = capability < 80    ? None
                         : name == "sm_90a" ? Hopper
                                            : Ampere};
}

static constexpr uint32_t gcn5 = WaveDpp;
static constexpr uint32_t cdna1 = gcn5 | Accumulators | FlushingAtomicAdd;
static constexpr uint32_t cdna2 =
    cdna1 | RowShare | UnifiedRegisters | PackedItemIds;
static constexpr uint32_t cdna3 = cdna2 | ArchitectedScratch | SeparateL2s;
static constexpr uint32_t rdna1 = RowShare | Permlane16;
static constexpr uint32_t rdna3 =
    rdna1 | Permlane64 | PackedItemIds | ArchitectedScratch | FlushingAtomicAdd;
static constexpr uint32_t rdna4 = rdna3 & ~FlushingAtomicAdd;

/// Each vendor's chips stand oldest first.
static constexpr Chip chips[] = {
    amd("gfx900", 9, gcn5),
    amd("gfx902", 9, gcn5),
    amd("gfx904", 9, gcn5),
    amd("gfx906", 9, gcn5),
    amd("gfx908", 9, cdna1),
    amd("gfx909", 9, gcn5),
    amd("gfx90a", 9, cdna2, Cdna2),
    amd("gfx90c", 9, gcn5),
    amd("gfx942", 9, cdna3, Cdna3),
    amd("gfx950", 9, cdna3 | AsyncCopies, Cdna4, 160),
    amd("gfx1010", 10, rdna1),
    amd("gfx1011", 10, rdna1),
    amd("gfx1012", 10, rdna1),
    amd("gfx1013", 10, rdna1),
    amd("gfx1030", 10, rdna1),
    amd("gfx1031", 10, rdna1),
    amd("gfx1032", 10, rdna1),
    amd("gfx1033", 10, rdna1),
    amd("gfx1034", 10, rdna1),
    amd("gfx1035", 10, rdna1),
    amd("gfx1036", 10, rdna1),
    amd("gfx1100", 11, rdna3, Rdna3),
    amd("gfx1101", 11, rdna3, Rdna3),
    amd("gfx1102", 11, rdna3, Rdna3),
    amd("gfx1103", 11, rdna3, Rdna3),
    amd("gfx1150", 11, rdna3, Rdna3),
    amd("gfx1151", 11, rdna3, Rdna3),
    amd("gfx1152", 11, rdna3, Rdna3),
    amd("gfx1153", 11, rdna3, Rdna3),
    amd("gfx1200", 12, rdna4, Rdna4),
    amd("gfx1201", 12, rdna4, Rdna4),
    nvidia("sm_70", 70, 96),
    nvidia("sm_72", 72, 96),
    nvidia("sm_75", 75, 64),
    nvidia("sm_80", 80, 163),
    nvidia("sm_86", 86, 99),
    nvidia("sm_87", 87, 163),
    nvidia("sm_89", 89, 99),
    nvidia("sm_90", 90, 227),
    nvidia("sm_90a", 90, 227),
    nvidia("sm_100", 100, 227),
    nvidia("sm_103", 103, 227),
    nvidia("sm_110", 110, 227),
    nvidia("sm_120", 120, 99),
    nvidia("sm_121", 121, 99),
    {.name = "cpu",
     .vendor = Chip::Vendor::CPU,
     .generation = 0,
     .waveSize = 32,
     .sharedBytes = cpu::maxSharedBytes,
     .localBytes = 512 * kib,
     .features = 0},
};

std::span<const Chip> Chip::all() { return chips; }

std::span<const Chip::NamedFeature> Chip::featureNames() {
  static constexpr NamedFeature names[] = {
      {"wave_dpp", WaveDpp},
      {"row_share", RowShare},
      {"permlane16", Permlane16},
      {"permlane64", Permlane64},
      {"accumulators", Accumulators},
      {"unified_registers", UnifiedRegisters},
      {"packed_item_ids", PackedItemIds},
      {"architected_scratch", ArchitectedScratch},
      {"separate_l2s", SeparateL2s},
      {"float16_atomics", Float16Atomics},
      {"bfloat16_atomics", BFloat16Atomics},
      {"flushing_atomic_add", FlushingAtomicAdd},
      {"async_copies", AsyncCopies}};
  return names;
}

std::optional<Chip> Chip::find(std::string_view target) {
  if (std::ranges::count(cpu::levels, target))
    target = "cpu";
  if (const Chip *chip = std::ranges::find(chips, target, &Chip::name);
      chip != std::end(chips))
    return *chip;

  unsigned capability = 0;
  if (!target.starts_with("sm_") ||
      std::from_chars(target.begin() + 3, target.end(), capability).ptr !=
          target.end())
    return std::nullopt;
  std::optional<Chip> older;
  for (const Chip &chip : chips)
    if (chip.vendor == Vendor::NVIDIA && chip.generation < capability &&
        chip.name == chip.portableName())
      older = chip;
  // Assume the most shared memory of any chip. Loading checks the real limit.
  if (older)
    older->sharedBytes = 227 * kib;
  return older;
}
