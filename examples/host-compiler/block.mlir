// A transformer block on 256 tokens of width 128: causal attention with two
// heads, and a feed-forward layer, each after an RMS norm and with a residual.

!x = tensor<256x128xf32>
!row = tensor<256xf32>
!qkv = tensor<256x384xf32>
!heads = tensor<256x2x64xf32>
!scores = tensor<2x256x256xf32>
!hidden = tensor<256x512xf32>
!w_qkv = tensor<128x384xf32>
!w_out = tensor<128x128xf32>
!w_up = tensor<128x512xf32>
!w_down = tensor<512x128xf32>
#qk = [affine_map<(h, i, j, d) -> (i, h, d)>, affine_map<(h, i, j, d) -> (j, h, d)>,
       affine_map<(h, i, j, d) -> (h, i, j)>]
#pv = [affine_map<(h, i, j, d) -> (h, i, j)>, affine_map<(h, i, j, d) -> (j, h, d)>,
       affine_map<(h, i, j, d) -> (i, h, d)>]
#each = affine_map<(h, i, j) -> (h, i, j)>
#all = affine_map<(i, d) -> (i, d)>
#row = affine_map<(i, d) -> (i)>

func.func private @norm(%x: !x) -> !x {
  %tiny = arith.constant 1.0e-3 : f32
  %width = arith.constant 128.0 : f32
  %row0 = tensor.empty() : !row
  %row1 = linalg.fill ins(%tiny : f32) outs(%row0 : !row) -> !row
  %squares = linalg.reduce ins(%x : !x) outs(%row1 : !row) dimensions = [1] (%in: f32, %sum: f32) {
    %square = arith.mulf %in, %in : f32
    %next = arith.addf %sum, %square : f32
    linalg.yield %next : f32
  }
  %x0 = tensor.empty() : !x
  %normed = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x, %squares : !x, !row) outs(%x0 : !x) {
  ^bb0(%in: f32, %sum: f32, %unused: f32):
    %mean = arith.divf %sum, %width : f32
    %root = math.sqrt %mean : f32
    %out = arith.divf %in, %root : f32
    linalg.yield %out : f32
  } -> !x
  return %normed : !x
}

func.func private @part(%qkv: !qkv, %start: index) -> !heads {
  %flat = tensor.extract_slice %qkv[0, %start] [256, 128] [1, 1] : !qkv to !x
  %heads = tensor.expand_shape %flat [[0], [1, 2]] output_shape [256, 2, 64] : !x into !heads
  return %heads : !heads
}

func.func private @attention(%qkv: !qkv) -> !x {
  %c0 = arith.constant 0 : index
  %c128 = arith.constant 128 : index
  %c256 = arith.constant 256 : index
  %zero = arith.constant 0.0 : f32
  %scale = arith.constant 0.125 : f32
  %hidden = arith.constant 0xFF800000 : f32
  %q = call @part(%qkv, %c0) : (!qkv, index) -> !heads
  %k = call @part(%qkv, %c128) : (!qkv, index) -> !heads
  %v = call @part(%qkv, %c256) : (!qkv, index) -> !heads
  %s0 = tensor.empty() : !scores
  %s1 = linalg.fill ins(%zero : f32) outs(%s0 : !scores) -> !scores
  %s = linalg.contract indexing_maps = #qk ins(%q, %k : !heads, !heads) outs(%s1 : !scores) -> !scores
  %masked = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%s : !scores) outs(%s0 : !scores) {
  ^bb0(%score: f32, %unused: f32):
    %scaled = arith.mulf %score, %scale : f32
    %i = linalg.index 1 : index
    %j = linalg.index 2 : index
    %visible = arith.cmpi sle, %j, %i : index
    %kept = arith.select %visible, %scaled, %hidden : f32
    linalg.yield %kept : f32
  } -> !scores
  %p = linalg.softmax dimension(2) ins(%masked : !scores) outs(%s0 : !scores) -> !scores
  %o0 = tensor.empty() : !heads
  %o1 = linalg.fill ins(%zero : f32) outs(%o0 : !heads) -> !heads
  %o = linalg.contract indexing_maps = #pv ins(%p, %v : !scores, !heads) outs(%o1 : !heads) -> !heads
  %flat = tensor.collapse_shape %o [[0], [1, 2]] : !heads into !x
  return %flat : !x
}

func.func @block(%x: !x, %w_qkv: !w_qkv, %w_out: !w_out, %w_up: !w_up, %w_down: !w_down) -> !x {
  %zero = arith.constant 0.0 : f32
  %a = call @norm(%x) : (!x) -> !x
  %qkv0 = tensor.empty() : !qkv
  %qkv1 = linalg.fill ins(%zero : f32) outs(%qkv0 : !qkv) -> !qkv
  %qkv = linalg.matmul ins(%a, %w_qkv : !x, !w_qkv) outs(%qkv1 : !qkv) -> !qkv
  %mixed = call @attention(%qkv) : (!qkv) -> !x
  %y = linalg.matmul ins(%mixed, %w_out : !x, !w_out) outs(%x : !x) -> !x

  %b = call @norm(%y) : (!x) -> !x
  %up0 = tensor.empty() : !hidden
  %up1 = linalg.fill ins(%zero : f32) outs(%up0 : !hidden) -> !hidden
  %up = linalg.matmul ins(%b, %w_up : !x, !w_up) outs(%up1 : !hidden) -> !hidden
  %relu = linalg.map ins(%up : !hidden) outs(%up0 : !hidden) (%in: f32, %unused: f32) {
    %positive = arith.cmpf ogt, %in, %zero : f32
    %out = arith.select %positive, %in, %zero : f32
    linalg.yield %out : f32
  }
  %z = linalg.matmul ins(%relu, %w_down : !hidden, !w_down) outs(%y : !x) -> !x
  return %z : !x
}
