// The call by which `kdsl-to-simd` leaves a bounds check to the CPU target.

#ifndef KDSL_CONVERSION_LINECHECK_H
#define KDSL_CONVERSION_LINECHECK_H

#include "llvm/ADT/StringRef.h"

namespace kdsl {

/// Unless `isSurelyInside`, tests `base + lane * stride` against `extent` for
/// each of `lanes`, and calls `GroupRun::stop` for the first that is outside:
///
///   void (i1 isSurelyInside, i64 base, i64 stride, i64 lanes, i64 extent,
///         ptr run, i32 site, i32 group, i32 row, i32 start)
///
/// It stays a call while LLVM optimises, which would otherwise copy the loops
/// round a kernel once for each check that does not change in them.
inline constexpr llvm::StringRef lineCheckName = "kdsl.check_line";

} // namespace kdsl

#endif // KDSL_CONVERSION_LINECHECK_H
