// A compiled kernel as plain data: all that the runtime needs to launch it.

#ifndef KDSL_RUNTIME_ABI_KERNELIMAGE_H
#define KDSL_RUNTIME_ABI_KERNELIMAGE_H

#include "kdsl/Runtime/ABI/Check.h"
#include "kdsl/Runtime/ABI/Report.h"

#include <optional>

namespace kdsl {

/// What it takes to launch a kernel.
struct LaunchInfo {
  /// The name to give to the driver.
  std::string symbol;
  unsigned waveSize = 0;
  /// Whether the parameters end in an int32 for `work_dim()`.
  bool takesWorkDim = false;
  /// Whether a pointer to the buffer for `assert` and `print` follows that.
  bool takesReportBuffer = false;
  uint64_t sharedBytes = 0;
  /// How many items each of the device's threads stands for. If more than
  /// one, the group's three sides follow all other parameters, as int32.
  unsigned lanesPerThread = 1;
  /// The most items that a group may have.
  unsigned maxGroupSize = 1024;
  /// Unless 0, a group must be one row of this many items.
  unsigned groupSize = 0;
  /// Whether an int32 follows the report buffer, with the bytes of shared
  /// memory that the launch adds to `sharedBytes`.
  bool takesSharedBytes = false;
  /// Whether all groups must run at once. A pointer to 8 bytes of zeros then
  /// comes next.
  bool hasGridBarrier = false;
};

/// One specialisation of a kernel, compiled for one target.
struct KernelImage {
  struct Parameter {
    std::string name;
    Type type;
    /// Whether the kernel may write to an array in this parameter.
    bool written = false;
    /// Bit `i` is set if it never writes to the parameter's array number `i`.
    uint64_t onlyRead = 0;

    bool writes(unsigned array) const {
      return written && !(array < 64 && onlyRead >> array & 1);
    }
  };

  /// "gfx942", "sm_90", "cpu".
  std::string target;
  std::vector<Parameter> parameters;
  LaunchInfo launch;
  /// What the target's driver loads, such as a code object or PTX.
  std::string code;
  /// What the records in the report buffer mean.
  std::vector<ReportSite> reportSites = {};
  /// Present if the kernel is instrumented. A pointer to the checker's hooks
  /// then follows the parameters that the source names.
  std::optional<CheckInfo> check = std::nullopt;
};

} // namespace kdsl

#endif // KDSL_RUNTIME_ABI_KERNELIMAGE_H
