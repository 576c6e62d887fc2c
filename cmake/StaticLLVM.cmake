# Finds LLVM, MLIR and lld, and offers them as static archives.
#
# The CMake packages that distributions ship link MLIR against the shared
# libLLVM. kdsl must run where no LLVM is installed, and beside the different
# LLVM that HIP loads, so it names the archives itself.
#
#   kdsl_llvm_headers    the include path
#   kdsl_llvm_archives   every archive; the linker takes the members it needs

find_program(KDSL_LLVM_CONFIG llvm-config-${KDSL_LLVM_VERSION} REQUIRED)
execute_process(COMMAND ${KDSL_LLVM_CONFIG} --prefix
                OUTPUT_VARIABLE KDSL_LLVM_PREFIX
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(KDSL_LLVM_BIN ${KDSL_LLVM_PREFIX}/bin)

find_package(Threads REQUIRED)
find_library(KDSL_ZLIB z REQUIRED)
# The archive, so that a wheel needs nothing beyond what every Linux has.
find_library(KDSL_ZSTD NAMES libzstd.a zstd REQUIRED)

add_library(kdsl_llvm_headers INTERFACE)
target_include_directories(kdsl_llvm_headers SYSTEM
                           INTERFACE ${KDSL_LLVM_PREFIX}/include)

file(GLOB archives
     ${KDSL_LLVM_PREFIX}/lib/libMLIR*.a ${KDSL_LLVM_PREFIX}/lib/libLLVM*.a
     ${KDSL_LLVM_PREFIX}/lib/libPolly*.a ${KDSL_LLVM_PREFIX}/lib/liblldELF.a
     ${KDSL_LLVM_PREFIX}/lib/liblldCommon.a)
list(FILTER archives EXCLUDE REGEX "libMLIR(CAPI|.*Test)|libLLVM(BOLT|Exegesis)")
add_library(kdsl_llvm_archives INTERFACE)
target_link_libraries(kdsl_llvm_archives INTERFACE
  ${archives} ${KDSL_ZLIB} ${KDSL_ZSTD} Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(kdsl_llvm_archives INTERFACE
  -B${KDSL_LLVM_BIN} -fuse-ld=lld
  LINKER:--gc-sections,--as-needed,--exclude-libs,ALL)

# Runs mlir-tblgen on `input`; the remaining arguments choose the generator.
function(kdsl_tablegen input output)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${output})
  add_custom_command(OUTPUT ${path}
    COMMAND ${KDSL_LLVM_BIN}/mlir-tblgen ${ARGN} --write-if-changed
            -I ${KDSL_LLVM_PREFIX}/include -I ${PROJECT_SOURCE_DIR}/include
            ${CMAKE_CURRENT_SOURCE_DIR}/${input} -o ${path} -d ${path}.d
    DEPENDS ${input} DEPFILE ${path}.d COMMENT "Generating ${output}")
  string(MAKE_C_IDENTIFIER "kdsl_generate_${output}" target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(kdsl_generated ${target})
endfunction()
add_custom_target(kdsl_generated)
