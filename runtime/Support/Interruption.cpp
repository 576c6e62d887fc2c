#include "Escape.h"

#include "kdsl/Runtime/Support/Failure.h"

#include <utility>

using namespace kdsl;
using namespace kdsl::rt;

static thread_local Interruption *latest = nullptr;
/// A signal handler reads it, and may not allocate to do so.
[[gnu::tls_model(
    "initial-exec")]] static thread_local std::atomic<const Escape *> opened =
    nullptr;

Interruption::Interruption() : outer(std::exchange(latest, this)) {}
Interruption::~Interruption() { latest = outer; }
Interruption *Interruption::current() { return latest; }

void Interruption::check() {
  if (latest && latest->isRequested())
    fail(Error::Kind::Interrupted, "the launch was interrupted");
}

void Interruption::request() noexcept {
  struct sigaction action = {};
  action.sa_handler = [](int) { Escape::takeIfRequested(); };
  action.sa_flags = SA_NODEFER | SA_RESTART;
  sigaction(escapeSignal, &action, nullptr);
  requested = true;
  pthread_kill(thread, escapeSignal);
}

void Escape::open() const {
  if (!interruption)
    return;
  opened.store(this, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  takeIfRequested();
}

void Escape::close() {
  opened.store(nullptr, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

void Escape::takeIfRequested() {
  const Escape *escape = opened.load(std::memory_order_relaxed);
  if (!escape || !escape->interruption->isRequested())
    return;
  close();
  std::longjmp(escape->exit, 1); // NOLINT(modernize-avoid-setjmp-longjmp)
}

Escape::Shield::Shield() : held(opened.load(std::memory_order_relaxed)) {
  close();
}

Escape::Shield::~Shield() {
  if (held)
    held->open();
}
