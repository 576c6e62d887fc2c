// What the public handles point to.

#ifndef KDSL_RUNTIME_CORE_INTERNAL_STATE_H
#define KDSL_RUNTIME_CORE_INTERNAL_STATE_H

#include "kdsl/Runtime/Core/Device.h"
#include "kdsl/Runtime/Core/Internal/AssertionTable.h"
#include "kdsl/Runtime/Core/Internal/Reporter.h"

namespace kdsl::rt {

struct StreamState {
  DeviceState &device;
  StreamHandle handle = nullptr;
  StreamId id = defaultStreamId;
  /// Whether it is the host's, which may destroy it at any time.
  bool isWrapped = false;
};

/// Everything made on a device holds a reference to this.
struct KDSL_API DeviceState : std::enable_shared_from_this<DeviceState> {
  explicit DeviceState(std::unique_ptr<Driver> driver)
      : driver(std::move(driver)), info(this->driver->info()) {}
  ~DeviceState() { reaper.stop(); }

  /// Refuses a stream of another device.
  const StreamState &resolve(const OptionalStream &stream) const;
  /// Blocks, and throws if any work has failed.
  void waitFor(const StreamState &stream);

  const std::unique_ptr<Driver> driver;
  const DeviceInfo &info;
  const bool isAsynchronous = driver->isAsynchronous();
  StreamState defaultStream{*this};
  Reporter reporter{*driver};
  AssertionTable assertions{*driver};
  Reaper reaper{*driver};
  MemoryPool pool{*driver, reaper};
  std::atomic<CheckOptions> checkOptions;
};

struct EventState {
  DeviceState &device;
  EventHandle handle;
};

/// Memory, and the streams that have used it. It goes back to the pool or to
/// its owner in their order.
class KDSL_API BufferState {
public:
  enum class Kind { Owned, Wrapped, Placeholder };

  BufferState(DeviceState &device, Kind kind)
      : device(device), kind(kind), keepAlive(device.shared_from_this()) {}
  ~BufferState();

  /// Comes before any work on `stream` that uses the memory. Holds that work
  /// back until the memory's last array is done with it.
  void useOn(const OptionalStream &stream);
  /// Comes before other code gets the address, and may use it on any stream.
  void expose();
  /// Promises that `stream` alone has used the memory, and will outlive it.
  void confineTo(const Stream &stream);

  DeviceState &device;
  const Kind kind;
  /// Of owned memory, unless it is empty.
  Block block;
  /// Of wrapped memory.
  std::shared_ptr<const void> owner;
  /// Under the checker, a byte for each of `block`: whether it was written.
  std::unique_ptr<std::byte, void (*)(void *)> written{nullptr, std::free};

private:
  void follow(const StreamState &stream);
  void giveBack();

  std::shared_ptr<DeviceState> keepAlive;
  /// A launch on the same stream as the last one takes no lock.
  std::atomic<StreamId> latest = noStream;
  std::mutex mutex;
  /// But for the default stream.
  std::vector<std::weak_ptr<StreamState>> streams;
  /// Whether there may be work on a stream that can no longer be asked.
  bool isUntracked = false;
};

/// Shares `state`. The last reference calls `release` on it, and only then lets
/// go of the device.
template <typename State>
std::shared_ptr<State> own(State state, void (*release)(const State &)) {
  struct Owner : State {
    std::shared_ptr<DeviceState> keepAlive;
    void (*release)(const State &);

    Owner(State state, void (*release)(const State &))
        : State(state), keepAlive(state.device.shared_from_this()),
          release(release) {}
    ~Owner() { release(*this); }
  };
  return std::make_shared<Owner>(state, release);
}

/// The library's way into and out of the handles.
struct Access {
  template <typename Handle>
  static auto &stateOf(const Handle &handle) {
    return *handle.state;
  }
  template <typename Handle>
  static auto &share(const Handle &handle) {
    return handle.state;
  }
  template <typename Handle, typename... Parts>
  static Handle make(Parts... parts) {
    return Handle(std::move(parts)...);
  }
};

inline Device handleTo(DeviceState &device) {
  return Access::make<Device>(device.shared_from_this());
}

inline DeviceState &deviceOf(const Buffer &buffer) {
  return Access::stateOf(buffer).device;
}

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_CORE_INTERNAL_STATE_H
