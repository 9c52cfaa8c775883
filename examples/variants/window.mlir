// A sliding window: a query sees `left` keys before its own position and `right`
// after it. The last query is aligned with the last key.

!t = tensor<?x?x?x128xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t, %left: index, %right: index) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      layout(bshd) scale(0.088388346) mask {
    %i = attn.index 2
    %j = attn.index 3
    %queries = attn.length 2
    %keys = attn.length 3
    %shift = arith.subi %keys, %queries : index
    %own = arith.addi %i, %shift : index
    %first = arith.subi %own, %left : index
    %last = arith.addi %own, %right : index
    %after = arith.cmpi sge, %j, %first : index
    %before = arith.cmpi sle, %j, %last : index
    %keep = arith.andi %after, %before : i1
    attn.yield %keep : i1
  }
  return %o : !t
}
