// Causal attention to a padded cache, of which each sequence uses `lengths` slots.

!t = tensor<?x?x?x128xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t, %lengths: tensor<?xi32>) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      key_lengths(%lengths : tensor<?xi32>) layout(bshd) scale(0.088388346) causal
  return %o : !t
}
