// Ways round faults in LLVM's NVPTX back end and in NVIDIA's own compiler.

#ifndef KDSL_LIB_TARGET_PTXREPAIRS_H
#define KDSL_LIB_TARGET_PTXREPAIRS_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace kdsl::target {

/// LLVM 22 turns `count < 64 ? x << count : 0` into one PTX shift, which sees
/// only the low 32 bits of the count. A mask on the count hides that pattern.
/// Run this after the optimiser, which would remove the mask.
void maskWideShiftCounts(llvm::Module &module);

/// Replaces the 16-bit instructions that ptxas 13 gets wrong. Instruction
/// selection makes them from other operations, so this edits text.
///
/// It computes `neg` and `abs` in 32 bits and takes the result for
/// sign-extended, so that -32768 gives 32768. A product with -1 does wrap.
///
/// It makes `min` and `max` work on two halves of a word, and may then take a
/// comparison's result from the half that is not in use.
std::string repairShortArithmetic(llvm::StringRef ptx);

} // namespace kdsl::target

#endif // KDSL_LIB_TARGET_PTXREPAIRS_H
