// RUN: fa3-opt %s --fa3-online-softmax --canonicalize | FileCheck %s

!t = tensor<8x64xf16>

// CHECK-LABEL: @positive_scale
// CHECK-DAG:     %[[SCALE:.*]] = arith.constant 1.250000e-01
// CHECK-DAG:     %[[LOWEST:.*]] = arith.constant -3.40282347E+38
// CHECK:         %[[MAX:.*]] = linalg.fill ins(%[[LOWEST]]
// CHECK:         %[[S:.*]]:3 = attn.online_step {{.*}} scale(%[[SCALE]]) outs(%{{.*}}, %[[MAX]], %
// CHECK-NOT:     score
// CHECK-SAME:    mask {
// CHECK:         attn.normalize ins(%[[S]]#0, %[[S]]#1, %[[S]]#2 : {{.*}}) scale(%[[SCALE]]) outs(%arg0, %arg1
func.func @positive_scale(%x: !t, %lse: tensor<8xf32>) -> (!t, tensor<8xf32>) {
  %r:2 = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x, %lse : !t, tensor<8xf32>)
      scale(0.125) causal
  return %r#0, %r#1 : !t, tensor<8xf32>
}

// CHECK-LABEL: @negative_scale_stays_in_the_region
// CHECK-DAG:     %[[ONE:.*]] = arith.constant 1.000000e+00
// CHECK-DAG:     %[[SCALE:.*]] = arith.constant -2.000000e+00
// CHECK:         attn.online_step {{.*}} scale(%[[ONE]])
// CHECK:           arith.mulf %{{.*}}, %[[SCALE]]
func.func @negative_scale_stays_in_the_region(%x: !t) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) scale(-2.0)
  return %o : !t
}

// CHECK-LABEL: @unknown_scale_is_tested_at_run_time
// CHECK:         %[[MOVED:.*]] = arith.select %[[OK:.*]], %arg1, %[[ONE:.*]] : f32
// CHECK-NEXT:    %[[KEPT:.*]] = arith.select %[[OK]], %[[ONE]], %arg1
// CHECK:         attn.online_step {{.*}} scale(%[[MOVED]])
// CHECK:           arith.mulf %{{.*}}, %[[KEPT]]
func.func @unknown_scale_is_tested_at_run_time(%x: !t, %scale: f32) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) scale(%scale)
  return %o : !t
}

// CHECK-LABEL: @lone_softmax
// CHECK:         %[[STATE:.*]]:2 = linalg.generic {{.*}}["parallel", "reduction"]
// CHECK-NEXT:    ^bb0(%{{.*}}: f16, %[[MAX:.*]]: f32, %[[SUM:.*]]: f32):
// CHECK:           %[[NEW:.*]] = arith.maximumf %[[MAX]],
// CHECK-NEXT:      %[[DROP:.*]] = arith.subf %[[MAX]], %[[NEW]]
// CHECK-NEXT:      %[[ALPHA:.*]] = math.exp %[[DROP]]
// CHECK-NEXT:      arith.mulf %[[SUM]], %[[ALPHA]]
// CHECK:         linalg.generic {{.*}}["parallel", "parallel"]} ins(%arg0, %[[STATE]]#0, %[[STATE]]#1
// CHECK:           arith.divf
// CHECK-NOT:     linalg.{{generic|softmax}}
func.func @lone_softmax(%x: tensor<?x64xf16>) -> tensor<?x64xf16> {
  %p = linalg.softmax dimension(1) ins(%x : tensor<?x64xf16>) outs(%x : tensor<?x64xf16>)
      -> tensor<?x64xf16>
  return %p : tensor<?x64xf16>
}
