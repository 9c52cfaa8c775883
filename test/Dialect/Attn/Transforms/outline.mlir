// RUN: fa3-opt %s --fa3-outline=compute-type=bf16 --split-input-file | FileCheck %s

// Sizes are recomputed in the kernel, and other scalars passed to it.

!t = tensor<?x64xf16>

// CHECK-LABEL: func.func @captures
// CHECK-NEXT:    %[[SCALE:.*]] = arith.extf %arg2
// CHECK-NEXT:    fa3.launch @fa3_attention::@attention ins(%arg0, %arg1, %arg1, %[[SCALE]] :
// CHECK:       gpu.module @fa3_attention
// CHECK-NEXT:    fa3.kernel @attention(%[[Q:.*]]: tensor<?x64xf16>, %[[K:.*]]: tensor<?x64xf16>, %[[V:.*]]: tensor<?x64xf16>, %[[C:.*]]: f32, %[[O:.*]]: tensor<?x64xf16>)
// CHECK:           tensor.dim
// CHECK:           attn.attention ins(%[[Q]], %[[K]], %[[V]] : {{.*}}) outs(%[[O]]
// CHECK:             arith.mulf %{{.*}}, %[[C]]
// CHECK:           fa3.return
func.func @captures(%q: !t, %kv: !t, %half: f16) -> !t {
  %scale = arith.extf %half : f16 to f32
  %o = attn.attention ins(%q, %kv, %kv : !t, !t, !t) outs(%q : !t) scale(%scale) causal
  return %o : !t
}

// -----

!t = tensor<8x64xf32>

// CHECK-LABEL: func.func @f32
// CHECK-COUNT-3: linalg.copy ins(%arg0 : tensor<8x64xf32>) outs(%{{.*}} : tensor<8x64xbf16>)
// CHECK:         %[[O:.*]] = fa3.launch {{.*}} -> tensor<8x64xbf16>
// CHECK-NEXT:    linalg.copy ins(%[[O]] : tensor<8x64xbf16>) outs(%arg1 : tensor<8x64xf32>)
func.func @f32(%x: !t, %out: !t) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%out : !t)
  return %o : !t
}
