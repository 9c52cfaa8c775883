// Chunked causal attention: a query sees the earlier keys of its own chunk.

!t = tensor<?x?x?x128xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t, %chunk: index) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      layout(bshd) scale(0.088388346) mask {
    %i = attn.index 2
    %j = attn.index 3
    %offset = arith.remui %i, %chunk : index
    %start = arith.subi %i, %offset : index
    %same = arith.cmpi sge, %j, %start : index
    %past = arith.cmpi sle, %j, %i : index
    %keep = arith.andi %same, %past : i1
    attn.yield %keep : i1
  }
  return %o : !t
}
