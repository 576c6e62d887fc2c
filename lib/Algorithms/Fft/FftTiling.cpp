#include "FftTiling.h"

#include "kdsl/Plan/Internal/Planning.h"

#include <bit>
#include <numeric>

using namespace kdsl;
using namespace kdsl::planning;

/// How many bytes of registers an item may fill with values.
static constexpr int64_t registerBytes = 128;
/// The width of shared memory: 32 banks of 4 bytes.
static constexpr int64_t bankBytes = 128;
/// An access to fewer consecutive bytes wastes most of a memory transaction.
static constexpr int64_t scatteredBytes = 64;
/// No butterfly is longer.
static constexpr int64_t largestPrime = 31;

/// The prime factors, largest first. Empty if one is over `most`.
static std::vector<int64_t> primeFactors(int64_t number, int64_t most) {
  std::vector<int64_t> primes;
  for (int64_t prime = 2; prime <= most; ++prime)
    for (; number % prime == 0; number /= prime)
      primes.insert(primes.begin(), prime);
  return number == 1 ? primes : std::vector<int64_t>();
}

/// Multiplies `primes` into `count` factors of about one size, largest first.
static std::vector<int64_t> balance(const std::vector<int64_t> &primes,
                                    size_t count) {
  std::vector<int64_t> factors(count, 1);
  for (int64_t prime : primes)
    *std::ranges::min_element(factors) *= prime;
  std::ranges::sort(factors, std::greater());
  return factors;
}

/// The fewest factors that are each prime or at most `most`.
static std::vector<int64_t> radicesFor(int64_t length, int64_t most) {
  std::vector<int64_t> primes = primeFactors(length, largestPrime);
  for (size_t count = 1;; ++count) {
    std::vector<int64_t> radices = balance(primes, count);
    if (std::ranges::all_of(radices, [&](int64_t radix) {
          return radix <= most || std::ranges::count(primes, radix);
        }))
      return radices;
  }
}

std::vector<int64_t> FftTiler::cpuRadices(int64_t length) {
  std::vector<int64_t> fours;
  for (; length % 4 == 0; length /= 4)
    fours.push_back(4);
  std::vector<int64_t> radices = primeFactors(length, largestPrime);
  radices.insert(radices.end(), fours.begin(), fours.end());
  return radices;
}

FftTiler::FftTiler(const PlanBuilder &builder, const Type &type, int64_t length,
                   Interleaving interleaved)
    : limits(builder.limits()), valueBytes(type.size()), rowLength(length),
      ends(interleaved), forCpu(wantsCpuKernels(builder)) {
  bool onCpu = isCpu(builder);
  bool onNvidia = isNvidia(builder.device().info());
  if (forCpu) {
    capacity =
        std::clamp<int64_t>(builder.tuning("cpu_fft", type, length)
                                .choose("longest", longestOnCpu, {128, 256}),
                            largestPrime, longestOnCpu);
    return;
  }
  Tuning tuning = builder.tuning("fft", type, length);
  // The CPU's code grows with what each item does, and its groups cost nothing.
  // In a long single pass, larger butterflies save an exchange.
  bool isLong = onNvidia && length > 4096 && length <= 16384;
  largestRadix = tuning.choose("radix",
                               onCpu    ? 8
                               : isLong ? 32
                                        : 16,
                               {8, 16, 32});
  largestRadix = std::min(largestRadix, 2 * registerBytes / valueBytes);
  bool hasShortRows =
      !interleaved.source && !interleaved.sink && length <= 4096;
  groupSize = tuning.choose("group",
                            !onNvidia || !hasShortRows ? 256
                            : length <= 512            ? 64
                                                       : 128,
                            {64, 128, 256, 512});
  coalescedValues = tuning.choose("run", onNvidia ? 64 : 128, {32, 64, 128});
  coalescedValues = std::max<int64_t>(coalescedValues / valueBytes, 1);
  capacity = tuning.choose("tile", onNvidia ? 128 : 32, {32, 64, 128}) * 1024;
  capacity = std::min(capacity, limits.groupSize * registerBytes) / valueBytes;
  leastPerItem = onCpu ? 1 : 64 / valueBytes;
  // On RDNA, the addresses of more values would not fit in registers.
  largestStagedRadix = onCpu ? 1 : onNvidia ? 32 : 19;
}

