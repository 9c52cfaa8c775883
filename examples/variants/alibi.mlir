// Causal attention with ALiBi: scores fall with distance, at each head's slope.

!t = tensor<?x?x?x128xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t, %slopes: tensor<?xf32>) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      layout(bshd) score {
  ^bb0(%product: f32):
    %h = attn.index 1
    %i = attn.index 2
    %j = attn.index 3
    %slope = tensor.extract %slopes[%h] : tensor<?xf32>
    %offset = arith.subi %j, %i : index
    %word = arith.index_cast %offset : index to i32
    %distance = arith.sitofp %word : i32 to f32
    %bias = arith.mulf %distance, %slope : f32
    %scale = arith.constant 0.088388346 : f32
    %score = arith.mulf %product, %scale : f32
    %biased = arith.addf %score, %bias : f32
    attn.yield %biased : f32
  } causal(top_left)
  return %o : !t
}
