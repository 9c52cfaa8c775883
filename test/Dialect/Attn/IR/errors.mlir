// RUN: fa3-opt %s --split-input-file --verify-diagnostics

!t = tensor<8x64xf16>
func.func @sizes(%x: !t, %v: tensor<9x64xf16>) {
  // expected-error @below {{dimension 0 of value has size 9, but key makes it 8}}
  %o = attn.attention ins(%x, %x, %v : !t, !t, tensor<9x64xf16>) outs(%x : !t)
  return
}

// -----

!t = tensor<8x64xf16>
func.func @types(%x: !t, %k: tensor<8x64xbf16>) {
  // expected-error @below {{needs one element type for Q, K and V, or 8-bit floats beside one of 16 bits}}
  %o = attn.attention ins(%x, %k, %x : !t, tensor<8x64xbf16>, !t) outs(%x : !t)
  return
}

// -----

!t = tensor<8x64xf16>
func.func @rank(%x: !t, %lse: tensor<8x1xf32>) {
  // expected-error @below {{lse has rank 2, but its map has 1 results}}
  %o:2 = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x, %lse : !t, tensor<8x1xf32>)
  return
}

// -----

!t = tensor<8x64xf16>
func.func @operands(%x: !t) {
  // expected-error @below {{expected ranked tensors: query, key and value}}
  %o = attn.attention ins(%x, %x : !t, !t) outs(%x : !t)
  return
}

// -----

!t = tensor<8x64xf16>
func.func @layout(%x: !t) {
  // expected-error @below {{this layout needs a key of rank 4}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) layout(bshd)
  return
}

// -----

!t = tensor<8x64xf16>
func.func @alignment(%x: !t) {
  // expected-error @below {{expected 'bottom_right' or 'top_left'}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) causal(left)
  return
}

// -----

!t = tensor<8x64xf16>
#q = affine_map<(m, n, d, e) -> (m, d)>
func.func @map_count(%x: !t) {
  // expected-error @below {{needs 4 maps, not 1}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) maps [#q] causal
  return
}

// -----

!t = tensor<8x64xf16>
#q = affine_map<(m, n, d, e) -> (m, d)>
func.func @map_loops(%x: !t) {
  // expected-error @below {{map of key must not use the query loop, d0}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) maps [#q, #q, #q, #q]
  return
}

// -----

!t = tensor<8x64xf16>
#q = affine_map<(m, n, d, e) -> (m floordiv 2, d)>
func.func @map_form(%x: !t) {
  // expected-error @below {{maps must be projected permutations of the same loops}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) maps [#q, #q, #q, #q]
  return
}

// -----

!t = tensor<8x64xf16>
func.func @score(%x: !t) {
  // expected-error @below {{score region must take one f32}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) score {
    %s = arith.constant 0.0 : f32
    attn.yield %s : f32
  }
  return
}

// -----

!t = tensor<8x64xf16>
func.func @mask(%x: !t, %s: f32) {
  // expected-error @below {{mask region must yield 'i1'}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) mask { attn.yield %s : f32 }
  return
}

// -----

!t = tensor<8x64xf16>
func.func @index(%x: !t, %keep: i1) {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) mask {
    // expected-error @below {{names loop 2, but the key loop, 1, is the last that a region can read}}
    %d = attn.index 2
    attn.yield %keep : i1
  }
  return
}

// -----

!t = tensor<2x100x64xf16>
func.func @lengths(%x: !t, %n: tensor<3xi32>) {
  // expected-error @below {{dimension 0 of its 'tensor<3xi32>' must have size 2}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
      key_lengths(%n : tensor<3xi32>)
  return
}

// -----

!t = tensor<2x100x64xf16>
func.func @rank_of_lengths(%x: !t, %n: tensor<2x1xi32>) {
  // expected-error @below {{needs a batch loop, and offsets and lengths of rank 1}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
      key_lengths(%n : tensor<2x1xi32>)
  return
}

// -----

!t = tensor<2x100x64xf16>
func.func @offsets(%x: !t, %n: tensor<3xi32>) {
  // expected-error @below {{map of key must not use d0, as it has offsets}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
      key_offsets(%n : tensor<3xi32>)
      maps [affine_map<(b, m, n, d, e) -> (b, m, d)>, affine_map<(b, m, n, d, e) -> (b, n, d)>,
            affine_map<(b, m, n, d, e) -> (b, n, e)>, affine_map<(b, m, n, d, e) -> (b, m, e)>]
  return
}

// -----

!t = tensor<2x100x64xf16>
func.func @rows_of_blocks(%x: !t, %n: tensor<3xi32>, %list: tensor<3x5xi32>) {
  // expected-error @below {{dimension 0 of its 'tensor<3xi32>' must have size 2}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
      blocks [64, 64] masked(%n, %list : tensor<3xi32>, tensor<3x5xi32>)
  return
}

// -----

!t = tensor<2x100x64xf16>
func.func @rank_of_blocks(%x: !t, %n: tensor<2xi32>) {
  // expected-error @below {{needs counts over up to 1 batch loops and the blocks of queries, and indices with one more dimension}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
      blocks [64, 64] masked(%n, %n : tensor<2xi32>, tensor<2xi32>)
  return
}

// -----

!t = tensor<2x100x64xf16>
func.func @sink_by_key(%x: !t, %sinks: tensor<100xf32>) {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) sink {
    // expected-error @below {{is in a sink, which may vary only by the output's batch loops and the query}}
    %i = attn.index 2
    %sink = tensor.extract %sinks[%i] : tensor<100xf32>
    attn.yield %sink : f32
  }
  return
}

// -----

!t = tensor<2x8x64xf16>
func.func @pages(%x: !t, %table: tensor<2xi32>) {
  // expected-error @below {{needs pages of rank 2}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) pages(%table : tensor<2xi32>)
  return
}

// -----

!t = tensor<2x8x64xf16>
func.func @split(%x: !t) {
  // expected-error @below {{its last batch loop must index only its results}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) split
  return
}

// -----

!parts = tensor<2x8x64xf16>
!o = tensor<8x64xf16>
func.func @merge(%parts: !parts, %lses: tensor<3x8xf32>, %init: !o) {
  // expected-error @below {{dimension 0 of operand 1 has size 3, but must have 2}}
  %o = attn.merge ins(%parts, %lses : !parts, tensor<3x8xf32>) outs(%init : !o) -> !o
  return
}

// -----

!t = tensor<2x8x64xf16>
func.func @join(%x: !t) {
  // expected-error @below {{must give a 'tensor<1x16x64xf16>'}}
  %y = attn.join %x outer 0 inner 1 from !t to !t
  return
}

// -----

!t = tensor<2x8x64xf16>
func.func @part(%x: !t) {
  // expected-error @below {{must undo a join}}
  %y = attn.part %x like %x from !t to !t
  return
}

// -----

!t = tensor<8x64xf16>
func.func @weight(%x: !t, %keep: i1) {
  // expected-error @below {{weight region must yield 'f32'}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) weight {
    attn.yield %keep : i1
  }
  return
}
