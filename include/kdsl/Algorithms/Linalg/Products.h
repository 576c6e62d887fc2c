// Dot products, and sparse matrices times vectors.

#ifndef KDSL_ALGORITHMS_LINALG_PRODUCTS_H
#define KDSL_ALGORITHMS_LINALG_PRODUCTS_H

#include "kdsl/Plan/PlanBuilder.h"
#include "kdsl/Plan/Transform.h"

namespace kdsl {

/// As `numpy.vecdot`: the sum of `conjugate(a) * b` along `axis`. The arrays
/// have one type, and are broadcast against each other. 16-bit floats are
/// multiplied and summed in float32.
KDSL_API void planDot(PlanBuilder &builder, const AnyArray &a,
                      const AnyArray &b, const Output &output, int axis = -1);
KDSL_API AnyArray dot(const AnyArray &a, const AnyArray &b, int axis = -1,
                      const OptionalStream &stream = {});

/// A matrix in compressed sparse row form, with the arrays of SciPy's
/// `csr_array`.
struct CsrMatrix {
  AnyArray data, indices, indptr;
};

/// `y = matrix @ x`, where the matrix and `x` have one type. The device checks
/// the indices and `indptr`, and fails like an `assert`.
KDSL_API void planCsrMatvec(PlanBuilder &builder, const CsrMatrix &matrix,
                            const AnyArray &x, const Output &y);
KDSL_API AnyArray csrMatvec(const CsrMatrix &matrix, const AnyArray &x,
                            const OptionalStream &stream = {});

} // namespace kdsl

#endif // KDSL_ALGORITHMS_LINALG_PRODUCTS_H
