// RUN: fa3-opt %s --fa3-attn-to-linalg --canonicalize --mlir-print-local-scope | FileCheck %s
// RUN: fa3-opt %examples/variants/fp8.mlir --fa3-attn-to-linalg | not grep 'attn\.'
// RUN: fa3-opt %examples/backward.mlir --fa3-attn-to-linalg | not grep 'attn\.'

// With no mask and no sequences, the two matmuls read the operands where they lie.

!q = tensor<8x16xf16>
!kv = tensor<?x16xf16>

// CHECK-LABEL: @plain
// CHECK:       %[[S:.*]] = linalg.generic {{.*}} ins(%arg0, %arg1 : {{.*}} outs({{.*}} : tensor<8x?xf32>)
// CHECK:       linalg.generic {{.*}} ins(%[[S]] :
// CHECK:         arith.maximumf
// CHECK:         math.exp
// CHECK:       linalg.generic {{.*}} ins(%{{.*}}, %arg2 : {{.*}} outs({{.*}} : tensor<8x16xf32>)
// CHECK:         arith.divf
// CHECK:         arith.truncf
// CHECK-NOT:   scf.
func.func @plain(%q: !q, %k: !kv, %v: !kv) -> !q {
  %o = attn.attention ins(%q, %k, %v : !q, !kv, !kv) outs(%q : !q)
  return %o : !q
}
