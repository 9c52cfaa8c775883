// RUN: fa3-opt %s --transform-interpreter | FileCheck %s

// Upstream's own tiling works on attention, and the mask follows the tile.

!t = tensor<4x256x64xf16>

// CHECK: scf.for %[[HEAD:.*]] = %c0
// CHECK:   scf.for %[[ROW:.*]] = %c0
// CHECK:     tensor.extract_slice %arg0[%[[HEAD]], %[[ROW]], 0] [1, 64, 64]
// CHECK:     tensor.extract_slice %arg1[%[[HEAD]], 0, 0] [1, 256, 64]
// CHECK:     attn.attention
// CHECK-NEXT:  %[[I:.*]] = attn.index 1
// CHECK-NEXT:  arith.addi %[[I]], %[[ROW]]
// CHECK:     tensor.insert_slice {{.*}}[%[[HEAD]], %[[ROW]], 0] [1, 64, 64]
func.func @causal(%q: !t, %kv: !t) -> !t {
  %o = attn.attention ins(%q, %kv, %kv : !t, !t, !t) outs(%q : !t) causal(top_left)
  return %o : !t
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["attn.attention"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %tiled, %loops:2 = transform.structured.tile_using_for %op tile_sizes [1, 64]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
