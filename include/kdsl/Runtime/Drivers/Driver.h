// The interface that each kind of device implements for the runtime.

#ifndef KDSL_RUNTIME_DRIVERS_DRIVER_H
#define KDSL_RUNTIME_DRIVERS_DRIVER_H

#include "kdsl/Runtime/Support/Error.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace kdsl {

struct DeviceInfo {
  /// What opens this device: "hip:0", "cuda:1", "cpu", "emu:gfx942".
  std::string id;
  /// For people: "AMD Instinct MI300X".
  std::string name;
  /// What to compile for: "gfx942", "sm_90", "cpu".
  std::string target;
  uint64_t memoryBytes = 0;
  unsigned computeUnits = 0;
  uint64_t sharedBytesPerGroup = 0;
  uint64_t maxItemsPerGroup = 0;
  std::array<uint64_t, 3> maxBlock = {}, maxGrid = {};
  /// The most that groups times items may be along one dimension.
  uint64_t maxItemsPerDimension = UINT64_MAX;
  /// The newest version of AMDGPU code objects that the driver loads.
  unsigned maxCodeObjectVersion = 5;
  /// Whether every launch runs under the checker.
  bool checks = false;
  /// For bug reports: "HIP 7.0.51831 (/opt/rocm/lib/libamdhip64.so.7)". Empty
  /// where kdsl runs the kernels itself.
  std::string driver = {};
};

/// An address in a device's memory.
using DeviceAddress = uint64_t;

namespace rt {

/// The driver's own handles. A null stream is the default stream.
using StreamHandle = struct OpaqueStream *;
using EventHandle = struct OpaqueEvent *;

struct LaunchRequest {
  /// Groups, and items per group. Never zero, and within the device's limits.
  std::array<uint32_t, 3> grid, block;
  /// The parameters of the kernel ABI in order, each at its natural alignment.
  std::span<const std::byte> arguments;
  StreamHandle stream = nullptr;
  /// For each group, beyond what the kernel's code asks for.
  uint32_t sharedBytes = 0;
  /// Whether all groups must run at the same time.
  bool isCooperative = false;
  /// Where in `arguments` each parameter starts, if the launch is cooperative.
  std::span<const uint16_t> offsets = {};
};

/// A kernel loaded on a device. It must not outlive its driver.
class KDSL_API LoadedKernel {
public:
  virtual ~LoadedKernel() = default;
  virtual void launch(const LaunchRequest &request) = 0;
  /// How many groups of the request's size a cooperative launch may have.
  virtual uint64_t maxResidentGroups(const LaunchRequest &) { return 1; }
};

/// Steps in a row that one call queues: a HIP or CUDA graph. It must outlive
/// its launches, and not its kernels. One thread at a time may call.
class KDSL_API Graph {
public:
  virtual ~Graph() = default;
  virtual void addLaunch(LoadedKernel &kernel,
                         const LaunchRequest &request) = 0;
  virtual void addClear(DeviceAddress address, size_t bytes) = 0;
  /// No step may be added after this.
  virtual void launch(StreamHandle stream) = 0;
  /// Changes a step for later launches, after the first. See GraphSupport.
  virtual void update(size_t step, LoadedKernel &kernel,
                      const LaunchRequest &request) = 0;
};

enum class GraphSupport { None, Fixed, Updatable };

/// One opened device. Failures are thrown as kdsl::Error, and any thread may
/// call. Work on one stream runs in order; a driver may finish it before it
/// returns, and report a kernel's fault from `launch` or from a later wait.
class KDSL_API Driver {
public:
  virtual ~Driver() = default;

  virtual const DeviceInfo &info() const = 0;

  /// `bytes` is not zero. The result is aligned to 256 bytes.
  virtual DeviceAddress allocate(size_t bytes) = 0;
  /// No queued work may use the memory.
  virtual void release(DeviceAddress address) noexcept = 0;
  /// Memory of the host that copies can use while the host goes on.
  virtual void *allocatePinned(size_t bytes) = 0;
  virtual void releasePinned(void *memory) noexcept = 0;
  /// These two may need the host's memory until the stream's work is done.
  virtual void write(DeviceAddress to, const void *from, size_t bytes,
                     StreamHandle stream) = 0;
  virtual void read(void *to, DeviceAddress from, size_t bytes,
                    StreamHandle stream) = 0;
  virtual void copy(DeviceAddress to, DeviceAddress from, size_t bytes,
                    StreamHandle stream) = 0;
  virtual void fill(DeviceAddress to, uint8_t value, size_t bytes,
                    StreamHandle stream) = 0;

  /// Whether a launch may return before its work is done.
  virtual bool isAsynchronous() const = 0;
  virtual StreamHandle createStream(bool followsDefault) = 0;
  virtual void destroyStream(StreamHandle stream) noexcept = 0;
  virtual void waitForStream(StreamHandle stream) = 0;
  virtual void waitForDevice() = 0;
  /// Whether the host is recording the stream's work into a graph of its own.
  virtual bool isCapturing(StreamHandle) { return false; }

  virtual EventHandle createEvent(bool isTimed) = 0;
  virtual void destroyEvent(EventHandle event) noexcept = 0;
  virtual void recordEvent(EventHandle event, StreamHandle stream) = 0;
  virtual void waitForEvent(EventHandle event) = 0;
  virtual bool hasHappened(EventHandle event) = 0;
  /// Holds back later work on `stream` until `event` has happened.
  virtual void orderAfterEvent(StreamHandle stream, EventHandle event) = 0;
  virtual double elapsedMilliseconds(EventHandle start, EventHandle stop) = 0;

  /// Loads the kernel `symbol` from what `kdsl compile` emits for this target.
  virtual std::unique_ptr<LoadedKernel> load(std::span<const std::byte> image,
                                             const std::string &symbol) = 0;

  virtual GraphSupport graphSupport() const { return GraphSupport::None; }
  virtual std::unique_ptr<Graph> createGraph() { return nullptr; }
};

/// The streams and events of a driver that finishes all work before it returns.
class KDSL_API SynchronousDriver : public Driver {
public:
  void *allocatePinned(size_t bytes) override;
  void releasePinned(void *memory) noexcept override;

  bool isAsynchronous() const override { return false; }
  StreamHandle createStream(bool) override { return nullptr; }
  void destroyStream(StreamHandle) noexcept override {}
  void waitForStream(StreamHandle) override {}
  void waitForDevice() override {}

  EventHandle createEvent(bool) override;
  void destroyEvent(EventHandle event) noexcept override;
  void recordEvent(EventHandle event, StreamHandle) override;
  void waitForEvent(EventHandle) override {}
  bool hasHappened(EventHandle) override { return true; }
  void orderAfterEvent(StreamHandle, EventHandle) override {}
  double elapsedMilliseconds(EventHandle start, EventHandle stop) override;
};

} // namespace rt
} // namespace kdsl

#endif // KDSL_RUNTIME_DRIVERS_DRIVER_H
