//===- Regions.h ------------------------------------------------*- C++ -*-===//
//
// Helpers shared by the passes that know attention.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_REGIONS_H
#define FA3_DIALECT_ATTN_ANALYSIS_REGIONS_H

#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

/// Moves out of the regions of `op` what is the same for every element.
void hoistInvariants(Operation *op);

/// Makes `op`, if it is an integer division, divide by 1 in place of 0. It can
/// then run for a work item in which it has no element to compute.
void avoidDivisionByZero(Operation *op);

/// Whether `value` is in an op's region and computed from the position in
/// `loop`.
bool variesWith(Value value, unsigned loop);

/// Whether `op` has a weight that varies within a work item. Any other is
/// applied to the output.
bool hasOwnWeights(ScoredOp op);

/// Whether the score of `op` is its product, at most times or over what is
/// common to a work item, and its regions read nothing else either.
bool isOnlyScaled(ScoredOp op);

/// How the elements that a `tensor.extract` reads for a tile lie in memory.
enum class ReadPattern {
  /// One element, or one for each query.
  PerRow,
  PerColumn,
  /// A box that TMA can copy, with a line for each query or for each key.
  Dense,
  Scattered
};

ReadPattern getReadPattern(tensor::ExtractOp read, const Loops &loops);

/// Erases `roots`, which only each other may use, and then whatever only they
/// kept alive. Other dead code is the host's business and stays.
void eraseWithProducers(ArrayRef<Operation *> roots);

/// Gives what `b` builds from now on the location of `source`, and a name that
/// a trace will show.
void setName(ImplicitLocOpBuilder &b, const Twine &name, Operation *source);

/// Builds a tensor of `sizes`, filled with `value`.
Value createFilled(ImplicitLocOpBuilder &b, ArrayRef<OpFoldResult> sizes,
                   TypedAttr value);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_REGIONS_H
