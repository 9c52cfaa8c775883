// RUN: fa3-opt %s --fa3-assign-layouts --split-input-file --verify-diagnostics | FileCheck %s

!m = memref<?x64xf16>
!t = tensor<64x64xf16>
!acc = tensor<64x64xf32>
!ring = !fa3_tile.ring<2, tensor<64x64xf16, #fa3_tile.shared<contiguous = 1>>>

// CHECK-LABEL: @layouts
// CHECK:       arith.constant dense<1.000000e+00> : tensor<64x1xf32, #row>
// CHECK-NEXT:  fa3_tile.iota %{{.*}} : tensor<1x64xindex, #column>
// CHECK-NEXT:  fa3_tile.load {{.*}} -> tensor<64x64xf16, #shared>
// CHECK-NEXT:  fa3_tile.mma {{.*}} -> tensor<64x64xf32, #acc>
// CHECK:       %[[FIRST:.*]] = fa3_tile.convert_layout
// CHECK-NEXT:  scf.for {{.*}} = %[[FIRST]]) -> (tensor<64x64xf16, #operand>)
// CHECK-NEXT:    fa3_tile.mma {{.*}} : tensor<64x64xf16, #operand>, tensor<64x64xf16, #shared>
// CHECK-NEXT:    arith.truncf
// CHECK-NEXT:    %[[NEXT:.*]] = fa3_tile.convert_layout
// CHECK-NEXT:    scf.yield %[[NEXT]]

// A tile that is stored as well is packed only for its MMA.
// CHECK:       %[[BOTH:.*]] = arith.truncf
// CHECK-NEXT:  fa3_tile.store %[[BOTH]]
// CHECK-NEXT:  fa3_tile.convert_layout %[[BOTH]]
gpu.module @kernels {
  fa3.kernel @layouts(%in: !m, %out: !m, %i: index) {
    %ring = fa3_tile.ring : !ring
    %row = arith.constant dense<1.0> : tensor<64x1xf32>
    %column = fa3_tile.iota %i : tensor<1x64xindex>
    %w = fa3_tile.load %in[%i, %i] dims [0, 1] via(%ring : !ring) : !m -> !t
    %square = fa3_tile.mma %w, %w : !t, !t -> !acc
    %first = arith.truncf %square : !acc to !t
    %last = scf.for %j = %i to %i step %i iter_args(%p = %first) -> !t {
      %s = fa3_tile.mma %p, %w : !t, !t -> !acc
      %next = arith.truncf %s : !acc to !t
      scf.yield %next : !t
    }
    %both = arith.truncf %square : !acc to !t
    fa3_tile.store %both, %out[%i, %i] dims [0, 1] : !t, !m
    %again = fa3_tile.mma %both, %w : !t, !t -> !acc
    fa3.return
  }
}

// -----

gpu.module @kernels {
  fa3.kernel @rows(%i: index) {
    // expected-error @below {{registers cannot hold a 'tensor<100x1xindex>'}}
    %rows = fa3_tile.iota %i : tensor<100x1xindex>
    fa3.return
  }
}

// -----

!ring = !fa3_tile.ring<2, tensor<64x64xf32, #fa3_tile.shared<contiguous = 1>>>

// CHECK-LABEL: @reads_shared
// CHECK:       %[[SLOT:.*]] = fa3_tile.load
// CHECK-NEXT:  %[[COPY:.*]] = fa3_tile.read %[[SLOT]] : tensor<64x64xf32, #shared> -> tensor<64x64xf32, #acc>
// CHECK-NEXT:  arith.negf %[[COPY]]
gpu.module @kernels {
  fa3.kernel @reads_shared(%in: memref<?x64xf32>, %i: index) {
    %ring = fa3_tile.ring : !ring
    %x = fa3_tile.load %in[%i, %i] dims [0, 1] via(%ring : !ring) : memref<?x64xf32> -> tensor<64x64xf32>
    %y = arith.negf %x : tensor<64x64xf32>
    fa3.return
  }
}

// -----

!places = tensor<1x64xindex>
!line = tensor<1x64xf32>

// A line from memory stays in lanes until it is broadcast, unless another op needs columns.
// CHECK-LABEL: @lines
// CHECK:       fa3_tile.gather {{.*}} -> tensor<1x64xf32, #lanes>
// CHECK:       arith.mulf {{.*}} : tensor<1x64xf32, #lanes>
// CHECK-NEXT:  fa3_tile.broadcast
// CHECK:       fa3_tile.gather {{.*}} -> tensor<1x64xf32, #column>
// CHECK-NEXT:  arith.addf {{.*}} : tensor<1x64xf32, #column>
gpu.module @kernels {
  fa3.kernel @lines(%in: memref<?xf32>, %i: index) {
    %two = arith.constant dense<2.0> : !line
    %places = fa3_tile.iota %i steps [0, 1] : !places
    %x = fa3_tile.gather %in[%places : !places] : memref<?xf32> -> !line
    %twice = arith.mulf %x, %two : !line
    %wide = fa3_tile.broadcast %twice : !line -> tensor<64x64xf32>
    %y = fa3_tile.gather %in[%places : !places] : memref<?xf32> -> !line
    %more = arith.addf %y, %two : !line
    %half = fa3_tile.columns %more from 32 : !line -> tensor<1x32xf32>
    fa3.return
  }
}
