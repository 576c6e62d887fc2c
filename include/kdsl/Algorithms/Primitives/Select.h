// Algorithms that keep some of a sequence's values: an array's, in C order.
//
// A plan's outputs are vectors with room for all the values. It writes their
// start, and sets `count`, a single int64, to the length of that. The one-off
// calls wait for the count, and give arrays of that length.

#ifndef KDSL_ALGORITHMS_PRIMITIVES_SELECT_H
#define KDSL_ALGORITHMS_PRIMITIVES_SELECT_H

#include "kdsl/Plan/Operation.h"
#include "kdsl/Plan/PlanBuilder.h"
#include "kdsl/Plan/Transform.h"

namespace kdsl {

/// `values[flags != 0]`. The two have one shape.
KDSL_API void planSelect(PlanBuilder &builder, const Input &values,
                         const Input &flags, const Output &selected,
                         const Output &count);
KDSL_API AnyArray select(const Input &values, const Input &flags,
                         const OptionalStream &stream = {});

/// The selected values, and then the others, both in their order.
KDSL_API void planPartition(PlanBuilder &builder, const Input &values,
                            const Input &flags, const Output &output,
                            const Output &count);
/// Gives all the values, and how many are selected.
KDSL_API std::pair<AnyArray, int64_t>
partition(const Input &values, const Input &flags,
          const OptionalStream &stream = {});

/// The int64 positions of the values that are not zero.
KDSL_API void planFlatNonzero(PlanBuilder &builder, const Input &values,
                              const Output &positions, const Output &count);
KDSL_API Array<int64_t> flatNonzero(const Input &values,
                                    const OptionalStream &stream = {});

/// The first value and the int64 length of each run of equal values. NaN equals
/// NaN.
KDSL_API void planRunLengths(PlanBuilder &builder, const Input &values,
                             const Output &firsts, const Output &lengths,
                             const Output &count);
KDSL_API std::pair<AnyArray, AnyArray>
runLengths(const Input &values, const OptionalStream &stream = {});

/// The first value of each run.
KDSL_API void planDropRepeats(PlanBuilder &builder, const Input &values,
                              const Output &firsts, const Output &count);

/// The first key of each run of equal keys, and the total of its values. Every
/// run gives the same bits.
KDSL_API void planReduceByKey(PlanBuilder &builder, const Input &keys,
                              const Input &values, const Output &firsts,
                              const Output &totals, const Output &count,
                              const Operation &operation);
KDSL_API std::pair<AnyArray, AnyArray>
reduceByKey(const Input &keys, const Input &values, const Operation &operation,
            const OptionalStream &stream = {});

} // namespace kdsl

#endif // KDSL_ALGORITHMS_PRIMITIVES_SELECT_H
