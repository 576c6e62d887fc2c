// Passes from the kdsl dialect towards the LLVM dialect.

#ifndef KDSL_CONVERSION_PASSES_TD
#define KDSL_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def KdslToGPU : Pass<"kdsl-to-gpu", "::mlir::ModuleOp"> {
  let summary = "Moves kernels into a `gpu.module`";
  let description = [{
    Ids, sizes and barriers become their counterparts in `gpu`, with the bounds
    that let LLVM drop the handling of negative indices.

    Needs `kdsl.work_dim` to be bound. Leaves a `gpu.func` for each kernel, which
    still holds what `gpu` cannot express: pointers, atomics, masks and exits.
  }];
  let dependentDialects = ["::mlir::gpu::GPUDialect"];
}

def CallMathLibrary : Pass<"kdsl-call-math-library"> {
  let summary = "Turns math functions into calls to the vendor's library";
  let description = [{
    Floats of 16 bits are computed in `f32`. With `fastmath<afn>`, exponentials,
    logarithms, sines and cosines of `f32` use the hardware's approximations.

    Needs nothing. Leaves only the `math` ops that LLVM can compile by itself,
    and no `kdsl.math` or `arith.remf`.
  }];
  let options = [
    Option<"library", "library", "::kdsl::MathLibrary",
           "::kdsl::MathLibrary::Ocml", "The library to call", [{
      ::llvm::cl::values(
        clEnumValN(::kdsl::MathLibrary::Ocml, "ocml", "ROCm's"),
        clEnumValN(::kdsl::MathLibrary::Libdevice, "libdevice", "CUDA's"),
        clEnumValN(::kdsl::MathLibrary::Libm, "libm", "The host's"))
    }]>
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def LowerControlFlow : Pass<"kdsl-lower-control-flow"> {
  let summary = "Turns structured control flow into a graph of blocks";
  let description = [{
    `kdsl.exit` becomes a return, and what followed it is deleted.

    Needs every op that depends on the active lanes to be lowered, since a graph
    does not define them. Leaves `cf` for `scf`, and no `kdsl.exit`.
  }];
  let dependentDialects = ["::mlir::cf::ControlFlowDialect"];
}

def GPUToROCDL : Pass<"kdsl-gpu-to-rocdl", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Lowers kernels for AMD";
  let description = [{
    Adds to upstream's patterns those for the remaining `kdsl` ops, and reads
    sizes from the launch's own data, so that no device library is needed. On
    CDNA, a wave of 32 lanes is one half of the hardware's.

    Needs a graph of blocks, with elements, division, math calls and waves
    lowered. Leaves `llvm` and `rocdl`, and for each `kdsl.lanes.read` a call
    to `kdsl.read_lane`, whose instructions are chosen after LLVM's optimiser.
  }];
  let options = [
    Option<"chip", "chip", "std::string", [{"gfx942"}], "The processor">,
    Option<"hardwareLanes", "hardware-lanes", "unsigned", "64",
           "The size of the hardware's waves">,
    Option<"codeObjectVersion", "code-object-version", "unsigned", "5",
           "4 or 5">
  ];
  let dependentDialects = ["::mlir::ROCDL::ROCDLDialect"];
}

def GPUToNVVM : Pass<"kdsl-gpu-to-nvvm", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Lowers kernels for NVIDIA";
  let description = [{
    Adds to upstream's patterns those for the remaining `kdsl` ops.

    Needs what `kdsl-gpu-to-rocdl` needs, with masks of 32 lanes. Leaves
    `llvm` and `nvvm`.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "\"sm_70\"", "The chip to compile for">
  ];
  let dependentDialects = ["::mlir::NVVM::NVVMDialect"];
}

def KdslToSIMD : Pass<"kdsl-to-simd", "::mlir::ModuleOp"> {
  let summary = "Turns kernels into functions that run groups on a CPU's thread";
  let description = [{
    A wave becomes a vector with a mask, and a group becomes one loop over its
    waves for each stretch of code between barriers. A kernel that cannot
    observe its waves gets 16 lanes, which never span two rows of the group.

    Needs no `kdsl.element`, `kdsl.floordiv`, `kdsl.mod`, `kdsl.work_dim`,
    `kdsl.print` or `kdsl.assert`. Leaves the entry point and the layout that
    `CpuKernel.h` describes, in `scf`, `arith`, `math`, `vector` and `llvm`.
  }];
  let options = [
    Option<"vectorBits", "vector-bits", "unsigned", "256",
           "The size of the host's vectors">,
    Option<"maskedBits", "masked-bits", "unsigned", "32",
           "The smallest element with masked loads and stores, or 0">,
    ListOption<"vectorFunctions", "vector-functions", "std::string",
               "The vector math functions that the host has, such as "
               "_ZGVdN8v_sinf">
  ];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::ub::UBDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def SIMDToLLVM : Pass<"kdsl-simd-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lowers kernels for the CPU";
  let description = [{
    Needs `kdsl-to-simd`, `kdsl-call-math-library` and
    `kdsl-lower-control-flow`. Leaves `llvm`.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // KDSL_CONVERSION_PASSES_TD
