//===- OperandChoice.h ------------------------------------------*- C++ -*-===//
//
// Chooses, among the tensors that hold the same elements, those that an
// attention reads and writes.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDCHOICE_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDCHOICE_H

#include "ElementTracer.h"
#include "LoopNest.h"

namespace mlir::fa3::attn {

/// A tensor that gives a matmul's operand, if it is multiplied by `factor`.
struct Source {
  Access access;
  /// An f32, or null for 1.
  Value factor;
};

/// Returns the tensors that `operand` is only moved, converted or, if
/// `mayScale`, scaled from. The earliest comes first, and `operand` last.
SmallVector<Source> findSources(ElementTracer &tracer, const Access &operand,
                                bool mayScale);

/// The tensors that could serve as each operand, the best first.
struct Candidates {
  SmallVector<Source> query, key, value, output;
};

struct OperandChoice {
  /// Takes the narrowest type that Q, K and V all come in, and then the best
  /// tensors that TMA can address.
  static std::optional<OperandChoice> make(const Candidates &candidates,
                                           const AxisRoles &roles,
                                           const AccessMapper &mapper);

  AttentionOperands operands;
  Value queryFactor, keyFactor;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDCHOICE_H
