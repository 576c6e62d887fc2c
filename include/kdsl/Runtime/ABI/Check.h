// What the checker's reports need to know of an instrumented kernel.

#ifndef KDSL_RUNTIME_ABI_CHECK_H
#define KDSL_RUNTIME_ABI_CHECK_H

#include "kdsl/Runtime/Support/Error.h"

#include <cstdint>

namespace kdsl {

/// What the checker reports beyond certain faults.
struct CheckOptions {
  /// An index that is computed at run time and is negative, and so counts from
  /// the end, as `x[i - 1]` does where `i` is 0.
  bool negativeIndices = false;
};

struct CheckInfo {
  /// A place where something may be found.
  struct Site {
    /// The array that is accessed there, if any.
    std::string array;
    /// With a note for each call that led there.
    Diagnostic place;
  };

  /// A shared or local array. Those of one kind lie one after another, and a
  /// *position* counts bytes from the start of the first.
  struct Array {
    std::string name;
    std::vector<int64_t> shape;
    uint64_t elementSize = 0, position = 0;
  };

  std::vector<Site> sites;
  /// The name of each array among the flattened parameters.
  std::vector<std::string> globalArrays;
  std::vector<Array> sharedArrays, localArrays;
  /// Where the last local array ends.
  uint64_t localBytes = 0;
  /// Whether the kernel has a fence, or an atomic that is not relaxed.
  bool synchronizes = false;
};

} // namespace kdsl

#endif // KDSL_RUNTIME_ABI_CHECK_H
