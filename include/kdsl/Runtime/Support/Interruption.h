// Ends a launch on the CPU or the emulator early, as Ctrl-C should.

#ifndef KDSL_RUNTIME_SUPPORT_INTERRUPTION_H
#define KDSL_RUNTIME_SUPPORT_INTERRUPTION_H

#include "kdsl/Runtime/Support/Export.h"

#include <atomic>
#include <pthread.h>

namespace kdsl {

/// While one lives, `request` can end the launches of the thread that made it.
/// They throw Error::Kind::Interrupted, with their arrays partly written.
class KDSL_API Interruption {
public:
  Interruption();
  Interruption(const Interruption &) = delete;
  ~Interruption();

  /// Any thread may call this, and so may a signal handler. It takes over the
  /// signal SIGURG, with which it stops the threads.
  void request() noexcept;
  bool isRequested() const { return requested.load(std::memory_order_relaxed); }

  /// This thread's latest, or null.
  static Interruption *current();
  /// Throws if that has been requested.
  static void check();

private:
  std::atomic<bool> requested = false;
  pthread_t thread = pthread_self();
  Interruption *outer;
};

} // namespace kdsl

#endif // KDSL_RUNTIME_SUPPORT_INTERRUPTION_H
