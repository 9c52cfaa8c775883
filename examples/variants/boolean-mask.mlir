// A dense mask of shape [B, 1, Sq, Sk], which all heads share.

!t = tensor<?x?x?x128xbf16>
!mask = tensor<?x1x?x?xi1>

func.func @attention(%q: !t, %k: !t, %v: !t, %mask: !mask) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
      layout(bshd) scale(0.088388346) mask {
    %b = attn.index 0
    %i = attn.index 2
    %j = attn.index 3
    %c0 = arith.constant 0 : index
    %keep = tensor.extract %mask[%b, %c0, %i, %j] : !mask
    attn.yield %keep : i1
  }
  return %o : !t
}
