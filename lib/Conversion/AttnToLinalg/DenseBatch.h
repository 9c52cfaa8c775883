//===- DenseBatch.h ---------------------------------------------*- C++ -*-===//
//
// Views the operands of an attention as a dense batch, in which each sequence
// starts at position 0 and is padded with zeros to the longest. Offsets,
// lengths and pages then only show in a gather before the arithmetic, in the
// mask, and in a scatter after it. An op that has none of them gets neither
// copy.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOLINALG_DENSEBATCH_H
#define FA3_LIB_CONVERSION_ATTNTOLINALG_DENSEBATCH_H

#include "LoopSpace.h"
#include "fa3/Dialect/Attn/IR/Attn.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fa3::attn {

class DenseBatch {
public:
  DenseBatch(FormulaBuilder &b, ScoredOp op);

  /// Returns the batch loops, followed by `inner`.
  SmallVector<unsigned> getLoops(ArrayRef<unsigned> inner) const;

  /// Returns `operand` as the dense batch has it.
  Field gather(OpOperand &operand);

  /// Returns `dense` with the layout and the type of `operand`. A row that no
  /// sequence uses gets what `fill` returns, or 0, and one of an invalid
  /// sequence gets NaN.
  Value scatter(const Field &dense, OpOperand &operand,
                function_ref<Value(const Position &)> fill = nullptr);

  /// Returns the loops of `operand` in the dense batch.
  SmallVector<unsigned> getDenseLoops(OpOperand &operand) const;

  /// Returns whether each query sees each key, unless all see all.
  std::optional<Field> buildVisibility();

  /// Builds the ops of `region` for one position, and returns what it yields.
  /// An absent score is its `product`.
  Value evaluate(Region &region, const Position &position,
                 Value product = nullptr, IRMapping *clones = nullptr);

  Domain domain;
  LoopSpace space;
  /// With picks, how often each query picks each key, as f32.
  std::optional<Field> picked;

private:
  unsigned getSequenceLoop(OpOperand &operand) const;
  const Spans &getSpans(unsigned loop) const {
    return loop == domain.query ? queries : keys;
  }
  bool isGathered(unsigned loop) const {
    return coverage.hasOwnLengths(domain, loop);
  }
  Value getLength(unsigned loop, const Position &position);
  SmallVector<Value> locate(BlockList list, Value tensor,
                            const Position &position);
  Value buildRead(tensor::ExtractOp read, const IRMapping &mapping);
  Field buildListed(BlockList list);
  Field countPicks();
  Value isValid(const Position &position);

  FormulaBuilder &b;
  ScoredOp op;
  Coverage coverage;
  Spans queries, keys;
  Value isSorted;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOLINALG_DENSEBATCH_H
