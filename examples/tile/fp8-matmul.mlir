// C = A Bᵀ on 8-bit floats, at the tile level. The tensor cores take them as they are,
// since the summed dimension is contiguous in both. Their sum keeps 13 fraction bits.

!in = tensor<?x?xf8E4M3FN>
!out = tensor<?x?xf32>
func.func @matmul(%a: !in, %b: !in) -> !out {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %a, %c0 : !in
  %n = tensor.dim %b, %c0 : !in
  %empty = tensor.empty(%m, %n) : !out
  %c = fa3.launch @kernels::@matmul ins(%a, %b : !in, !in) outs(%empty : !out)
      extents [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
               affine_map<(m, n, k) -> (m, n)>] -> !out
  return %c : !out
}

!bytes = memref<?x?xf8E4M3FN>
!tile = tensor<128x128xf8E4M3FN>
!sum = tensor<128x128xf32>
gpu.module @kernels {
  fa3.kernel @matmul(%a: !bytes, %b: !bytes, %c: memref<?x?xf32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c128 = arith.constant 128 : index
    %zero = arith.constant dense<0.0> : !sum
    %m = memref.dim %c, %c0 : memref<?x?xf32>
    %n = memref.dim %c, %c1 : memref<?x?xf32>
    %k = memref.dim %a, %c1 : !bytes
    %rows = arith.ceildivui %m, %c128 : index
    %columns = arith.ceildivui %n, %c128 : index
    scf.forall (%row, %column) in (%rows, %columns) {
      %i = arith.muli %row, %c128 : index
      %j = arith.muli %column, %c128 : index
      %sum = scf.for %l = %c0 to %k step %c128 iter_args(%acc = %zero) -> !sum {
        %lhs = fa3_tile.load %a[%i, %l] dims [0, 1] : !bytes -> !tile
        %rhs = fa3_tile.load %b[%j, %l] dims [1, 0] : !bytes -> !tile
        %next = fa3_tile.mma %lhs, %rhs, %acc : !tile, !tile -> !sum
        scf.yield %next : !sum
      }
      fa3_tile.store %sum, %c[%i, %j] dims [0, 1] : !sum, memref<?x?xf32>
    }
    fa3.return
  }
}
