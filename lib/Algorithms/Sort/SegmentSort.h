#ifndef KDSL_ALGORITHMS_SORT_SEGMENTSORT_H
#define KDSL_ALGORITHMS_SORT_SEGMENTSORT_H

#include "kdsl/Plan/PlanBuilder.h"

namespace kdsl::planning {

/// Adds the launches of segment_sort.kdsl, unless they do not suit the device,
/// its limits or the length. `arrays` has the keys, and any that move with
/// them.
bool addSortsByLength(PlanBuilder &builder, const std::vector<AnyArray> &arrays,
                      const AnyArray &offsets, bool descending);

} // namespace kdsl::planning

#endif // KDSL_ALGORITHMS_SORT_SEGMENTSORT_H
