// Strided arrays in a device's memory: what kernels take as arguments.

#ifndef KDSL_RUNTIME_CORE_ARRAY_H
#define KDSL_RUNTIME_CORE_ARRAY_H

#include "kdsl/Runtime/ABI/HostTypes.h"
#include "kdsl/Runtime/ABI/Shape.h"
#include "kdsl/Runtime/Core/Buffer.h"

namespace kdsl {

/// Python's `start:stop:step`. `{.step = -1}` reverses an axis.
struct Slice {
  std::optional<int64_t> start = std::nullopt, stop = std::nullopt;
  int64_t step = 1;
};

template <HostElement T>
class Array;
class Operand;

/// A span of the host's memory that Device::pinned gave. Copies share it.
template <HostElement T>
class Pinned : public std::span<T> {
public:
  Pinned(std::shared_ptr<T[]> memory, size_t count)
      : std::span<T>(memory.get(), count), memory(std::move(memory)) {}

private:
  std::shared_ptr<T[]> memory;
};

/// An array whose element type is known at run time. As in NumPy, views share
/// its memory, and negative axes and indices count from the end.
class KDSL_API AnyArray {
public:
  /// A contiguous array at the start of `buffer`.
  AnyArray(Buffer buffer, Type element, Shape shape, Layout layout = Layout::C);
  /// Any array within `buffer`. The strides, and the offset of the element
  /// whose indices are all 0, count elements.
  AnyArray(Buffer buffer, Type element, Shape shape, Shape strides,
           int64_t offset);

  /// How large a buffer a contiguous array takes. Refuses overflow.
  static size_t bytesFor(const Type &element, Shape shape);

  Device device() const;
  const Buffer &buffer() const { return storage; }
  /// Of the element whose indices are all 0.
  DeviceAddress address() const { return first; }
  /// The place of address() in the buffer, in elements.
  int64_t offset() const;
  const Type &element() const { return elementType; }
  unsigned rank() const { return extents.rank(); }
  const Shape &shape() const { return extents; }
  /// In elements.
  const Shape &strides() const { return steps; }
  int64_t size() const { return count; }

  /// Whether a parameter of this layout can take the array.
  bool hasLayout(Layout layout) const {
    return layout == Layout::Strided || (layout == Layout::C ? isC : isFortran);
  }
  /// C if the array has that layout, else Fortran, else Strided.
  Layout layout() const {
    return isC ? Layout::C : isFortran ? Layout::Fortran : Layout::Strided;
  }
  Type type() const { return Type::array(element(), rank(), layout()); }

  /// Of a C-contiguous array. One extent may be -1, for what is left.
  AnyArray reshape(Shape shape) const;
  AnyArray slice(int axis, Slice range) const;
  /// Fixes one index, and so drops that axis.
  AnyArray select(int axis, int64_t index) const;
  /// Reverses the order of the axes.
  AnyArray transpose() const;
  /// Axis `i` of the result is axis `order[i]`.
  AnyArray transpose(Shape order) const;
  /// Repeats the array along new first axes, and along those of extent 1.
  AnyArray broadcastTo(Shape shape) const;
  /// One field of each record: "mass", or "velocity.x". A field that is a small
  /// array adds axes. The record's size must be a multiple of the field's.
  AnyArray field(std::string_view name) const;
  /// A view that nothing may write through. A launch of a kernel that could is
  /// refused.
  AnyArray readOnly() const {
    AnyArray view = *this;
    view.storage = storage.readOnly();
    return view;
  }
  bool isReadOnly() const { return storage.isReadOnly(); }
  /// The same array with its element type, which must be T's, known statically.
  template <HostElement T>
  Array<T> as() const {
    return Array<T>(*this);
  }

  /// The host's bytes hold the elements in C order, whatever the strides.
  void readBytes(std::span<std::byte> to,
                 const OptionalStream &stream = {}) const;
  void writeBytes(std::span<const std::byte> from,
                  const OptionalStream &stream = {}) const;
  /// These only queue a copy for each contiguous run. The host's memory must
  /// stay until they are done, and they block unless it is pinned.
  void readBytesAsync(std::span<std::byte> to,
                      const OptionalStream &stream = {}) const;
  void writeBytesAsync(std::span<const std::byte> from,
                       const OptionalStream &stream = {}) const;

  // These three may compile a kernel, so they are in libkdsl and not in the
  // runtime alone. They only queue work.

  /// A new C-contiguous array with the same elements.
  AnyArray copy(const OptionalStream &stream = {}) const;
  /// NumPy's `a[...] = from`, for the same element type. The two may overlap.
  void copyFrom(const AnyArray &from, const OptionalStream &stream = {}) const;
  /// `value` converts as a kernel's argument does.
  void fill(const Operand &value, const OptionalStream &stream = {}) const;

protected:
  /// Refuses an array that has more elements than one, or none.
  void requireOneElement() const;
  void requireElement(const Type &expected) const;

private:
  Buffer storage;
  Type elementType;
  Shape extents, steps;
  DeviceAddress first;
  int64_t count;
  bool isC, isFortran;
};

template <HostElement T>
class Array : public AnyArray {
public:
  explicit Array(AnyArray array) : AnyArray(std::move(array)) {
    requireElement(typeOf<T>());
  }

  Array reshape(Shape shape) const { return Array(AnyArray::reshape(shape)); }
  Array slice(int axis, Slice range) const {
    return Array(AnyArray::slice(axis, range));
  }
  Array select(int axis, int64_t index) const {
    return Array(AnyArray::select(axis, index));
  }
  Array transpose() const { return Array(AnyArray::transpose()); }
  Array transpose(Shape order) const {
    return Array(AnyArray::transpose(order));
  }

  Array readOnly() const { return Array(AnyArray::readOnly()); }

  void read(std::span<T> to, const OptionalStream &stream = {}) const {
    readBytes(std::as_writable_bytes(to), stream);
  }
  void write(std::span<const T> from, const OptionalStream &stream = {}) const {
    writeBytes(std::as_bytes(from), stream);
  }

  void readAsync(const Pinned<T> &to, const OptionalStream &stream = {}) const {
    readBytesAsync(std::as_writable_bytes(std::span<T>(to)), stream);
  }
  void writeAsync(const Pinned<T> &from,
                  const OptionalStream &stream = {}) const {
    writeBytesAsync(std::as_bytes(std::span<T>(from)), stream);
  }

  Array copy(const OptionalStream &stream = {}) const {
    return Array(AnyArray::copy(stream));
  }
  void fill(const T &value, const OptionalStream &stream = {}) const {
    AnyArray::fill(value, stream);
  }

  /// The only element, once earlier work on the stream is done.
  T item(const OptionalStream &stream = {}) const {
    requireOneElement();
    T value;
    read({&value, 1}, stream);
    return value;
  }

  /// The elements in C order, once earlier work on the stream is done.
  std::vector<T> download(const OptionalStream &stream = {}) const {
    // std::vector<bool> has no bytes to read into.
    using Stored = std::conditional_t<std::same_as<T, bool>, uint8_t, T>;
    std::vector<Stored> host(size());
    readBytes(std::as_writable_bytes(std::span(host)), stream);
    if constexpr (std::same_as<T, bool>)
      return {host.begin(), host.end()};
    else
      return host;
  }
};

} // namespace kdsl

#endif // KDSL_RUNTIME_CORE_ARRAY_H
