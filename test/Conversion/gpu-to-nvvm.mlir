// RUN: kdsl-opt %s --kdsl-gpu-to-nvvm=chip=sm_80 | FileCheck %s --check-prefixes=CHECK,SM80
// RUN: kdsl-opt %s --kdsl-gpu-to-nvvm=chip=sm_90 | FileCheck %s --check-prefixes=CHECK,SM90

gpu.module @kernels {
  // CHECK-LABEL: llvm.func @lanes
  // CHECK-SAME: nvvm.kernel, nvvm.maxntid = array<i32: 1024>
  gpu.func @lanes(%c: i1, %word: i32, %lane: i32, %members: i32) kernel {
    // CHECK: nvvm.read.ptx.sreg.tid.x range <i32, 0, 1024>
    %0 = gpu.thread_id x upper_bound 1024
    // CHECK: nvvm.vote.sync ballot %arg3, %arg0
    %1 = kdsl.lanes.vote %c among %members : i32
    // CHECK: nvvm.shfl.sync idx %arg3, %arg1, %arg2
    %2 = kdsl.lanes.read %word from %lane among %members : i32
    // CHECK: nvvm.bar.warp.sync %arg3
    kdsl.lanes.sync %members : i32
    // CHECK: "llvm.nvvm.barrier.cta.sync.all"
    gpu.barrier
    // CHECK: "llvm.nvvm.barrier.cta.sync.aligned.all"
    gpu.barrier {kdsl.uniform}
    gpu.return
  }

  // CHECK-LABEL: llvm.func @atomics
  gpu.func @atomics(%g: !kdsl.ptr<global>, %s: !kdsl.ptr<shared>, %n: i64, %h: bf16) kernel {
    // CHECK: llvm.atomicrmw add
    %0 = kdsl.atomic_update add %g, %n relaxed device : !kdsl.ptr<global>, i64
    // CHECK: "atom.relaxed.sys.global.min.s64 $0, [$1], $2;", "=l,l,l,~{memory}"
    %1 = kdsl.atomic_update min %g, %n relaxed system : !kdsl.ptr<global>, i64
    // CHECK: llvm.sub
    // CHECK: "atom.release.cta.shared.add.u64
    %2 = kdsl.atomic_update sub %s, %n release group : !kdsl.ptr<shared>, i64
    // SM80: llvm.atomicrmw fadd {{.*}} acquire
    // SM90: "atom.acquire.gpu.global.add.noftz.bf16 $0, [$1], $2;", "=h,l,h,
    %3 = kdsl.atomic_update add %g, %h acquire device : !kdsl.ptr<global>, bf16
    gpu.return
  }
}
