// Y = relu(X W1) W2, written at the tile level. The rule that delays attention's
// second matmul delays this one too.

!xy = tensor<?x128xbf16>

func.func @mlp(%x: !xy, %w1: tensor<128x?xbf16>, %w2: !xy) -> !xy {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %x, %c0 : !xy
  %empty = tensor.empty(%m) : !xy
  %y = fa3.launch @kernels::@mlp
      ins(%x, %w1, %w2 : !xy, tensor<128x?xbf16>, !xy) outs(%empty : !xy)
      extents [affine_map<(m, h, d) -> (m, d)>, affine_map<(m, h, d) -> (d, h)>,
               affine_map<(m, h, d) -> (h, d)>, affine_map<(m, h, d) -> (m, d)>]
      -> !xy
  return %y : !xy
}

gpu.module @kernels {
  fa3.kernel @mlp(%x: memref<?x128xbf16>, %w1: memref<128x?xbf16>,
                  %w2: memref<?x128xbf16>, %y: memref<?x128xbf16>) {
    %c0 = arith.constant 0 : index
    %c128 = arith.constant 128 : index
    %zero = arith.constant dense<0.0> : tensor<128x128xf32>
    %m = memref.dim %x, %c0 : memref<?x128xbf16>
    %hidden = memref.dim %w2, %c0 : memref<?x128xbf16>
    %rows = arith.ceildivui %m, %c128 : index
    scf.forall (%row) in (%rows) {
      %i = arith.muli %row, %c128 : index
      %in = fa3_tile.load %x[%i, %c0] dims [0, 1] : memref<?x128xbf16> -> tensor<128x128xbf16>
      %sum = scf.for %h = %c0 to %hidden step %c128 iter_args(%acc = %zero) -> tensor<128x128xf32> {
        %up = fa3_tile.load %w1[%c0, %h] dims [0, 1] : memref<128x?xbf16> -> tensor<128x128xbf16>
        %linear = fa3_tile.mma %in, %up
            : tensor<128x128xbf16>, tensor<128x128xbf16> -> tensor<128x128xf32>
        %relu = arith.maxnumf %linear, %zero : tensor<128x128xf32>
        %active = arith.truncf %relu : tensor<128x128xf32> to tensor<128x128xbf16>
        %down = fa3_tile.load %w2[%h, %c0] dims [0, 1] : memref<?x128xbf16> -> tensor<128x128xbf16>
        %next = fa3_tile.mma %active, %down, %acc
            : tensor<128x128xbf16>, tensor<128x128xbf16> -> tensor<128x128xf32>
        scf.yield %next : tensor<128x128xf32>
      }
      %rounded = arith.truncf %sum : tensor<128x128xf32> to tensor<128x128xbf16>
      fa3_tile.store %rounded, %y[%i, %c0] dims [0, 1] : tensor<128x128xbf16>, memref<?x128xbf16>
    }
    fa3.return
  }
}
