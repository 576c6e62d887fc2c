// Random inputs, and judges of outputs. Both work on the device, so that large
// arrays never cross to the host, which computes any input from its index.

#ifndef KDSL_TOOLS_BENCH_DATA_H
#define KDSL_TOOLS_BENCH_DATA_H

#include "Job.h"
#include "Threads.h"

namespace kdsl::bench {

/// A kernel or a script, such as "saxpy.cl", as the build embeds it.
/// Empty if there is none.
std::string sourceOf(const std::string &file);

/// data.kdsl and torch_peers.py compute the same.
constexpr uint32_t randomBits(uint64_t seed, uint64_t index) {
  uint64_t bits = (index + (seed << 40)) * 0x9e3779b97f4a7c15;
  return (bits ^ bits >> 32) * 0xd6e8feb86659fd93 >> 32;
}

/// A float32 from -1 up to 1. With a mean of zero, sums stay so small that one
/// lost term shows.
constexpr double randomReal(uint64_t seed, uint64_t index) {
  return (int32_t(randomBits(seed, index)) >> 8) * 0x1p-23;
}

/// Sets element `i` in C order to `randomReal(seed, i)` if it is a float, and
/// otherwise to the low end of `randomBits(seed, i)`.
void randomize(const AnyArray &array, uint64_t seed);

inline AnyArray randomArray(const Device &device, const Type &element,
                            Shape shape, uint64_t seed) {
  AnyArray array = device.empty(element, shape);
  randomize(array, seed);
  return array;
}

template <typename T>
Array<T> randomArray(const Device &device, Shape shape, uint64_t seed) {
  return Array<T>(randomArray(device, typeOf<T>(), shape, seed));
}

/// Queues a kernel of one item that takes at least this long on a GPU.
void occupy(const Array<float> &sink, double milliseconds);

int64_t waveSizeOf(const Device &device);

constexpr int64_t groupsFor(int64_t items, int64_t groupSize) {
  return (items + groupSize - 1) / groupSize;
}

/// Queues a kernel of data.kdsl, whose items share `count` pieces of work.
void runHelper(const Device &device, std::string_view kernel, int64_t count,
               const std::vector<Argument> &arguments);

/// Calls a kernel of data.kdsl that flags faults in a last argument of its own.
bool findsNoFault(const Device &device, std::string_view kernel, int64_t count,
                  std::vector<Argument> arguments);

struct Tolerance {
  double absolute = 0, relative = 0;
};

/// `expect` is called once, when the first output is judged.
Judge matchesArray(const AnyArray &output, std::function<AnyArray()> expect,
                   Tolerance tolerance = {});

/// `expect` gives a vector.
Judge matches(const AnyArray &output, auto expect, Tolerance tolerance = {}) {
  return matchesArray(
      output, [=] { return output.device().upload(expect()); }, tolerance);
}

/// 1 or -1 at random.
constexpr double signOfRow(int64_t row) {
  return randomBits(0, row) >> 31 ? -1 : 1;
}

/// Freivalds' check of a linear map: the rows of the float32 matrix `output`,
/// each times `signOfRow`, add up to `expect()`. Every element counts, at the
/// price of a reference for one row.
Judge foldsTo(const AnyArray &output,
              std::function<std::vector<double>()> expect, double tolerance);

/// That sum for the random matrix of `seed`.
std::vector<double> foldOfRandom(uint64_t seed, int64_t rows, int64_t columns);

} // namespace kdsl::bench

#endif // KDSL_TOOLS_BENCH_DATA_H
