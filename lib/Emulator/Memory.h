// The emulated device's global memory.

#ifndef KDSL_EMULATOR_MEMORY_H
#define KDSL_EMULATOR_MEMORY_H

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

namespace kdsl::emu {

/// What registers and memory hold until they are written: a NaN as float32 and
/// as float64, and far out of range as an index or an address.
inline constexpr uint32_t poison = 0x7ffbadad;
void fillWithPoison(std::span<std::byte> bytes);

/// Flat addresses from these on reach the group's LDS and the item's scratch.
/// Each aperture is 4 GiB wide, and below every allocation.
inline constexpr uint64_t sharedAperture = 1ull << 40;
inline constexpr uint64_t privateAperture = 2ull << 40;

/// A range of device addresses and the host's bytes behind it.
struct Region {
  uint64_t start = 0, size = 0;
  std::byte *data = nullptr;

  bool contains(uint64_t address, uint64_t bytes) const {
    return bytes <= size && address - start <= size - bytes;
  }
  std::byte *at(uint64_t address) const { return data + (address - start); }
};

/// Allocations with exact bounds. They lie far apart, and an address returns
/// only after thousands of others, so a stray or stale pointer does not land in
/// a neighbour.
class Memory {
public:
  static constexpr uint64_t capacity = 4ull << 30;

  /// The new bytes hold poison.
  Region allocate(uint64_t bytes);
  void release(uint64_t start) noexcept;

  /// The allocation nearest to `address`, which need not contain it. Empty if
  /// there is none within gigabytes.
  Region near(uint64_t address) const;
  /// Says how an access misses: "4 bytes at 0x..., offset 40 in an allocation
  /// of 40 bytes".
  std::string describeStray(uint64_t address, uint64_t bytes) const;

private:
  struct Allocation {
    Region region;
    std::unique_ptr<std::byte[]> storage;
  };
  uint64_t takeSlot();

  /// Each allocation has a slot of the address space to itself.
  std::map<uint64_t, Allocation> slots;
  uint64_t slotsUsed = 0, bytesUsed = 0;
};

/// An allocation that lasts as long as this object.
class ScopedRegion : public Region {
public:
  ScopedRegion(Memory &memory, uint64_t bytes)
      : Region(memory.allocate(bytes)), memory(memory) {}
  ScopedRegion(const ScopedRegion &) = delete;
  ScopedRegion &operator=(const ScopedRegion &) = delete;
  ~ScopedRegion() { memory.release(start); }

private:
  Memory &memory;
};

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_MEMORY_H
