// How a read between AMD's lanes passes through LLVM's optimiser.

#ifndef KDSL_CONVERSION_READLANE_H
#define KDSL_CONVERSION_READLANE_H

#include "llvm/ADT/StringRef.h"

namespace kdsl {

/// A function of three words that nothing defines: (word, hardware lane,
/// fallback), where a fallback of poison is none. Its calls become instructions
/// once loops are unrolled, when most is known about the lanes.
inline constexpr llvm::StringRef readLaneName = "kdsl.read_lane";

} // namespace kdsl

#endif // KDSL_CONVERSION_READLANE_H
