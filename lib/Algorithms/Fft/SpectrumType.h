// The type in which a Fourier transform computes.

#ifndef KDSL_LIB_ALGORITHMS_FFT_SPECTRUMTYPE_H
#define KDSL_LIB_ALGORITHMS_FFT_SPECTRUMTYPE_H

#include "kdsl/Runtime/ABI/Type.h"

namespace kdsl::planning {

/// Complex64 or complex128. Refuses all but numbers.
Type spectrumType(const Type &values);

} // namespace kdsl::planning

#endif // KDSL_LIB_ALGORITHMS_FFT_SPECTRUMTYPE_H
