// Causal attention with sinks: each head has a learned score that takes a share
// of the softmax and adds nothing to the output.

!t = tensor<?x?x?x128xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t, %sinks: tensor<?xf32>) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      layout(bshd) scale(0.088388346) causal sinks(%sinks : tensor<?xf32>)
  return %o : !t
}
