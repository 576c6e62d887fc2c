kdsl_add_component(aot PCH llvm SOURCES
  Bundle.cpp
  Embed.cpp
  Identifiers.cpp)
