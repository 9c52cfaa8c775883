// RUN: fa3-opt %s --fa3-pipeline="query-gradient=ordered stop-at=async" --mlir-print-local-scope \
// RUN:   | FileCheck %s

// The f32 parts of dK and dV leave through one panel. That leaves dS its second slot, without
// which dQ cannot be delayed.
// CHECK-LABEL: fa3.kernel @backward_dq_dk_dv
// CHECK:       fa3_tile.ring<2, tensor<128x128xbf16
// CHECK-NEXT:  fa3_tile.ring<1, tensor<128x64xf32
// CHECK-NEXT:  fa3_tile.ring<1, tensor<128x32xf32
// CHECK-NEXT:  fa3_async.roles
// CHECK-COUNT-4: fa3_tile.store {{.*}} via(
!q = tensor<?x?x?x4x64xbf16>
!kv = tensor<?x?x?x64xbf16>
!lse = tensor<?x?x4x?xf32>
func.func @backward(%q: !q, %k: !kv, %lse: !lse) -> (!q, !kv, !kv) {
  %g:3 = attn.backward ins(%q, %k, %k : !q, !kv, !kv) forward(%q, %lse : !q, !lse)
      gradients(%q : !q) outs(%q, %k, %k : !q, !kv, !kv) layout(bshd) causal
  return %g#0, %g#1, %g#2 : !q, !kv, !kv
}
