// RUN: fa3-run %s --entry=variant --random-inputs --compare-stages --fa3-pipeline=block-n=32 | FileCheck %s
// RUN: fa3-run %s --entry=scale_at_run_time --random-inputs --compare-stages --seed=1 | FileCheck %s
// RUN: fa3-run %s --entry=scale_at_run_time --random-inputs --compare-stages --seed=2 | FileCheck %s
// RUN: fa3-run %s --entry=awkward --random-inputs --compare-stages | FileCheck %s
// RUN: fa3-run %s --entry=steep --random-inputs --compare-stages --fa3-pipeline="block-m=64 block-n=16" \
// RUN:   | FileCheck %s

// Regions that are not a scale and a causal mask take the general paths.

// CHECK: fa3-lower-rings

!t = tensor<2x100x16xf16>

// A soft cap, a bias by head and distance, and a mask with no straight edge.
func.func @variant(%q: !t, %k: !t, %v: !t) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t) score {
  ^bb0(%s: f32):
    %head = attn.index 0
    %i = attn.index 1
    %j = attn.index 2
    %distance = arith.subi %j, %i : index
    %sloped = arith.muli %distance, %head : index
    %word = arith.index_cast %sloped : index to i32
    %bias = arith.sitofp %word : i32 to f32
    %capped = math.tanh %s : f32
    %t = arith.addf %capped, %bias : f32
    attn.yield %t : f32
  } mask {
    %i = attn.index 1
    %j = attn.index 2
    %chunk = arith.constant 24 : index
    %own = arith.divui %i, %chunk : index
    %other = arith.divui %j, %chunk : index
    %same = arith.cmpi eq, %own, %other : index
    %past = arith.cmpi sle, %j, %i : index
    %keep = arith.andi %same, %past : i1
    attn.yield %keep : i1
  }
  return %o : !t
}

func.func @scale_at_run_time(%q: !t, %k: !t, %v: !t, %x: f32) -> (!t, !t) {
  %negated = arith.negf %x : f32
  %a = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t) scale(%x) causal
  %b = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t) scale(%negated) causal
  return %a, %b : !t, !t
}

// Edges that move by three keys for two queries, and one that is level.
func.func @steep(%q: !t, %k: !t, %v: !t) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t) mask {
    %i = attn.index 1
    %j = attn.index 2
    %slack = affine.apply affine_map<(i, j) -> (2 * i - 3 * j + 40)>(%i, %j)
    %c0 = arith.constant 0 : index
    %c70 = arith.constant 70 : index
    %inside = arith.cmpi sge, %slack, %c0 : index
    %late = arith.cmpi sge, %i, %c70 : index
    %keep = arith.andi %inside, %late : i1
    attn.yield %keep : i1
  }
  return %o : !t
}

// A flag from outside, i32 arithmetic that wraps, and a remainder that is
// undefined only past the last key.
func.func @awkward(%q: !t, %k: !t, %v: !t, %flag: i1) -> !t {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t) score {
  ^bb0(%s: f32):
    %i = attn.index 1
    %j = attn.index 2
    %c100 = arith.constant 100 : index
    %left = arith.subi %c100, %j : index
    %rest = arith.remui %i, %left : index
    %word = arith.index_cast %rest : index to i32
    %bias = arith.sitofp %word : i32 to f32
    %t = arith.select %flag, %bias, %s : f32
    attn.yield %t : f32
  } mask {
    %i = attn.index 1
    %j = attn.index 2
    %far = arith.constant 2147483640 : i32
    %row = arith.index_cast %i : index to i32
    %column = arith.index_cast %j : index to i32
    %last = arith.addi %row, %far : i32
    %key = arith.addi %column, %far : i32
    %keep = arith.cmpi sle, %key, %last : i32
    attn.yield %keep : i1
  }
  return %o : !t
}
