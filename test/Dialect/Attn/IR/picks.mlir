// RUN: fa3-opt %s --split-input-file --verify-diagnostics --verify-roundtrip | FileCheck %s

// CHECK: attn.attention {{.*}} picks(%arg1 : tensor<2x8x?xi64>)
!t = tensor<2x8x16xf16>
func.func @picks(%x: !t, %picks: tensor<2x8x?xi64>) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) picks(%picks : tensor<2x8x?xi64>)
  return %o : !t
}

// -----

!t = tensor<2x8x16xf16>
func.func @too_few_lists(%x: !t, %picks: tensor<7x4xi32>) {
  // expected-error @below {{dimension 0 of its 'tensor<7x4xi32>' must have size 8}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) picks(%picks : tensor<7x4xi32>)
  return
}

// -----

!t = tensor<2x8x16xf16>
func.func @one_list(%x: !t, %picks: tensor<4xi32>) {
  // expected-error @below {{needs picks over up to 1 batch loops, the queries and their entries}}
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) picks(%picks : tensor<4xi32>)
  return
}

// -----

!t = tensor<8x16xf16>
func.func @gradients(%x: !t, %lse: tensor<8xf32>, %picks: tensor<8x4xi32>) {
  // expected-error @below {{picked keys have no gradients}}
  %d:3 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, tensor<8xf32>)
      gradients(%x : !t) outs(%x, %x, %x : !t, !t, !t) picks(%picks : tensor<8x4xi32>)
  return
}
