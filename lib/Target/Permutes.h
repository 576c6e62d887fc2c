// Chooses the instructions that move words between lanes. This comes after the
// optimiser's unrolling, which makes most distances constant.

#ifndef KDSL_LIB_TARGET_PERMUTES_H
#define KDSL_LIB_TARGET_PERMUTES_H

#include "LLVMCompiler.h"
#include "LaneAnalysis.h"

namespace kdsl::target {

/// Replaces each call to `readLaneName`: by DPP, `permlane` and `readlane`
/// where a few of them serve, and otherwise by way of the LDS crossbar.
/// `generation` is 9 for CDNA, and 10 or more for RDNA.
void selectAMDGPUPermutes(llvm::Function &kernel, FunctionAnalyses &analyses,
                          LaneAnalysis lanes, unsigned generation);

/// Gives each `shfl.idx` with a known pattern the mode that needs no register
/// for the lane.
void selectNVPTXPermutes(llvm::Function &kernel, LaneAnalysis lanes);

} // namespace kdsl::target

#endif // KDSL_LIB_TARGET_PERMUTES_H
