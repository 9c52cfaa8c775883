// RUN: fa3-opt %s --fa3-lower-kernel --split-input-file --verify-diagnostics \
// RUN:   --mlir-print-local-scope | FileCheck %s

!map = !nvgpu.tensormap.descriptor<tensor = memref<128x64xf16, #gpu.address_space<workgroup>>,
                                   swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>

// CHECK:      llvm.func @kernel(%arg0: !llvm.ptr {llvm.align = 64 : i64, llvm.byval = !llvm.array<128 x i8>, nvvm.grid_constant},
// CHECK-SAME:   %arg1: !llvm.ptr<1>, %arg2: i32, %arg3: i32, %arg4: i64, %arg5: i64, %arg6: f32,
// CHECK-SAME:   %arg7: !llvm.ptr<1>, %arg8: i32, %arg9: i64, %arg10: i32, %arg11: !llvm.ptr<1>)
// CHECK-SAME:   #fa3.recipe<version = 1, threads = 384, shared_bytes = 16384, workspace_bytes = 0,
// CHECK-SAME:   grid = affine_map<()[s0, s1, s2, s3] -> ((s0 + 127) floordiv 128, s3)>,
// CHECK-SAME:   tensor_maps = [#fa3.tensor_map<operand = 0, box = [128, 64]>]>
// CHECK-SAME:   nvvm.maxntid = array<i32: 384, 1, 1>, nvvm.minctasm = 1
// CHECK:        nvvm.read.ptx.sreg.ctaid.x
// CHECK:        nvvm.griddepcontrol wait
// CHECK:        %[[OFFSET:.*]] = arith.muli %{{.*}}, %arg9 : i64
// CHECK-NEXT:   %[[ADDRESS:.*]] = llvm.getelementptr %arg7[%[[OFFSET]]]
// CHECK-NEXT:   llvm.store %arg6, %[[ADDRESS]]
gpu.module @kernels {
  fa3.kernel @kernel(%in: memref<?x64xf16>, %x: f32, %out: memref<?xf32>) attributes {threads = 384 : i32} {
    %c0 = arith.constant 0 : index
    %c128 = arith.constant 128 : index
    %rows = memref.dim %in, %c0 : memref<?x64xf16>
    %tiles = arith.ceildivui %rows, %c128 : index
    %resident = fa3_tile.resident_blocks
    %blocks = arith.minsi %tiles, %resident : index
    scf.forall (%block) in (%blocks) {
      %bytes = fa3_async.shared_memory : memref<16384xi8, #gpu.address_space<workgroup>>
      %map = fa3_async.tensor_map %in : memref<?x64xf16> -> !map
      memref.store %x, %out[%block] : memref<?xf32>
    }
    fa3.return
  }
}

// -----

// The wait for earlier kernels comes before the first access on any path.

// CHECK-LABEL: llvm.func @reads_in_a_branch
// CHECK-NOT:     llvm.load
// CHECK:         nvvm.griddepcontrol wait
// CHECK-NEXT:    scf.if
// CHECK:           llvm.load
// CHECK-NOT:     nvvm.griddepcontrol
// CHECK:         llvm.load %{{[0-9]+}} : !llvm.ptr<1> -> f32
gpu.module @kernels {
  fa3.kernel @reads_in_a_branch(%m: memref<?xf32>) attributes {threads = 256 : i32} {
    %c0 = arith.constant 0 : index
    scf.forall (%block) in (2) {
      %isFirst = arith.cmpi eq, %block, %c0 : index
      scf.if %isFirst {
        %x = memref.load %m[%c0] : memref<?xf32>
        memref.store %x, %m[%block] : memref<?xf32>
      }
      // This must not be invariant, or it could move above the wait.
      %y = fa3_tile.gather %m[%c0 : index] : memref<?xf32> -> f32
    }
    fa3.return
  }
}

// -----

gpu.module @kernels {
  fa3.kernel @kernel(%n: index) attributes {threads = 256 : i32} {
    // expected-error @below {{must have bounds that are sums, products and quotients of the arguments' sizes}}
    scf.forall (%block) in (%n) {}
    fa3.return
  }
}
