#ifndef KDSL_TARGET_ENVIRONMENT_H
#define KDSL_TARGET_ENVIRONMENT_H

#include "kdsl/Target/Target.h"

namespace kdsl::target {

/// Bytes that change with anything outside kdsl that shapes code for `target`:
/// the vendor's math library, or the processor and the C libraries.
std::string describeEnvironment(const Target &target);

} // namespace kdsl::target

#endif // KDSL_TARGET_ENVIRONMENT_H
