// RUN: fa3-opt %s --fa3-pipeline --split-input-file --verify-diagnostics -o %t

!t = tensor<128x64xf32>
func.func @f32(%x: !t) -> !t {
  // expected-error @below {{has f32 inputs, but the tensor cores multiply 16-bit ones; pass compute-type=bf16 or compute-type=f16 to round them}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
  return %o : !t
}

// -----

!t = tensor<128x?xf16>
func.func @dynamic_head_size(%x: !t) -> !t {
  // expected-error @below {{the head size of Q and K must be static on the GPU}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
  return %o : !t
}

// -----

!t = tensor<128x16xf16>
!none = tensor<128x0xf16>
func.func @no_head(%x: !t, %v: !none) -> !none {
  // expected-error @below {{a head size is 0, but must be at least 1}}
  %o = attn.attention ins(%x, %x, %v : !t, !t, !none) outs(%v : !none)
  return %o : !none
}

// -----

!t = tensor<128x576xf16>
func.func @huge_head_size(%x: !t) -> !t {
  // expected-error @below {{the head size of V is 576, but a kernel takes at most 512}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
  return %o : !t
}

// -----

!t = tensor<2x2x2x2x128x64xf16>
func.func @six_dimensions(%x: !t) -> !t {
  // expected-error @below {{its tensor has more than 5 dimensions; collapse some}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
  return %o : !t
}

// -----

!t = tensor<128x64xf16>
func.func @buffer(%x: !t, %bias: memref<128xf32>) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) score {
  ^bb0(%s: f32):
    %j = attn.index 1
    // expected-error @below {{cannot run in an attention's region on the GPU}}
    %b = memref.load %bias[%j] : memref<128xf32>
    %t = arith.addf %s, %b : f32
    attn.yield %t : f32
  }
  return %o : !t
}

// -----

!t = tensor<2x128x64xf16>
func.func @bytes(%x: !t, %sinks: tensor<2xf8E5M2>) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) sink {
    %h = attn.index 0
    %narrow = tensor.extract %sinks[%h] : tensor<2xf8E5M2>
    // expected-error @below {{cannot run in an attention's region on the GPU; it has only f16, bf16, f32, f64}}
    %sink = arith.extf %narrow : f8E5M2 to f32
    attn.yield %sink : f32
  }
  return %o : !t
}

// -----

!t = tensor<128x64xf16>
func.func @odd_blocks(%x: !t, %counts: tensor<?xi32>, %indices: tensor<?x?xi32>) -> !t {
  // expected-error @below {{tiles must divide the blocks of 32 queries by 128 keys; block-m is a multiple of 64}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)
      blocks [32, 128] masked(%counts, %indices : tensor<?xi32>, tensor<?x?xi32>)
  return %o : !t
}

// -----

!t = tensor<2x128x64xf16>
!turned = tensor<2x64x128xf16>
func.func @lengths_of_transposed_values(%x: !t, %v: !turned, %lengths: tensor<2xi32>) -> !t {
  // expected-error @below {{with offsets, lengths or pages, the head must be the last dimension of value; transpose it}}
  %o = attn.attention ins(%x, %x, %v : !t, !t, !turned) outs(%x : !t)
      key_lengths(%lengths : tensor<2xi32>)
      maps [affine_map<(b, m, n, d, e) -> (b, m, d)>, affine_map<(b, m, n, d, e) -> (b, n, d)>,
            affine_map<(b, m, n, d, e) -> (b, e, n)>, affine_map<(b, m, n, d, e) -> (b, m, e)>]
  return %o : !t
}

// -----

!t = tensor<128x64xf16>
func.func @function_in_f64(%x: !t) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) score {
  ^bb0(%s: f32):
    %wide = arith.extf %s : f32 to f64
    // expected-error @below {{'math.sin' op cannot run in an attention's region on the GPU; it has no such function in f64}}
    %sine = math.sin %wide : f64
    %t = arith.truncf %sine : f64 to f32
    attn.yield %t : f32
  }
  return %o : !t
}

// -----

!t = tensor<128x64xf16>
func.func @rounding_mode(%x: !t) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) score {
  ^bb0(%s: f32):
    // expected-error @below {{it rounds only to nearest}}
    %narrow = arith.truncf %s downward : f32 to f16
    %t = arith.extf %narrow : f16 to f32
    attn.yield %t : f32
  }
  return %o : !t
}

// -----

!t = tensor<2x40x64xf16>
func.func @short_tensor(%x: !t, %visible: tensor<1x40xi1>) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) mask {
    %h = attn.index 0
    %j = attn.index 2
    // expected-error @below {{dimension 0 of this 'tensor<1x40xi1>' is indexed by a loop of 2 positions}}
    %keep = tensor.extract %visible[%h, %j] : tensor<1x40xi1>
    attn.yield %keep : i1
  }
  return %o : !t
}
