// RUN: fa3-opt %s --split-input-file --fa3-outline --fa3-schedule --fa3-online-softmax --canonicalize \
// RUN:   --fa3-tile --fa3-decompose --cse | FileCheck %s

// Few keys of a dynamic length take a narrow tile.

// CHECK-LABEL: func.func @short
// CHECK:       fa3.kernel @attention_short({{.*}} {attn.tile = array<i64: 64, 32>}
// CHECK:         fa3_tile.mma {{.*}} -> tensor<64x32xf32>
// CHECK:       fa3.kernel @attention_short({{.*}} {attn.tile = array<i64: 64, 64>}
// CHECK:         fa3_tile.mma {{.*}} -> tensor<64x64xf32>
!t = tensor<4096x?x48xf16>
func.func @short(%x: !t) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
  return %o : !t
}

// -----

// Tiles of 256 rows would pad 384 to 512.

// CHECK-LABEL: func.func @padded
// CHECK:         fa3_tile.mma {{.*}} -> tensor<128x128xf32>
!t = tensor<512x384x64xf16>
func.func @padded(%x: !t) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
  return %o : !t
}

// -----

// A long sequence takes three consumers. Its loop carries a back-off beside the
// output, the max and the sum, and starts at the diagonal.

// CHECK-LABEL: func.func @long
// CHECK:       scf.for %[[STEP:arg[0-9]+]] = {{.*}} -> (tensor<192x128xf32>, tensor<192x1xf32>, tensor<192x1xf32>, tensor<192x1xf32>)
// CHECK:         %[[IS_WHOLE:.*]] = arith.cmpi sge, %[[STEP]], %[[MASKED:[0-9]+]]
// CHECK:         %[[TILE:.*]] = arith.subi %[[STEP]], %[[MASKED]]
// CHECK:         arith.select %[[IS_WHOLE]], %[[TILE]],
// CHECK:         fa3_tile.mma {{.*}} -> tensor<192x80xf32>
// CHECK-NEXT:    scf.if %[[IS_WHOLE]]
!t = tensor<1x8x8192x128xf16>
func.func @long(%x: !t) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) scale(0.125) causal
  return %o : !t
}

// -----

// The batch does not count towards the work items that make it long.

// CHECK-LABEL: func.func @one_head
// CHECK:         fa3_tile.mma {{.*}} -> tensor<128x128xf32>
// CHECK-NOT:     tensor<192x
!t = tensor<16x1x8192x128xf16>
func.func @one_head(%x: !t) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) causal
  return %o : !t
}

// -----

// Nor does a score get a kernel for a tile that it has no registers for.

// CHECK-LABEL: func.func @capped
// CHECK-NOT:   attn.tile = array<i64: 192
!t = tensor<?x16x?x128xf16>
func.func @capped(%x: !t) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) score {
  ^bb0(%product: f32):
    %capped = math.tanh %product : f32
    attn.yield %capped : f32
  }
  return %o : !t
}

// -----

// A packed batch does not pack its heads at all lengths if its score would then
// have to divide the query's position.

// CHECK-LABEL: func.func @by_position
// CHECK:       fa3.kernel @attention_packed(
!q = tensor<?x2x4x64xf16>
!kv = tensor<?x2x64xf16>
func.func @by_position(%q: !q, %k: !kv, %offsets: tensor<?xi32>) -> !q {
  %o = attn.attention ins(%q, %k, %k : !q, !kv, !kv) outs(%q : !q)
      query_offsets(%offsets : tensor<?xi32>) key_offsets(%offsets : tensor<?xi32>) layout(bshd) score {
  ^bb0(%product: f32):
    %i = attn.index 3
    %integer = arith.index_cast %i : index to i32
    %position = arith.sitofp %integer : i32 to f32
    %score = arith.mulf %product, %position : f32
    attn.yield %score : f32
  }
  return %o : !q
}

// -----

// A transposed tile takes 128 bytes for each element of its head, and a widened one
// has a second slot.

// CHECK-LABEL: func.func @transposed_bytes
// CHECK:         fa3_tile.mma {{.*}} -> tensor<64x{{[0-9]+}}xf32>
!q = tensor<256x512x256xf8E4M3FN>
!kv = tensor<256x256x512xf8E4M3FN>
!o = tensor<256x512x256xbf16>
func.func @transposed_bytes(%q: !q, %k: !kv, %empty: !o) -> !o {
  %o = attn.attention ins(%q, %k, %k : !q, !kv, !kv) outs(%empty : !o) maps [
      affine_map<(h, i, j, d, e) -> (h, i, d)>, affine_map<(h, i, j, d, e) -> (h, d, j)>,
      affine_map<(h, i, j, d, e) -> (h, e, j)>, affine_map<(h, i, j, d, e) -> (h, i, e)>]
  return %o : !o
}
