#include "Address.h"

#include "Buffer.h"

#include "llvm/Support/FormatVariadic.h"

using namespace kdsl;
using namespace kdsl::emu;

std::optional<Space> emu::consumeSpace(llvm::StringRef &mnemonic) {
  static constexpr std::pair<llvm::StringLiteral, Space> prefixes[] = {
      {"global_", Space::Global},
      {"flat_", Space::Flat},
      {"ds_", Space::Shared},
      {"scratch_", Space::Scratch},
      {"buffer_", Space::Buffer}};
  for (auto [prefix, space] : prefixes)
    if (mnemonic.consume_front(prefix))
      return space;
  return std::nullopt;
}

Address::Address(Assembly &assembly, Space space, unsigned position)
    : space(space), vector(assembly.operand(position)),
      offset(assembly.takeNumber("offset").value_or(0)),
      generation(assembly.machine.chip.generation) {
  unsigned last = assembly.operandCount() - 1;
  if (space != Space::Flat && space != Space::Shared)
    scalar = assembly.operand(last);
  if (space == Space::Buffer) {
    descriptor = assembly.scalars(last - 1, 4);
    hasIndex = assembly.take("idxen").has_value();
    hasOffset = assembly.take("offen").has_value();
    if (hasIndex || hasOffset)
      assembly.vectors(position, hasIndex + hasOffset);
  }
  assembly.takeCachePolicy();
}

/// A buffer instruction's scalar parts count the bytes of all the wave's lanes.
/// This returns the offset in one lane's scratch that they stand for, or
/// nothing if the descriptor is not that of the wave's scratch.
static std::optional<uint32_t>
scratchFrame(const Wave &wave, uint64_t descriptor, uint32_t scalarOffset) {
  constexpr uint64_t baseBits = (uint64_t(1) << 48) - 1;
  uint64_t distance =
      (descriptor & baseBits) + scalarOffset - scratchBase - wave.scratchOffset;
  if (distance > UINT32_MAX)
    return std::nullopt;
  return distance / wave.lanes;
}

namespace {

/// Finds and checks the places of one instruction's lanes. Each lane's address
/// is its own part plus a `base`.
struct Access {
  Wave &wave;
  unsigned bytes, alignment;
  const Row &low, &high;
  Places &places;

  uint64_t own(size_t lane) const {
    return low[lane] | uint64_t(high[lane]) << 32;
  }

  /// Sets the places of `lanes` as if they were in `region`, and returns
  /// whether that is so. In scratch, each lane's region is `stride` further.
  template <typename Pointer>
  bool tryRegion(Region region, LaneMask lanes, Pointer base,
                 size_t stride) const {
    Pointer origin = base - region.start, farthest = 0, bits = 0;
    // As a number, since a pointer may not leave its bounds.
    auto data = reinterpret_cast<uintptr_t>(region.data);
    forEachLane(lanes, [&](size_t lane) {
      Pointer offset = origin + Pointer(own(lane));
      farthest = std::max(farthest, offset);
      bits |= offset;
      places[lane] =
          reinterpret_cast<std::byte *>(data + lane * stride + offset);
    });
    return region.contains(region.start + farthest, bytes) &&
           !(bits & (alignment - 1));
  }

  void checkAlignment(unsigned lane, uint64_t address) const {
    if (address % alignment)
      throw Fault{llvm::formatv("the address {0:x} is not aligned to {1} bytes",
                                address, alignment),
                  lane};
  }

  /// Nearly always, one allocation holds what all lanes point at.
  void global(LaneMask lanes, uint64_t base) const {
    const Memory &memory = wave.group->memory;
    if (!lanes || tryRegion(memory.near(base + own(std::countr_zero(lanes))),
                            lanes, base, 0))
      return;
    forEachLane(lanes, [&](unsigned lane) {
      uint64_t address = base + own(lane);
      checkAlignment(lane, address);
      if (!tryRegion(memory.near(address), LaneMask(1) << lane, base, 0))
        throw Fault{"stray access of " + memory.describeStray(address, bytes),
                    lane};
    });
  }

  void local(const char *what, Region region, LaneMask lanes, uint32_t base,
             size_t stride) const {
    if (!lanes || tryRegion(region, lanes, base, stride))
      return;
    forEachLane(lanes, [&](unsigned lane) {
      uint32_t address = base + low[lane];
      checkAlignment(lane, address);
      if (!region.contains(address, bytes))
        throw Fault{
            llvm::formatv(
                "stray access of {0} bytes at offset {1} in {2} bytes of {3}",
                bytes, int32_t(address), region.size, what),
            lane};
    });
  }

  void shared(LaneMask lanes, uint32_t base) const {
    std::vector<std::byte> &lds = wave.group->lds;
    local("LDS", {0, lds.size(), lds.data()}, lanes, base, 0);
  }

  void scratch(LaneMask lanes, uint32_t base) const {
    size_t size = wave.scratch.size() / wave.lanes;
    local("scratch", {0, size, wave.scratch.data()}, lanes, base, size);
  }

  /// The hardware chooses the aperture before it adds the offset.
  void flat(LaneMask lanes, int64_t offset) const {
    LaneMask inShared = 0, inScratch = 0;
    forEachLane(lanes, [&](size_t lane) {
      inShared |= LaneMask(high[lane] == sharedAperture >> 32) << lane;
      inScratch |= LaneMask(high[lane] == privateAperture >> 32) << lane;
    });
    shared(inShared, offset);
    scratch(inScratch, offset);
    global(lanes & ~inShared & ~inScratch, offset);
  }
};

} // namespace

LaneMask Address::locateInBuffer(Wave &wave, unsigned bytes, unsigned alignment,
                                 Places &places) const {
  Buffer buffer(wave, descriptor.index, generation);
  Row low, high;
  LaneMask inRange = 0;
  forEachLane(wave.exec(), [&](unsigned lane) {
    Buffer::Request request = {.lane = lane,
                               .bytes = bytes,
                               .offset = uint64_t(offset),
                               .scalarOffset = uint32_t(scalar.read(wave))};
    if (hasIndex)
      request.index = wave.vgprs[vector.index][lane];
    if (hasOffset)
      request.offset += wave.vgprs[vector.index + hasIndex][lane];
    if (std::optional<uint64_t> address = buffer.addressOf(request)) {
      low[lane] = *address;
      high[lane] = *address >> 32;
      inRange |= LaneMask(1) << lane;
    }
  });
  Access{wave, bytes, alignment, low, high, places}.global(inRange, 0);
  return inRange;
}

LaneMask Address::locate(Wave &wave, unsigned bytes, unsigned alignment,
                         Places &places) const {
  static constexpr Row zeros = {};
  Access access{wave,
                bytes,
                alignment,
                vector.isVector() ? wave.vgprs[vector.index] : zeros,
                vector.words == 2 ? wave.vgprs[vector.index + 1] : zeros,
                places};
  LaneMask lanes = wave.exec();
  uint64_t uniform = scalar.read(wave);
  switch (space) {
  case Space::Global:
    access.global(lanes, uniform + offset);
    break;
  case Space::Flat:
    access.flat(lanes, offset);
    break;
  case Space::Shared:
    access.shared(lanes, offset);
    break;
  case Space::Scratch:
    access.scratch(lanes, uniform + offset);
    break;
  case Space::Buffer:
    if (auto frame = scratchFrame(wave, descriptor.read(wave), uniform))
      access.scratch(lanes, *frame + offset);
    else
      lanes = locateInBuffer(wave, bytes, alignment, places);
  }
  wave.observe(lanes, places, bytes);
  return lanes;
}
