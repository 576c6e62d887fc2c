// Copies between the host and arrays of any strides. Drivers copy runs of bytes
// only, so the rest is gathered or scattered here.

#include "kdsl/Runtime/Core/Device.h"
#include "kdsl/Runtime/Core/HostArray.h"
#include "kdsl/Runtime/Support/Failure.h"

#include <cstring>

using namespace kdsl;
using namespace kdsl::rt;

namespace {
/// The elements of an array that has some, as equally long runs of bytes.
class Runs {
public:
  explicit Runs(const AnyArray &array)
      : array(array), elementSize(array.element().size()),
        outerRank(array.rank()), length(elementSize) {
    for (; outerRank; --outerRank) {
      int64_t extent = array.shape()[outerRank - 1];
      if (extent > 1 && stride(outerRank - 1) != length)
        break;
      length *= extent;
    }
    for (unsigned axis = 0; axis < outerRank; ++axis) {
      count *= array.shape()[axis];
      (stride(axis) < 0 ? below : above) +=
          std::abs(stride(axis)) * (array.shape()[axis] - 1);
    }
  }

  /// The memory from the lowest run to the highest.
  Buffer hull() const {
    size_t first = array.address() - array.buffer().address();
    return array.buffer().slice(first - below, below + above + length);
  }

  /// Calls `visit` with each run's offsets in the hull and in the host's copy.
  template <typename Visit>
  void forEach(Visit visit) const {
    for (int64_t run = 0; run < count; ++run) {
      int64_t offset = below, rest = run;
      for (unsigned axis = outerRank; axis--; rest /= array.shape()[axis])
        offset += rest % array.shape()[axis] * stride(axis);
      visit(offset, run * length);
    }
  }

  /// The mean size of what lies between two runs.
  int64_t gap() const { return (below + above + length) / count - length; }
  int64_t runCount() const { return count; }
  int64_t runLength() const { return length; }

private:
  int64_t stride(unsigned axis) const {
    return array.shape()[axis] > 1 ? array.strides()[axis] * elementSize : 0;
  }

  const AnyArray &array;
  int64_t elementSize;
  unsigned outerRank;
  int64_t length, count = 1, below = 0, above = 0;
};
} // namespace

/// About what a driver moves in the time that one more call would take.
static constexpr int64_t bytesPerCall = 16 << 10;

static void requireSize(const Type &element, Shape shape, size_t hostBytes) {
  size_t bytes = AnyArray::bytesFor(element, shape);
  if (hostBytes != bytes)
    refuse("an array of ", element.str(), " with shape ", shape.str(),
           " takes ", bytes, " bytes, but the host's has ", hostBytes);
}

void AnyArray::readBytes(std::span<std::byte> to,
                         const OptionalStream &stream) const {
  requireSize(element(), shape(), to.size());
  if (to.empty())
    return;
  Runs runs(*this);
  Buffer hull = runs.hull();
  size_t length = runs.runLength();
  if (runs.runCount() == 1 || runs.gap() > bytesPerCall)
    return runs.forEach([&](size_t device, size_t host) {
      hull.slice(device, length).read(to.subspan(host, length), stream);
    });
  std::vector<std::byte> staged(hull.size());
  hull.read(staged, stream);
  runs.forEach([&](size_t device, size_t host) {
    std::memcpy(&to[host], &staged[device], length);
  });
}

void AnyArray::writeBytes(std::span<const std::byte> from,
                          const OptionalStream &stream) const {
  requireSize(element(), shape(), from.size());
  if (from.empty())
    return;
  Runs runs(*this);
  Buffer hull = runs.hull();
  size_t length = runs.runLength();
  // What lies between the runs may be in use by another stream.
  if (runs.runCount() == 1 || hull.size() > from.size())
    return runs.forEach([&](size_t device, size_t host) {
      hull.slice(device, length).write(from.subspan(host, length), stream);
    });
  // An array that overlaps itself may still leave gaps.
  std::vector<std::byte> staged(hull.size());
  hull.read(staged, stream);
  runs.forEach([&](size_t device, size_t host) {
    std::memcpy(&staged[device], &from[host], length);
  });
  hull.write(staged, stream);
}

/// Calls `copy` with each run of `array`, and its part of `host`.
static void forEachRun(const AnyArray &array, auto host, const auto &copy) {
  requireSize(array.element(), array.shape(), host.size());
  if (host.empty())
    return;
  Runs runs(array);
  Buffer hull = runs.hull();
  size_t length = runs.runLength();
  runs.forEach([&](size_t device, size_t place) {
    copy(hull.slice(device, length), host.subspan(place, length));
  });
}

void AnyArray::readBytesAsync(std::span<std::byte> to,
                              const OptionalStream &stream) const {
  forEachRun(*this, to, [&](const Buffer &run, auto part) {
    run.readAsync(part, stream);
  });
}

void AnyArray::writeBytesAsync(std::span<const std::byte> from,
                               const OptionalStream &stream) const {
  forEachRun(*this, from, [&](const Buffer &run, auto part) {
    run.writeAsync(part, stream);
  });
}

void HostArray::validate() const { requireSize(element, shape, bytes.size()); }

HostArray HostArray::download(const AnyArray &array) {
  bool fortran = array.layout() == Layout::Fortran;
  HostArray host{array.element(), array.shape(),
                 fortran ? Layout::Fortran : Layout::C};
  host.bytes.resize(AnyArray::bytesFor(host.element, host.shape));
  (fortran ? array.transpose() : array).readBytes(host.bytes);
  return host;
}

AnyArray HostArray::upload(const Device &device,
                           std::optional<Layout> target) const {
  AnyArray array = device.empty(element, shape, target.value_or(layout));
  (layout == Layout::Fortran ? array.transpose() : array).writeBytes(bytes);
  return array;
}
