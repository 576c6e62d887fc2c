// Follows "Initial Kernel Execution State" in LLVM's AMDGPU usage guide.

#include "Dispatch.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstring>

using namespace kdsl;
using namespace kdsl::emu;
using namespace llvm::amdhsa;

/// What a kernel with recursion or indirect calls gets on top of its frame.
static constexpr uint32_t dynamicStackBytes = 16 << 10;
static constexpr uint32_t maxScratchBytes = 256 << 10;
/// Kernels with preloaded arguments start with code for older firmware, which
/// newer firmware skips.
static constexpr uint64_t preloadPrologueBytes = 256;

namespace {
/// HSA's kernel dispatch packet.
struct Packet {
  uint16_t header, dimensions;
  uint16_t groupSize[3], reserved0;
  uint32_t gridSize[3], privateBytes, groupBytes;
  uint64_t kernelObject, argumentAddress, reserved1, completionSignal;
};
static_assert(sizeof(Packet) == 64);
} // namespace

[[noreturn]] static void refuse(const Kernel &kernel,
                                const std::string &reason) {
  throw Error(Error::Kind::Launch,
              "cannot launch '" + kernel.name + "': " + reason);
}

static void checkArgumentBytes(const Kernel &kernel, uint64_t given) {
  uint64_t needed = 0;
  for (const Argument &argument : kernel.arguments)
    if (!argument.isHidden())
      needed = std::max(needed, argument.offset + argument.size);
  // A struct that holds the arguments may end in padding.
  if (given < needed || given > llvm::alignTo(needed, 8))
    refuse(kernel, llvm::formatv("it takes {0} bytes of arguments, not {1}",
                                 needed, given));
}

void Dispatch::checkResources() const {
  auto check = [&](const char *what, uint64_t amount, uint64_t limit) {
    if (amount > limit)
      refuse(kernel, llvm::formatv("{0} {1} are more than the limit of {2}",
                                   amount, what, limit));
  };
  check("items in a group",
        llvm::SaturatingMultiply<uint64_t>(uint64_t(block[0]) * block[1],
                                           block[2]),
        std::min<uint64_t>(kernel.maxItemsPerGroup, maxItemsPerGroup));
  check("bytes of LDS", ldsBytes(), machine.chip.sharedBytes);
  check("bytes of scratch for an item",
        kernel.descriptor.private_segment_fixed_size, maxScratchBytes);
  if (kernel.requiredBlock && *kernel.requiredBlock != block)
    refuse(kernel, llvm::formatv("it was compiled for groups of {0:$[x]}, not "
                                 "{1:$[x]}",
                                 llvm::iterator_range(*kernel.requiredBlock),
                                 llvm::iterator_range(block)));
}

Dispatch::Dispatch(const Kernel &kernel, const Machine &machine,
                   const rt::LaunchRequest &request, Memory &memory)
    : kernel(kernel), grid(request.grid), block(request.block),
      machine(machine),
      // The compiler reads arguments in wide loads that may run past the last.
      arguments(memory, llvm::alignTo(kernel.argumentSegmentBytes, 16) + 64),
      packet(memory, sizeof(Packet)),
      scratchBytes(
          llvm::alignTo(kernel.descriptor.private_segment_fixed_size, 4)),
      dynamicLdsBytes(request.sharedBytes) {
  checkArgumentBytes(kernel, request.arguments.size());
  checkResources();
  if (kernel.descriptor.kernel_code_properties &
      KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK)
    scratchBytes += dynamicStackBytes;
  writeArguments(request.arguments);
  writePacket();
}

void Dispatch::writeArguments(std::span<const std::byte> explicitBytes) {
  std::ranges::copy(explicitBytes, arguments.data);
  for (const Argument &argument : kernel.arguments) {
    if (!argument.isHidden())
      continue;
    // Offsets and remainders are zero, and there are no host services.
    uint64_t value = llvm::StringSwitch<uint64_t>(argument.kind)
                         .Case("hidden_block_count_x", grid[0])
                         .Case("hidden_block_count_y", grid[1])
                         .Case("hidden_block_count_z", grid[2])
                         .Case("hidden_group_size_x", block[0])
                         .Case("hidden_group_size_y", block[1])
                         .Case("hidden_group_size_z", block[2])
                         .Case("hidden_grid_dims", grid.size())
                         .Case("hidden_dynamic_lds_size", dynamicLdsBytes)
                         .Case("hidden_private_base", privateAperture >> 32)
                         .Case("hidden_shared_base", sharedAperture >> 32)
                         .Default(0);
    std::memcpy(arguments.data + argument.offset, &value,
                std::min<uint64_t>(argument.size, sizeof value));
  }
}

void Dispatch::writePacket() {
  constexpr uint16_t kernelDispatch = 2;
  Packet fields = {.header = kernelDispatch,
                   .dimensions = 3,
                   .privateBytes = scratchBytes,
                   .groupBytes = uint32_t(ldsBytes()),
                   .argumentAddress = arguments.start};
  for (unsigned axis = 0; axis < 3; ++axis) {
    fields.groupSize[axis] = block[axis];
    fields.gridSize[axis] = grid[axis] * block[axis];
  }
  std::memcpy(packet.data, &fields, sizeof fields);
}

unsigned Dispatch::wavesPerGroup() const {
  return llvm::divideCeil(itemsPerGroup(), machine.lanes);
}

