// Follows "Buffer Addressing" and "Buffer Resource" in each ISA manual.

#include "Buffer.h"

#include "Numbers.h"

using namespace kdsl;
using namespace kdsl::emu;

Buffer::Buffer(const Wave &wave, unsigned first, unsigned generation)
    : generation(generation) {
  // The manuals number the bits from 0 to 127.
  auto field = [&](unsigned at, unsigned width) {
    return extractBits(wave.pair(first + at / 64 * 2), at % 64, width);
  };
  if (field(126, 2))
    throw Fault{"the descriptor is not that of a buffer"};
  base = field(0, 48);
  stride = field(48, 14);
  records = field(64, 32);
  addsLane = field(119, 1);
  rangeCheck = field(124, 2);
  interleaved = 8 << field(117, 2);
  unsigned swizzle = generation < 11 ? field(63, 1) : field(62, 2);
  elementBytes = swizzle == 3 ? 16 : swizzle ? 4 : 0;

  // Format 0 marks a descriptor with no buffer, even for untyped accesses.
  unsigned format =
      generation == 9 ? field(111, 4) : field(108, generation == 10 ? 7 : 6);
  isBound = format || addsLane;
  if (generation == 9 && addsLane)
    stride |= format << 14;
  if (generation >= 12)
    stride *= std::array{1, 4, 8, 32}[field(114, 2)];
}

bool Buffer::isInRange(const Request &request, uint32_t index) const {
  // Before RDNA, the instruction chooses the check, and only the first byte
  // counts.
  if (generation == 9)
    return addsLane ||
           (request.index && stride ? index : request.offset) < records;

  uint64_t end = request.offset + request.bytes;
  bool inRecord = generation == 10 ? request.offset < stride : end <= stride;
  switch (rangeCheck) {
  case 0:
    return index < records && inRecord;
  case 1:
    return index < records;
  case 2:
    return records != 0;
  default:
    return elementBytes && stride ? index < records && inRecord
                                  : end + request.scalarOffset <= records;
  }
}

std::optional<uint64_t> Buffer::addressOf(const Request &request) const {
  uint32_t index = request.index.value_or(0) + (addsLane ? request.lane : 0);
  if (!isBound || !isInRange(request, index))
    return std::nullopt;
  uint64_t start = base + request.scalarOffset, offset = request.offset;
  if (!elementBytes)
    return start + uint64_t(index) * stride + offset;

  // RDNA 4 swizzles the scalar offset too.
  if (generation >= 12) {
    start = base;
    offset = uint32_t(offset + request.scalarOffset);
  }
  uint64_t within = offset % elementBytes;
  uint64_t row = uint64_t(index / interleaved) * stride + offset - within;
  return start + row * interleaved + index % interleaved * elementBytes +
         within;
}
