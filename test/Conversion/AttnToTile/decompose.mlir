// RUN: fa3-opt %s --fa3-decompose --canonicalize | FileCheck %s --check-prefix=GUARD
// RUN: fa3-opt %s --fa3-decompose=guard-softmax=false --canonicalize \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FAST \
// RUN:   --implicit-check-not=attn. --implicit-check-not=extract_slice
// RUN: fa3-opt %s --fa3-decompose="fast-math=false lazy-rescale=false" --canonicalize \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PLAIN --implicit-check-not=afn

#q = affine_map<(m, n, d, e) -> (m, d)>
#k = affine_map<(m, n, d, e) -> (n, d)>
#v = affine_map<(m, n, d, e) -> (n, e)>
#o = affine_map<(m, n, d, e) -> (m, e)>
!all = tensor<?x72xf16>
!q = tensor<64x72xf16>
!acc = tensor<64x72xf32>
!row = tensor<64xf32>

// The head size is padded to 80, Q is loaded once, and the ragged last tile of
// keys shares the causal mask's code.

// CHECK:      fa3.kernel @step(%[[Q:.*]]: memref<128x72xf16>, %[[KV:.*]]: memref<?x72xf16>, %{{.*}}: f32, %[[O:.*]]: memref<128x72xf16>) {
// CHECK:      scf.forall
// CHECK:        %[[QT:.*]] = fa3_tile.load %[[Q]]{{.*}} dims [0, 1] {{.*}} -> tensor<64x80xf16>
// CHECK-NEXT:   scf.for
// CHECK:          %[[KT:.*]] = fa3_tile.load %[[KV]]{{.*}} dims [1, 0] {{.*}} -> tensor<80x32xf16>
// CHECK-NEXT:     %[[S:.*]] = fa3_tile.mma %[[QT]], %[[KT]] :
// CHECK:          %[[MASKED:.*]] = scf.if
// CHECK-NEXT:       scf.yield %[[S]]
// CHECK:            %[[END:.*]] = arith.minsi
// CHECK-NEXT:       fa3_tile.keep_span %[[S]] from %{{.*}} to %[[END]]
// CHECK:          fa3_tile.reduce max %[[MASKED]]
// FAST:           %[[SHIFTED:.*]] = fa3_tile.adjust_rows add %[[MASKED]]
// FAST:           math.fma %[[SHIFTED]]
// PLAIN:          arith.subf %[[MASKED]]
// CHECK:          fa3_tile.reduce add
// CHECK-NEXT:     %[[P:.*]] = arith.truncf
// FAST-NEXT:      %[[RESCALED:.*]] = fa3_tile.adjust_rows mul
// PLAIN:          %[[RESCALED:.*]] = arith.mulf
// CHECK-NEXT:     %[[VT:.*]] = fa3_tile.load %[[KV]]{{.*}} dims [0, 1] {{.*}} -> tensor<32x80xf16>
// CHECK-NEXT:     fa3_tile.mma %[[P]], %[[VT]], %[[RESCALED]]
// CHECK:        arith.divf
// CHECK:        fa3_tile.store %{{.*}}, %[[O]]
//
// With the guard, the max is only looked for if the sums of the weights say so.
//
// GUARD:      %[[S:.*]] = scf.if
// GUARD-NOT:  reduce max
// GUARD:      %[[EXPONENTS:.*]] = math.fma %[[S]]
// GUARD-NEXT: %[[BET:.*]] = math.exp2 %[[EXPONENTS]]
// GUARD-NEXT: %[[SUMS:.*]] = fa3_tile.reduce add %[[BET]], {{.*}} -> tensor<64x8xf32>
// GUARD:      %[[EXCEEDS:.*]] = arith.cmpf ugt, %[[SUMS]]
// GUARD-NEXT: %[[LOST:.*]] = fa3_tile.any %{{.*}}, %[[EXCEEDS]]
// GUARD-NEXT: scf.if %[[LOST]]
// GUARD-NEXT:   fa3_tile.reduce max %[[S]]
// GUARD:      } else {
// GUARD-NEXT:   scf.yield %{{.*}}, %[[SUMS]]
gpu.module @kernels {
  fa3.kernel @step(%q: tensor<128x72xf16>, %kv: !all, %c: f32, %out: tensor<128x72xf16>)
      -> tensor<128x72xf16> {
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %zero = arith.constant 0.0 : f32
    %lowest = arith.constant -3.40282347E+38 : f32
    %keys = tensor.dim %kv, %c0 : !all
    %result = scf.forall (%t) in (2) shared_outs(%whole = %out) -> tensor<128x72xf16> {
      %first = arith.muli %t, %c64 : index
      %acc0 = tensor.empty() : !acc
      %row0 = tensor.empty() : !row
      %acc1 = linalg.fill ins(%zero : f32) outs(%acc0 : !acc) -> !acc
      %max1 = linalg.fill ins(%lowest : f32) outs(%row0 : !row) -> !row
      %sum1 = linalg.fill ins(%zero : f32) outs(%row0 : !row) -> !row
      %qs = tensor.extract_slice %q[%first, 0] [64, 72] [1, 1] : tensor<128x72xf16> to !q
      %s:3 = scf.for %at = %c0 to %keys step %c32
          iter_args(%acc = %acc1, %max = %max1, %sum = %sum1) -> (!acc, !row, !row) {
        %left = arith.subi %keys, %at : index
        %size = arith.minsi %left, %c32 : index
        %end = arith.addi %at, %c32 : index
        %whole_tile = arith.cmpi sle, %end, %first : index
        %ks = tensor.extract_slice %kv[%at, 0] [%size, 72] [1, 1] : !all to !all
        %next:3 = attn.online_step ins(%qs, %ks, %ks : !q, !all, !all) scale(%c)
            outs(%acc, %max, %sum : !acc, !row, !row) maps [#q, #k, #v] mask {
          %row = attn.index 0
          %column = attn.index 1
          %i = arith.addi %row, %first : index
          %j = arith.addi %column, %at : index
          %past = arith.cmpi sle, %j, %i : index
          %keep = arith.ori %whole_tile, %past : i1
          attn.yield %keep : i1
        } -> !acc, !row, !row
        scf.yield %next#0, %next#1, %next#2 : !acc, !row, !row
      }
      %os = tensor.extract_slice %whole[%first, 0] [64, 72] [1, 1] : tensor<128x72xf16> to !q
      %o = attn.normalize ins(%s#0, %s#1, %s#2 : !acc, !row, !row) scale(%c) outs(%os : !q)
          maps [#o] -> !q
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %o into %whole[%first, 0] [64, 72] [1, 1]
            : !q into tensor<128x72xf16>
      }
    }
    fa3.return %result : tensor<128x72xf16>
  }
}
