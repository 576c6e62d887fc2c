// What all algorithms on segments ask of their arguments.

#ifndef KDSL_LIB_ALGORITHMS_PRIMITIVES_OFFSETS_H
#define KDSL_LIB_ALGORITHMS_PRIMITIVES_OFFSETS_H

#include "kdsl/Plan/Internal/Map.h"

namespace kdsl::planning {

/// Refuses wrong shapes and types, and gives the number of segments.
int64_t countSegments(const Shape &values, const AnyArray &offsets);

} // namespace kdsl::planning

#endif // KDSL_LIB_ALGORITHMS_PRIMITIVES_OFFSETS_H
