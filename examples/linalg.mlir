// Causal attention in plain linalg: 16 heads of 4096 tokens, head size 128.

!qv = tensor<16x4096x128xbf16>
!kt = tensor<16x128x4096xbf16>
!scores = tensor<16x4096x4096xf32>
!weights = tensor<16x4096x4096xbf16>
!sums = tensor<16x4096x128xf32>
#each = affine_map<(h, i, j) -> (h, i, j)>

func.func @attention(%q: !qv, %k: !qv, %v: !qv) -> !qv {
  %zero = arith.constant 0.0 : f32
  %scale = arith.constant 0.088388346 : f32
  %hidden = arith.constant 0xFF800000 : f32

  %kt0 = tensor.empty() : !kt
  %kt = linalg.transpose ins(%k : !qv) outs(%kt0 : !kt) permutation = [0, 2, 1]
  %s0 = tensor.empty() : !scores
  %s1 = linalg.fill ins(%zero : f32) outs(%s0 : !scores) -> !scores
  %s = linalg.batch_matmul ins(%q, %kt : !qv, !kt) outs(%s1 : !scores) -> !scores

  %masked = linalg.generic
      {indexing_maps = [#each, #each], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%s : !scores) outs(%s0 : !scores) {
  ^bb0(%score: f32, %unused: f32):
    %scaled = arith.mulf %score, %scale : f32
    %i = linalg.index 1 : index
    %j = linalg.index 2 : index
    %visible = arith.cmpi sle, %j, %i : index
    %kept = arith.select %visible, %scaled, %hidden : f32
    linalg.yield %kept : f32
  } -> !scores

  %softmax = linalg.softmax dimension(2) ins(%masked : !scores) outs(%s0 : !scores) -> !scores
  %p0 = tensor.empty() : !weights
  %p = linalg.copy ins(%softmax : !scores) outs(%p0 : !weights) -> !weights

  %acc0 = tensor.empty() : !sums
  %acc1 = linalg.fill ins(%zero : f32) outs(%acc0 : !sums) -> !sums
  %acc = linalg.batch_matmul ins(%p, %v : !weights, !qv) outs(%acc1 : !sums) -> !sums
  %o0 = tensor.empty() : !qv
  %o = linalg.copy ins(%acc : !sums) outs(%o0 : !qv) -> !qv
  return %o : !qv
}
