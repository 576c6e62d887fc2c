// Lets go of things that queued work may still use, without making anyone wait.

#ifndef KDSL_RUNTIME_CORE_INTERNAL_REAPER_H
#define KDSL_RUNTIME_CORE_INTERNAL_REAPER_H

#include "kdsl/Runtime/Drivers/Driver.h"

#include <functional>
#include <thread>

namespace kdsl::rt {

/// Waits for the whole device on a thread of its own, which starts when it is
/// first needed.
class KDSL_API Reaper {
public:
  explicit Reaper(Driver &driver);
  ~Reaper() { stop(); }

  /// Calls and destroys `release` once all work that is queued now has ended.
  /// It must not throw. `bytes` is how much memory it holds until then.
  void add(std::function<void()> release, size_t bytes = 0) noexcept;
  /// Returns when all that was added has been released.
  void drain() noexcept;
  size_t heldBytes() const;
  /// Drains, and ends the thread. From then on `add` waits by itself.
  void stop() noexcept;

private:
  /// The thread shares it, since a release may drop the device's last handle.
  struct Queue;
  std::shared_ptr<Queue> queue;
  std::thread thread;
};

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_CORE_INTERNAL_REAPER_H
