//===- Scalars.h ------------------------------------------------*- C++ -*-===//
//
// The scalar ops of `arith` and `math`, without MLIR. A program computes its
// sizes, guards and scales with them, and the interpreter its elements.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_RUNTIME_SCALARS_H
#define FA3_RUNTIME_SCALARS_H

#include "fa3-c/Runtime.h"

#include <array>
#include <optional>
#include <string_view>

namespace mlir::fa3::runtime {

/// A number whose type is known from elsewhere. Integers are sign-extended, so
/// a true i1 is -1.
union Scalar {
  double real;
  int64_t integer;
};

/// Returns the bytes that an element takes in memory.
int64_t getBytes(Fa3Type type);

/// Returns the width of an integer type, or the precision of a float type.
unsigned getBits(Fa3Type type, unsigned indexBits = 64);

/// Rounds to the nearest value of a float type, and wraps to an integer type.
Scalar roundTo(Fa3Type type, Scalar x, unsigned indexBits = 64);

/// These two take the host to be little-endian. The second rounds first.
Scalar loadScalar(Fa3Type type, const void *address);
void storeScalar(Fa3Type type, Scalar x, void *address);

struct ScalarOperands {
  std::array<Scalar, 3> values;
  /// Of the first operand, and of the result.
  Fa3Type type, resultType;
  /// The `getBits` of the first operand.
  unsigned width;
};

/// Gives nothing where the result is undefined, as for a division by zero. The
/// caller rounds the result to its type.
using ScalarFunction = std::optional<Scalar> (*)(const ScalarOperands &);

/// Takes an op's name, with any predicate: "arith.cmpi slt". May return null.
ScalarFunction findScalarFunction(std::string_view name);

} // namespace mlir::fa3::runtime

#endif // FA3_RUNTIME_SCALARS_H
