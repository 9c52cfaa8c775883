//===- Signature.h ----------------------------------------------*- C++ -*-===//
//
// What a function demands of its arguments. Kernels trust their operands'
// sizes, so these checks are all that keeps a wrong call inside its tensors.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_RUNTIME_SIGNATURE_H
#define FA3_RUNTIME_SIGNATURE_H

#include "fa3/Runtime/Status.h"

#include <vector>

namespace mlir::fa3::runtime {

struct Dimension {
  /// The size that the kernel was compiled for, or -1.
  int64_t size = -1;
  /// Names a number that dimensions share, or is -1. The size must be that
  /// number over `divisor`, rounded up, plus `excess`.
  int64_t extent = -1, divisor = 1, excess = 0;
};

/// Says that the kernel reads dimension `dim` at each position below `extent`,
/// so that its size must be at least that.
struct Reach {
  int64_t dim = 0, extent = 0;
};

struct Operand {
  int64_t type = Fa3F32;
  /// If not, it is a tensor in device memory, of any rank.
  int64_t isScalar = 0;
  std::vector<Dimension> dimensions{};
  std::vector<Reach> reaches{};
  /// What errors call the operand.
  std::string name{};
};

/// Returns the name of an operand that has none of its own.
inline std::string nameOperand(size_t number) {
  return "operand " + std::to_string(number);
}

bool isEmpty(const Fa3Argument &tensor);

/// Checks the type, the sizes and the address of one argument.
Status checkArgument(const Operand &operand, const Fa3Argument &argument);

/// Checks the first `count` arguments, and their sizes against each other.
Status checkArguments(const std::vector<Operand> &operands,
                      const Fa3Argument *arguments, size_t count);

} // namespace mlir::fa3::runtime

#endif // FA3_RUNTIME_SIGNATURE_H
