// Tables of roots of unity, worked out on the host in extended precision.

#ifndef KDSL_ALGORITHMS_FFT_ROOTS_H
#define KDSL_ALGORITHMS_FFT_ROOTS_H

#include "kdsl/Runtime/Core/Device.h"

#include <functional>

namespace kdsl::planning {

using Root = std::complex<long double>;

/// `exp(-2 pi i power / order)`.
Root rootOfUnity(int64_t power, int64_t order);

/// The same, far quicker where many are needed: as products of two known ones.
class Roots {
public:
  explicit Roots(int64_t order);
  Root operator[](int64_t power) const {
    return fine[power % fine.size()] * coarse[power / fine.size()];
  }

private:
  std::vector<Root> fine, coarse;
};

/// A vector of `count` entries, rounded to the complex type `type`.
AnyArray tabulate(const Device &device, const Type &type, int64_t count,
                  const std::function<Root(int64_t)> &entry);

/// The first `count` powers of `rootOfUnity(step, order)`.
AnyArray tabulatePowers(const Device &device, const Type &type, int64_t count,
                        int64_t step, int64_t order);

/// The table of `look_up_root` in twiddles.kdsl, for the roots of `order`.
AnyArray tabulateTwoLevels(const Device &device, const Type &type,
                           int64_t order);
/// How many entries its first level has: a power of two.
int64_t twoLevelBase(int64_t order);

} // namespace kdsl::planning

#endif // KDSL_ALGORITHMS_FFT_ROOTS_H
