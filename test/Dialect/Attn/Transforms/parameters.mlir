// RUN: fa3-opt %s --fa3-differentiate --split-input-file --verify-diagnostics \
// RUN:   | fa3-opt --split-input-file --mlir-print-local-scope | FileCheck %s

// A bias that the batch shares gets dS, summed over loop 0.
// CHECK-LABEL: func @bias
// CHECK:      %[[SUM:.*]] = attn.gradient {{.*}} score_sum(%{{.*}} : tensor<64x64xf32>) {{.*}} -> (d1, d2)>] score
// CHECK:        attn.yield %{{.*}} derivative
// CHECK:      return %[[SUM]]
!t = tensor<2x64x64xf16>
!l = tensor<2x64xf32>
!p = tensor<64x64xf32>
func.func @bias(%x: !t, %lse: !l, %p: !p) -> !p {
  %g:4 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x, %p : !t, !t, !t, !p) score {
  ^bb0(%s: f32):
    %i = attn.index 1
    %j = attn.index 2
    %bias = tensor.extract %p[%i, %j] : !p
    %sum = arith.addf %s, %bias : f32
    attn.yield %sum : f32
  }
  return %g#3 : !p
}

// -----

// A factor for each key goes through bins, with the keys as rows. Its derivative is the product.
// CHECK-LABEL: func @by_key
// CHECK:      %[[NORMS:.*]] = attn.gradient {{.*}} norms(%{{.*}} : tensor<2x64xf32>)
// CHECK:      %[[BOUND:.*]] = attn.bound ins(%[[NORMS]] : {{.*}} parts 1
// CHECK:      %[[BINS:.*]]:2 = attn.gradient {{.*}} bound(%[[BOUND]] : {{.*}} bins(%{{.*}} : tensor<64x64xi64>)
// CHECK:      ^bb0(%[[S:.*]]: f32):
// CHECK:        %[[J:.*]] = attn.index 1
// CHECK:        attn.yield %{{.*}} derivative %[[S]] at [%{{.*}}, %[[J]]] : f32
// CHECK:      attn.sum_bins ins(%[[BINS]]#0, %[[BOUND]] :
!t = tensor<2x64x64xf16>
!l = tensor<2x64xf32>
!p = tensor<64xf32>
func.func @by_key(%x: !t, %lse: !l, %p: !p) -> !p {
  %g:4 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x, %p : !t, !t, !t, !p) score {
  ^bb0(%s: f32):
    %j = attn.index 2
    %factor = tensor.extract %p[%j] : !p
    %product = arith.mulf %s, %factor : f32
    attn.yield %product : f32
  }
  return %g#3 : !p
}

// -----

!t = tensor<64x64xf16>
!l = tensor<64xf32>
func.func @unread(%x: !t, %lse: !l, %p: !l) -> !l {
  // expected-error @below {{has no gradient for parameter 0, as no score, sink or weight reads that}}
  %g:4 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x, %p : !t, !t, !t, !l) scale(0.125)
  return %g#3 : !l
}

// -----

!t = tensor<64x64xf16>
!l = tensor<64xf32>
func.func @read_outside(%x: !t, %lse: !l, %p: !l, %i: index) -> !l {
  // expected-error @below {{uses a parameter of an attn.backward, which must be read directly in its score, sink or weight}}
  %scale = tensor.extract %p[%i] : !l
  %g:4 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x, %p : !t, !t, !t, !l) scale(%scale)
  return %g#3 : !l
}
