// NumPy's .npy files.

#ifndef KDSL_RUNTIME_IO_NPY_H
#define KDSL_RUNTIME_IO_NPY_H

#include "kdsl/Runtime/Core/HostArray.h"

#include <filesystem>

namespace kdsl {

/// Reads every version of the format, in either byte order. Structured dtypes
/// become records, and "V2", "V1" and "f1" are bfloat16, float8_e4m3 and
/// float8_e5m2, as NumPy saves those of ml_dtypes.
KDSL_API HostArray parseNpy(std::span<const std::byte> contents);
KDSL_API HostArray readNpy(const std::filesystem::path &path);

/// As `readNpy(path).upload(device, layout)`. On `cpu` it makes no second copy.
KDSL_API AnyArray readNpy(const std::filesystem::path &path,
                          const Device &device,
                          std::optional<Layout> layout = {});

KDSL_API std::vector<std::byte> serializeNpy(const HostArray &array);
/// The file appears whole or not at all.
KDSL_API void writeNpy(const std::filesystem::path &path,
                       const HostArray &array);
/// Likewise for an array on a device.
KDSL_API void writeNpy(const std::filesystem::path &path,
                       const AnyArray &array);

} // namespace kdsl

#endif // KDSL_RUNTIME_IO_NPY_H
