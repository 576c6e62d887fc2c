#ifndef KDSL_TUNER_STRATEGY_H
#define KDSL_TUNER_STRATEGY_H

#include "kdsl/Tuner/Tuner.h"

#include <random>
#include <set>

namespace kdsl::tuner {

/// Decides what to try next. It gives the same proposals for the same results.
///
/// Where the budget allows every combination, it proposes them all. Otherwise
/// it varies one constant of the best so far at a time, and once that gives
/// nothing new, two or more at random: a larger tile often pays only together
/// with a smaller group.
class Strategy {
public:
  /// Choices that were neither proposed nor excluded before, at most `budget`.
  /// `best` has a value for each of `tunables`. Empty if there are no more.
  std::vector<Choices> propose(const std::vector<Tunable> &tunables,
                               const Choices &best, size_t budget);
  void exclude(const Choices &choices) { known.insert(choices); }

private:
  void offer(const Choices &choices);
  void offerAll(std::span<const Tunable> tunables, Choices choices);
  void offerLine(const Tunable &tunable, Choices choices);
  void offerJumps(const std::vector<Tunable> &tunables, const Choices &best);

  std::set<Choices> known;
  std::vector<Choices> offered;
  size_t nextLine = 0;
  std::minstd_rand random; // NOLINT(bugprone-random-generator-seed)
};

} // namespace kdsl::tuner

#endif // KDSL_TUNER_STRATEGY_H
