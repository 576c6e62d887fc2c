#include "kdsl/Runtime/Core/Internal/State.h"
#include "kdsl/Runtime/Support/Failure.h"

#include <cstring>

using namespace kdsl;
using namespace kdsl::rt;

static void requireSameSize(size_t from, size_t to) {
  if (from != to)
    refuse("cannot copy ", from, " bytes into ", to);
}

static void requireMemory(const Buffer &buffer) {
  if (buffer.isPlaceholder())
    refuse("a placeholder has no memory to read or write");
}

Device Buffer::device() const { return handleTo(state->device); }

bool Buffer::isPlaceholder() const {
  return state->kind == BufferState::Kind::Placeholder;
}

Buffer Buffer::slice(size_t offset, size_t size) const {
  if (offset > length || size > length - offset)
    refuse(size, " bytes at offset ", offset, " do not fit in a buffer of ",
           length);
  Buffer part = *this;
  part.start = size ? start + offset : 0;
  part.length = size;
  return part;
}

/// The stream's handle, once work on it may use `buffer`.
static StreamHandle beginUse(const Buffer &buffer,
                             const OptionalStream &stream) {
  requireMemory(buffer);
  Access::stateOf(buffer).useOn(stream);
  return deviceOf(buffer).resolve(stream).handle;
}

static StreamHandle beginWrite(const Buffer &buffer,
                               const OptionalStream &stream) {
  if (buffer.isReadOnly())
    refuse("cannot write to a read-only array");
  return beginUse(buffer, stream);
}

/// The checker's marks for `buffer`, or null.
static std::byte *marksOf(const Buffer &buffer) {
  const BufferState &state = Access::stateOf(buffer);
  return state.written && buffer.size()
             ? state.written.get() + (buffer.address() - state.block.address)
             : nullptr;
}

static void markWritten(const Buffer &buffer) {
  if (std::byte *marks = marksOf(buffer))
    std::memset(marks, 1, buffer.size());
}

void Buffer::readAsync(std::span<std::byte> to,
                       const OptionalStream &stream) const {
  StreamHandle handle = beginUse(*this, stream);
  requireSameSize(length, to.size());
  if (length)
    state->device.driver->read(to.data(), start, length, handle);
}

void Buffer::writeAsync(std::span<const std::byte> from,
                        const OptionalStream &stream) const {
  StreamHandle handle = beginWrite(*this, stream);
  requireSameSize(from.size(), length);
  markWritten(*this);
  if (length)
    state->device.driver->write(start, from.data(), length, handle);
}

void Buffer::read(std::span<std::byte> to, const OptionalStream &stream) const {
  readAsync(to, stream);
  if (length)
    state->device.waitFor(state->device.resolve(stream));
}

void Buffer::write(std::span<const std::byte> from,
                   const OptionalStream &stream) const {
  writeAsync(from, stream);
  if (length)
    state->device.waitFor(state->device.resolve(stream));
}

void Buffer::copyFrom(const Buffer &from, const OptionalStream &stream) const {
  requireMemory(*this);
  requireMemory(from);
  requireSameSize(from.length, length);
  if (&from.state->device != &state->device)
    refuse("cannot copy from ", from.state->device.info.id, " to ",
           state->device.info.id, "; go through the host");
  if (from.start < start + length && start < from.start + length)
    refuse("cannot copy between buffers that overlap");
  beginUse(from, stream);
  StreamHandle handle = beginWrite(*this, stream);
  if (marksOf(*this) && marksOf(from))
    std::memcpy(marksOf(*this), marksOf(from), length);
  else
    markWritten(*this);
  if (length)
    state->device.driver->copy(start, from.start, length, handle);
}

void Buffer::fill(uint8_t value, const OptionalStream &stream) const {
  StreamHandle handle = beginWrite(*this, stream);
  markWritten(*this);
  if (length)
    state->device.driver->fill(start, value, length, handle);
}
