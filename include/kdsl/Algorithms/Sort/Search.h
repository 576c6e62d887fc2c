// Questions that the order of values answers.

#ifndef KDSL_ALGORITHMS_SORT_SEARCH_H
#define KDSL_ALGORITHMS_SORT_SEARCH_H

#include "kdsl/Plan/PlanBuilder.h"
#include "kdsl/Plan/Transform.h"

namespace kdsl {

/// As `numpy.unique`: the distinct values in order, with one NaN at most.
/// Select.h explains the outputs.
KDSL_API void planUnique(PlanBuilder &builder, const Input &values,
                         const Output &distinct, const Output &count);
KDSL_API AnyArray unique(const Input &values,
                         const OptionalStream &stream = {});

enum class Side { Left, Right };

/// As `numpy.searchsorted`: the int64 positions at which `values` would go into
/// the vector `sorted`, whose type they have.
KDSL_API void planSearchSorted(PlanBuilder &builder, const AnyArray &sorted,
                               const Input &values, const Output &positions,
                               Side side = Side::Left);
KDSL_API Array<int64_t> searchSorted(const AnyArray &sorted,
                                     const Input &values,
                                     Side side = Side::Left,
                                     const OptionalStream &stream = {});

struct TopKOptions {
  int64_t k;
  int axis = -1;
  /// Or else the smallest.
  bool largest = true;
};

/// As `torch.topk`: the best values, the very best first, and their int64
/// positions along the axis. NaN is the largest value, and of equal ones the
/// earlier is the better.
KDSL_API void planTopK(PlanBuilder &builder, const Input &input,
                       const Output &values, const Output &positions,
                       const TopKOptions &options);
KDSL_API std::pair<AnyArray, AnyArray> topK(const Input &input,
                                            const TopKOptions &options,
                                            const OptionalStream &stream = {});

} // namespace kdsl

#endif // KDSL_ALGORITHMS_SORT_SEARCH_H
