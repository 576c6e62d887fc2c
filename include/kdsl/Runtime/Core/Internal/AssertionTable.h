// The assertions of launches that nobody waits for.

#ifndef KDSL_RUNTIME_CORE_INTERNAL_ASSERTIONTABLE_H
#define KDSL_RUNTIME_CORE_INTERNAL_ASSERTIONTABLE_H

#include "kdsl/Runtime/ABI/Report.h"
#include "kdsl/Runtime/Core/Internal/MemoryPool.h"

namespace kdsl::rt {

/// Gives each kernel that a plan runs a report buffer that lasts, and looks at
/// them all whenever the host has waited for something.
class KDSL_API AssertionTable {
public:
  /// In the place of a stream: the wait was for all of them.
  static constexpr StreamId allStreams = UINT64_MAX;

  explicit AssertionTable(Driver &driver) : driver(driver) {}
  ~AssertionTable();

  /// The buffer of the kernel that has `sites`, for the launch that `owner`
  /// stands for. 0 if it prints, or if there is no room for it.
  DeviceAddress bufferFor(const void *owner, std::span<const ReportSite> sites,
                          unsigned rank);
  /// Keeps any failure of the kernel for the next wait, and frees its buffer.
  void forget(const void *owner) noexcept;
  /// Tells that launches with these buffers have been queued on `stream`.
  void noteLaunches(StreamId stream);

  /// Calls `wait`, which waits for `stream`, and throws what has failed so far.
  void surface(StreamId stream, const auto &wait) {
    uint64_t covered = launches;
    wait();
    if (covered != settled || hasFailures)
      check(stream, covered);
  }
  /// Writes the failures that no wait has thrown to standard error.
  void finish() noexcept;

private:
  static constexpr size_t maxKernels = 256, wordsPerKernel = 32;
  struct Entry {
    const void *owner = nullptr;
    std::span<const ReportSite> sites;
    unsigned rank = 1;
  };

  std::vector<uint64_t> read();
  /// Moves the failures from the device to `failures`.
  void collect();
  void check(StreamId stream, uint64_t covered);

  Driver &driver;
  /// How often launches were queued, and how many of those are known to be
  /// over and looked at.
  std::atomic<uint64_t> launches = 0, settled = 0;
  std::atomic<bool> hasFailures = false;

  std::mutex mutex;
  DeviceAddress table = 0;
  /// Reads the table without waiting for any other stream.
  StreamHandle reader = nullptr;
  std::vector<Entry> entries;
  /// Of the launches that are not settled.
  StreamId busyStream = noStream;
  std::vector<Diagnostic> failures;
};

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_CORE_INTERNAL_ASSERTIONTABLE_H
