// Launches kernels that copy their tiles by TMA.

#ifndef KDSL_RUNTIME_DRIVERS_CUDA_TENSORMAPS_H
#define KDSL_RUNTIME_DRIVERS_CUDA_TENSORMAPS_H

#include "CudaApi.h"
#include "kdsl/Runtime/ABI/Internal/Ptx.h"

namespace kdsl::rt::cuda {

/// Adds what `preamble` asks for to the launch. The device's context is
/// current.
Result launchWithTensorMaps(Function function, const PtxPreamble *preamble,
                            const LaunchRequest *request);

} // namespace kdsl::rt::cuda

#endif // KDSL_RUNTIME_DRIVERS_CUDA_TENSORMAPS_H
