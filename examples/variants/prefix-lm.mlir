// Prefix-LM: all queries see a prefix, whose length is read on the device for
// each sequence, and the rest is causal.

!t = tensor<?x?x?x128xbf16>

func.func @attention(%q: !t, %k: !t, %v: !t, %prefixes: tensor<?xi32>) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      layout(bshd) scale(0.088388346) mask {
    %b = attn.index 0
    %i = attn.index 2
    %j = attn.index 3
    %word = tensor.extract %prefixes[%b] : tensor<?xi32>
    %prefix = arith.index_cast %word : i32 to index
    %inside = arith.cmpi slt, %j, %prefix : index
    %past = arith.cmpi sle, %j, %i : index
    %keep = arith.ori %inside, %past : i1
    attn.yield %keep : i1
  }
  return %o : !t
}
