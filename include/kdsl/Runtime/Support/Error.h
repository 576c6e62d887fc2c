// How kdsl reports failures: diagnostics, and the exception that carries them.

#ifndef KDSL_RUNTIME_SUPPORT_ERROR_H
#define KDSL_RUNTIME_SUPPORT_ERROR_H

#include "kdsl/Runtime/Support/Export.h"

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace kdsl {

enum class Severity { Note, Warning, Error };

/// A message about a place in a source file.
struct KDSL_API Diagnostic {
  Severity severity = Severity::Error;
  std::string message;
  /// Names the kind of message, as in "undefined-name". May be empty.
  std::string id;
  /// Empty where the message has no place.
  std::string file;
  /// Both count from 1, the column in bytes. 0 means the whole file.
  unsigned line = 0, column = 0;
  /// How many bytes from `column` on are underlined.
  unsigned length = 0;
  std::string sourceLine;
  std::vector<Diagnostic> notes;

  /// "file:line:col: error: message", the line and a caret, then the notes.
  std::string format(bool color = false) const;
};

KDSL_API std::string format(std::span<const Diagnostic> diagnostics,
                            bool color = false);

/// The one exception type that the library throws.
class KDSL_API Error : public std::runtime_error {
public:
  enum class Kind {
    Source,      ///< A source file is unreadable or wrong.
    File,        ///< A data file is unreadable or malformed, or unwritable.
    Argument,    ///< A value or name that the caller passed does not fit.
    NoDevice,    ///< The device, its driver or a vendor library is absent.
    Launch,      ///< The device cannot run a launch of this shape.
    OutOfMemory, ///< The device has too little memory.
    Device,      ///< The driver failed, or a running kernel faulted.
    Assertion,   ///< An `assert` in a kernel failed.
    Check,       ///< A checked launch found faults.
    Interrupted, ///< An Interruption ended a launch.
  };

  Error(Kind kind, const std::string &message);
  /// what() is the formatted diagnostics.
  Error(Kind kind, std::vector<Diagnostic> diagnostics);

  Kind kind() const { return errorKind; }
  /// Empty where the error has no place in a source file.
  const std::vector<Diagnostic> &diagnostics() const { return located; }

private:
  Kind errorKind;
  std::vector<Diagnostic> located;
};

} // namespace kdsl

#endif // KDSL_RUNTIME_SUPPORT_ERROR_H
