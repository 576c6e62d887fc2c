// The buffer resource descriptor, which AMD's manuals call V#.

#ifndef KDSL_EMULATOR_INSTRUCTIONS_BUFFER_H
#define KDSL_EMULATOR_INSTRUCTIONS_BUFFER_H

#include "Assembly.h"

namespace kdsl::emu {

class Buffer {
public:
  /// Reads the descriptor in the four scalar registers from `first` on.
  Buffer(const Wave &wave, unsigned first, unsigned generation);

  /// What one lane asks for.
  struct Request {
    unsigned lane, bytes;
    std::optional<uint32_t> index;
    /// The lane's own offset plus the instruction's. The sum does not wrap.
    uint64_t offset;
    uint32_t scalarOffset;
  };

  /// Nothing if the range check fails, so that a load gives zero, and a store
  /// or an atomic is dropped.
  std::optional<uint64_t> addressOf(const Request &request) const;
  /// The end of what a scalar load may read, counted from `base`.
  uint64_t scalarLimit() const {
    return uint64_t(records) * std::max(stride, 1u);
  }

  uint64_t base;

private:
  bool isInRange(const Request &request, uint32_t index) const;

  unsigned generation;
  uint32_t stride, records;
  /// RDNA's OOB_SELECT: which range check applies.
  unsigned rangeCheck;
  bool addsLane, isBound;
  /// A swizzled buffer interleaves `interleaved` records, `elementBytes` of
  /// each at a time. Zero bytes if it is linear.
  unsigned interleaved, elementBytes;
};

} // namespace kdsl::emu

#endif // KDSL_EMULATOR_INSTRUCTIONS_BUFFER_H
