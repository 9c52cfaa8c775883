//===- ElementTracer.h ------------------------------------------*- C++ -*-===//
//
// Reads a graph of ops on tensors as a formula for one element, without
// changing it. Spellings of one computation then look alike.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_ELEMENTTRACER_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_ELEMENTTRACER_H

#include "AccessMapper.h"
#include "ConstantPatterns.h"

namespace mlir::fa3::attn {

/// What tracers in one piece of IR have in common.
struct SharedAnalyses {
  SizeAnalysis sizes;
  ConstantPatterns constants;
};

/// `result = init + sum along summed of lhs * rhs`.
struct Contraction {
  Access lhs, rhs, init;
  Coordinate summed;
};

/// Whether `op` multiplies two float tensors and sums the products.
bool isContraction(Operation *op);

class ElementTracer {
public:
  ElementTracer(SharedAnalyses &shared, Location loc)
      : mapper(shared.sizes), formulas(loc), constants(shared.constants) {}

  /// Returns the formula for `access`. What is not understood, or lies too far
  /// back, is a load.
  Value trace(const Access &access);

  /// Splits the result of a contraction into its operands.
  std::optional<Contraction> split(const Access &result);

  /// Returns the elements found to have `formula`, each after those that it is
  /// made from.
  ArrayRef<Access> getAccesses(Value formula) const;

  /// Traces what the users of `start` compute, and their users in turn for as
  /// long as `visit` returns true.
  void traceUsers(const Access &start,
                  function_ref<bool(const Access &, Value)> visit);

  AccessMapper mapper;
  ElementFormulas formulas;

  /// What reductions are taken to run along, where that is possible.
  Coordinate key;

private:
  class Body;

  Value build(const Access &access);
  Value buildStructured(const Access &access);
  Value buildLoad(const Access &access);
  /// Folds a scalar to a constant if its last `levels` of arithmetic give one.
  Value traceScalar(Value scalar, unsigned levels = 8);
  /// Whether to stop looking further back, which bounds the time and the stack.
  bool isExhausted();

  ConstantPatterns &constants;
  std::map<std::pair<void *, Coordinates>, Value> elements;
  DenseMap<Value, Value> scalars;
  DenseMap<Value, std::vector<Access>> accesses;
  unsigned depth = 0, steps = 0;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_ELEMENTTRACER_H
