kdsl_add_component(target PCH mlir SOURCES
  AMDGPU/AMDGPU.cpp
  AMDGPU/LaneMoves.cpp
  AMDGPU/LongKernels.cpp
  AMDGPU/Permutes.cpp
  AMDGPU/WideShuffles.cpp
  CPU/CpuPipeline.cpp
  CPU/Host.cpp
  Compile.cpp
  Environment.cpp
  GPU/DeviceLibrary.cpp
  GPU/GpuPipeline.cpp
  GPU/LaneAnalysis.cpp
  LLVM/LLVMCompiler.cpp
  LLVM/Linker.cpp
  LLVM/OldGlibc.cpp
  LLVM/Optimizer.cpp
  LLVM/PassBudget.cpp
  NVPTX/NVPTX.cpp
  NVPTX/Permutes.cpp
  NVPTX/PtxRepairs.cpp
  NVPTX/PtxRewrites.cpp
  NVPTX/Ptxas.cpp
  Target.cpp
  Vendors.cpp
  Workarounds/IRRepairs.cpp
  Workarounds/ImpliedFeatures.cpp
  Workarounds/MachineRepairs.cpp
  Workarounds/OrWithAllOnes.cpp
  Workarounds/Workarounds.cpp)
# See Workarounds/ImpliedFeatures.cpp.
target_link_options(kdsl_target INTERFACE
  LINKER:--wrap=_ZN4llvm15MCSubtargetInfo19InitMCProcessorInfoENS_9StringRefES1_S1_)
