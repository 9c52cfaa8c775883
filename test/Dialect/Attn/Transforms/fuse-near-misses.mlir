// RUN: fa3-opt %s > %t.before
// RUN: fa3-opt %s --fa3-fuse-attention --verify-diagnostics | diff %t.before -

!t = tensor<64x64xf32>

func.func @wrong_axis(%q: !t, %k: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(0) ins(%s : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{not fused as attention: the softmax is not along the keys}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

func.func @probabilities_escape(%q: !t, %k: !t, %v: !t) -> (!t, !t) {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{the scores or probabilities have another user}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  // expected-note @below {{this one}}
  return %o, %p : !t, !t
}

func.func @accumulates(%q: !t, %k: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{a matmul does not start from zero}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%q : !t) -> !t
  return %o : !t
}

// expected-note @below {{this one}}
func.func @bias(%q: !t, %k: !t, %v: !t, %bias: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %biased = linalg.add ins(%s, %bias : !t, !t) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(1) ins(%biased : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{the scores depend on a tensor other than Q and K}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

func.func @values_are_the_scores(%q: !t, %k: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %doubled = linalg.add ins(%s, %s : !t, !t) outs(%zero : !t) -> !t
  // expected-note @below {{this one}}
  %v = linalg.exp ins(%s : !t) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(1) ins(%doubled : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{the scores or probabilities have another user}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

func.func @two_matmuls_are_no_near_miss(%a: !t, %b: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%a, %b : !t, !t) outs(%zero : !t) -> !t
  %o = linalg.matmul ins(%s, %b : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

!row = tensor<64xf32>

func.func @no_max(%q: !t, %k: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %none = arith.constant dense<0.0> : !row
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %e = math.exp %s : !t
  %sum = linalg.reduce { arith.addf } ins(%e : !t) outs(%none : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%zero : !t) dimensions = [1]
  %p = arith.divf %e, %sums : !t
  // expected-remark @below {{the probabilities are neither a linalg.softmax nor exp(x - max) / sum}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

func.func @no_first_matmul(%s: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %p = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{the scores do not come from a plain matmul}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

func.func @bitcast(%q: !t, %k: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %bits = arith.bitcast %s : !t to tensor<64x64xi32>
  %odd = arith.sitofp %bits : tensor<64x64xi32> to !t
  %p = linalg.softmax dimension(1) ins(%odd : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{the scores go through a bitcast}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}
