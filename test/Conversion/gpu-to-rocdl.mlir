// RUN: kdsl-opt %s --kdsl-gpu-to-rocdl | FileCheck %s --check-prefixes=CHECK,V5
// RUN: kdsl-opt %s --kdsl-gpu-to-rocdl=code-object-version=4 | FileCheck %s --check-prefixes=CHECK,V4

gpu.module @kernels {
  // CHECK-LABEL: llvm.func @sizes()
  // CHECK-SAME: rocdl.kernel, rocdl.max_flat_work_group_size = 1024
  gpu.func @sizes() kernel {
    // CHECK: rocdl.workitem.id.x range <i32, 0, 1024>
    %0 = gpu.thread_id x upper_bound 1024
    // V5:      "llvm.amdgcn.implicitarg.ptr"
    // V5-NEXT: llvm.mlir.constant(14 :
    // V4:      "llvm.amdgcn.dispatch.ptr"
    // V4-NEXT: llvm.mlir.constant(6 :
    // CHECK: llvm.load %{{.*}} invariant {{.*}} -> i16
    %1 = gpu.block_dim y
    // V5: llvm.mlir.constant(8 :
    // V4: llvm.mlir.constant(20 :
    // CHECK: llvm.load %{{.*}} invariant {{.*}} -> i32
    // V4: llvm.mlir.constant(8 :
    // V4: llvm.udiv
    %2 = gpu.grid_dim z
    gpu.return
  }

  // CHECK-LABEL: llvm.func @whole_wave
  gpu.func @whole_wave(%c: i1, %word: i32, %lane: i32, %members: i64) kernel {
    // CHECK-NEXT: %[[VOTES:.*]] = rocdl.ballot %arg0 : i64
    // CHECK-NEXT: llvm.and %[[VOTES]], %arg3
    %0 = kdsl.lanes.vote %c among %members : i64
    // CHECK:      %[[NONE:.*]] = llvm.mlir.poison
    // CHECK-NEXT: llvm.call @kdsl.read_lane(%arg1, %arg2, %[[NONE]])
    %1 = kdsl.lanes.read %word from %lane among %members : i64
    // CHECK:      %[[TO:.*]] = llvm.shl %arg2
    // CHECK-NEXT: "llvm.amdgcn.ds.permute"(%[[TO]], %arg1)
    %2 = kdsl.lanes.write %word to %lane among %members : i64
    // CHECK-NEXT: llvm.fence syncscope("wavefront") release
    // CHECK-NEXT: "llvm.amdgcn.wave.barrier"
    // CHECK-NEXT: llvm.fence syncscope("wavefront") acquire
    kdsl.lanes.sync %members : i64
    gpu.return
  }

  // CHECK-LABEL: llvm.func @half_wave
  gpu.func @half_wave(%c: i1, %word: i32, %lane: i32, %members: i32) kernel {
    // CHECK: %[[VOTES:.*]] = rocdl.ballot %arg0 : i64
    // CHECK: %[[OWN:.*]] = llvm.lshr %[[VOTES]]
    // CHECK: llvm.trunc %[[OWN]] : i64 to i32
    %0 = kdsl.lanes.vote %c among %members : i32
    // CHECK: "llvm.amdgcn.mbcnt.lo"
    // CHECK: %[[LANE:.*]] = llvm.or %arg2
    // CHECK: llvm.call @kdsl.read_lane(%arg1, %[[LANE]], %arg1)
    %1 = kdsl.lanes.read %word from %lane among %members else %word : i32
    gpu.return
  }
}
