// Views of arguments and of results become addresses and strides, and checks return errors.

// UNSUPPORTED: sanitized
// RUN: %install
// RUN: %t/prefix/bin/fa3-compile %s -o %t/views.o
// RUN: %cc -Wall -Werror -I %t -I %t/prefix/include %S/Inputs/views.c %t/views.o -o %t/views \
// RUN:   -L %t/prefix/%libdir -lFA3Runtime -Wl,-rpath,%t/prefix/%libdir
// RUN: %fake-driver FAKE_ADDRESSES=1 %t/views | FileCheck %s

// CHECK:      allocate 4 bytes on stream 0x50
// CHECK:      at 0x10000 map 64/64@2 1/2@128 {{[0-9]+}}/100@800
// CHECK-NEXT: at 0x10100 map 64/64@2 1/2@128 {{[0-9]+}}/100@800
// CHECK-NEXT: at 0x10100 map
// CHECK:      at 0x20000 map 64/64@2 1/2@128 {{[0-9]+}}/100@512
// CHECK:      launch 2 blocks of {{[0-9]+}} on stream 0x50
// CHECK-NEXT: free on stream 0x50
// CHECK-NEXT: valid: 0
// CHECK-NEXT: narrow: 1 the tensor.extract_slice at line [[#@LINE+18]] does not fit the size 200 of dimension 2
// CHECK:      stride: 0
// CHECK-NEXT: asserted: 1 the start is negative
// CHECK-NEXT: divided: 1 the arguments leave an arith.divsi without a result

!qkv = tensor<1x?x?xf16>
!flat = tensor<?x128xf16>
!t = tensor<?x2x64xf16>
#maps = affine_map<(h, i, j, d, e) -> (i, h, d)>

func.func @views(%qkv: !qkv, %widths: tensor<1xi32>, %given: index, %divisor: index) -> !flat {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %fits = arith.cmpi sge, %given, %c0 : index
  cf.assert %fits, "the start is negative"
  %start = arith.divsi %given, %divisor : index
  %n = tensor.dim %qkv, %c1 : !qkv
  %q0 = tensor.extract_slice %qkv[0, 0, 0] [1, %n, 128] [1, 1, 1] : !qkv to !flat
  %k0 = tensor.extract_slice %qkv[0, 0, %start] [1, %n, 128] [1, 1, 1] : !qkv to !flat
  %q = tensor.expand_shape %q0 [[0], [1, 2]] output_shape [%n, 2, 64] : !flat into !t
  %k = tensor.expand_shape %k0 [[0], [1, 2]] output_shape [%n, 2, 64] : !flat into !t
  %o = attn.attention ins(%q, %k, %k : !t, !t, !t) outs(%q : !t)
      maps [#maps, affine_map<(h, i, j, d, e) -> (j, h, d)>, affine_map<(h, i, j, d, e) -> (j, h, e)>,
            affine_map<(h, i, j, d, e) -> (i, h, e)>] mask {
    %j = attn.index 2
    %narrow = arith.index_cast %j : index to i32
    %width = tensor.extract %widths[%c0] : tensor<1xi32>
    %keep = arith.cmpi slt, %narrow, %width : i32
    attn.yield %keep : i1
  }
  %flat = tensor.collapse_shape %o [[0], [1, 2]] : !t into !flat
  return %flat : !flat
}
