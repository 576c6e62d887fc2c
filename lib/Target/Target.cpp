#include "kdsl/Target/Target.h"

#include "kdsl/Runtime/CpuKernel.h"
#include "kdsl/Runtime/Internal/CpuLevels.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace kdsl::target;

static constexpr uint64_t kib = 1024;

static std::optional<Target> lookupAMDGPU(llvm::StringRef name) {
  if (llvm::AMDGPU::parseArchAMDGCN(name) == llvm::AMDGPU::GK_NONE ||
      name.ends_with("generic"))
    return std::nullopt;
  auto [major, minor, stepping] = llvm::AMDGPU::getIsaVersion(name);
  bool isCdna = name == "gfx90a" || name == "gfx942" || name == "gfx950";
  bool isRdna =
      (major == 10 && minor == 3) || major == 11 || (major == 12 && minor == 0);
  if (!isCdna && !isRdna)
    return std::nullopt;
  return Target{.name = name.str(),
                .family = Family::AMDGPU,
                .nativeWaveSize = isCdna ? 64U : 32U,
                .maxSharedBytes = (name == "gfx950" ? 160 : 64) * kib,
                // Scratch memory ends just short of 128 KiB, and holds spills.
                .maxLocalBytes = 120 * kib};
}

/// What a kernel can opt in to. An unknown chip gets the most that any has, and
/// its own limit is checked when the kernel is loaded.
static uint64_t getMaxSharedBytes(unsigned capability) {
  switch (capability) {
  case 75:
    return 64 * kib;
  case 70:
  case 72:
    return 96 * kib;
  case 86:
  case 89:
  case 120:
  case 121:
    return 99 * kib;
  case 80:
  case 87:
    return 163 * kib;
  default:
    return 227 * kib;
  }
}

static std::optional<Target> lookupNVPTX(llvm::StringRef name) {
  llvm::StringRef digits = name;
  unsigned capability = 0;
  if (!digits.consume_front("sm_") || digits.getAsInteger(10, capability) ||
      capability < 70)
    return std::nullopt;
  return Target{.name = name.str(),
                .family = Family::NVPTX,
                .nativeWaveSize = 32,
                .maxSharedBytes = getMaxSharedBytes(capability),
                .maxLocalBytes = 500 * kib};
}

llvm::Expected<Target> Target::lookup(llvm::StringRef name) {
  if (name == "cpu" || llvm::is_contained(cpu::levels, std::string_view(name)))
    return Target{.name = name.str(),
                  .family = Family::CPU,
                  .nativeWaveSize = 32,
                  .maxSharedBytes = cpu::maxSharedBytes,
                  .maxLocalBytes = 512 * kib};
  for (auto *lookupInFamily : {lookupAMDGPU, lookupNVPTX})
    if (std::optional<Target> target = lookupInFamily(name))
      return *target;
  return llvm::createStringError(
      "unknown target '" + name +
      "'; the targets are gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1201 "
      "and their RDNA siblings, sm_70 and later, cpu, and " +
      llvm::join(llvm::ArrayRef(cpu::levels), ", "));
}
