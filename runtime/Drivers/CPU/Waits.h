// The threads of one launch, as they wait for each other.

#ifndef KDSL_RUNTIME_DRIVERS_CPU_WAITS_H
#define KDSL_RUNTIME_DRIVERS_CPU_WAITS_H

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

namespace kdsl::rt {

/// Finds a deadlock: every thread goes round a loop that changes nothing, and
/// has looked again since anything last changed.
class Waits {
public:
  /// Lives while a thread runs groups.
  class Member {
  public:
    explicit Member(Waits &waits);
    ~Member();

    /// Lets other threads run. False if none of them can end this wait.
    bool idle(bool isNew);

  private:
    void takeTurn(std::unique_lock<std::mutex> &lock);
    void endTurn();

    Waits &waits;
    uint64_t epoch = 0;
    unsigned looks = 0;
    std::condition_variable turn;
  };

  /// Up to `threads` may join while `hasWork`. With `takesTurns`, only one of
  /// them runs at a time.
  Waits(unsigned threads, bool takesTurns, std::function<bool()> hasWork)
      : threads(threads), takesTurns(takesTurns), hasWork(std::move(hasWork)) {}

private:
  void noteChange() {
    ++epoch;
    stuck = 0;
  }

  const unsigned threads;
  const bool takesTurns;
  const std::function<bool()> hasWork;

  std::mutex mutex;
  /// Counts the times at which memory may have changed.
  uint64_t epoch = 0;
  unsigned running = 0, stuck = 0;
  /// Those who wait for their turn, after the one who has it.
  std::deque<std::condition_variable *> line;
};

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_DRIVERS_CPU_WAITS_H
