// Causal attention within documents. The mask depends on data, so two lists say
// which blocks it cuts and which it leaves whole; the others are skipped. They
// are the four tensors of a FlexAttention BlockMask that all heads share.

!t = tensor<?x?x?x128xbf16>
!counts = tensor<?x1x?xi32>
!indices = tensor<?x1x?x?xi32>

func.func @attention(%q: !t, %k: !t, %v: !t,
                     %documents: tensor<?x?xi32>,
                     %counts: !counts, %indices: !indices,
                     %whole_counts: !counts, %whole_indices: !indices) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      blocks [128, 128] masked(%counts, %indices : !counts, !indices)
                        whole(%whole_counts, %whole_indices : !counts, !indices)
      layout(bshd) scale(0.088388346) mask {
    %b = attn.index 0
    %i = attn.index 2
    %j = attn.index 3
    %own = tensor.extract %documents[%b, %i] : tensor<?x?xi32>
    %other = tensor.extract %documents[%b, %j] : tensor<?x?xi32>
    %same = arith.cmpi eq, %own, %other : i32
    %past = arith.cmpi sle, %j, %i : index
    %keep = arith.andi %same, %past : i1
    attn.yield %keep : i1
  }
  return %o : !t
}
