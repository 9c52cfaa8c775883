// Latent attention on picked keys, as in DeepSeek-V3.2. All heads share one cache, whose first 512
// columns are also the values. Each token sees only the keys at the positions that it lists.

!q = tensor<?x?x1x16x576xbf16>      // [batch, new tokens, KV heads, group, head size]
!o = tensor<?x?x1x16x512xbf16>
!lse = tensor<?x1x16x?xf32>
!cache = tensor<?x64x1x576xbf16>    // [pages, keys in a page, KV heads, head size]
!values = tensor<?x64x1x512xbf16>
!picks = tensor<?x?x?xi32>          // [batch, new tokens, entries]

func.func @latent(%q: !q, %cache: !cache, %lengths: tensor<?xi32>, %table: tensor<?x?xi32>,
                  %picks: !picks) -> (!o, !lse) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pages = tensor.dim %cache, %c0 : !cache
  %batch = tensor.dim %q, %c0 : !q
  %tokens = tensor.dim %q, %c1 : !q
  %v = tensor.extract_slice %cache[0, 0, 0, 0] [%pages, 64, 1, 512] [1, 1, 1, 1] : !cache to !values
  %o0 = tensor.empty(%batch, %tokens) : !o
  %lse0 = tensor.empty(%batch, %tokens) : !lse
  %o, %lse = attn.attention ins(%q, %cache, %v : !q, !cache, !values) outs(%o0, %lse0 : !o, !lse)
      key_lengths(%lengths : tensor<?xi32>) picks(%picks : !picks) pages(%table : tensor<?x?xi32>)
      layout(bshd) scale(0.072168784)
  return %o, %lse : !o, !lse
}
