//===- Placement.h ----------------------------------------------*- C++ -*-===//
//
// Finds the memory for the tensors of a function that the runtime executes.
//
// Tensors are values in the IR, and views of memory in the runtime. Only a
// launch makes new elements, so only its outputs need memory. An output whose
// one way to a result is through reshapes, a transpose and branches is placed
// in that result, and the final copy then finds nothing to do. Any other is
// scratch. A launch that updates scratch, which nothing else reads, does so in
// place. So does one that writes a slice of what a loop carries.
//
// A caller may pass one tensor as an argument and as a result. That argument is
// copied first, unless the result is its update and nothing reads it later.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_TARGET_PROGRAM_PLACEMENT_H
#define FA3_LIB_TARGET_PROGRAM_PLACEMENT_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::fa3 {

/// Whether `op` only gives its first operand another shape or type.
bool isReshape(Operation *op);

/// Whether `op` puts a slice into what a loop carries. `isFilledBySlices` makes
/// sure that the slice can be written there to begin with.
bool isYieldedInsertion(Operation *op);

/// Whether an iteration only has a launch write one slice of `carried`, which
/// starts empty.
bool isFilledBySlices(scf::ForOp loop, BlockArgument carried);

/// Whether `use` is the only one of a tensor that has scratch of its own, or of
/// a slice of empty scratch.
bool isSpareScratch(OpOperand &use);

class Placement {
public:
  /// The outputs that `body` returns are numbered from `firstOutput`.
  Placement(Block &body, int64_t firstOutput);

  /// Whether the elements are used, and not just the sizes.
  bool isRead(Value tensor) const { return readTensors.contains(tensor); }
  bool isRead(OpOperand &use) const;
  /// Returns the output that `tensor` becomes, or -1.
  int64_t findDestination(Value tensor) const;
  /// Returns the output that may safely share `argument`'s memory, or -1.
  int64_t findUpdate(Value argument) const;

private:
  void findReadTensors(Block &block);

  Block &body;
  int64_t firstOutput;
  DenseSet<Value> readTensors;
};

} // namespace mlir::fa3

#endif // FA3_LIB_TARGET_PROGRAM_PLACEMENT_H
