// Causal attention with a dense bias of shape [1, H, Sq, Sk], which all sequences
// share. A bias of -inf masks its key.

!t = tensor<?x?x?x128xbf16>
!bias = tensor<1x?x?x?xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t, %biases: !bias) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      layout(bshd) score {
  ^bb0(%product: f32):
    %h = attn.index 1
    %i = attn.index 2
    %j = attn.index 3
    %c0 = arith.constant 0 : index
    %narrow = tensor.extract %biases[%c0, %h, %i, %j] : !bias
    %bias = arith.extf %narrow : bf16 to f32
    %scale = arith.constant 0.088388346 : f32
    %score = arith.mulf %product, %scale : f32
    %biased = arith.addf %score, %bias : f32
    attn.yield %biased : f32
  } causal
  return %o : !t
}
