// RUN: fa3-opt %s --split-input-file --fa3-outline --fa3-outline-copies \
// RUN:   --fa3-kernel-pipeline=stop-at=tile | FileCheck %s --implicit-check-not=attn. \
// RUN:   --implicit-check-not=linalg.

// The merge, the append, copies and fills all become gathers and scatters of tiles.

// CHECK-LABEL: fa3.kernel @merge
// CHECK:         scf.for
// CHECK:           fa3_tile.gather %arg0
// CHECK:         fa3_tile.scatter {{.*}}, %arg2
!parts = tensor<?x?x3x64xf32>
!lses = tensor<?x?x3xf32>
!o = tensor<?x3x64xf16>
func.func @f(%parts: !parts, %lses: !lses, %o: !o) -> !o {
  %0 = attn.merge ins(%parts, %lses : !parts, !lses) outs(%o : !o) -> !o
  return %0 : !o
}

// -----

// CHECK:       %[[LENGTHS:.*]] = fa3.launch {{.*}}::@lengths
// CHECK:       fa3.launch {{.*}}::@append ins({{.*}}%[[LENGTHS]]{{.*}} fa3.updates
// CHECK-LABEL: fa3.kernel @lengths
// CHECK:         fa3_tile.scatter {{.*}} memref<?xi32
// CHECK-LABEL: fa3.kernel @append
// CHECK-COUNT-2: fa3_tile.scatter {{.*}} memref<?x?x2x64xf16
!t = tensor<?x?x2x64xf16>
!n = tensor<?xi32>
func.func @f(%new: !t, %k: !t, %v: !t, %lengths: !n) -> (!t, !t, !n) {
  %0:3 = attn.append ins(%new, %new : !t, !t) lengths(%lengths : !n)
      outs(%k, %v, %lengths : !t, !t, !n) -> !t, !t, !n
  return %0#0, %0#1, %0#2 : !t, !t, !n
}

// -----

// CHECK-LABEL: fa3.kernel @copy
// CHECK:         %[[READ:.*]] = fa3_tile.gather %arg0
// CHECK:         fa3_tile.scatter %[[READ]], %arg1
// CHECK-LABEL: fa3.kernel @fill
// CHECK-NOT:     fa3_tile.gather
// CHECK:         fa3_tile.scatter
!t = tensor<?x7xf32>
func.func @f(%x: !t, %y: !t, %value: f32) -> (!t, !t) {
  %copy = linalg.copy ins(%x : !t) outs(%y : !t) -> !t
  %fill = linalg.fill ins(%value : f32) outs(%y : !t) -> !t
  return %copy, %fill : !t, !t
}
