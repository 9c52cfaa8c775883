//===- OperandChoice.h ------------------------------------------*- C++ -*-===//
//
// Chooses the tensors that an attention reads and writes. An exporter usually
// holds each operand several times over:
//
//   %k : f16, [b, j, h, d] -> transposed -> repeated for a group -> f32 -> QK
//
// Reading the earliest copy leaves all later ones dead. In order of priority:
//
// 1. Q, K and V have one element type, of 16 bits if possible. Beside that,
//    any may have 8-bit floats.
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
  /// The formula of an f32, or null for 1.
  Value factor;
  /// Whether that factor is worth folding only if the tensor has 8-bit floats.
  bool dequantizes = false;
};

/// Returns the tensors from which `operand` derives through changes of layout,
/// float casts and factors that are the same along each of `head`. The earliest
/// comes first, and `operand` itself last. A uniform factor of Q or K, for
/// which `entersScore` holds, costs nothing.
SmallVector<Source> findSources(ElementTracer &tracer, const Access &operand,
                                ArrayRef<Coordinate> head, bool entersScore);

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
  /// The chosen `factor`s, which the score and the weight region must apply.
  Value queryFactor, keyFactor, valueFactor;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_OPERANDCHOICE_H
