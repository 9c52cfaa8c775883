// RUN: fa3-opt %s --fa3-outline --split-input-file | FileCheck %s

!t = tensor<?x64xf16>

// A distance fits 32 bits, even if the source has it in i64. Its square does not.

// CHECK-LABEL: fa3.kernel
// CHECK:       %[[I:.*]] = attn.index 0
// CHECK-NEXT:  %[[J:.*]] = attn.index 1
// CHECK-NEXT:  %[[D:.*]] = arith.subi %[[I]], %[[J]] : index
// CHECK-NEXT:  %[[X:.*]] = arith.index_cast %[[D]] : index to i64
// CHECK-NEXT:  %[[Y:.*]] = arith.index_cast %[[D]] : index to i64
// CHECK-NEXT:  %[[SQUARE:.*]] = arith.muli %[[X]], %[[Y]] overflow<nsw> : i64
// CHECK-NEXT:  %[[LIMIT:.*]] = arith.index_cast %arg3 : index to i64
// CHECK-NEXT:  arith.cmpi slt, %[[SQUARE]], %[[LIMIT]] : i64
func.func @square(%x: !t, %limit: index) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) mask {
    %i = attn.index 0
    %j = attn.index 1
    %row = arith.index_cast %i : index to i64
    %column = arith.index_cast %j : index to i64
    %d = arith.subi %row, %column : i64
    %square = arith.muli %d, %d : i64
    %back = arith.index_cast %square : i64 to index
    %keep = arith.cmpi slt, %back, %limit : index
    attn.yield %keep : i1
  }
  return %o : !t
}

// -----

!t = tensor<?x64xf16>

// Both sides of the second comparison fit, but not their difference. The ranges
// decide the third.

// CHECK-LABEL: fa3.kernel
// CHECK:       arith.cmpi sle, {{.*}} : index
// CHECK:       arith.cmpi sle, {{.*}} : i64
// CHECK-NEXT:  %[[TRUE:.*]] = arith.constant true
// CHECK:       arith.andi %{{.*}}, %[[TRUE]]
func.func @comparisons(%x: !t, %n: index) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) mask {
    %i = attn.index 0
    %j = attn.index 1
    %last = arith.addi %i, %n : index
    %first = arith.cmpi sle, %j, %last : index
    %moved = arith.subi %j, %n : index
    %second = arith.cmpi sle, %moved, %last : index
    %far = arith.constant 1099511627776 : index
    %third = arith.cmpi slt, %j, %far : index
    %both = arith.andi %first, %second : i1
    %keep = arith.andi %both, %third : i1
    attn.yield %keep : i1
  }
  return %o : !t
}

// -----

!t = tensor<?x64xf16>

// The logarithm feeds a step, and the exponential only the score.

// CHECK-LABEL: fa3.kernel
// CHECK:       %[[WIDE:.*]] = arith.extf %{{.*}} : f32 to f64
// CHECK-NEXT:  %[[LOG:.*]] = math.log2 %[[WIDE]] : f64
// CHECK-NEXT:  %[[ROUNDED:.*]] = arith.truncf %[[LOG]] : f64 to f32
// CHECK-NEXT:  %[[FLOOR:.*]] = math.floor %[[ROUNDED]] : f32
// CHECK-NEXT:  math.exp %[[FLOOR]] : f32
func.func @step(%x: !t) -> !t {
  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) score {
  ^bb0(%s: f32):
    %log = math.log2 %s : f32
    %floor = math.floor %log : f32
    %new = math.exp %floor : f32
    attn.yield %new : f32
  }
  return %o : !t
}
