#include "kdsl/Algorithms/Stats/Random.h"

#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Map.h"

#include <cmath>

using namespace kdsl;
using namespace kdsl::planning;
using Kind = Distribution::Kind;

static void checkIntegers(const Type &type, int64_t low, int64_t high) {
  if (!type.isScalar() || !isInteger(type.scalar()))
    rt::refuse("random integers cannot fill an array of ", type.str());
  if (low >= high)
    rt::refuse("there are no integers from ", low, " up to ", high);
  bool hasSign = isSigned(type.scalar());
  int64_t greatest = type.size() == 8
                         ? INT64_MAX
                         : (int64_t(1) << (8 * type.size() - hasSign)) - 1;
  if (low < (hasSign ? -greatest - 1 : 0) || high - 1 > greatest)
    rt::refuse("the integers from ", low, " up to ", high, " do not fit in ",
               type.str());
}

static void checkReals(const Type &type, const Distribution &distribution) {
  if (!type.isScalar() || !isFloat(type.scalar()))
    rt::refuse("random floats cannot fill an array of ", type.str());
  auto [first, second] = distribution.reals;
  if (!std::isfinite(second - first) ||
      second < (distribution.kind == Kind::Uniform ? first : 0))
    rt::refuse("a distribution needs finite numbers, with high at least low, "
               "or a deviation of at least 0");
  // Each conversion refuses a number that is out of range.
  for (double number : {first, second})
    Operand(number).convertTo(type);
  if (type.size() < 8)
    Operand(second - first).convertTo(ScalarKind::Float32);
}

void kdsl::planFillRandom(PlanBuilder &builder, const Output &output,
                          const Distribution &distribution,
                          const Operand &seed) {
  const Type &type = output.arrays().front().element();
  auto [kind, reals, range] = distribution;
  bool isWhole = kind == Kind::Integers;
  isWhole ? checkIntegers(type, range.first, range.second)
          : checkReals(type, distribution);
  if (!seed.type().isScalar() || !isInteger(seed.type().scalar()))
    rt::refuse("a seed must be an integer, not ", seed.type().str());
  requireNoOverlap(builder, "a random fill", {}, output);
  Accessor sink = output.writer(sequenceOf(output), type);
  int64_t count = output.shape().elements(), perDraw = isWhole            ? 1
                                                       : type.size() == 8 ? 2
                                                                          : 4;
  Symbol draw = Symbol::library("stats.sampling", isWhole ? "integers"
                                                  : kind == Kind::Uniform
                                                      ? "uniform"
                                                      : "normal")(type);
  addLoop(
      builder,
      Symbol::library("stats.sampling", "make_fill_random")(draw, sink.function,
                                                            perDraw),
      ceilDiv(count, perDraw),
      {sink.argument, count, seed, isWhole ? Operand(range) : Operand(reals)});
}

namespace kdsl {
static void addFields(Call &call, Distribution &distribution) {
  auto &[kind, reals, range] = distribution;
  call.addAll(kind, reals.first, reals.second, range.first, range.second);
}
} // namespace kdsl

void kdsl::fillRandom(const Output &output, const Distribution &distribution,
                      uint64_t seed, const OptionalStream &stream) {
  call(
      stream, [](auto &...each) { planFillRandom(each...); }, output,
      distribution, Operand(seed));
}
