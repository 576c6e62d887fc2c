#ifndef KDSL_DIALECT_LIBRARY_H
#define KDSL_DIALECT_LIBRARY_H

#include "llvm/ADT/StringRef.h"

namespace kdsl {

/// Where the library's files seem to be, in locations. No folder is ever
/// searched for them.
inline constexpr llvm::StringRef libraryFolder = "<library>";

} // namespace kdsl

#endif // KDSL_DIALECT_LIBRARY_H
