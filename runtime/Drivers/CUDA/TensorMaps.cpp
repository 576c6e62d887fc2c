#include "TensorMaps.h"

#include <bit>
#include <cstring>

using namespace kdsl;
using namespace kdsl::rt;
using namespace kdsl::rt::cuda;

/// False if TMA cannot take the array. The kernel then copies it by itself.
static bool encode(void *encoded, const TensorMap &map,
                   std::span<void *const> parameters) {
  auto read = [&](TensorMap::Value value) {
    if (value.isParameter)
      std::memcpy(&value.number, parameters[value.number], sizeof(int64_t));
    return uint64_t(value.number);
  };
  uint64_t base = read({map.base, true}), length = read(map.length),
           lines = read(map.lines),
           pitch = lines == 1 ? 16 : read(map.pitch) * map.elementBytes;
  if (base % 16 || pitch % 16 || pitch == 0 || pitch >> 40 ||
      std::min(length, lines) == 0 ||
      std::max(length, lines) > TensorMap::maxExtent)
    return false;

  // CUDA's numbers for the unsigned integers, by their size.
  constexpr int types[] = {0, 1, 2, 4};
  // The L2 cache fetches 256 bytes at a time, or 128 for ragged lines.
  int promotion = pitch % 256 ? 2 : 3;
  const uint64_t extents[] = {length, lines, TensorMap::planeCounts[0],
                              TensorMap::planeCounts[1]},
                 strides[] = {pitch, TensorMap::planeStrides[0],
                              TensorMap::planeStrides[1]};
  const uint32_t box[] = {map.boxLength, map.boxLines, 1, 1},
                 steps[] = {1, 1, 1, 1};
  int swizzle = std::countr_zero(map.boxLength * map.elementBytes / 16);
  return Api::get().tensorMapEncodeTiled(
             encoded, types[std::countr_zero(map.elementBytes) % 4], 4, base,
             extents, strides, box, steps, /*interleave=*/0, swizzle, promotion,
             /*fill=*/0) == Result::Success;
}

Result cuda::encodeTensorMaps(TensorMapParameters *parameters,
                              const PtxPreamble *preamble,
                              std::span<const std::byte> arguments) {
  auto &[pointers, maps] = *parameters;
  pointers.reserve(preamble->parameterBytes.size() + 1);
  size_t offset = 0;
  for (size_t size : preamble->parameterBytes) {
    offset = (offset + size - 1) & -size;
    pointers.push_back(const_cast<std::byte *>(&arguments[offset]));
    offset += size;
  }

  maps.resize(preamble->tensorMaps.size() + 1);
  for (size_t i = 0; i + 1 < maps.size(); ++i)
    if (encode(&maps[i], preamble->tensorMaps[i], pointers))
      maps.back().words[0] |= 1 << i;
  pointers.push_back(maps.data());
  return Result::Success;
}
