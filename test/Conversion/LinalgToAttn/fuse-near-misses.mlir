// RUN: fa3-opt %s --allow-unregistered-dialect > %t.before
// RUN: fa3-opt %s --allow-unregistered-dialect --fa3-fuse-attention --verify-diagnostics | diff %t.before -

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

func.func @uninitialized(%q: !t, %k: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
  %garbage = tensor.empty() : !t
  // expected-remark @below {{a matmul starts from an uninitialized tensor}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%garbage : !t) -> !t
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

func.func @no_softmax(%q: !t, %k: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %p = linalg.tanh ins(%s : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{there is no softmax between the two matmuls}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

!tokens = tensor<10x64xf32>

func.func @an_mlp_is_no_near_miss(%x: !tokens, %up: !t, %down: !t) -> !tokens {
  %zero = arith.constant dense<0.0> : !tokens
  %h = linalg.matmul ins(%x, %up : !tokens, !t) outs(%zero : !tokens) -> !tokens
  %a = linalg.exp ins(%h : !tokens) outs(%zero : !tokens) -> !tokens
  %o = linalg.matmul ins(%a, %down : !tokens, !t) outs(%zero : !tokens) -> !tokens
  return %o : !tokens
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

!m = memref<64x64xf32>

func.func @buffers(%q: !m, %k: !m, %v: !m, %s: !m, %o: !m) {
  linalg.matmul ins(%q, %k : !m, !m) outs(%s : !m)
  linalg.softmax dimension(1) ins(%s : !m) outs(%s : !m)
  // expected-remark @below {{it is on buffers; fuse before bufferization}}
  linalg.matmul ins(%s, %v : !m, !m) outs(%o : !m)
  return
}

func.func private @softmax(%s: !t) -> !t {
  %p = linalg.softmax dimension(1) ins(%s : !t) outs(%s : !t) -> !t
  return %p : !t
}

func.func private @weigh(%p: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  // expected-remark @below {{it crosses a call; inline first}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

func.func @calls(%q: !t, %k: !t, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %p = call @softmax(%s) : (!t) -> !t
  %o = call @weigh(%p, %v) : (!t, !t) -> !t
  return %o : !t
}

!encoded = tensor<64x64xf32, "tiled">

func.func @encoding(%q: !t, %k: !encoded, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !encoded) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{a tensor has an encoding}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

func.func @other_compilers(%q: !t, %k: !t, %v: !t) -> !t {
  // expected-remark @below {{fa3 does not read tm_tensor.attention}}
  %x = "tm_tensor.attention"(%q, %k, %v, %q) : (!t, !t, !t, !t) -> !t
  // expected-remark @below {{fa3 does not read iree_linalg_ext.attention}}
  %o = "iree_linalg_ext.attention"(%x, %k, %v, %q) : (!t, !t, !t, !t) -> !t
  return %o : !t
}

func.func @dynamic_head(%q: tensor<64x?xf32>, %k: tensor<?x64xf32>, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : tensor<64x?xf32>, tensor<?x64xf32>) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{a head size is dynamic}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

// The generic is taken apart for the match, and comes back as it was.
func.func @wide_head(%q: tensor<64x640xf32>, %k: tensor<640x64xf32>, %v: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : tensor<64x640xf32>, tensor<640x64xf32>) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{the head size of Q and K is 640, but a forward pass takes at most 576}}
  %o = linalg.generic {
      indexing_maps = [affine_map<(i, e, j) -> (i, j)>, affine_map<(i, e, j) -> (j, e)>,
                       affine_map<(i, e, j) -> (i, e)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%p, %v : !t, !t) outs(%zero : !t) {
  ^bb0(%weight: f32, %value: f32, %sum: f32):
    %size = math.absf %value : f32
    %term = arith.mulf %weight, %size : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> !t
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

func.func @branch(%q: !t, %k: !t, %v: !t, %flag: i1) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %p = scf.if %flag -> !t {
    %weights = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
    scf.yield %weights : !t
  } else {
    scf.yield %zero : !t
  }
  // expected-remark @below {{the softmax is behind control flow}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  return %o : !t
}

// The last op sums along the queries as dV does, but its factor varies with the key.
func.func @no_output_gradient(%q: !t, %k: !t, %v: !t, %w: tensor<64x64x64xf32>) -> (!t, !t) {
  %zero = arith.constant dense<0.0> : !t
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %p = linalg.softmax dimension(1) ins(%s : !t) outs(%zero : !t) -> !t
  // expected-remark @below {{the scores or probabilities have another user}}
  %o = linalg.matmul ins(%p, %v : !t, !t) outs(%zero : !t) -> !t
  // expected-note @below {{this one}}
  %x = linalg.contract indexing_maps = [affine_map<(j, e, i) -> (i, j)>,
      affine_map<(j, e, i) -> (i, j, e)>, affine_map<(j, e, i) -> (j, e)>]
      ins(%p, %w : !t, tensor<64x64x64xf32>) outs(%zero : !t) -> !t
  return %o, %x : !t, !t
}

func.func @sink_by_column(%q: !t, %k: !t, %v: !t, %sinks: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %none = arith.constant dense<0.0> : !row
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %e = math.exp %s : !t
  %sum = linalg.reduce { arith.addf } ins(%e : !t) outs(%none : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%zero : !t) dimensions = [1]
  %terms = math.exp %sinks : !t
  %totals = arith.addf %sums, %terms : !t
  // expected-remark @below {{one more term, which varies along the head of V}}
  %weighted = linalg.matmul ins(%e, %v : !t, !t) outs(%zero : !t) -> !t
  %o = arith.divf %weighted, %totals : !t
  return %o : !t
}

func.func @used_before_the_division(%q: !t, %k: !t, %v: !t) -> (!t, !t) {
  %zero = arith.constant dense<0.0> : !t
  %none = arith.constant dense<0.0> : !row
  %s = linalg.matmul ins(%q, %k : !t, !t) outs(%zero : !t) -> !t
  %e = math.exp %s : !t
  %sum = linalg.reduce { arith.addf } ins(%e : !t) outs(%none : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%zero : !t) dimensions = [1]
  // expected-remark @below {{has another user before the division by the sum}}
  %weighted = linalg.matmul ins(%e, %v : !t, !t) outs(%zero : !t) -> !t
  %o = arith.divf %weighted, %sums : !t
  return %o, %weighted : !t, !t
}
