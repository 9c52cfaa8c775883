// Causal attention on e4m3. Q has one scale, K has one for each block of 64 tokens of
// a head, and V has one for each head.

!t = tensor<?x?x?x128xf8E4M3FN>
!out = tensor<?x?x?x128xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t, %q_scale: f32, %k_scales: tensor<?x?x?xf32>,
                     %v_scales: tensor<?xf32>) -> !out {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %batch = tensor.dim %q, %c0 : !t
  %length = tensor.dim %q, %c1 : !t
  %heads = tensor.dim %q, %c2 : !t
  %empty = tensor.empty(%batch, %length, %heads) : !out
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%empty : !out)
      layout(bshd) score {
  ^bb0(%product: f32):
    %b = attn.index 0
    %h = attn.index 1
    %j = attn.index 3
    %size = arith.constant 64 : index
    %block = arith.divui %j, %size : index
    %k_scale = tensor.extract %k_scales[%b, %h, %block] : tensor<?x?x?xf32>
    %descaled = arith.mulf %product, %k_scale : f32
    %usual = arith.constant 0.088388346 : f32
    %scale = arith.mulf %q_scale, %usual : f32
    %score = arith.mulf %descaled, %scale : f32
    attn.yield %score : f32
  } causal weight {
    %h = attn.index 1
    %v_scale = tensor.extract %v_scales[%h] : tensor<?xf32>
    attn.yield %v_scale : f32
  }
  return %o : !out
}
