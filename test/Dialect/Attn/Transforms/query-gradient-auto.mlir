// RUN: fa3-opt %s --fa3-differentiate --cse | fa3-opt | FileCheck %s

// CHECK-LABEL: func @by_length
// CHECK:       %[[LONGEST:.*]] = arith.constant 1023 : index
// CHECK:       arith.cmpi {{.*}}%[[LONGEST]]
// CHECK:       scf.if
// CHECK:         turns({{.*}}) query_sum
// CHECK:       else
// CHECK-NOT:     query_sum
// CHECK-COUNT-2: attn.gradient
!t = tensor<2x?x128xf16>
!l = tensor<2x?xf32>
func.func @by_length(%x: !t, %lse: !l) -> (!t, !t, !t) {
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x : !t, !t, !t) causal
  return %g#0, %g#1, %g#2 : !t, !t, !t
}

// Each head of a group has its own part of dK and dV.
// CHECK-LABEL: func @grouped
// CHECK-NOT:   scf.if
// CHECK:       turns{{.*}} key_sum(%[[PARTS:.*]] : tensor<4x1x2x8192x128xf32>) value_sum(%[[PARTS]] :
// CHECK:       %[[SUM:.*]] = attn.sum_parts {{.*}} tensor<1x2x8192x128xf16>
// CHECK-NEXT:  linalg.transpose ins(%[[SUM]] {{.*}} permutation = [0, 2, 1, 3]
!q = tensor<1x8192x2x4x128xf16>
!kv = tensor<1x8192x2x128xf16>
!lse = tensor<1x2x4x8192xf32>
func.func @grouped(%q: !q, %k: !kv, %lse: !lse) -> (!q, !kv, !kv) {
  %g:3 = attn.backward ins(%q, %k, %k : !q, !kv, !kv) forward(%q, %lse : !q, !lse)
      gradients(%q : !q) outs(%q, %k, %k : !q, !kv, !kv) layout(bshd) causal
  return %g#0, %g#1, %g#2 : !q, !kv, !kv
}

// In turns, a union of shapes would visit every tile.
// CHECK-LABEL: func @first_keys_and_window
// CHECK-NOT:   query_sum
func.func @first_keys_and_window(%x: !t, %lse: !l) -> !t {
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x : !t, !t, !t) mask {
    %c4 = arith.constant 4 : index
    %i = attn.index 1
    %j = attn.index 2
    %keys = attn.length 2
    %edge = arith.subi %i, %keys : index
    %is_first = arith.cmpi slt, %j, %c4 : index
    %is_near = arith.cmpi sge, %j, %edge : index
    %keep = arith.ori %is_first, %is_near : i1
    attn.yield %keep : i1
  }
  return %g#0 : !t
}
