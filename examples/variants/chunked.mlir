// Chunked causal attention: a query sees the earlier keys of its own chunk.

!t = tensor<?x?x?x128xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t, %chunk: index) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      layout(bshd) scale(0.08838835) mask {
    %i = attn.index 2
    %j = attn.index 3
    %own = arith.divui %i, %chunk : index
    %other = arith.divui %j, %chunk : index
    %same = arith.cmpi eq, %other, %own : index
    %past = arith.cmpi sle, %j, %i : index
    %keep = arith.andi %same, %past : i1
    attn.yield %keep : i1
  }
  return %o : !t
}
