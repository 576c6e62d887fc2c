// The order of work on a device, and its timing.

#ifndef KDSL_RUNTIME_CORE_STREAM_H
#define KDSL_RUNTIME_CORE_STREAM_H

#include "kdsl/Runtime/Support/Export.h"

#include <memory>

namespace kdsl {

class Device;
namespace rt {
struct Access;
struct EventState;
struct StreamState;
} // namespace rt

/// A point in a stream's work.
class KDSL_API Event {
public:
  /// Blocks until the stream has reached this point.
  void wait() const;
  /// Whether it has, without blocking. If so, throws what `wait` would.
  bool query() const;
  /// Waits for both events, and gives the device's time between them.
  double millisecondsSince(const Event &start) const;

private:
  friend rt::Access;
  explicit Event(std::shared_ptr<rt::EventState> state)
      : state(std::move(state)) {}

  std::shared_ptr<rt::EventState> state;
};

/// A queue of work, which runs in order. Different streams may overlap, but
/// work on a device's default stream overlaps with that of no other.
class KDSL_API Stream {
public:
  /// The default stream of `device`.
  Stream(const Device &device);

  Device device() const;
  /// Blocks until all work so far is done, and throws if any of it failed.
  void wait() const;
  /// The point after all work so far.
  Event record() const;
  /// Holds back later work until `event` has happened, without blocking.
  void after(const Event &event) const;

  /// Whether it is the host's own stream, which the host may destroy while this
  /// handle lives.
  bool isWrapped() const;
  bool operator==(const Stream &) const = default;

private:
  friend rt::Access;
  explicit Stream(std::shared_ptr<rt::StreamState> state)
      : state(std::move(state)) {}

  std::shared_ptr<rt::StreamState> state;
};

} // namespace kdsl

#endif // KDSL_RUNTIME_CORE_STREAM_H
