// RUN: kdsl-opt %s --kdsl-to-gpu | FileCheck %s

// CHECK:       gpu.module @kernels
// CHECK-LABEL: gpu.func @global_id(%arg0: !kdsl.ptr<global> {kdsl.name = "a"}) kernel
// CHECK-NEXT: gpu.block_id y upper_bound 2147483647
// CHECK-NEXT: %[[GROUP:.*]] = arith.index_castui
// CHECK-NEXT: gpu.thread_id y upper_bound 1024
// CHECK-NEXT: %[[ITEM:.*]] = arith.index_castui
// CHECK-NEXT: gpu.block_dim y upper_bound 1024
// CHECK-NEXT: %[[SIZE:.*]] = arith.index_castui
// CHECK-NEXT: %[[START:.*]] = arith.muli %[[GROUP]], %[[SIZE]] overflow<nsw, nuw> : i64
// CHECK-NEXT: %[[ID:.*]] = arith.addi %[[START]], %[[ITEM]] overflow<nsw, nuw> : i64
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: kdsl.store %[[ID]]
// CHECK-NEXT: gpu.return
func.func @global_id(%a: !kdsl.ptr<global> {kdsl.name = "a"}) attributes {kdsl.wave_size = 64} {
  %id = kdsl.global_id y
  kdsl.barrier
  kdsl.store %id, %a : !kdsl.ptr<global>, i64
  return
}

// CHECK-LABEL: gpu.func @barriers
// CHECK: gpu.barrier {kdsl.uniform}
// CHECK: gpu.barrier {kdsl.uniform}
// CHECK: gpu.barrier{{$}}
// CHECK: gpu.barrier{{$}}
func.func @barriers(%all: i1, %a: !kdsl.ptr<shared>) attributes {kdsl.wave_size = 32} {
  kdsl.barrier
  scf.if %all {
    kdsl.barrier
  }
  %id = kdsl.local_id x
  %odd = arith.trunci %id : i64 to i1
  scf.if %odd {
    kdsl.barrier
  }
  %word = kdsl.load %a : !kdsl.ptr<shared>, i32
  %read = arith.trunci %word : i32 to i1
  scf.if %read {
    kdsl.barrier
  }
  return
}

// CHECK-LABEL: gpu.func @barrier_after_exit
// CHECK: gpu.barrier{{$}}
func.func @barrier_after_exit() attributes {kdsl.wave_size = 32} {
  %id = kdsl.local_id x
  %odd = arith.trunci %id : i64 to i1
  scf.if %odd {
    kdsl.exit
  }
  kdsl.barrier
  return
}

// CHECK-LABEL: gpu.func @sizes
// CHECK: gpu.grid_dim z upper_bound 2147483647
// CHECK: gpu.block_dim z upper_bound 1024
// CHECK: arith.muli {{.*}} : i64
func.func @sizes() attributes {kdsl.wave_size = 64} {
  %0 = kdsl.global_size z
  return
}

// CHECK-LABEL: gpu.func @waves
// CHECK: gpu.lane_id
// CHECK: arith.andi %{{.*}}, %c31_i64
// CHECK: gpu.thread_id z
// CHECK: gpu.thread_id y
// CHECK: gpu.block_dim y
// CHECK: arith.muli {{.*}} : i32
// CHECK: gpu.thread_id x
// CHECK: gpu.block_dim x
// CHECK: arith.divui %{{.*}}, %c32_i64
func.func @waves() attributes {kdsl.wave_size = 32} {
  %0 = kdsl.lane_id
  %1 = kdsl.wave_id
  return
}
