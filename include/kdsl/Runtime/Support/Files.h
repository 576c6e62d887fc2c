#ifndef KDSL_RUNTIME_SUPPORT_FILES_H
#define KDSL_RUNTIME_SUPPORT_FILES_H

#include "kdsl/Runtime/Support/Export.h"

#include <filesystem>
#include <span>

namespace kdsl {

/// Makes `contents` the file at `path`, which appears whole or not at all. A
/// pipe or a device is written to instead. Throws Error::Kind::File.
KDSL_API void writeFile(const std::filesystem::path &path,
                        std::span<const std::byte> contents);
/// The same, for contents that lie in several places.
KDSL_API void
writeFileParts(const std::filesystem::path &path,
               std::initializer_list<std::span<const std::byte>> parts);

} // namespace kdsl

#endif // KDSL_RUNTIME_SUPPORT_FILES_H
