// RUN: fa3-opt %s --fa3-fuse-attention | FileCheck %s
// RUN: fa3-run %s --entry=by_token --device=cpu --compare-stages --input=random: --input=random: \
// RUN:   --input=random: --input=random: --input=random:

!half = tensor<48x32xf16>
!bytes = tensor<48x32xf8E4M3FN>
!scores = tensor<48x48xf32>
#same = affine_map<(j, d) -> (j, d)>
#qk = [affine_map<(i, j, d) -> (i, d)>, affine_map<(i, j, d) -> (j, d)>, affine_map<(i, j, d) -> (i, j)>]
#by_token = {indexing_maps = [#same, affine_map<(j, d) -> (j)>, #same], iterator_types = ["parallel", "parallel"]}
#by_column = {indexing_maps = [#same, affine_map<(j, d) -> (d)>, #same], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @direct
// CHECK:       attn.attention ins(%arg0, %arg1, %arg1 : tensor<48x32xf16>, tensor<48x32xf8E4M3FN>,
func.func @direct(%q: !half, %k: !bytes) -> !half {
  %s0 = arith.constant dense<0.0> : !scores
  %o0 = arith.constant dense<0.0> : !half
  %s = linalg.matmul indexing_maps = #qk ins(%q, %k : !half, !bytes) outs(%s0 : !scores) -> !scores
  %p = linalg.softmax dimension(1) ins(%s : !scores) outs(%s0 : !scores) -> !scores
  %o = linalg.matmul ins(%p, %k : !scores, !bytes) outs(%o0 : !half) -> !half
  return %o : !half
}

// K's scale moves to the score, and V's to the weight.

// CHECK-LABEL: @by_token
// CHECK-NOT:   linalg
// CHECK:       attn.attention ins(%arg0, %arg1, %arg2 :
// CHECK:         tensor.extract %arg3
// CHECK:       } weight {
// CHECK:         tensor.extract %arg4
func.func @by_token(%q: !half, %k8: !bytes, %v8: !bytes, %k_scales: tensor<48xf32>,
                    %v_scales: tensor<48xf32>) -> tensor<48x32xf32> {
  %s0 = arith.constant dense<0.0> : !scores
  %o0 = arith.constant dense<0.0> : tensor<48x32xf32>
  %k = linalg.generic #by_token ins(%k8, %k_scales : !bytes, tensor<48xf32>) outs(%o0 : tensor<48x32xf32>) {
  ^bb0(%x: f8E4M3FN, %scale: f32, %out: f32):
    %wide = arith.extf %x : f8E4M3FN to f32
    %y = arith.mulf %wide, %scale : f32
    linalg.yield %y : f32
  } -> tensor<48x32xf32>
  %v = linalg.generic #by_token ins(%v8, %v_scales : !bytes, tensor<48xf32>) outs(%o0 : tensor<48x32xf32>) {
  ^bb0(%x: f8E4M3FN, %scale: f32, %out: f32):
    %wide = arith.extf %x : f8E4M3FN to f32
    %y = arith.mulf %scale, %wide : f32
    linalg.yield %y : f32
  } -> tensor<48x32xf32>
  %s = linalg.matmul indexing_maps = #qk ins(%q, %k : !half, tensor<48x32xf32>) outs(%s0 : !scores) -> !scores
  %p = linalg.softmax dimension(1) ins(%s : !scores) outs(%s0 : !scores) -> !scores
  %o = linalg.matmul ins(%p, %v : !scores, tensor<48x32xf32>) outs(%o0 : tensor<48x32xf32>) -> tensor<48x32xf32>
  return %o : tensor<48x32xf32>
}

// A scale that varies along the head is no factor of a product.

// CHECK-LABEL: @by_column
// CHECK:       %[[K:.*]] = linalg.generic
// CHECK:       attn.attention ins(%arg0, %[[K]], %[[K]] :
// CHECK-NOT:   tensor.extract
func.func @by_column(%q: !half, %k8: !bytes, %scales: tensor<32xf16>) -> !half {
  %s0 = arith.constant dense<0.0> : !scores
  %o0 = arith.constant dense<0.0> : !half
  %k = linalg.generic #by_column ins(%k8, %scales : !bytes, tensor<32xf16>) outs(%o0 : !half) {
  ^bb0(%x: f8E4M3FN, %scale: f16, %out: f16):
    %wide = arith.extf %x : f8E4M3FN to f16
    %y = arith.mulf %wide, %scale : f16
    linalg.yield %y : f16
  } -> !half
  %s = linalg.matmul indexing_maps = #qk ins(%q, %k : !half, !half) outs(%s0 : !scores) -> !scores
  %p = linalg.softmax dimension(1) ins(%s : !scores) outs(%s0 : !scores) -> !scores
  %o = linalg.matmul ins(%p, %k : !scores, !half) outs(%o0 : !half) -> !half
  return %o : !half
}
