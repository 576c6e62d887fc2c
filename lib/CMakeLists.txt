add_subdirectory(Dialect)
add_subdirectory(Emulator)
add_subdirectory(Frontend)
add_subdirectory(Analysis)
add_subdirectory(Transforms)
add_subdirectory(Conversion)
add_subdirectory(Target)
add_subdirectory(JIT)
add_subdirectory(Tuner)
add_subdirectory(Algorithms)

# One shared library with LLVM inside. Only what is marked KDSL_API is visible.
get_property(components GLOBAL PROPERTY KDSL_COMPONENTS)
add_library(kdsl SHARED)
target_link_libraries(kdsl PRIVATE ${components} kdsl_llvm_archives)
target_link_options(kdsl PRIVATE LINKER:-z,defs,-Bsymbolic-functions
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_property(TARGET kdsl PROPERTY LINK_DEPENDS
             ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_include_directories(kdsl INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(kdsl INTERFACE cxx_std_20)
