// RUN: fa3-opt %s --fa3-outline=compute-type=bf16 --split-input-file | FileCheck %s

// Sizes are recomputed in the kernel, and other scalars passed to it.

!t = tensor<?x64xf16>

// CHECK-LABEL: func.func @captures
// CHECK:         %[[SCALE:.*]] = arith.extf %arg2
// CHECK-NEXT:    fa3.launch @fa3_attention::@attention ins(%arg0, %arg1, %arg0, %[[SCALE]] :
// CHECK:       gpu.module @fa3_attention
// CHECK-NEXT:    fa3.kernel @attention(%[[Q:.*]]: tensor<?x64xf16>, %[[K:.*]]: tensor<?x64xf16>, %[[V:.*]]: tensor<?x64xf16>, %[[C:.*]]: f32, %[[O:.*]]: tensor<?x64xf16>)
// CHECK:           tensor.dim %[[K]]
// CHECK:           attn.attention ins(%[[Q]], %[[K]], %[[V]] : {{.*}}) outs(%[[O]]
// CHECK:             arith.mulf %{{.*}}, %[[C]]
// CHECK:           fa3.return
func.func @captures(%q: !t, %kv: !t, %half: f16) -> !t {
  %scale = arith.extf %half : f16 to f32
  %c0 = arith.constant 0 : index
  %o = attn.attention ins(%q, %kv, %q : !t, !t, !t) outs(%q : !t) scale(%scale) mask {
    %j = attn.index 1
    %keys = tensor.dim %kv, %c0 : !t
    %keep = arith.cmpi ne, %j, %keys : index
    attn.yield %keep : i1
  }
  return %o : !t
}

// -----

// A tensor is read on the device, even where the element is the same for all.

!t = tensor<?x2x64xf16>

// CHECK:     affine_map<(d0, d1, d2, d3, d4, d5) -> (d0 + 1)>
// CHECK:     func.func @reads
// CHECK-NOT:   tensor.extract
// CHECK:       fa3.launch {{.*}} ins(%arg0, %arg0, %arg0, %arg1, %arg1, %arg2 :
// CHECK:     fa3.kernel
// CHECK:       tensor.extract %arg5
func.func @reads(%x: !t, %offsets: tensor<?xi32>, %sinks: tensor<1xf32>) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
      query_offsets(%offsets : tensor<?xi32>) key_offsets(%offsets : tensor<?xi32>)
      layout(bshd) sink {
    %c0 = arith.constant 0 : index
    %sink = tensor.extract %sinks[%c0] : tensor<1xf32>
    attn.yield %sink : f32
  }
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
