// Decode from a paged cache: 8 KV heads with 4 query heads each, and pages of 16 keys.
// The compiled call packs the heads and splits the keys as its sizes call for.

!q = tensor<?x?x8x4x128xbf16>       // [batch, new tokens, KV heads, group, head size]
!cache = tensor<?x16x8x128xbf16>    // [pages, keys in a page, KV heads, head size]

func.func @decode(%q: !q, %k: !cache, %v: !cache, %lengths: tensor<?xi32>,
                  %table: tensor<?x?xi32>) -> !q {
  %o = attn.attention ins(%q, %k, %v : !q, !cache, !cache) outs(%q : !q)
      key_lengths(%lengths : tensor<?xi32>) pages(%table : tensor<?x?xi32>)
      layout(bshd) scale(0.088388346) causal
  return %o : !q
}
