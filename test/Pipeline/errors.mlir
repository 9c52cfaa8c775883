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

!t = tensor<128x512xf16>
func.func @huge_head_size(%x: !t) -> !t {
  // expected-error @below {{the head size of Q and K is 512, but must be from 1 to 256}}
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
func.func @bias(%x: !t, %bias: tensor<128xf32>) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) score {
  ^bb0(%s: f32):
    %j = attn.index 1
    // expected-error @below {{cannot run in a score or mask region on the GPU}}
    %b = tensor.extract %bias[%j] : tensor<128xf32>
    %t = arith.addf %s, %b : f32
    attn.yield %t : f32
  }
  return %o : !t
}

// -----

!t = tensor<128x64xf16>
func.func @needs_libdevice(%x: !t) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) score {
  ^bb0(%s: f32):
    // expected-error @below {{'math.powf' op on 'f32' has no expansion for the GPU}}
    %t = math.powf %s, %s : f32
    attn.yield %t : f32
  }
  return %o : !t
}

// -----

!t = tensor<?x64xf16>
func.func @wide_index(%x: !t) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) mask {
    %j = attn.index 1
    // expected-error @below {{the index 1099511627776 does not fit}}
    %far = arith.constant 1099511627776 : index
    %keep = arith.cmpi slt, %j, %far : index
    attn.yield %keep : i1
  }
  return %o : !t
}
