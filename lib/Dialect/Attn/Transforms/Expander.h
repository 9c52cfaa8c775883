//===- Expander.h -----------------------------------------------*- C++ -*-===//
//
// Expands an `attn.backward`. Differentiate.cpp has the ops for Q, K and V, and
// ParameterGradients.cpp those for the tensors that the regions read.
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
  Value bound, bins, turns, querySum, keySum, valueSum, scoreSum, norms;
  /// Of those from `querySum` on, over the loops before any exchange.
  SmallVector<AffineMap> maps;
};

class Expander {
public:
  explicit Expander(BackwardOp op)
      : op(op), b(op), domain(op.getDomain()), coverage(op.getCoverage()) {}

  /// Returns the op's results.
  FailureOr<SmallVector<Value>> expand(BackwardOptions options);

private:
  LogicalResult verify();
  bool sharesKernel();
  /// Returns why the kernel for dK and dV cannot make dQ too, or nothing.
  StringRef explainRecomputation();
  /// Whether ordered additions would be faster than computing S and dP again.
  bool addingPays();
  SmallVector<Value> expandQueryKeyValue(QueryGradient method);
  SmallVector<Value> expandToOneKernel(bool isOrdered);
  Value buildZeros(ArrayRef<OpFoldResult> sizes, Type element);
  /// The map of a sum for dQ, whose tiles are contiguous.
  AffineMap getQuerySumMap() {
    return domain.getBatchedMap({domain.query, domain.head}, /*packed=*/false,
                                b.getContext());
  }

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
  /// Builds the op for `outputs` and two of the gradients, of which one may be
  /// null.
  ValueRange buildSums(GradientOutputs outputs, OpOperand *keySum,
                       OpOperand *valueSum);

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
  IndexBuilder b;
  Domain domain;
  Coverage coverage;
  std::optional<Coverage> exchangedCoverage;
  SmallVector<int64_t, 2> transposedShape;
  Value delta, terms, coarse;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_EXPANDER_H
