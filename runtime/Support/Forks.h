#ifndef KDSL_RUNTIME_SUPPORT_FORKS_H
#define KDSL_RUNTIME_SUPPORT_FORKS_H

#include <atomic>
#include <pthread.h>

namespace kdsl::rt {

/// Tells whether this process is a forked child of the one that made it, and
/// so has none of that one's threads, nor its GPUs.
class ForkWatch {
public:
  ForkWatch() {
    [[maybe_unused]] static int once =
        pthread_atfork(nullptr, nullptr, [] { ++forks; });
  }
  bool hasForked() const {
    return forks.load(std::memory_order_relaxed) != start;
  }

private:
  static inline std::atomic<unsigned> forks = 0;
  unsigned start = forks;
};

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_SUPPORT_FORKS_H
