// Causal attention with scores that are capped softly at 50.

!t = tensor<?x?x?x128xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      layout(bshd) score {
  ^bb0(%product: f32):
    %scale = arith.constant 0.088388346 : f32
    %cap = arith.constant 50.0 : f32
    %score = arith.mulf %product, %scale : f32
    %ratio = arith.divf %score, %cap : f32
    %bounded = math.tanh %ratio : f32
    %capped = arith.mulf %bounded, %cap : f32
    attn.yield %capped : f32
  } causal
  return %o : !t
}
