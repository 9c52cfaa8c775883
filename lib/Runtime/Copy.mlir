// The kernels with which the runtime copies between views of any strides, for elements of 1, 2, 4
// and 8 bytes in that order. The build compiles this file, and embeds the package.

!i8 = tensor<?x?x?x?x?xi8>
!i16 = tensor<?x?x?x?x?xi16>
!i32 = tensor<?x?x?x?x?xi32>
!i64 = tensor<?x?x?x?x?xi64>

func.func @copy(%a: !i8, %b: !i16, %c: !i32, %d: !i64) -> (!i8, !i16, !i32, !i64) {
  %0 = linalg.copy ins(%a : !i8) outs(%a : !i8) -> !i8
  %1 = linalg.copy ins(%b : !i16) outs(%b : !i16) -> !i16
  %2 = linalg.copy ins(%c : !i32) outs(%c : !i32) -> !i32
  %3 = linalg.copy ins(%d : !i64) outs(%d : !i64) -> !i64
  return %0, %1, %2, %3 : !i8, !i16, !i32, !i64
}
