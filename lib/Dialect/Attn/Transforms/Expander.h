//===- Expander.h -----------------------------------------------*- C++ -*-===//
//
// Expands an `attn.backward`. Differentiate.cpp has the ops for Q, K and V,
// QueryGradient.cpp the one op for all three, StoredGradient.cpp the two that
// share dS, and ParameterGradients.cpp those
// for the tensors that the regions read.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_EXPANDER_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_EXPANDER_H

#include "Rewrites.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::fa3::attn {

/// The operands of an `attn.gradient` that say what it computes. Any may be
/// null.
struct GradientOutputs {
  Value bound, loads, collects, finalTurns, bins, turns, querySum, stores,
      keySum, valueSum, scoreSum, norms;
  /// Of `loads`, `collects` and those from `querySum` on, over the loops before
  /// any exchange.
  SmallVector<AffineMap> maps;
};

class Expander {
public:
  Expander(BackwardOp op, BackwardOptions options)
      : op(op), options(options), b(op), domain(op.getDomain()),
        coverage(op.getCoverage()) {}

  /// Returns the op's results.
  FailureOr<SmallVector<Value>> expand();

private:
  LogicalResult verify();
  bool sharesKernel();
  Value buildZeros(ArrayRef<OpFoldResult> sizes, Type element);

  /// Also sets `terms` and `coarse`, if those are `wanted` and possible.
  void buildDelta(bool wanted);
  /// Builds the table of `attn.mark_blocks`.
  Value markBlocks();
  /// Makes the mask show just the listed blocks.
  void maskByMarks(Value marks);
  /// Returns the sequences and blocks with queries and keys exchanged.
  const Coverage &getExchangedCoverage();
  GradientOp buildGradient(bool isExchanged, const Coverage &clauses,
                           const GradientOutputs &outputs);
  /// Builds the op for two of the gradients, of which one may be null.
  ValueRange buildSums(OpOperand *keySum, OpOperand *valueSum);
  /// Each of these builds dQ, dK and dV.
  SmallVector<Value> expandToSeparateKernels();
  SmallVector<Value> expandToOneKernel(bool isOrdered);
  SmallVector<Value> branchOnLength(int64_t shortest);
  SmallVector<Value> expandToChunks(Value room);
  SmallVector<Value> branchOnRoom();
  SmallVector<Value> expandQueryKeyValue();
  SmallVector<Value> expandWithLists(const MaskSurvey &survey);
  /// Builds the three by one of two ways. Only calls that take the second
  /// compile its kernels.
  SmallVector<Value> branch(Value condition,
                            function_ref<SmallVector<Value>()> ifSet,
                            function_ref<SmallVector<Value>()> ifClear);

  /// Returns why dQ cannot be made by `method`, or nothing.
  StringRef explainRecomputation(QueryGradient method);
  /// Returns the batch loops that all three gradients have.
  SmallVector<unsigned> getChunkedLoops();
  /// Builds the size of stored dS along `loop`.
  Value getStoredSize(unsigned loop);
  /// Whether the score's derivative is one number for all positions, as a scale
  /// is.
  bool hasFixedDerivative();
  /// Builds the sum for dQ that work items add to, and any turns.
  GradientOutputs buildQuerySum(bool isOrdered);
  /// Turns pass only between neighbours, so a mask with gaps would skip none.
  bool skipsTilesInTurns();
  /// Returns the length from which ordered additions are faster than computing
  /// S and dP again, if there is one.
  std::optional<int64_t> findShortestToAdd();
  /// Returns a map for a sum of the gradient `init`, in which a tile of `rows`
  /// is contiguous.
  AffineMap getSumMap(OpOperand &init, unsigned rows);
  /// Returns the batch loops along which several positions share `init`.
  SmallVector<unsigned> getMemberLoops(OpOperand &init);

  FailureOr<Value> expandParameter(Value parameter);
  /// Builds an op whose derivative is by `read`, which must have one.
  GradientOp buildGradient(tensor::ExtractOp read, bool isExchanged,
                           const GradientOutputs &outputs);
  /// Takes a read whose indices spell the positions in `loops`.
  Value buildScoreSum(tensor::ExtractOp read, ArrayRef<unsigned> loops);
  Value buildScatteredSum(Value parameter, ArrayRef<tensor::ExtractOp> reads);
  /// Builds the `norms` of an op, with their map.
  GradientOutputs buildNorms(bool isExchanged);

  Value getSize(unsigned loop) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(),
                                           domain.getSize(b, b.getLoc(), loop));
  }

  BackwardOp op;
  BackwardOptions options;
  IndexBuilder b;
  Domain domain;
  Coverage coverage;
  std::optional<Coverage> exchangedCoverage;
  SmallVector<int64_t, 2> transposedShape;
  Value delta, terms, coarse;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_EXPANDER_H
