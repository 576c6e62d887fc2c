#include "LdsOrder.h"

#include "llvm/Support/FormatVariadic.h"

using namespace kdsl;
using namespace kdsl::emu;
using Kind = Effects::Kind;

void LdsOrder::check(const Suspect &suspect, unsigned wave,
                     const Access &access) const {
  const Access &earlier = suspect.access;
  Kind first = earlier.effects->kind, second = access.effects->kind;
  bool conflicts =
      suspect.reader
          ? suspect.reader == wave && second == Kind::Load
          : suspect.wave != wave && (first != second || first == Kind::Store);
  if (!conflicts || earlier.end <= access.begin || access.end <= earlier.begin)
    return;
  forEachLane(access.lanes, [&](unsigned lane) {
    uint32_t offset = access.offsets[lane];
    forEachLane(earlier.lanes, [&](unsigned other) {
      if (offset < earlier.offsets[other] + earlier.bytes &&
          earlier.offsets[other] < offset + access.bytes)
        throw Fault{
            .message = llvm::formatv(
                "missing wait: LDS at offset {0} is {1} while wave {2} may "
                "still be {3} it: that wave has no {4} before {5}",
                offset, second == Kind::Load ? "read" : "written", suspect.wave,
                first == Kind::Load ? "reading" : "writing",
                nameOfWait(LdsCount, chip),
                suspect.reader ? "it sets the flag" : "the barrier"),
            .lane = lane,
            .earlier = earlier.effects->address};
    });
  });
}

void LdsOrder::access(unsigned wave, uint64_t number, const Effects &effects,
                      LaneMask lanes, std::span<std::byte *const> places,
                      unsigned bytes) {
  Log &log = logs[wave];
  if (log.ring.size() < Log::capacity)
    log.ring.emplace_back();
  Access &access = log.ring[log.count++ % Log::capacity];
  uint32_t lowest = UINT32_MAX, highest = 0;
  forEachLane(lanes, [&](size_t lane) {
    uint32_t offset = access.offsets[lane] = places[lane] - lds.data();
    lowest = std::min(lowest, offset);
    highest = std::max(highest, offset);
  });
  access.effects = &effects;
  access.number = number;
  access.lanes = lanes;
  access.bytes = bytes;
  access.begin = lowest;
  access.end = highest + bytes;

  for (const Suspect &suspect : suspects)
    check(suspect, wave, access);
  // LDS keeps a wave's accesses in order, so a flag there needs no wait.
  if (effects.kind != Kind::Load)
    std::erase_if(suspects, [&](const Suspect &suspect) {
      return suspect.reader && suspect.wave == wave;
    });
}

void LdsOrder::leaveUnfinished(unsigned wave, LdsWindow window) {
  if (window.begin == window.end)
    return;
  for (const Access &access : logs[wave].ring)
    if (window.contains(access.number))
      suspects.push_back({access, wave});
}

void LdsOrder::seeFlag(unsigned reader, unsigned writer, LdsWindow window) {
  std::erase_if(suspects, [&](const Suspect &suspect) {
    return suspect.reader == reader && suspect.wave == writer;
  });
  for (const Access &access : logs[writer].ring)
    if (window.contains(access.number) && access.effects->kind == Kind::Store)
      suspects.push_back({access, writer, reader});
}
