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

func.func @unnormalized(%q: !t, %k: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %lowest = arith.constant dense<0xFF800000> : !row
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %max = linalg.reduce { arith.maximumf } ins(%s : !t) outs(%lowest : !row) dimensions = [1]
  %maxes = linalg.broadcast ins(%max : !row) outs(%zero : !t) dimensions = [1]
  %shifted = arith.subf %s, %maxes : !t
  %e = math.exp %shifted : !t
  // expected-remark @below {{the weights are not just exponentials over their sum along the keys}}
  %o = linalg.matmul ins(%e, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

func.func @wrong_axis_written_out(%q: !t, %k: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %none = arith.constant dense<0.0> : !row
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %e = math.exp %s : !t
  %sum = linalg.reduce { arith.addf } ins(%e : !t) outs(%none : !row) dimensions = [0]
  %sums = linalg.broadcast ins(%sum : !row) outs(%zero : !t) dimensions = [0]
  %p = arith.divf %e, %sums : !t
  // expected-remark @below {{the softmax is not along the keys}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

// The sums are of the rows, but each divides a column.
func.func @transposed_sums(%q: !t, %k: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %none = arith.constant dense<0.0> : !row
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %e = math.exp %s : !t
  %sum = linalg.reduce { arith.addf } ins(%e : !t) outs(%none : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%zero : !t) dimensions = [0]
  %p = arith.divf %e, %sums : !t
  // expected-remark @below {{the softmax is not along the keys}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

func.func @sum_of_some_keys(%q: !t, %k: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %none = arith.constant dense<0.0> : !row
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %e = math.exp %s : !t
  %some = tensor.extract_slice %e[0, 0] [64, 32] [1, 1] : !t to tensor<64x32xf32>
  %sum = linalg.reduce { arith.addf } ins(%some : tensor<64x32xf32>) outs(%none : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%zero : !t) dimensions = [1]
  %p = arith.divf %e, %sums : !t
  // expected-remark @below {{the softmax is not along the keys}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

func.func @dropout(%q: !t, %k: !t, %v: !t, %keep: tensor<64x64xi1>) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
  %kept = arith.select %keep, %p, %zero : tensor<64x64xi1>, !t
  // expected-remark @below {{the weights are not just exponentials}}
  %o = linalg.matmul ins(%kept, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

func.func @online(%q: !t, %k: !t, %v: !t, %tiles: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : !t
  %lowest = arith.constant dense<-1.0e30> : !row
  %state:2 = scf.for %tile = %c0 to %tiles step %c1 iter_args(%acc = %zero, %old = %lowest) -> (!t, !row) {
    %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
    %max = linalg.reduce { arith.maximumf } ins(%s : !t) outs(%old : !row) dimensions = [1]
    %maxes = linalg.broadcast ins(%max : !row) outs(%zero : !t) dimensions = [1]
    %olds = linalg.broadcast ins(%old : !row) outs(%zero : !t) dimensions = [1]
    %shifted = arith.subf %s, %maxes : !t
    %drop = arith.subf %olds, %maxes : !t
    %e = math.exp %shifted : !t
    %alpha = math.exp %drop : !t
    %rescaled = arith.mulf %acc, %alpha : !t
    // expected-remark @below {{the softmax is already online: a loop carries its state}}
    %next = linalg.matmul ins(%e, %v : !t, !t) outs(%rescaled : !t) -> !t
    scf.yield %next, %max : !t, !row
  }
  return %state#0 : !t
}

func.func @values_need_the_lse(%q: !t, %k: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %none = arith.constant dense<0.0> : !row
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
  %e = math.exp %s : !t
  %sum = linalg.reduce { arith.addf } ins(%e : !t) outs(%none : !row) dimensions = [1]
  %lse = math.log %sum : !row
  %c0 = arith.constant 0 : index
  %first = tensor.extract %lse[%c0] : !row
  %values = tensor.insert %first into %v[%c0, %c0] : !t
  // expected-remark @+2 {{the LSE is needed before the output is made}}
  // expected-note @below {{this one}}
  %o = linalg.matmul ins(%p, %values : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

func.func @buffers(%s: memref<64x64xf32>) {
  // expected-remark @below {{the softmax is on buffers}}
  linalg.softmax dimension(1) ins(%s : memref<64x64xf32>) outs(%s : memref<64x64xf32>)
  return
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
