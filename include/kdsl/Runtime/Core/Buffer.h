#ifndef KDSL_RUNTIME_CORE_BUFFER_H
#define KDSL_RUNTIME_CORE_BUFFER_H

#include "kdsl/Runtime/Core/Stream.h"
#include "kdsl/Runtime/Drivers/Driver.h"

#include <optional>

namespace kdsl {

namespace rt {
class BufferState;
} // namespace rt

/// Where work is queued. Left out, it is the device's default stream.
using OptionalStream = std::optional<Stream>;

/// Bytes in a device's memory. They are given back with the last buffer or
/// array over them, which does not wait for the work that still uses them.
class KDSL_API Buffer {
public:
  Device device() const;
  /// 0 if the buffer is empty.
  DeviceAddress address() const { return start; }
  size_t size() const { return length; }
  /// The same memory, from `offset` on.
  Buffer slice(size_t offset, size_t size) const;
  /// Whether both are parts of one allocation, or of one placeholder.
  bool hasSameOrigin(const Buffer &other) const { return state == other.state; }
  /// Whether this is a part of what Device::placeholder gave.
  bool isPlaceholder() const;
  /// The same memory, which nothing may write through the result or its slices.
  Buffer readOnly() const {
    Buffer view = *this;
    view.isLocked = true;
    return view;
  }
  bool isReadOnly() const { return isLocked; }

  /// These take as many bytes as the buffer has, and return when the host's
  /// memory is no longer needed.
  void read(std::span<std::byte> to, const OptionalStream &stream = {}) const;
  void write(std::span<const std::byte> from,
             const OptionalStream &stream = {}) const;
  /// These only queue the copy. The host's memory must stay until it is done.
  void readAsync(std::span<std::byte> to,
                 const OptionalStream &stream = {}) const;
  void writeAsync(std::span<const std::byte> from,
                  const OptionalStream &stream = {}) const;
  /// `from` is as large, on the same device, and does not overlap this buffer.
  void copyFrom(const Buffer &from, const OptionalStream &stream = {}) const;
  void fill(uint8_t value, const OptionalStream &stream = {}) const;

private:
  friend rt::Access;
  Buffer(std::shared_ptr<rt::BufferState> state, DeviceAddress start,
         size_t length)
      : state(std::move(state)), start(start), length(length) {}

  std::shared_ptr<rt::BufferState> state;
  DeviceAddress start;
  size_t length;
  bool isLocked = false;
};

} // namespace kdsl

#endif // KDSL_RUNTIME_CORE_BUFFER_H
