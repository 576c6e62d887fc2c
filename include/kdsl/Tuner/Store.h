// What the autotuner remembers. docs/tuning.md has the file's format.

#ifndef KDSL_TUNER_STORE_H
#define KDSL_TUNER_STORE_H

#include "kdsl/Runtime/Core/Device.h"

#include <filesystem>
#include <map>

namespace kdsl {

/// Values of tuning parameters, by name. The names of a plan's parameters start
/// with that of their subject: "scan.items".
using Choices = std::map<std::string, int64_t>;

/// The work that shares one set of tuned values on a device.
struct KDSL_API TuningSubject {
  TuningSubject(std::string name, std::string types, int64_t size);

  std::string name;
  std::string types;
  /// Sizes from 4^k up to 4^(k+1) are of one class, which is called 4^k.
  int64_t sizeClass;

  auto operator<=>(const TuningSubject &) const = default;
};

/// $KDSL_TUNING_FILE, or else kdsl/tuning.json in the XDG data folder. Empty if
/// that variable is, and then nothing is stored or found.
KDSL_API std::filesystem::path tuningFile();

/// Empty if nothing is stored. Throws Error::Kind::File if the file is damaged,
/// unreadable or of a later version.
KDSL_API Choices storedTuning(const Device &device,
                              const TuningSubject &subject);

/// Replaces the values of these subjects, and keeps all else that the file
/// holds. Throws likewise, or if it cannot write, and then changes nothing.
KDSL_API void storeTuning(const Device &device,
                          const std::map<TuningSubject, Choices> &values);

namespace detail {
/// Grows whenever this process writes the file, or finds it changed.
uint64_t tuningEpoch();
} // namespace detail

} // namespace kdsl

#endif // KDSL_TUNER_STORE_H
