// RUN: fa3-opt %s --split-input-file --fa3-pipeline="query-gradient=ordered stop-at=async" \
// RUN:   --mlir-print-local-scope | FileCheck %s
// RUN: fa3-opt %s --split-input-file --fa3-pipeline="query-gradient=ordered k-stages=3 stop-at=async" \
// RUN:   --mlir-print-local-scope | FileCheck %s --check-prefix=SHARED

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

// -----

// With a third stage, dK and dV share a slot. It stays one panel, as their widths differ.
// SHARED-LABEL: func.func @unequal_sizes
// SHARED:       fa3_tile.store {{.*}} via(%[[SLOT:[0-9]+]] : !fa3_tile.ring<1, tensor<128x32xf32
// SHARED-COUNT-3: fa3_tile.store {{.*}} via(%[[SLOT]] :
!q = tensor<?x?x?x2x64xf16>
!k = tensor<?x?x?x64xf16>
!v = tensor<?x?x?x40xf16>
!o = tensor<?x?x?x2x40xf16>
!lse = tensor<?x?x2x?xf32>
func.func @unequal_sizes(%q: !q, %k: !k, %v: !v, %o: !o, %lse: !lse) -> (!q, !k, !v) {
  %g:3 = attn.backward ins(%q, %k, %v : !q, !k, !v) forward(%o, %lse : !o, !lse)
      gradients(%o : !o) outs(%q, %k, %v : !q, !k, !v) layout(bshd)
  return %g#0, %g#1, %g#2 : !q, !k, !v
}
