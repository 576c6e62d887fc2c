// How a thread gets out of a kernel's code when its launch is interrupted.

#ifndef KDSL_RUNTIME_SUPPORT_ESCAPE_H
#define KDSL_RUNTIME_SUPPORT_ESCAPE_H

#include "kdsl/Runtime/Support/Interruption.h"

#include <csetjmp>
#include <csignal>

namespace kdsl::rt {

/// Makes a thread look at its Escape.
inline constexpr int escapeSignal = SIGURG;

/// While one lives, the thread may jump to `exit` at any instruction, once
/// `interruption` is requested. That may be null.
class Escape {
public:
  Escape(const Interruption *interruption, std::jmp_buf &exit)
      : interruption(interruption), exit(exit) {}
  Escape(const Escape &) = delete;
  ~Escape() { close(); }

  /// `exit` must be set by now.
  void open() const;
  static void close();
  /// Jumps, if the thread has an open escape whose interruption is requested.
  static void takeIfRequested();

  /// Holds the jump back until its end, for code that locks or allocates. It
  /// must be the first object of a function that a kernel calls.
  class Shield {
  public:
    Shield();
    Shield(const Shield &) = delete;
    ~Shield();

  private:
    const Escape *held;
  };

private:
  const Interruption *interruption;
  std::jmp_buf &exit;
};

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_SUPPORT_ESCAPE_H
