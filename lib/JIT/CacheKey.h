#ifndef KDSL_JIT_CACHEKEY_H
#define KDSL_JIT_CACHEKEY_H

#include "Compiler.h"

namespace kdsl::jit {

/// The disk cache's name for what the back end would make of `module`.
///
/// The front end's output stands for constants, factories' arguments and how
/// each import was resolved, so that none of them can be overlooked. `files`
/// are hashed too, since stored messages quote their lines.
std::string cacheKey(mlir::ModuleOp module,
                     std::span<const KernelImage::Parameter> parameters,
                     std::span<const std::pair<std::string, std::string>> files,
                     const target::Target &target,
                     const target::CompileOptions &options);

} // namespace kdsl::jit

#endif // KDSL_JIT_CACHEKEY_H
