// Causal attention on sequences that are packed into [tokens, heads, head size].
// Sequence b has the tokens from offsets[b] up to offsets[b + 1].

!t = tensor<?x?x128xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t, %offsets: tensor<?xi32>) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      query_offsets(%offsets : tensor<?xi32>) key_offsets(%offsets : tensor<?xi32>)
      layout(bshd) scale(0.088388346) causal
  return %o : !t
}
