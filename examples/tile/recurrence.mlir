// Linear attention in chunks of 64 tokens, written at the tile level. A chunk's output
// is Q S, and the state S then becomes S / 2 + Kᵀ V. So the B of an MMA is computed.

!t = tensor<?x64xbf16>
!m = memref<?x64xbf16>
!tile = tensor<64x64xbf16>
!state = tensor<64x64xf32>

func.func @recurrence(%q: !t, %k: !t, %v: !t) -> !t {
  %o = fa3.launch @kernels::@recurrence ins(%q, %k, %v : !t, !t, !t) outs(%q : !t) -> !t
  return %o : !t
}

gpu.module @kernels {
  fa3.kernel @recurrence(%q: !m, %k: !m, %v: !m, %o: !m) {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    %zero = arith.constant dense<0.0> : !state
    %half = arith.constant dense<0.5> : !state
    %n = memref.dim %o, %c0 : !m
    scf.forall (%block) in (1) {
      %last = scf.for %i = %c0 to %n step %c64 iter_args(%S = %zero) -> !state {
        %Q = fa3_tile.load %q[%i, %c0] dims [0, 1] : !m -> !tile
        %S16 = arith.truncf %S : !state to !tile
        %O = fa3_tile.mma %Q, %S16 : !tile, !tile -> !state
        %O16 = arith.truncf %O : !state to !tile
        fa3_tile.store %O16, %o[%i, %c0] dims [0, 1] : !tile, !m
        %K = fa3_tile.load %k[%i, %c0] dims [0, 1] : !m -> !tile
        %V = fa3_tile.load %v[%i, %c0] dims [0, 1] : !m -> !tile
        %decayed = arith.mulf %S, %half : !state
        %next = fa3_tile.mma %K transposed, %V, %decayed : !tile, !tile -> !state
        scf.yield %next : !state
      }
    }
    fa3.return
  }
}
