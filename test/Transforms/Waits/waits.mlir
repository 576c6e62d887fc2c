// RUN: kdsl-opt %s --kdsl-unblock-locks | FileCheck %s --check-prefix=LOCKS
// RUN: kdsl-opt %s --kdsl-watch-waits | FileCheck %s --check-prefix=WATCH
// RUN: kdsl-opt %s --kdsl-bind-shared-bytes --kdsl-lower-grid-barriers | FileCheck %s --check-prefix=GRID

// LOCKS-LABEL: @lock
// LOCKS:       scf.while
// LOCKS:         kdsl.atomic_cas
// LOCKS:         scf.if
// LOCKS-NEXT:      kdsl.store
// LOCKS-NEXT:      kdsl.atomic_store
// LOCKS:         kdsl.ballot
// LOCKS:         scf.condition
// LOCKS:       kdsl.barrier
// WATCH-LABEL: @lock
// WATCH:       kdsl.progress
// WATCH:         kdsl.atomic_cas
// WATCH:         kdsl.progress
// WATCH:       } do {
// WATCH-NEXT:    kdsl.idle
func.func @lock(%lock: !kdsl.ptr<global>, %p: !kdsl.ptr<global>, %free: i32, %taken: i32) {
  scf.while : () -> () {
    %old = kdsl.atomic_cas %lock, %free, %taken acquire device : !kdsl.ptr<global>, i32
    %lost = arith.cmpi ne, %old, %free : i32
    scf.condition(%lost)
  } do {
    scf.yield
  }
  kdsl.store %taken, %p : !kdsl.ptr<global>, i32
  kdsl.atomic_store %lock, %free release device : !kdsl.ptr<global>, i32
  kdsl.barrier
  return
}

// It publishes another cell, and may be waiting for the host.
// LOCKS-LABEL: @look_back
// LOCKS-NOT:   kdsl.ballot
// WATCH-LABEL: @look_back
// WATCH-NOT:   kdsl.idle
func.func @look_back(%flags: !kdsl.ptr<global>, %own: i64, %unset: i32) {
  %seen = scf.while : () -> i32 {
    %flag = kdsl.atomic_load %flags acquire system : !kdsl.ptr<global>, i32
    %waits = arith.cmpi eq, %flag, %unset : i32
    scf.condition(%waits) %flag : i32
  } do {
  ^bb0(%unused: i32):
    scf.yield
  }
  %cell = kdsl.offset %flags, %own x 4 : !kdsl.ptr<global>
  kdsl.atomic_store %cell, %seen release system : !kdsl.ptr<global>, i32
  return
}

// LOCKS-LABEL: @meet
// WATCH-LABEL: @meet
// GRID-LABEL: @meet(%arg0: !kdsl.ptr<global>, %arg1: i32, %arg2: !kdsl.ptr<global>)
// GRID:       arith.extui %arg1
// GRID:       kdsl.barrier
// GRID:         kdsl.atomic_update add %arg2, %{{.*}} acq_rel device
// GRID:           kdsl.atomic_load %arg2 relaxed device
// GRID:         kdsl.fence device
// GRID:       kdsl.barrier
// GRID:       kdsl.store
// GRID:         kdsl.atomic_update add %arg2
// GRID:       return
func.func @meet(%p: !kdsl.ptr<global>) {
  %bytes = kdsl.shared_bytes
  kdsl.grid_barrier
  kdsl.store %bytes, %p : !kdsl.ptr<global>, i64
  return
}
