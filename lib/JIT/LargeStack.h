#ifndef KDSL_JIT_LARGESTACK_H
#define KDSL_JIT_LARGESTACK_H

#include <future>

namespace kdsl::jit {

void runOnLargeStack(void *(*function)(void *), void *argument);
/// Throws the current exception again: as an Error, if it says that the host
/// has run out of memory or threads, or that LLVM has given up.
[[noreturn]] void rethrowAsError();

/// Calls `work` with as much stack as the deepest source needs, which is more
/// than a caller's thread has. Returns or throws what `work` does.
template <typename Work>
auto onLargeStack(Work work) try {
  using Task = std::packaged_task<decltype(work())()>;
  Task task(std::move(work));
  runOnLargeStack(
      [](void *task) -> void * {
        (*static_cast<Task *>(task))();
        return nullptr;
      },
      &task);
  return task.get_future().get();
} catch (...) {
  rethrowAsError();
}

} // namespace kdsl::jit

#endif // KDSL_JIT_LARGESTACK_H
