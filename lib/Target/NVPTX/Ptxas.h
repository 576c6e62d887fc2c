// Asks NVIDIA's assembler what a kernel takes from its device.

#ifndef KDSL_TARGET_NVPTX_PTXAS_H
#define KDSL_TARGET_NVPTX_PTXAS_H

#include "kdsl/Runtime/ABI/CompilerOutput.h"
#include "kdsl/Runtime/Chip.h"

#include "llvm/ADT/StringRef.h"

namespace kdsl::target {

/// What `ptxas` makes of `ptx`. Leaves `resources` alone if none is installed.
void measurePtx(llvm::StringRef ptx, const Chip &chip, Resources &resources);

} // namespace kdsl::target

#endif // KDSL_TARGET_NVPTX_PTXAS_H
