// The five MMAs of attention's backward pass in one loop, written at the tile level.
// Each loaded tile is read both as it lies and transposed, and dS is the B of the last
// MMA, so it passes through shared memory. The blocks add their parts of dQ in turn.

!t = tensor<?x128xbf16>
!m = memref<?x128xbf16>
!keys = tensor<128x128xbf16>
!queries = tensor<64x128xbf16>
!sum = tensor<128x128xf32>
!scores = tensor<128x64xf32>
!weights = tensor<128x64xbf16>

func.func @backward(%q: !t, %k: !t, %v: !t, %do: !t, %lse: tensor<?xf32>, %delta: tensor<?xf32>)
    -> (tensor<?x128xf32>, !t, !t) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %none = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f32
  %m = tensor.dim %q, %c0 : !t
  %n = tensor.dim %k, %c0 : !t
  %tiles = arith.ceildivui %m, %c64 : index
  %dk0 = tensor.empty(%n) : !t
  %dv0 = tensor.empty(%n) : !t
  %turns0 = tensor.empty(%tiles) : tensor<?x2xi32>
  %turns = linalg.fill ins(%none : i32) outs(%turns0 : tensor<?x2xi32>) -> tensor<?x2xi32>
  %dq0 = tensor.empty(%m) : tensor<?x128xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%dq0 : tensor<?x128xf32>) -> tensor<?x128xf32>
  %used, %dq, %dk, %dv = fa3.launch @kernels::@backward
      ins(%q, %k, %v, %do, %lse, %delta : !t, !t, !t, !t, tensor<?xf32>, tensor<?xf32>)
      outs(%turns, %zeros, %dk0, %dv0 : tensor<?x2xi32>, tensor<?x128xf32>, !t, !t)
      {fa3.updates = 2 : i32} -> tensor<?x2xi32>, tensor<?x128xf32>, !t, !t
  return %dq, %dk, %dv : tensor<?x128xf32>, !t, !t
}

gpu.module @kernels {
  fa3.kernel @backward(%q: !m, %k: !m, %v: !m, %do: !m, %lse: memref<?xf32>,
                       %delta: memref<?xf32>, %turns: memref<?x2xi32>, %dq: memref<?x128xf32>,
                       %dk: !m, %dv: !m) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %zero = arith.constant dense<0.0> : !sum
    %m = memref.dim %q, %c0 : !m
    %n = memref.dim %k, %c0 : !m
    %blocks = arith.ceildivui %n, %c128 : index
    scf.forall (%block) in (%blocks) {
      %j = arith.muli %block, %c128 : index
      %next = arith.addi %block, %c1 : index
      %K = fa3_tile.load %k[%j, %c0] dims [0, 1] : !m -> !keys
      %V = fa3_tile.load %v[%j, %c0] dims [0, 1] : !m -> !keys
      %sums:2 = scf.for %i = %c0 to %m step %c64 iter_args(%dK = %zero, %dV = %zero) -> (!sum, !sum) {
        %Q = fa3_tile.load %q[%i, %c0] dims [0, 1] : !m -> !queries
        %S = fa3_tile.mma %K, %Q transposed : !keys, !queries -> !scores
        %dO = fa3_tile.load %do[%i, %c0] dims [0, 1] : !m -> !queries
        %dP = fa3_tile.mma %V, %dO transposed : !keys, !queries -> !scores

        %columns = fa3_tile.iota %i steps [0, 1] : tensor<1x64xindex>
        %l = fa3_tile.gather %lse[%columns : tensor<1x64xindex>] : memref<?xf32> -> tensor<1x64xf32>
        %L = fa3_tile.broadcast %l : tensor<1x64xf32> -> !scores
        %exponents = arith.subf %S, %L : !scores
        %P = math.exp2 %exponents fastmath<afn> : !scores
        %d = fa3_tile.gather %delta[%columns : tensor<1x64xindex>] : memref<?xf32> -> tensor<1x64xf32>
        %D = fa3_tile.broadcast %d : tensor<1x64xf32> -> !scores
        %centered = arith.subf %dP, %D : !scores
        %dS = arith.mulf %P, %centered : !scores
        %P16 = arith.truncf %P : !scores to !weights
        %dS16 = arith.truncf %dS : !scores to !weights

        %nextV = fa3_tile.mma %P16, %dO, %dV : !weights, !queries -> !sum
        %dQ = fa3_tile.mma %K transposed, %dS16 : !keys, !weights -> !scores
        %nextK = fa3_tile.mma %dS16, %Q, %dK : !weights, !queries -> !sum
        %tile = arith.divui %i, %c64 : index
        fa3_tile.accumulate %dQ, %dq[%i, %c0] dims [1, 0]
            turn(%turns[%tile] from %block to %next : memref<?x2xi32>) : !scores, memref<?x128xf32>
        scf.yield %nextK, %nextV : !sum, !sum
      }
      %dK16 = arith.truncf %sums#0 : !sum to !keys
      fa3_tile.store %dK16, %dk[%j, %c0] dims [0, 1] : !keys, !m
      %dV16 = arith.truncf %sums#1 : !sum to !keys
      fa3_tile.store %dV16, %dv[%j, %c0] dims [0, 1] : !keys, !m
    }
    fa3.return
  }
}