/// The length of a row of the tile. It has room for the padding of `exchange`
/// in stockham.kdsl. It is also an odd multiple of the number of neighbouring
/// items that work on one row, so that those on the next rows use other banks.
int64_t FftTiler::pitchFor(int64_t length, int64_t fftsPerGroup,
                           Interleaving interleaved) const {
  int64_t radix = radicesFor(length, largestRadix).front();
  int64_t stride = length / radix, banks = bankBytes / valueBytes;
  int64_t items = std::gcd(stride, banks);
  if (interleaved.source || interleaved.sink)
    items = std::gcd(items, ceilDiv(banks, fftsPerGroup));
  return (stride * (radix | 1) / items | 1) * items;
}

bool FftTiler::fits(int64_t length, int64_t fftsPerGroup,
                    Interleaving interleaved) const {
  if (forCpu)
    return length <= capacity;
  return length <= capacity / fftsPerGroup &&
         fftsPerGroup * pitchFor(length, fftsPerGroup, interleaved) *
                 valueBytes <=
             limits.sharedBytes;
}

std::vector<int64_t> FftTiler::passes() const {
  if (rowLength <= 2)
    return {rowLength};
  std::vector<int64_t> primes = primeFactors(
      rowLength, std::min(largestPrime, 2 * registerBytes / valueBytes));
  if (primes.empty())
    return {};
  // Accesses that are only half coalesced cost less than another pass.
  int64_t halfCoalesced = ceilDiv(coalescedValues, 2);
  if (fits(rowLength, ends.source || ends.sink ? halfCoalesced : 1, ends))
    return {rowLength};
  for (int64_t fftsPerGroup : {halfCoalesced, int64_t(1)})
    for (size_t count = 1; count <= primes.size(); ++count) {
      std::vector<int64_t> lengths = balance(primes, count);
      if (std::ranges::all_of(lengths, [&](int64_t length) {
            return (length == 2 && fftsPerGroup == 1) ||
                   fits(length, fftsPerGroup, {true, true});
          }))
        return lengths;
    }
  return {};
}

int64_t FftTiler::paddedLength() const {
  int64_t least = 2 * rowLength - 1, most = std::bit_ceil(uint64_t(least));
  // A factor of 3, 5 or 7 saves more than it costs, unless the tile is tiny.
  int64_t unit = fits(7, 1, {true, true}) ? ceilDiv(most, 8) : most;
  return ceilDiv(least, unit) * unit;
}

/// The group size that wastes the least work on spare items, if each item holds
/// up to about `perItem` of the tile's `points` values.
int64_t FftTiler::chooseGroupSize(const FftTiling &tiling, int64_t points,
                                  int64_t perItem) const {
  auto work = [&](int64_t size) {
    int64_t total = 0;
    for (int64_t radix : tiling.radices)
      total += ceilDiv(points / radix, size) * radix * size;
    return total;
  };
  int64_t least = std::min(ceilDiv(points, perItem), limits.groupSize);
  int64_t most = std::min(2 * least - 1, limits.groupSize);
  return std::ranges::min(std::views::iota(least, most + 1), {}, work);
}

FftTiling FftTiler::tile(int64_t length, Interleaving interleaved) const {
  FftTiling tiling;
  std::vector<int64_t> &radices = tiling.radices;
  radices = radicesFor(length, largestRadix);
  int64_t perItem = ceilDiv(leastPerItem, radices.front()) * radices.front();

  int64_t &fftsPerGroup = tiling.fftsPerGroup;
  fftsPerGroup = std::max<int64_t>(groupSize * perItem / length, 1);
  if (interleaved.source || interleaved.sink)
    fftsPerGroup =
        std::bit_floor(uint64_t(std::max(fftsPerGroup, coalescedValues)));
  while (fftsPerGroup > 1 && !fits(length, fftsPerGroup, interleaved))
    fftsPerGroup /= 2;
  tiling.pitch = pitchFor(length, fftsPerGroup, interleaved);

  // Neighbouring items access `length / radix` consecutive values of a row. If
  // that is too few to coalesce, a stage of radix 1 does the accesses instead.
  auto isScattered = [&](bool isInterleaved, int64_t radix) {
    return !isInterleaved && radix > 1 && radix <= largestStagedRadix &&
           length / radix * valueBytes < scatteredBytes;
  };
  if (isScattered(interleaved.source, radices.front()))
    radices.insert(radices.begin(), 1);
  if (isScattered(interleaved.sink, radices.back()))
    radices.push_back(1);
  tiling.groupSize = chooseGroupSize(tiling, fftsPerGroup * length, perItem);
  return tiling;
}
