// The parameters of kernels that copy their tiles by TMA.

#ifndef KDSL_RUNTIME_DRIVERS_CUDA_TENSORMAPS_H
#define KDSL_RUNTIME_DRIVERS_CUDA_TENSORMAPS_H

#include "CudaApi.h"
#include "kdsl/Runtime/ABI/Internal/Ptx.h"

namespace kdsl::rt::cuda {

/// The parameters go one by one, since only the driver knows where it wants a
/// parameter of so large an alignment.
struct TensorMapParameters {
  struct alignas(TensorMap::alignment) Encoded {
    uint32_t words[TensorMap::bytes / 4];
  };

  /// Into the launch's arguments, and last to `maps`.
  std::vector<void *> pointers;
  std::vector<Encoded> maps;
};

/// Fills in `parameters`. The device's context is current.
Result encodeTensorMaps(TensorMapParameters *parameters,
                        const PtxPreamble *preamble,
                        std::span<const std::byte> arguments);

} // namespace kdsl::rt::cuda

#endif // KDSL_RUNTIME_DRIVERS_CUDA_TENSORMAPS_H
