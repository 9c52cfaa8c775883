// The gradients of causal attention with 4 query heads for each KV head, from the
// forward pass's output and LSE.

!q = tensor<?x?x?x4x128xbf16>   // [batch, length, KV heads, group, head size]
!kv = tensor<?x?x?x128xbf16>    // [batch, length, KV heads, head size]
!lse = tensor<?x?x4x?xf32>      // [batch, KV heads, group, length]

func.func @backward(%q: !q, %k: !kv, %v: !kv, %o: !q, %lse: !lse, %do: !q) -> (!q, !kv, !kv) {
  %dq, %dk, %dv = attn.backward ins(%q, %k, %v : !q, !kv, !kv)
      forward(%o, %lse : !q, !lse) gradients(%do : !q) outs(%q, %k, %v : !q, !kv, !kv)
      layout(bshd) scale(0.088388346) causal
  return %dq, %dk, %dv : !q, !kv, !kv
}
