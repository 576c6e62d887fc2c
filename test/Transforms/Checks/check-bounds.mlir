// RUN: kdsl-opt %s --kdsl-check-bounds | FileCheck %s
// RUN: kdsl-opt %s --kdsl-check-bounds=ends-launch | FileCheck %s --check-prefix=CPU
// RUN: kdsl-opt %s --kdsl-check-bounds='ends-launch trusted=library' | FileCheck %s --check-prefix=TRUSTED

// Each axis is checked, under the branch that guards the access.
// CHECK-LABEL: func @axes
// CHECK-SAME: %[[I:[^:]*]]: i64, %[[J:[^:]*]]: i64, %[[M:[^:]*]]: i64 {{[^%]*}}%[[N:[^:]*]]: i64
// CHECK:      scf.if
// CHECK-NEXT:   %[[SHIFTED:.*]] = arith.addi %[[I]], %[[M]] : i64
// CHECK-NEXT:   %[[RANGE:.*]] = arith.addi %[[M]], %[[M]] : i64
// CHECK-NEXT:   %[[INSIDE:.*]] = arith.cmpi ult, %[[SHIFTED]], %[[RANGE]]
// CHECK-NEXT:   kdsl.assert %[[INSIDE]], "out of bounds: index %d on axis 0 of 'a[i %% 2]', whose extent is %d", %[[I]], %[[M]]
// CHECK:        kdsl.assert {{.*}} on axis 2 of {{.*}}", %[[J]], %[[N]]
// CHECK-NEXT:   kdsl.element
func.func @axes(%i: i64, %j: i64, %m: i64, %n: i64, %a: !kdsl.ptr<global>)
    attributes {kdsl.wave_size = 64} {
  %guard = arith.cmpi slt, %i, %m : i64
  scf.if %guard {
    %p = kdsl.element "a[i % 2]" %a[%i, %j] axes [0, 2] extents [%m, %n]
           strides [%n, %m] x 8 : !kdsl.ptr<global>
    kdsl.store %i, %p : !kdsl.ptr<global>, i64
  }
  return
}

// Each of these is inside: by its guard, by its range, and by an earlier check.
// CPU-LABEL: func @proven
// CPU-NOT:   kdsl.check_index
// CPU:       kdsl.element "guarded"
// CPU-NOT:   kdsl.check_index
// CPU:       kdsl.position "small"
// CPU-NEXT:  kdsl.check_index {{.*}} of 'first'
// CPU-NOT:   kdsl.check_index
func.func @proven(%n: i64, %a: !kdsl.ptr<global>) attributes {kdsl.wave_size = 64} {
  %one = arith.constant 1 : i64
  %most = arith.constant 1024 : i64
  %i = kdsl.local_id x
  %guard = arith.cmpi slt, %i, %n : i64
  scf.if %guard {
    %p = kdsl.element "guarded" %a[%i] axes [0] extents [%n] strides [%one] x 8 : !kdsl.ptr<global>
  }
  %k = kdsl.position "small" %i of %most
  %q = kdsl.element "first" %a[%i] axes [0] extents [%n] strides [%one] x 8 : !kdsl.ptr<global>
  %r = kdsl.element "again" %a[%i] axes [0] extents [%n] strides [%one] x 8 : !kdsl.ptr<global>
  return
}

// A trusted kernel is checked only in other code, and in whatever that calls.
// CPU-LABEL:     func @trusted
// TRUSTED-LABEL: func @trusted
// TRUSTED-NOT:   kdsl.check_index
// TRUSTED:       kdsl.position "own"
// TRUSTED-NEXT:  kdsl.check_index {{.*}} of 'called'
func.func @trusted(%i: i64, %j: i64, %n: i64) attributes {kdsl.wave_size = 64} {
  %k = kdsl.position "own" %i of %n loc(callsite("library/a.kdsl":1:1 at "library/sort/b.kdsl":1:1))
  %l = kdsl.position "called" %j of %n loc(callsite("library/a.kdsl":1:1 at "user.kdsl":1:1))
  return
} loc("library/sort/b.kdsl":1:1)
