# Which part of kdsl may use which. The build checks every #include against this
# table, with CheckLayers.cmake.
#
#   kdsl_layer(<name> [PUBLIC] [HEADERS <file>...] [USES <layer>...])
#
# The layer `A/B` is the folders lib/A/B and include/kdsl/A/B, with those inside
# that are no layer themselves; for `Runtime/B`, runtime/B stands in for lib/.
#
# - A layer may include the headers of the layers that it lies in, and of those
#   that it USES, which must stand above it here. So the only cycles are between
#   a layer and its own parts.
# - Headers in a folder called Internal need `<layer>/Internal` in USES.
# - Headers in lib/ are private to their top folder, and runtime/'s to runtime/.
# - A PUBLIC layer's headers are installed, but for the internal ones, and may
#   include only installed headers.
# - HEADERS belong to the layer though they lie elsewhere in include/kdsl, since
#   programs name them there.

set(KDSL_LAYERS LLVM MLIR)
set(KDSL_PUBLIC_LAYERS "")

macro(kdsl_layer name)
  cmake_parse_arguments(layer PUBLIC "" "HEADERS;USES" ${ARGN})
  foreach(used IN LISTS layer_USES)
    string(REGEX REPLACE "/Internal$" "" used ${used})
    if(NOT used IN_LIST KDSL_LAYERS)
      message(FATAL_ERROR "the layer ${name} uses ${used}, which does not stand above it")
    endif()
  endforeach()
  list(APPEND KDSL_LAYERS ${name})
  set(KDSL_USES_${name} ${layer_USES})
  foreach(header IN LISTS layer_HEADERS)
    set(KDSL_OWNER_${header} ${name})
  endforeach()
  if(layer_PUBLIC)
    list(APPEND KDSL_PUBLIC_LAYERS ${name})
  endif()
endmacro()

# libkdsl-runtime, which has no LLVM.
kdsl_layer(Runtime/Support PUBLIC)
kdsl_layer(Runtime/ABI PUBLIC HEADERS Runtime/Chip.h Runtime/CpuKernel.h
           USES Runtime/Support)
set(abi Runtime/Support Runtime/ABI)
set(whole_abi ${abi} Runtime/ABI/Internal)
kdsl_layer(Runtime/Checker USES ${whole_abi})
kdsl_layer(Runtime/Drivers/Vendor USES ${abi})
kdsl_layer(Runtime/Drivers/HIP USES ${abi} Runtime/Drivers/Vendor)
kdsl_layer(Runtime/Drivers/CUDA USES ${whole_abi} Runtime/Drivers/Vendor)
kdsl_layer(Runtime/Drivers/CPU USES ${whole_abi})
kdsl_layer(Runtime/Drivers PUBLIC
           USES ${abi} Runtime/Drivers/HIP Runtime/Drivers/CUDA Runtime/Drivers/CPU)
kdsl_layer(Runtime/Core PUBLIC
           USES ${abi} Runtime/Checker Runtime/Drivers Runtime/Drivers/Internal)
set(core ${abi} Runtime/Drivers Runtime/Core)
kdsl_layer(Runtime/IO PUBLIC USES ${core})
kdsl_layer(Runtime/Bundle PUBLIC HEADERS Runtime/EmbeddedKernel.h
           USES ${core} Runtime/ABI/Internal Runtime/Core/Internal)

# The compiler, which shares only the ABI with the runtime.
kdsl_layer(Dialect USES MLIR LLVM ${abi})
set(dialect MLIR LLVM ${abi} Dialect)
kdsl_layer(Frontend/Syntax USES LLVM ${abi})
kdsl_layer(Frontend/Sources PUBLIC USES LLVM ${abi} Frontend/Syntax)
kdsl_layer(Frontend/Semantics USES ${dialect})
kdsl_layer(Frontend/Builtins USES ${dialect} Frontend/Semantics)
kdsl_layer(Frontend/Evaluator
           USES ${dialect} Frontend/Sources Frontend/Semantics Frontend/Builtins)
kdsl_layer(Frontend USES MLIR LLVM ${abi} Frontend/Sources)
kdsl_layer(Analysis USES ${dialect})
kdsl_layer(Transforms USES ${dialect} Runtime/ABI/Internal Analysis)
kdsl_layer(Conversion USES ${dialect} Runtime/ABI/Internal Analysis Transforms)
set(passes ${dialect} Analysis Transforms Conversion)
kdsl_layer(Target/Workarounds USES ${passes})
kdsl_layer(Target/LLVM USES ${passes} Target/Workarounds)
set(backend ${passes} Target/Workarounds Target/LLVM)
kdsl_layer(Target/GPU USES ${backend})
kdsl_layer(Target/AMDGPU USES ${backend} Target/GPU)
kdsl_layer(Target/NVPTX USES ${backend} Runtime/ABI/Internal Target/GPU)
kdsl_layer(Target/CPU USES ${backend})
kdsl_layer(Target USES ${backend} Runtime/ABI/Internal
           Target/GPU Target/AMDGPU Target/NVPTX Target/CPU)

# The emulator judges the compiler's code, so it shares none with it.
kdsl_layer(Emulator USES LLVM ${abi} Runtime/Drivers)

# Where the compiler and the runtime meet.
kdsl_layer(JIT PUBLIC
           USES ${dialect} ${core} Runtime/Drivers/Internal Runtime/Core/Internal
                Runtime/Bundle Frontend Frontend/Sources Analysis Transforms Target Emulator)
set(api ${core} Runtime/IO Runtime/Bundle Frontend/Sources JIT)
kdsl_layer(AOT PUBLIC USES LLVM ${api} Runtime/ABI/Internal)
kdsl_layer(Tuner PUBLIC USES LLVM ${api})
kdsl_layer(Plan PUBLIC USES ${api} Runtime/Core/Internal JIT/Internal Tuner)

# The library, which has only what users have.
set(plan ${api} Tuner Plan Plan/Internal)
kdsl_layer(Algorithms/Primitives PUBLIC USES ${plan})
foreach(family Sort Linalg Fft Stats)
  kdsl_layer(Algorithms/${family} PUBLIC USES ${plan} Algorithms/Primitives)
endforeach()
