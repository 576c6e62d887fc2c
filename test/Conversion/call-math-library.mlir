// RUN: kdsl-opt %s --pass-pipeline="builtin.module(gpu.module(kdsl-call-math-library{library=ocml}))" | FileCheck %s --check-prefixes=CHECK,AMD
// RUN: kdsl-opt %s --pass-pipeline="builtin.module(gpu.module(kdsl-call-math-library{library=libdevice}))" | FileCheck %s --check-prefixes=CHECK,NV

gpu.module @kernels {
  // CHECK-LABEL: gpu.func @calls
  gpu.func @calls(%x: f32, %y: f64, %h: bf16) kernel {
    // AMD-NEXT: llvm.call @__ocml_expm1_f32(%arg0)
    // AMD-NEXT: math.copysign %{{.*}}, %arg0
    // NV-NEXT:  llvm.call @__nv_expm1f(%arg0)
    %0 = math.expm1 %x : f32
    // AMD-NEXT: llvm.call @__ocml_pow_f64(%arg1, %arg1)
    // NV-NEXT:  llvm.call @__nv_pow(%arg1, %arg1)
    %1 = math.powf %y, %y : f64
    // AMD-NEXT: llvm.call @__ocml_tgamma_f64
    // NV-NEXT:  llvm.call @__nv_tgamma(
    %2 = kdsl.math tgamma %y : f64
    // CHECK-COUNT-2: arith.extf %arg2 : bf16 to f32
    // AMD-NEXT: llvm.call @__ocml_fmod_f32
    // NV-NEXT:  llvm.call @__nv_fmodf
    // CHECK-NEXT: arith.truncf %{{.*}} : f32 to bf16
    %3 = arith.remf %h, %h : bf16
    // AMD-NEXT: math.sin
    // NV-NEXT:  llvm.call @__nv_fast_sinf
    %4 = math.sin %x fastmath<fast> : f32
    // AMD-NEXT: llvm.call @__ocml_sin_f64
    // NV-NEXT:  llvm.call @__nv_sin(
    %5 = math.sin %y fastmath<fast> : f64
    // AMD-NEXT: llvm.call_intrinsic "llvm.amdgcn.exp2"
    // NV-NEXT:  llvm.call_intrinsic "llvm.nvvm.ex2.approx.ftz"
    %power = math.exp2 %x fastmath<fast> : f32
    // AMD-NEXT: llvm.call @__ocml_hypot_f64
    // NV-NEXT:  %[[LENGTH:.*]] = llvm.call @__nv_hypot(
    // NV:       arith.minnumf %[[LENGTH]]
    %length = kdsl.math hypot %y, %y : f64
    // CHECK-NEXT: math.sqrt
    %6 = math.sqrt %y : f64
    // CHECK-NEXT: math.floor
    %7 = math.floor %x : f32
    gpu.return
  }
}
