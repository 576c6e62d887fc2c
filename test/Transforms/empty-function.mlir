// A function need not say its wave size.
// RUN: kdsl-opt %s --kdsl-pair-lanes | FileCheck %s
// RUN: kdsl-opt %s --kdsl-lower-waves | FileCheck %s
// RUN: kdsl-opt %s --kdsl-instrument | FileCheck %s

// CHECK: func @empty
// CHECK: return
func.func @empty() {
  return
}
