//===- OperandChoice.h ------------------------------------------*- C++ -*-===//
//
// Chooses the tensors that an attention reads and writes. An exporter usually
// holds each operand several times over:
//
//   %k : f16, [b, j, h, d] -> transposed -> repeated for a group -> f32 -> QK
//
// Reading the earliest copy leaves all later ones dead. In order of priority:
//
// 1. Q, K and V have one element type, of 16 bits if possible.
// 2. The operands fit one `LoopNest`, whose rank TMA supports. A rank that the
//    tensors nearest to the matmuls already exceed is kept.
// 3. Each operand's contiguous dimension lies in the tile, as TMA requires.
// 4. Each operand's rows are aligned to 16 bytes.
// 5. Each operand is as far from its matmul as possible.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDCHOICE_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDCHOICE_H

#include "ElementTracer.h"
#include "LoopNest.h"

namespace mlir::fa3::attn {

/// A tensor whose elements, times `factor`, equal those of a matmul's operand.
struct Source {
  Access access;
  /// The formula of a uniform f32, or null for 1.
  Value factor;
};

/// Returns the tensors from which `operand` derives through changes of layout,
/// float casts and, if `mayScale`, uniform factors. The earliest comes first,
/// and `operand` itself last.
SmallVector<Source> findSources(ElementTracer &tracer, const Access &operand,
                                bool mayScale);

/// The tensors that could serve as each operand, from the farthest from its
/// matmul to the nearest. No list is empty.
struct Candidates {
  SmallVector<Source> query, key, value, output;
};

struct OperandChoice {
  /// Fails if no combination has a common element type and a loop nest.
  static std::optional<OperandChoice> make(const Candidates &candidates,
                                           const AxisRoles &roles,
                                           const AccessMapper &mapper);

  AttentionOperands operands;
  /// The `factor`s of the chosen Q and K, which the score region must apply.
  Value queryFactor, keyFactor;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDCHOICE_H
