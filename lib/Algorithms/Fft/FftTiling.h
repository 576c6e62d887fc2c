// Factors the length of an FFT into passes and stages, and sizes the groups.
// kernels-dsl/fft/fft.kdsl explains these.

#ifndef KDSL_ALGORITHMS_FFT_FFTTILING_H
#define KDSL_ALGORITHMS_FFT_FFTTILING_H

#include "kdsl/Plan/PlanBuilder.h"

namespace kdsl::planning {

/// For the source and the sink of a launch, whether neighbouring sub-FFTs lie
/// closer in memory than the elements of one.
struct Interleaving {
  bool source, sink;
};

/// What one group does, in the terms of kernels-dsl/fft/stockham.kdsl.
struct FftTiling {
  /// One for each stage. A stage of radix 1 only moves values.
  std::vector<int64_t> radices;
  /// The shape of the tile in shared memory.
  int64_t fftsPerGroup, pitch;
  int64_t groupSize;
};

class FftTiler {
public:
  /// For rows of `length` values.
  FftTiler(const PlanBuilder &builder, const Type &type, int64_t length,
           Interleaving interleaved);

  /// The length of the sub-FFTs in each pass. Empty if the row's length has too
  /// large a prime factor.
  std::vector<int64_t> passes() const;
  /// `length` is one of those.
  FftTiling tile(int64_t length, Interleaving interleaved) const;
  /// For Bluestein's algorithm: a length of at least 2 N - 1 that has passes.
  int64_t paddedLength() const;
  /// Whether passes are those of cpu_fft.kdsl, which need no `tile`.
  bool isForCpu() const { return forCpu; }
  /// Whether there is one pass, which can go on to work on its whole result.
  bool canFuse() const { return !forCpu && passes().size() == 1; }

  static constexpr int64_t longestOnCpu = 1024;
  static std::vector<int64_t> cpuRadices(int64_t length);

private:
  int64_t pitchFor(int64_t length, int64_t fftsPerGroup,
                   Interleaving interleaved) const;
  bool fits(int64_t length, int64_t fftsPerGroup,
            Interleaving interleaved) const;
  int64_t chooseGroupSize(const FftTiling &tiling, int64_t points,
                          int64_t perItem) const;

  Limits limits;
  int64_t valueBytes, rowLength;
  Interleaving ends;
  bool forCpu;
  /// The largest butterfly, unless a prime factor is larger.
  int64_t largestRadix = 1;
  /// An item holds this many values at least, to have enough loads in flight.
  int64_t leastPerItem = 1;
  /// The size of group to aim for, where the length leaves a choice.
  int64_t groupSize = 1;
  /// How many consecutive values neighbouring items should access together.
  int64_t coalescedValues = 1;
  /// Up to this radix, accesses that would be poorly coalesced are worth
  /// staging through shared memory.
  int64_t largestStagedRadix = 1;
  /// The most values in a tile.
  int64_t capacity;
};

} // namespace kdsl::planning

#endif // KDSL_ALGORITHMS_FFT_FFTTILING_H
