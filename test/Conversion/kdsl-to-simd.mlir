// RUN: kdsl-opt %s --kdsl-lower-elements --kdsl-to-simd=vector-functions=_ZGVdN8v_sinf | FileCheck %s

// CHECK: llvm.func @_ZGVdN8v_sinf(vector<8xf32>) -> vector<8xf32>

// A whole vector if all lanes are active, a masked one if not, and lane by lane
// if an index is negative. No address is ever a vector.
// CHECK-LABEL: @guarded.layout(dense<[1, 16, 1, {{[0-9]+}}, 0]>
// CHECK-NOT:   vector<16x{{i64|!llvm.ptr}}>
// CHECK:       llvm.load {{.*}} -> vector<16xf32>
// CHECK:       llvm.intr.masked.load
// CHECK:       scf.while
// CHECK:         llvm.load {{.*}} -> f32
// CHECK:       arith.negf {{.*}} : vector<16xf32>
// CHECK:       llvm.intr.masked.store
// CHECK-NOT:   vector<16x{{i64|!llvm.ptr}}>
func.func @guarded(%x: !kdsl.ptr<global>, %n: i64) attributes {kdsl.wave_size = 64} {
  %id = kdsl.global_id x
  %one = arith.constant 1 : i64
  %i = arith.subi %id, %one : i64
  %inside = arith.cmpi slt, %i, %n : i64
  scf.if %inside {
    %p = kdsl.element "x" %x[%i] axes [0] extents [%n] strides [%one] x 4 : !kdsl.ptr<global>
    %0 = kdsl.load %p : !kdsl.ptr<global>, f32
    %1 = arith.negf %0 : f32
    kdsl.store %1, %p : !kdsl.ptr<global>, f32
  }
  return
}

// A wave stays within a row, so that `y` is uniform.
// CHECK-LABEL: @uniform.layout
// CHECK-NOT:   vector
// CHECK:       math.sin {{.*}} : f32
// CHECK-NOT:   vector
func.func @uniform(%x: !kdsl.ptr<global>) attributes {kdsl.wave_size = 32} {
  %row = kdsl.local_id y
  %p = kdsl.offset %x, %row x 4 : !kdsl.ptr<global>
  %0 = kdsl.load %p : !kdsl.ptr<global>, f32
  %1 = math.sin %0 : f32
  kdsl.store %1, %p : !kdsl.ptr<global>, f32
  return
}

// CHECK-LABEL: @math.layout
// CHECK-COUNT-2: llvm.call @_ZGVdN8v_sinf
// CHECK:         scf.while
// CHECK:           math.cos {{.*}} : f32
func.func @math(%x: !kdsl.ptr<global>) attributes {kdsl.wave_size = 32} {
  %t = kdsl.local_id x
  %0 = arith.sitofp %t : i64 to f32
  %1 = math.sin %0 : f32
  %2 = math.cos %1 : f32
  kdsl.store %2, %x : !kdsl.ptr<global>, f32
  return
}

// CHECK-LABEL: @constant_permute.layout(dense<[1, 32, 0,
// CHECK:       vector.shuffle {{.*}} [16, 17, {{.*}}, 15] : vector<32xf32>
func.func @constant_permute(%x: !kdsl.ptr<global>, %none: f32) attributes {kdsl.wave_size = 32} {
  %l = kdsl.lane_id
  %p = kdsl.offset %x, %l x 4 : !kdsl.ptr<global>
  %0 = kdsl.load %p : !kdsl.ptr<global>, f32
  %lane = arith.trunci %l : i64 to i32
  %half = arith.constant 16 : i32
  %other = arith.xori %lane, %half : i32
  %1 = kdsl.activelanepermute %0 from %other else %none : f32
  kdsl.store %1, %p : !kdsl.ptr<global>, f32
  return
}

// Only the mask and the loaded vector are kept for each wave: 64 bytes each. The
// address is computed again, and the counter belongs to the group.
// CHECK-LABEL: @phases.layout(dense<[1, 16, 1, {{[0-9]+}}, 128]>
// CHECK:       llvm.load {{.*}} -> vector<16xf32>
// CHECK:       scf.while : () -> () {
// CHECK-NOT:     scf.while
// CHECK:         scf.condition
// CHECK:         scf.while
// CHECK:           llvm.atomicrmw fadd {{.*}} syncscope("singlethread")
// CHECK:         scf.while
// CHECK:           llvm.atomicrmw fadd %{{[0-9]+}}, %{{[0-9]+}} monotonic
func.func @phases(%x: !kdsl.ptr<global>, %n: i64) attributes {kdsl.wave_size = 32} {
  %cell = kdsl.shared_array "cell" 1 x 4
  %one = arith.constant 1 : i64
  %t = kdsl.local_id x
  %p = kdsl.offset %x, %t x 4 : !kdsl.ptr<global>
  %own = kdsl.load %p : !kdsl.ptr<global>, f32
  scf.while (%i = %one) : (i64) -> i64 {
    %more = arith.cmpi slt, %i, %n : i64
    scf.condition(%more) %i : i64
  } do {
  ^bb0(%i: i64):
    %0 = kdsl.atomic_update add %cell, %own relaxed device : !kdsl.ptr<shared>, f32
    kdsl.barrier
    %1 = kdsl.atomic_update add %p, %own relaxed group : !kdsl.ptr<global>, f32
    %next = arith.addi %i, %one : i64
    scf.yield %next : i64
  }
  return
}
