kdsl_add_component(jit PCH mlir SOURCES
  Backends.cpp
  CacheFolder.cpp
  CacheKey.cpp
  Compiler.cpp
  ContextLease.cpp
  Facts.cpp
  Kernel.cpp
  LargeStack.cpp
  Module.cpp)

file(GLOB library CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels-dsl/*.kdsl)
set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedLibrary.cmake)
add_custom_command(OUTPUT Library.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${library}" -DOUTPUT=Library.cpp -P ${script}
  DEPENDS ${library} ${script} COMMENT "Embedding kernels-dsl" VERBATIM)
kdsl_add_component(library PCH std SOURCES Library.cpp)
target_include_directories(kdsl_library PRIVATE .)
