#ifndef KDSL_RUNTIME_CORE_INTERNAL_REPORTER_H
#define KDSL_RUNTIME_CORE_INTERNAL_REPORTER_H

#include "kdsl/Runtime/ABI/Report.h"
#include "kdsl/Runtime/Drivers/Driver.h"
#include "kdsl/Runtime/Drivers/Internal/IndexFault.h"
#include "kdsl/Runtime/Support/Error.h"

#include <mutex>

namespace kdsl::rt {

/// Runs a device's launches that print or assert. Each has a report buffer to
/// itself and is waited for, so no report is lost or blamed on another launch.
class Reporter {
public:
  explicit Reporter(Driver &driver) : driver(driver) {}
  KDSL_API ~Reporter();

  void setOptions(PrintOptions options);

  /// Calls `launch` with the buffer's address, delivers the printed text, and
  /// throws if an assertion failed. Messages give `rank` dimensions of an id.
  void run(std::span<const ReportSite> sites, StreamHandle stream,
           unsigned rank, const std::function<void(DeviceAddress)> &launch);

private:
  struct Allocation {
    DeviceAddress address = 0;
    size_t words = 0;
  };
  Allocation borrow(size_t words);
  void giveBack(Allocation buffer) noexcept;

  Driver &driver;
  std::mutex mutex;
  PrintOptions currentOptions;
  /// Kept for the next launch, since freeing waits for the whole device.
  Allocation spare;
};

/// The error for the failed assertion in a report buffer's `words`.
Error describeAssertion(std::span<const ReportSite> sites,
                        const std::vector<uint64_t> &words, unsigned rank);

/// The error for `fault`, which reads like that of a failed assertion.
Error describeFault(const IndexFault &fault, std::span<const ReportSite> sites,
                    unsigned rank);

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_CORE_INTERNAL_REPORTER_H
