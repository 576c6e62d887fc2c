// What is known of a barrier while control flow is still structured.

#ifndef KDSL_LIB_CONVERSION_UNIFORMBARRIERS_H
#define KDSL_LIB_CONVERSION_UNIFORMBARRIERS_H

#include "llvm/ADT/StringRef.h"

namespace kdsl {

/// A unit attribute of each `gpu.barrier` that all of the group's items reach
/// by the same path.
inline constexpr llvm::StringRef uniformBarrierName = "kdsl.uniform";

} // namespace kdsl

#endif // KDSL_LIB_CONVERSION_UNIFORMBARRIERS_H
