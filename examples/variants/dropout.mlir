// Causal attention with dropout. The seed is in device memory, so a CUDA graph
// can change it between replays. An `attn.backward` with the same region and
// seed drops the same positions.

!t = tensor<?x?x?x128xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t, %seeds: tensor<1xi64>, %rate: f32) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      layout(bshd) scale(0.088388346) causal weight {
    %batch = attn.index 0
    %head = attn.index 1
    %i = attn.index 2
    %j = attn.index 3
    %zero = arith.constant 0 : index
    %seed = tensor.extract %seeds[%zero] : tensor<1xi64>
    %factor = attn.dropout %rate seed %seed [%batch, %head] at %i, %j
    attn.yield %factor : f32
  }
  return %o : !t
}
