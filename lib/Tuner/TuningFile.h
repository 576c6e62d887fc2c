#ifndef KDSL_TUNER_TUNINGFILE_H
#define KDSL_TUNER_TUNINGFILE_H

#include "kdsl/Tuner/Store.h"

#include "llvm/Support/JSON.h"

namespace kdsl::tuner {

/// The contents of a tuning file, with all that this release does not
/// understand.
class TuningFile {
public:
  /// A file that is absent or empty has no entries. Throws Error::Kind::File.
  explicit TuningFile(const std::filesystem::path &path);

  Choices find(const DeviceInfo &device, const TuningSubject &subject) const;
  void set(const DeviceInfo &device, const TuningSubject &subject,
           const Choices &values);
  std::string text() const;

private:
  /// Has an array called "entries".
  llvm::json::Object root;
};

} // namespace kdsl::tuner

#endif // KDSL_TUNER_TUNINGFILE_H
