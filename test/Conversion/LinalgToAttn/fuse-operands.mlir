// RUN: fa3-opt %s --fa3-fuse-attention --split-input-file --mlir-print-local-scope | FileCheck %s

// Casts of whole tensors fold, although a tensor.dim also measures the result.

!h = tensor<?x64xf16>
!t = tensor<?x64xf32>
!s = tensor<?x?xf32>
#q = affine_map<(m, n, d) -> (m, d)>
#k = affine_map<(m, n, d) -> (n, d)>
#s = affine_map<(m, n, d) -> (m, n)>

// CHECK-LABEL: @casts
// CHECK:         %[[O:.*]] = attn.attention ins(%arg0, %arg0, %arg0 : {{.*}}) outs(%{{.*}} : tensor<?x64xf16>)
// CHECK:           arith.mulf %{{.*}}, %arg1
// CHECK-NOT:     linalg
// CHECK:         return %[[O]]
func.func @casts(%half: !h, %scale: f32, %n: index) -> (!h, index) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %x = arith.extf %half : !h to !t
  %s0 = tensor.splat %zero[%n, %n] : !s
  %scales = tensor.splat %scale[%n, %n] : !s
  %s = linalg.matmul indexing_maps = [#q, #k, #s] ins(%x, %x : !t, !t) outs(%s0 : !s) -> !s
  %scaled = arith.mulf %s, %scales : !s
  %p = linalg.softmax dimension(1) ins(%scaled : !s) outs(%s0 : !s) -> !s
  %o0 = tensor.splat %zero[%n] : !t
  %o = linalg.matmul ins(%p, %x : !s, !t) outs(%o0 : !t) -> !t
  %rows = tensor.dim %o, %c0 : !t
  %narrow = arith.truncf %o : !t to !h
  return %narrow, %rows : !h, index
}

// -----

// With every size dynamic, the queries are the dimension beside the keys.

!q = tensor<?x?x64xf32>
!kv = tensor<?x64xf32>
!s = tensor<?x?x?xf32>
#qk = [affine_map<(g, m, n, d) -> (m, g, d)>, affine_map<(g, m, n, d) -> (n, d)>,
       affine_map<(g, m, n, d) -> (g, m, n)>]
#pv = [affine_map<(g, m, n, e) -> (g, m, n)>, affine_map<(g, m, n, e) -> (n, e)>,
       affine_map<(g, m, n, e) -> (m, g, e)>]

// CHECK-LABEL: @group
// CHECK:         attn.attention {{.*}} maps [affine_map<(d0, d1, d2, d3, d4) -> (d1, d0, d3)>
func.func @group(%q: !q, %kv: !kv, %s0: !s) -> !q {
  %zero = arith.constant 0.0 : f32
  %s1 = linalg.fill ins(%zero : f32) outs(%s0 : !s) -> !s
  %o1 = linalg.fill ins(%zero : f32) outs(%q : !q) -> !q
  %s = linalg.contract indexing_maps = #qk ins(%q, %kv : !q, !kv) outs(%s1 : !s) -> !s
  %p = linalg.softmax dimension(2) ins(%s : !s) outs(%s0 : !s) -> !s
  %o = linalg.contract indexing_maps = #pv ins(%p, %kv : !s, !kv) outs(%o1 : !q) -> !q
  return %o : !q
}

// -----

// A transpose stays where TMA could not read its source. The matmul that only
// lends the cast its shape goes, before the pass has come to it.

!t = tensor<8x8x8xf32>

// CHECK-LABEL: @batch_last
// CHECK:         %[[Q:.*]] = linalg.transpose
// CHECK-NOT:     linalg
// CHECK:         attn.attention ins(%[[Q]], %arg1, %arg1
// CHECK-NEXT:    return
func.func @batch_last(%x: !t, %kv: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %q = linalg.transpose ins(%x : !t) outs(%zero : !t) permutation = [2, 0, 1]
  %s = linalg.batch_matmul ins(%q, %kv : !t, !t) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(2) ins(%s : !t) outs(%zero : !t) -> !t
  %o = linalg.batch_matmul ins(%p, %kv : !t, !t) outs(%zero : !t) -> !t
  %shape = linalg.batch_matmul ins(%kv, %kv : !t, !t) outs(%zero : !t) -> !t
  %copy = linalg.copy ins(%o : !t) outs(%shape : !t) -> !t
  return %copy : !t
}

// -----

// A quotient in a map groups the heads, and buffers may stand at the boundary.

!q = tensor<6x16x8xf16>
!kv = tensor<2x16x8xf16>
!s = tensor<6x16x16xf16>
!buffer = memref<6x16x8xf16>
#repeat = {indexing_maps = [affine_map<(h, j, d) -> (h floordiv 3, j, d)>,
                            affine_map<(h, j, d) -> (h, j, d)>],
           iterator_types = ["parallel", "parallel", "parallel"]}
#qk = [affine_map<(h, i, j, d) -> (h, i, d)>, affine_map<(h, i, j, d) -> (h, j, d)>,
       affine_map<(h, i, j, d) -> (h, i, j)>]

// CHECK-LABEL: @quotient
// CHECK:         %[[Q:.*]] = tensor.expand_shape {{.*}} into tensor<2x3x16x8xf16>
// CHECK:         %[[O:.*]] = attn.attention ins(%[[Q]], %arg1, %arg1
// CHECK-NEXT:    %[[FLAT:.*]] = tensor.collapse_shape %[[O]]
// CHECK-NEXT:    bufferization.materialize_in_destination %[[FLAT]]
func.func @quotient(%in: !buffer, %kv: !kv, %out: !buffer) {
  %s0 = arith.constant dense<0.0> : !s
  %o0 = arith.constant dense<0.0> : !q
  %q = bufferization.to_tensor %in restrict : !buffer to !q
  %wide = linalg.generic #repeat ins(%kv : !kv) outs(%o0 : !q) {
  ^bb0(%x: f16, %unused: f16):
    linalg.yield %x : f16
  } -> !q
  %s = linalg.contract indexing_maps = #qk ins(%q, %wide : !q, !q) outs(%s0 : !s) -> !s
  %p = linalg.softmax dimension(2) ins(%s : !s) outs(%s0 : !s) -> !s
  %o = linalg.batch_matmul ins(%p, %wide : !s, !q) outs(%o0 : !q) -> !q
  bufferization.materialize_in_destination %o in writable %out : (!q, !buffer) -> ()
  return
}

// -----

// One query needs no dimension of its own.

!x = tensor<8xf32>
!t = tensor<8x8xf32>

// CHECK-LABEL: @vector
// CHECK:         %[[Q:.*]] = tensor.expand_shape %arg0 {{.*}} into tensor<1x8xf32>
// CHECK:         attn.attention ins(%[[Q]], %arg1, %arg1
func.func @vector(%q: !x, %kv: !t) -> !x {
  %zero = arith.constant dense<0.0> : !x
  %s = linalg.matvec ins(%kv, %q : !t, !x) outs(%zero : !x) -> !x
  %p = linalg.softmax dimension(0) ins(%s : !x) outs(%zero : !x) -> !x
  %o = linalg.vecmat ins(%p, %kv : !x, !t) outs(%zero : !x) -> !x
  return %o : !x
}
