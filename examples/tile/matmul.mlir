// C = A B, written at the tile level. It takes the same lower passes as attention.

func.func @matmul(%a: tensor<?x?xbf16>, %b: tensor<?x?xbf16>) -> tensor<?x?xbf16> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %a, %c0 : tensor<?x?xbf16>
  %n = tensor.dim %b, %c1 : tensor<?x?xbf16>
  %empty = tensor.empty(%m, %n) : tensor<?x?xbf16>
  %c = fa3.launch @kernels::@matmul
      ins(%a, %b : tensor<?x?xbf16>, tensor<?x?xbf16>) outs(%empty : tensor<?x?xbf16>)
      extents [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
               affine_map<(m, n, k) -> (m, n)>]
      -> tensor<?x?xbf16>
  return %c : tensor<?x?xbf16>
}

gpu.module @kernels {
  fa3.kernel @matmul(%a: memref<?x?xbf16>, %b: memref<?x?xbf16>, %c: memref<?x?xbf16>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %zero = arith.constant dense<0.0> : tensor<128x128xf32>
    %m = memref.dim %c, %c0 : memref<?x?xbf16>
    %n = memref.dim %c, %c1 : memref<?x?xbf16>
    %k = memref.dim %a, %c1 : memref<?x?xbf16>
    %rows = arith.ceildivui %m, %c128 : index
    %columns = arith.ceildivui %n, %c128 : index
    scf.forall (%row, %column) in (%rows, %columns) {
      %i = arith.muli %row, %c128 : index
      %j = arith.muli %column, %c128 : index
      %sum = scf.for %l = %c0 to %k step %c64 iter_args(%acc = %zero) -> tensor<128x128xf32> {
        %lhs = fa3_tile.load %a[%i, %l] dims [0, 1] : memref<?x?xbf16> -> tensor<128x64xbf16>
        %rhs = fa3_tile.load %b[%l, %j] dims [0, 1] : memref<?x?xbf16> -> tensor<64x128xbf16>
        %next = fa3_tile.mma %lhs, %rhs, %acc
            : tensor<128x64xbf16>, tensor<64x128xbf16> -> tensor<128x128xf32>
        scf.yield %next : tensor<128x128xf32>
      }
      %rounded = arith.truncf %sum : tensor<128x128xf32> to tensor<128x128xbf16>
      fa3_tile.store %rounded, %c[%i, %j] dims [0, 1] : tensor<128x128xbf16>, memref<?x?xbf16>
    }
    fa3.return
  }
}
