// Seeded choices, and numbers that lie where arithmetic goes wrong.

#ifndef KDSL_TEST_RANDOM_DENSE_DICE_H
#define KDSL_TEST_RANDOM_DENSE_DICE_H

#include "../Arithmetic.h"

#include <random>

namespace fuzz::dense {

class Dice {
public:
  explicit Dice(uint64_t seed) : engine(seed) {}

  int below(int limit) { return int((engine() >> 32) * limit >> 32); }
  bool chance(int percent) { return below(100) < percent; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(int(choices.size()))];
  }
  template <typename T>
  T pick(const std::vector<T> &choices) {
    return choices[below(int(choices.size()))];
  }

  /// A value for an input.
  Number value(Type type);
  /// A value that is equal, opposite or next to `other`.
  Number relativeOf(Number other, Type type);
  /// A value such as programs spell out: small, a mask, or the end of a type.
  Number constantValue(Type type);

private:
  uint64_t integerBits(int width);
  uint64_t floatBits(Type type);
  uint64_t nudge(uint64_t bits) { return bits + below(3) - 1; }

  std::mt19937_64 engine;
};

} // namespace fuzz::dense

#endif // KDSL_TEST_RANDOM_DENSE_DICE_H
