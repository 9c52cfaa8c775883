// Causal attention in the attn dialect: any batch and lengths, 16 heads of 128.
// Operands are [batch, position, head, head size].

!qkv = tensor<?x?x16x128xbf16>
!lse = tensor<?x16x?xf32>

func.func @attention(%q: !qkv, %k: !qkv, %v: !qkv) -> (!qkv, !lse) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %batch = tensor.dim %q, %c0 : !qkv
  %queries = tensor.dim %q, %c1 : !qkv
  %o0 = tensor.empty(%batch, %queries) : !qkv
  %lse0 = tensor.empty(%batch, %queries) : !lse
  %o, %lse = attn.attention ins(%q, %k, %v : !qkv, !qkv, !qkv)
                            outs(%o0, %lse0 : !qkv, !lse)
                            layout(bshd) scale(0.088388346) causal
  return %o, %lse : !qkv, !lse
}
