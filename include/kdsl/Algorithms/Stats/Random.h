// Arrays of random numbers, from the generator of `kdsl.random`.

#ifndef KDSL_ALGORITHMS_STATS_RANDOM_H
#define KDSL_ALGORITHMS_STATS_RANDOM_H

#include "kdsl/Plan/PlanBuilder.h"
#include "kdsl/Plan/Transform.h"

namespace kdsl {

struct Distribution {
  enum class Kind { Uniform, Normal, Integers };

  /// From `low` up to but not including `high`.
  static Distribution uniform(double low = 0, double high = 1) {
    return {Kind::Uniform, {low, high}};
  }
  static Distribution integers(int64_t low, int64_t high) {
    return {Kind::Integers, {}, {low, high}};
  }
  static Distribution normal(double mean = 0, double deviation = 1) {
    return {Kind::Normal, {mean, deviation}};
  }

  Kind kind;
  std::pair<double, double> reals;
  std::pair<int64_t, int64_t> range = {};
};

/// Makes numbers of the type of the output's array. An element depends only on
/// its position in C order, and on `seed`: an integer, which may be a plan's
/// scalar.
KDSL_API void planFillRandom(PlanBuilder &builder, const Output &output,
                             const Distribution &distribution,
                             const Operand &seed);
KDSL_API void fillRandom(const Output &output, const Distribution &distribution,
                         uint64_t seed, const OptionalStream &stream = {});

} // namespace kdsl

#endif // KDSL_ALGORITHMS_STATS_RANDOM_H