Index3 Dispatch::itemOf(unsigned wave, unsigned lane) const {
  unsigned item = wave * machine.lanes + lane;
  return {item % block[0], item / block[0] % block[1],
          item / block[0] / block[1]};
}

/// Returns how many words of the arguments it has preloaded.
unsigned Dispatch::writeUserRegisters(Wave &wave) const {
  unsigned next = 0;
  auto give = [&](uint32_t property, uint64_t value, unsigned words = 2) {
    if (!(kernel.descriptor.kernel_code_properties & property))
      return;
    std::memcpy(&wave.sgprs[next], &value, 4 * std::min(words, 2u));
    next += words;
  };
  give(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER, scratchBase, 4);
  give(KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR, packet.start);
  give(KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR, 0);
  give(KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR, arguments.start);
  give(KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID, 0);
  give(KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT, scratchBase);
  give(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE, scratchBytes, 1);

  uint16_t preload = kernel.descriptor.kernarg_preload;
  unsigned words = fieldOf(preload, KERNARG_PRELOAD_SPEC_LENGTH);
  uint64_t from =
      arguments.start + 4 * fieldOf(preload, KERNARG_PRELOAD_SPEC_OFFSET);
  if (next + words > sgpr::flatScratch || !arguments.contains(from, 4 * words))
    refuse(kernel, "it preloads more arguments than there are");
  std::memcpy(&wave.sgprs[next], arguments.at(from), 4 * words);
  return words;
}

void Dispatch::writeSystemRegisters(Wave &wave, unsigned index,
                                    Index3 groupId) const {
  uint32_t enabled = kernel.descriptor.compute_pgm_rsrc2;
  unsigned next =
      fieldOf(enabled, COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT);
  auto give = [&](uint32_t bit, uint32_t value) {
    if (enabled & bit)
      wave.sgprs[next++] = value;
  };
  if (machine.chip.generation < 12) {
    give(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X, groupId[0]);
    give(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y, groupId[1]);
    give(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z, groupId[2]);
  } else {
    bool wantsZ = enabled & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z;
    bool wantsYZ =
        wantsZ || enabled & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y;
    if (wantsYZ)
      wave.sgprs[sgpr::ttmp + 7] = groupId[1] | (wantsZ ? groupId[2] << 16 : 0);
    wave.sgprs[sgpr::ttmp + 8] = wantsYZ << 30 | index << 25;
    wave.sgprs[sgpr::ttmp + 9] = groupId[0];
  }
  give(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO,
       uint32_t(index == 0) << 31 | wavesPerGroup());
  if (!machine.chip.has(Chip::ArchitectedScratch))
    give(COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT, wave.scratchOffset);
}

/// The ids of the first `active` lanes, 10 bits each in v0, or one in each of
/// v0, v1 and v2.
void Dispatch::writeItemIds(Wave &wave, unsigned index, unsigned active) const {
  unsigned axes = 1 + fieldOf(kernel.descriptor.compute_pgm_rsrc2,
                              COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID);
  bool packed = machine.chip.has(Chip::PackedItemIds);
  Index3 item = itemOf(index, 0);
  for (unsigned lane = 0; lane < active; ++lane) {
    if (packed)
      wave.vgprs[0][lane] = (item[0] | item[1] << 10 | item[2] << 20) &
                            llvm::maskTrailingOnes<uint64_t>(10 * axes);
    else
      for (unsigned axis = 0; axis < std::min(axes, 3u); ++axis)
        wave.vgprs[axis][lane] = item[axis];
    for (unsigned axis = 0; axis < 3 && ++item[axis] == block[axis]; ++axis)
      item[axis] = 0;
  }
}

/// The MODE register: rounding, denormals, DX10_CLAMP and IEEE.
static uint32_t initialMode(uint32_t rsrc1, const Chip &chip) {
  uint32_t common =
      (rsrc1 >> COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT & 0xff) |
      fieldOf(rsrc1, COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL) << 23;
  if (chip.generation >= 12)
    return common | fixedModeBits;
  return common |
         fieldOf(rsrc1, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP) << 8 |
         fieldOf(rsrc1, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE) << 9;
}

void Dispatch::startWave(Wave &wave, unsigned index, Index3 groupId) const {
  wave.lanes = machine.lanes;
  wave.status = Wave::Status::Running;
  wave.indexing = wave.signalled = false;
  wave.sgprs.fill(poison);
  wave.vgprs.resize(machine.vectorRegisters);
  for (Row &row : wave.vgprs)
    row.fill(poison);
  wave.scratch.resize(size_t(scratchBytes) * machine.lanes);
  fillWithPoison(wave.scratch);
  wave.scratchOffset = (index + 1) * wave.scratch.size();

  wave.pc =
      kernel.entry + (writeUserRegisters(wave) ? preloadPrologueBytes : 0);
  writeSystemRegisters(wave, index, groupId);

  unsigned active =
      std::min(machine.lanes, itemsPerGroup() - index * machine.lanes);
  wave.setPair(sgpr::exec, llvm::maskTrailingOnes<uint64_t>(active));
  writeItemIds(wave, index, active);
  wave.setMode(initialMode(kernel.descriptor.compute_pgm_rsrc1, machine.chip));
}
