kdsl_add_component(tuner PCH llvm SOURCES
  Comparison.cpp
  Search.cpp
  Store.cpp
  Strategy.cpp
  TuneKernel.cpp
  TuningFile.cpp
  Workload.cpp)
