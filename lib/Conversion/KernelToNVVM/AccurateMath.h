//===- AccurateMath.h -------------------------------------------*- C++ -*-===//
//
// Computes `math` functions in f64 arithmetic, closely enough that rounding the
// result to f32 gives the nearest f32.
//
// The relative error is about 2^-45, so the rounding goes the other way for
// about one argument in a million, and never where the exact result is an f32.
// The arguments must be f32 values: nothing here handles f64's denormals, or
// its largest exponents. No function branches or reads a table.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_KERNELTONVVM_ACCURATEMATH_H
#define FA3_LIB_CONVERSION_KERNELTONVVM_ACCURATEMATH_H

#include "mlir/IR/Builders.h"

namespace mlir::fa3 {

/// Builds the function that `op` names on f64 `operands`. Returns null if it is
/// neither `arith.remf`, which is exact, nor an elementary function.
Value buildAccurately(ImplicitLocOpBuilder &b, Operation *op,
                      ValueRange operands);

/// Builds `pow(base, exponent)` in any float type, with IEEE 754's special
/// cases, from `ofMagnitude`, which is `exp2(log2(|base|) * exponent)`.
Value finishPower(ImplicitLocOpBuilder &b, Value base, Value exponent,
                  Value ofMagnitude);

} // namespace mlir::fa3

#endif // FA3_LIB_CONVERSION_KERNELTONVVM_ACCURATEMATH_H
