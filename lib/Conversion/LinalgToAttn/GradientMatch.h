//===- GradientMatch.h ------------------------------------------*- C++ -*-===//
//
// Proves that the other matmuls which use an attention's scores are its
// backward pass. With primes for the derivative of the score by the product:
//
//   dV = P^T dO     dP = dO V^T     dS = score' * P * (dP - rowsum(P * dP))
//   dQ = dS K       dK = dS^T Q
//
// Autograd systems spell dS in many ways, and none has an LSE. So the terms
// that each matmul sums are expanded with SoftmaxAlgebra, and compared with the
// above. The rules are:
//
// 1. Each matmul starts from zero, and sums terms that equal the right ones up
//    to a uniform factor. Any of dQ, dK and dV may be missing.
// 2. All of them have the same dO, which exists in the type of Q.
// 3. A gradient ends up with the loops of its tensor. For grouped heads, a sum
//    over the group follows the matmul.
// 4. The factor that is then left is a constant.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_GRADIENTMATCH_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_GRADIENTMATCH_H

#include "OperandChoice.h"
#include "SoftmaxAlgebra.h"

namespace mlir::fa3::attn {

/// The operands and results of an `attn.backward`.
struct Gradients {
  /// A tensor that holds `factor` times a gradient.
  struct Result {
    Access access;
    double factor;
  };

  Access ofOutput;
  /// Those of Q, K and V.
  std::array<std::optional<Result>, 3> ofInputs;
  /// The formulas of dP, and of the steps from each matmul to its gradient.
  SmallVector<Value> steps;
};

/// What the match of the forward pass has found.
struct ForwardFacts {
  Weights weights;
  /// The formula of QK's result, and what QK multiplies.
  Value product;
  Contraction qk;
  /// The coordinate along the head of V, and of dO.
  Coordinate valueHead;
};

/// An operand of a contraction, and the element that it has there.
struct MatmulUse {
  OpOperand *use;
  Access access;
};

/// Returns the operands of contractions that are computed from `scores`,
/// elementwise and with statistics of the rows.
SmallVector<MatmulUse> findMatmulUses(ElementTracer &tracer,
                                      const Access &scores);

class GradientMatcher {
public:
  GradientMatcher(ElementTracer &tracer, const ForwardFacts &forward,
                  ArrayRef<Value> visible)
      : tracer(tracer), forward(forward),
        algebra(tracer.formulas, tracer.key, forward.weights, visible) {}

  /// Sorts the `uses` into dQ, dK and dV, and finds dP. Fails if one is nothing
  /// of the kind.
  LogicalResult findMatmuls(ArrayRef<MatmulUse> uses);

  /// Returns the elements of dO, and of V if there is a dP.
  const Access &getOutputGradient() const { return *outputGradient; }
  const std::optional<Access> &getValue() const { return value; }

  /// Checks the rules, for an attention that multiplies `weighted` by its
  /// weights and has the operands `choice`.
  FailureOr<Gradients> prove(const Access &weighted,
                             const OperandChoice &choice, const LoopNest &nest);

  /// Why the last call has failed.
  StringRef obstacle;

private:
  /// `result` is the sum of `scores * other`.
  struct Matmul {
    Access scores, other, result;
  };

  LogicalResult fail(StringRef reason);
  LogicalResult findWeightGradient(const Matmul &matmul);
  std::optional<Polynomial> matchSum(Value formula, Value tensor);
  std::optional<Gradients::Result>
  findResult(const Access &start, Polynomial ratio, ArrayRef<unsigned> loops,
             size_t number, const LoopNest &nest);
  std::optional<Access> chooseOutputGradient(const OperandChoice &choice,
                                             const LoopNest &nest);
  Polynomial expand(const Access &access) {
    return algebra.expand(tracer.trace(access));
  }

  ElementTracer &tracer;
  const ForwardFacts &forward;
  SoftmaxAlgebra algebra;

  /// Those for Q, K and V.
  std::array<std::optional<Matmul>, 3> matmuls;
  /// The formula of dP.
  Value weightGradient;
  Gradients gradients;
  std::optional<Access> outputGradient, value;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_GRADIENTMATCH_H
