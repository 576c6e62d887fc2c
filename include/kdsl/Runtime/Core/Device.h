#ifndef KDSL_RUNTIME_CORE_DEVICE_H
#define KDSL_RUNTIME_CORE_DEVICE_H

#include "kdsl/Runtime/ABI/Check.h"
#include "kdsl/Runtime/ABI/Report.h"
#include "kdsl/Runtime/Core/Array.h"
#include "kdsl/Runtime/Support/Version.h"

#include <algorithm>
#include <ranges>

namespace kdsl {

namespace rt {
struct DeviceState;
} // namespace rt

struct DeviceList {
  struct Absence {
    /// "hip" or "cuda", or one device that kdsl cannot use: "hip:0".
    std::string kind;
    std::string reason;
  };
  /// The first is what "auto" opens.
  std::vector<DeviceInfo> present;
  std::vector<Absence> absent;
};

/// A GPU, the host's processor or the emulator.
class KDSL_API Device {
public:
  /// `name` is "auto" (HIP, else CUDA, else the CPU), "hip[:N]", "cuda[:N]",
  /// "cpu" or "emu[:gfx942]". Opening a device again gives the same one.
  /// Without a number, a GPU that kdsl cannot compile for is passed over.
  ///
  /// "cpu:check" is the CPU with the checker: a launch there throws
  /// Error::Kind::Check if it races, strays out of bounds or the like.
  static Device open(std::string_view name = "auto");
  static DeviceList list();

  const DeviceInfo &info() const;
  Stream createStream() const;
  /// Blocks until the work of all streams is done, and throws if any failed.
  void wait() const;
  /// Says where `print` goes from now on. A launch of a kernel that prints
  /// returns when the kernel has ended.
  void setPrintOptions(PrintOptions options) const;

  /// For later launches, if this is "cpu:check".
  void setCheckOptions(CheckOptions options) const;

  /// A GPU keeps dropped memory for later arrays, by default up to a sixteenth
  /// of all it has. What is over a new limit is free when this returns.
  void setPoolLimit(size_t bytes) const;
  size_t pooledBytes() const;

  /// The contents are undefined. Any stream may use them, but `stream` will not
  /// have to wait for another that has used the memory before.
  Buffer allocate(size_t bytes, const OptionalStream &stream = {}) const;
  /// Memory of the host for `readAsync` and `writeAsync`, with undefined
  /// contents.
  template <HostElement T>
  Pinned<T> pinned(size_t count) const {
    return {std::static_pointer_cast<T[]>(
                allocatePinned(AnyArray::bytesFor(typeOf<T>(), count))),
            count};
  }
  /// It is freed once the device's work is done, which nobody waits for.
  std::shared_ptr<void> allocatePinned(size_t bytes) const;
  /// A buffer with no memory behind it, whose addresses start at 0. Arrays over
  /// it can be viewed and compiled for, but not read, written or launched.
  Buffer placeholder(size_t bytes) const;
  AnyArray empty(const Type &element, Shape shape,
                 Layout layout = Layout::C) const;
  template <HostElement T>
  Array<T> empty(Shape shape, Layout layout = Layout::C) const {
    return Array<T>(empty(typeOf<T>(), shape, layout));
  }

  AnyArray zeros(const Type &element, Shape shape,
                 Layout layout = Layout::C) const;
  template <HostElement T>
  Array<T> zeros(Shape shape, Layout layout = Layout::C) const {
    return Array<T>(zeros(typeOf<T>(), shape, layout));
  }

  /// A copy of `values`, with one axis.
  template <std::ranges::sized_range Range,
            HostElement T = std::ranges::range_value_t<Range>>
  Array<T> upload(const Range &values) const {
    size_t count = std::ranges::size(values);
    Array<T> array = empty<T>(count);
    if constexpr (std::ranges::contiguous_range<Range>) {
      array.write({std::ranges::data(values), count});
    } else {
      auto copy = std::make_unique<T[]>(count);
      std::ranges::copy(values, copy.get());
      array.write({copy.get(), count});
    }
    return array;
  }
  template <HostElement T>
  Array<T> upload(std::initializer_list<T> values) const {
    return upload(std::span(values));
  }

  bool operator==(const Device &) const = default;

private:
  friend rt::Access;
  explicit Device(std::shared_ptr<rt::DeviceState> state)
      : state(std::move(state)) {}

  std::shared_ptr<rt::DeviceState> state;
};

} // namespace kdsl

#endif // KDSL_RUNTIME_CORE_DEVICE_H
