//===- ElementTracer.h ------------------------------------------*- C++ -*-===//
//
// Reads a graph of ops on tensors as a formula for one element, without
// changing the IR. Transposes, broadcasts, reshapes and slices only change the
// position that is traced, and leave nothing in the formula:
//
//   %t = linalg.transpose ins(%a) permutation = [1, 0]
//   %e = math.exp %t
//
//   trace(%e at [i, j])  =  exp(Load(%a, j, i))
//
// Tracing never fails. It stops with a load at a contraction, at an op that it
// does not understand, and where its budget is spent.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_ELEMENTTRACER_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_ELEMENTTRACER_H

#include "AccessMapper.h"
#include "ConstantPatterns.h"

namespace mlir::fa3::attn {

/// Caches that outlive one match, so that the layers of a model do not each
/// analyze the same sizes and constants again.
struct SharedAnalyses {
  SizeAnalysis sizes;
  ConstantPatterns constants;
};

/// `result = init + sum along summed of lhs * rhs`.
struct Contraction {
  Access lhs, rhs, init;
  Coordinate summed;
};

/// Whether `op` multiplies two float tensors and sums the products. If the two
/// have the same loops, as in `rowsum(P * dP)`, it counts as a plain reduction.
bool isContraction(Operation *op);

/// Returns the two scalars whose product the body of `op` adds to its one
/// accumulator, without their casts.
std::optional<std::array<Value, 2>> getFactors(linalg::LinalgOp op);

/// Whether `op` is dead. It then does not count as a user of a tensor.
inline bool isUnused(Operation *op) { return isOpTriviallyDead(op); }

/// Whether exactly one use of `tensor` needs its elements.
bool hasOneReader(Value tensor);

/// Traces the elements of one candidate attention. It remembers which tensors
/// hold each formula, and so which tensors are copies of one another.
class ElementTracer {
public:
  ElementTracer(SharedAnalyses &shared, Location loc)
      : mapper(shared.sizes), formulas(loc), constants(shared.constants) {}

  /// Returns the formula for `access`, which is never null.
  Value trace(const Access &access);

  /// Returns the elements that a contraction combines into `result`, with a new
  /// axis for the summed dimension unless that is given.
  std::optional<Contraction> split(const Access &result,
                                   std::optional<Coordinate> summed = {});

  /// Returns the traced elements whose formula is `formula`, producers before
  /// their users. Further tracing invalidates the result.
  ArrayRef<Access> getAccesses(Value formula) const;

  /// Traces what the users of `start` compute, and their users in turn for as
  /// long as `visit` returns true.
  void traceUsers(const Access &start,
                  function_ref<bool(const Access &, Value)> visit);

  AccessMapper mapper;
  ElementFormulas formulas;

  /// The key axis. A reduction is traced along it where possible, so that the
  /// scores under a row's max and sum get the same formula as the scores under
  /// the exponential.
  Coordinate key;

private:
  class Body;

  /// Returns the formula that the producer of `access` computes, or null.
  Value build(const Access &access);
  Value buildStructured(const Access &access);
  Value buildReduction(const Access &access,
                       const AccessMapper::Iteration &iteration);
  Value buildSoftmax(linalg::SoftmaxOp softmax, const Access &access);
  Value buildLoad(const Access &access);
  void noteExtraColumn(const Access &sliced);
  /// Returns a constant if at most `levels` of arithmetic fold `scalar` to one,
  /// as with `1 / sqrt(64)`. Otherwise returns a `Scalar` term.
  Value traceScalar(Value scalar, unsigned levels = 8);
  /// Counts a step, and returns whether the budget of steps or of depth is
  /// spent.
  bool isExhausted();

  ConstantPatterns &constants;
  /// The formula of each traced tensor and position. `accesses` is the inverse.
  std::map<std::pair<void *, Coordinates>, Value> elements;
  DenseMap<Value, Value> scalars;
  DenseMap<Value, std::vector<Access>> accesses;
  unsigned depth = 0, steps = 0;

  /// A dimension with one more element than there are keys, as the scores have
  /// once a sink is concatenated to them: where it has the keys, and the rest.
  struct WidenedKeys {
    Coordinate keys, extra;
  };
  std::optional<WidenedKeys> widened;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_ELEMENTTRACER_H
