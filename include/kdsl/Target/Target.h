// What kdsl can compile for.

#ifndef KDSL_TARGET_TARGET_H
#define KDSL_TARGET_TARGET_H

#include "kdsl/Runtime/Chip.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace kdsl::target {

using Vendor = Chip::Vendor;

struct Target {
  /// As the user or the driver named it: "gfx942", "sm_90", "cpu".
  std::string name;
  Chip chip;

  /// The error's message lists the names that exist.
  static llvm::Expected<Target> lookup(llvm::StringRef name);
};

} // namespace kdsl::target

#endif // KDSL_TARGET_TARGET_H
