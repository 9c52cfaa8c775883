// RUN: fa3-opt %s --fa3-differentiate=query-gradient=recompute | fa3-opt | FileCheck %s

!t = tensor<2x?x64xf16>
!l = tensor<2x?xf32>

// Only the op for dK and dV has the statistics along its columns.
// CHECK-LABEL: func @scaled_and_biased
// CHECK-SAME:    %[[GIVEN:[a-z0-9]+]]: f32
// CHECK:      %[[SCALE:.*]] = arith.mulf %[[GIVEN]], %{{.*}} : f32
// CHECK:      %[[D:.*]]:3 = attn.delta {{.*}} scale(%[[SCALE]]) {{.*}} along 1
// CHECK-SAME:   -> tensor<1xi32>, tensor<2x?xf32>, tensor<2x6x?xbf16>
// CHECK:      attn.gradient {{.*}}f32>) key_sum
// CHECK:      attn.gradient {{.*}} terms(%[[D]]#2 : {{.*}}) coarse(%[[D]]#0 :
func.func @scaled_and_biased(%x: !t, %lse: !l, %scale: f32) -> (!t, !t) {
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x : !t, !t, !t) score {
  ^bb0(%s: f32):
    %half = arith.constant 0.5 : f32
    %scaled = arith.mulf %scale, %s : f32
    %biased = arith.addf %half, %scaled : f32
    %halved = arith.mulf %biased, %half : f32
    attn.yield %halved : f32
  }
  return %g#0, %g#1 : !t, !t
}

// No shift of the products lowers these scores by the LSE.
// CHECK-LABEL: func @not_linear
// CHECK-COUNT-2: attn.delta {{.*}} -> tensor<2x?xf32>, tensor<2x3x?xbf16>
func.func @not_linear(%x: !t, %lse: !l) -> (!t, !t) {
  %g:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x : !t, !t, !t) score {
  ^bb0(%s: f32):
    %square = arith.mulf %s, %s : f32
    attn.yield %square : f32
  }
  %h:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !l) gradients(%x : !t)
      outs(%x, %x, %x : !t, !t, !t) score {
  ^bb0(%s: f32):
    %frozen = attn.detach %s : f32
    %sum = arith.addf %s, %frozen : f32
    attn.yield %sum : f32
  }
  return %g#1, %h#1 : !t, !t
}
