// RUN: fa3-opt %s --fa3-fuse-attention --split-input-file --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=linalg.

!q = tensor<16x64xf32>
!kt = tensor<64x32xf32>
!v = tensor<32x64xf32>
!s = tensor<16x32xf32>

// CHECK-LABEL: @named_ops
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty() : tensor<16x64xf32>
// CHECK-NEXT:    attn.attention ins(%arg0, %arg1, %arg2 : {{.*}}) outs(%[[EMPTY]]
// CHECK-SAME:      -> (d0, d2)>, {{.*}} -> (d2, d1)>, {{.*}} -> (d1, d3)>, {{.*}} -> (d0, d3)>] score {
// CHECK-NEXT:    ^bb0(%[[S:.*]]: f32):
// CHECK-NEXT:      %[[C:.*]] = arith.constant 8.0
// CHECK-NEXT:      arith.divf %[[S]], %[[C]]
func.func @named_ops(%q: !q, %kt: !kt, %v: !v) -> !q {
  %s0 = arith.constant dense<0.0> : !s
  %o0 = arith.constant dense<0.0> : !q
  %root = arith.constant dense<8.0> : !s
  %s = linalg.matmul ins(%q, %kt : !q, !kt) outs(%s0 : !s) -> !s
  %scaled = linalg.div ins(%s, %root : !s, !s) outs(%s : !s) -> !s
  %p = linalg.softmax dimension(1) ins(%scaled : !s) outs(%s0 : !s) -> !s
  %o = linalg.matmul ins(%p, %v : !s, !v) outs(%o0 : !q) -> !q
  return %o : !q
}

// -----

// The scale may be an op on whole tensors.

!t = tensor<64x64xf16>

// CHECK-LABEL: @tensor_arithmetic
// CHECK:         attn.attention
// CHECK:           arith.mulf %{{.*}}, %{{.*}} : f32
func.func @tensor_arithmetic(%q: !t, %kt: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %scale = arith.constant dense<0.125> : !t
  %s = linalg.matmul ins(%q, %kt : !t, !t) outs(%zero : !t) -> !t
  %scaled = arith.mulf %s, %scale : !t
  %p = linalg.softmax dimension(1) ins(%scaled : !t) outs(%zero : !t) -> !t
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

// -----

// Scores in f16 are widened, the transpose folds into a map, an additive mask
// becomes the mask region, and sizes no longer measure the scores.

!t = tensor<2x?x64xf16>
!kt = tensor<2x64x?xf16>
!s = tensor<2x?x?xf16>
#each = affine_map<(b, i, j) -> (b, i, j)>
#shared = affine_map<(b, i, j) -> (i, j)>

// CHECK-LABEL: @dynamic
// CHECK:         attn.attention ins(%arg0, %arg1, %arg2 : {{[^)]*}}) outs({{[^)]*}}) score {
// CHECK-NEXT:    ^bb0(%[[S:.*]]: f32):
// CHECK-NEXT:      %[[SCALE:.*]] = arith.extf %arg3 : f16 to f32
// CHECK-NEXT:      %[[SCALED:.*]] = arith.mulf %[[S]], %[[SCALE]] : f32
// CHECK-NEXT:      attn.yield %[[SCALED]]
// CHECK-NEXT:    } mask {
// CHECK-NEXT:      %[[J:.*]] = attn.index 2
// CHECK-NEXT:      %[[I:.*]] = attn.index 1
// CHECK-NEXT:      %[[LATER:.*]] = arith.cmpi sgt, %[[J]], %[[I]]
// CHECK:           arith.xori %[[LATER]], %true
func.func @dynamic(%q: !t, %k: !t, %v: !t, %scale: f16) -> !t {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f16
  %hidden = arith.constant 0xFC00 : f16
  %m = tensor.dim %q, %c1 : !t
  %n = tensor.dim %k, %c1 : !t
  %kt0 = tensor.empty(%n) : !kt
  %kt = linalg.transpose ins(%k : !t) outs(%kt0 : !kt) permutation = [0, 2, 1]
  %s0 = tensor.empty(%m, %n) : !s
  %s1 = linalg.fill ins(%zero : f16) outs(%s0 : !s) -> !s
  %s = linalg.batch_matmul ins(%q, %kt : !t, !kt) outs(%s1 : !s) -> !s
  %mask0 = tensor.empty(%m, %n) : tensor<?x?xf16>
  %mask = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
                          iterator_types = ["parallel", "parallel"]} outs(%mask0 : tensor<?x?xf16>) {
  ^bb0(%unused: f16):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %later = arith.cmpi sgt, %j, %i : index
    %bias = arith.select %later, %hidden, %zero : f16
    linalg.yield %bias : f16
  } -> tensor<?x?xf16>
  %masked = linalg.generic {indexing_maps = [#each, #shared, #each],
                            iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%s, %mask : !s, tensor<?x?xf16>) outs(%s0 : !s) {
  ^bb0(%score: f16, %bias: f16, %unused: f16):
    %scaled = arith.mulf %score, %scale : f16
    %sum = arith.addf %scaled, %bias : f16
    linalg.yield %sum : f16
  } -> !s
  %p = linalg.softmax dimension(2) ins(%masked : !s) outs(%s0 : !s) -> !s
  %rows = tensor.dim %p, %c1 : !s
  %o0 = tensor.empty(%rows) : !t
  %o1 = linalg.fill ins(%zero : f16) outs(%o0 : !t) -> !t
  %o = linalg.batch_matmul ins(%p, %v : !s, !t) outs(%o1 : !t) -> !t
  return %o : !t
}

// -----

// A written-out softmax, whose max and sum also give the LSE.

!t = tensor<64x64xf32>
!row = tensor<64xf32>

// CHECK-LABEL: @written_out
// CHECK:         %[[R:.*]]:2 = attn.attention
// CHECK-NEXT:    %[[NEGATED:.*]] = arith.negf %[[R]]#0
// CHECK-NEXT:    return %[[NEGATED]], %[[R]]#1
func.func @written_out(%q: !t, %kt: !t, %v: !t) -> (!t, !row) {
  %zero = arith.constant dense<0.0> : !t
  %none = arith.constant dense<0.0> : !row
  %lowest = arith.constant dense<0xFF800000> : !row
  %s = linalg.matmul ins(%q, %kt : !t, !t) outs(%zero : !t) -> !t
  %max = linalg.reduce { arith.maximumf } ins(%s : !t) outs(%lowest : !row) dimensions = [1]
  %maxes = linalg.broadcast ins(%max : !row) outs(%zero : !t) dimensions = [1]
  %shifted = linalg.sub ins(%s, %maxes : !t, !t) outs(%zero : !t) -> !t
  %e = linalg.exp ins(%shifted : !t) outs(%zero : !t) -> !t
  %sum = linalg.reduce { arith.addf } ins(%e : !t) outs(%none : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%zero : !t) dimensions = [1]
  %inverse = linalg.reciprocal ins(%sums : !t) outs(%zero : !t) -> !t
  %p = linalg.mul ins(%e, %inverse : !t, !t) outs(%zero : !t) -> !t
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  %used_before_the_lse = arith.negf %o : !t
  %log = linalg.log ins(%sum : !row) outs(%none : !row) -> !row
  %lse = linalg.add ins(%max, %log : !row, !row) outs(%none : !row) -> !row
  return %used_before_the_lse, %lse : !t, !row
}
