#include "Roots.h"

#include <bit>
#include <numbers>

using namespace kdsl;
using namespace kdsl::planning;

Root planning::rootOfUnity(int64_t power, int64_t order) {
  return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * power / order);
}

Roots::Roots(int64_t order) {
  int64_t base = twoLevelBase(order);
  for (int64_t power = 0; power < base; ++power)
    fine.push_back(rootOfUnity(power, order));
  for (int64_t power = 0; power < order; power += base)
    coarse.push_back(rootOfUnity(power, order));
}

template <typename Part>
static AnyArray upload(const Device &device, int64_t count,
                       const std::function<Root(int64_t)> &entry) {
  // The device is asked first, since it refuses a huge table quickly.
  auto table = device.empty<std::complex<Part>>(count);
  std::vector<std::complex<Part>> entries(count);
  for (int64_t i = 0; i < count; ++i)
    entries[i] = entry(i);
  table.write(entries);
  return table;
}

AnyArray planning::tabulate(const Device &device, const Type &type,
                            int64_t count,
                            const std::function<Root(int64_t)> &entry) {
  return type == ScalarKind::Complex64 ? upload<float>(device, count, entry)
                                       : upload<double>(device, count, entry);
}

AnyArray planning::tabulatePowers(const Device &device, const Type &type,
                                  int64_t count, int64_t step, int64_t order) {
  return tabulate(device, type, count,
                  [&](int64_t i) { return rootOfUnity(i * step, order); });
}

int64_t planning::twoLevelBase(int64_t order) {
  return 1LL << std::bit_width(uint64_t(order)) / 2;
}

AnyArray planning::tabulateTwoLevels(const Device &device, const Type &type,
                                     int64_t order) {
  int64_t base = twoLevelBase(order);
  return tabulate(device, type, base + (order + base - 1) / base,
                  [&](int64_t i) {
                    return rootOfUnity(i < base ? i : (i - base) * base, order);
                  });
}
