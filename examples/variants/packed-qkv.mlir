// Q, K and V as slices of one projection's output. None of them is copied.

!qkv = tensor<?x?x3x4x128xbf16>
!t = tensor<?x?x4x128xbf16>

func.func @attention(%qkv: !qkv) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %b = tensor.dim %qkv, %c0 : !qkv
  %s = tensor.dim %qkv, %c1 : !qkv
  %q = tensor.extract_slice %qkv[0, 0, 0, 0, 0] [%b, %s, 1, 4, 128] [1, 1, 1, 1, 1] : !qkv to !t
  %k = tensor.extract_slice %qkv[0, 0, 1, 0, 0] [%b, %s, 1, 4, 128] [1, 1, 1, 1, 1] : !qkv to !t
  %v = tensor.extract_slice %qkv[0, 0, 2, 0, 0] [%b, %s, 1, 4, 128] [1, 1, 1, 1, 1] : !qkv to !t
  %empty = tensor.empty(%b, %s) : !t
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%empty : !t)
      layout(bshd) scale(0.088388346) causal
  return %o : !t
}
