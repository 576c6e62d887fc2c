kdsl_add_component(target PCH mlir SOURCES
  AMDGPU.cpp
  AMDGPUPermutes.cpp
  Compile.cpp
  CpuPipeline.cpp
  Environment.cpp
  GpuPipeline.cpp
  Host.cpp
  LaneAnalysis.cpp
  LaneMoves.cpp
  Linker.cpp
  LLVMCompiler.cpp
  NVPTX.cpp
  NVPTXPermutes.cpp
  Optimizer.cpp
  PtxRepairs.cpp
  Resources.cpp
  Target.cpp)
