//===- LoopNest.h -----------------------------------------------*- C++ -*-===//
//
// Derives the loops of `attn.attention`, (batch..., query, key, head,
// value_head), from the positions of its operands. The op's indexing maps can
// only select loops, so each axis is cut wherever any operand divides it, and
// each piece becomes a loop. With 32 query heads and 8 heads of K and V:
//
//   Q [h, i, d]    K [h / 4, j, d]    V [h / 4, j, e]    O [h, i, e]
//   loops: (h / 4, h % 4, i, j, d, e)
//
// The operands form an attention if:
//
// 1. The cuts of each axis nest: of any two, one divides the other.
// 2. No operand uses a piece twice, as a diagonal would.
// 3. The key axis is one piece, which indexes K and V but not Q.
// 4. The head axis is one piece, which indexes Q and K.
// 5. The LSE has as many pieces as the output, less the value head.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_LOOPNEST_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_LOOPNEST_H

#include "AccessMapper.h"
#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

/// The tensors that an `attn.attention` reads and writes.
struct AttentionOperands {
  /// Returns Q, K, V, the output and the LSE if there is one. An operand's
  /// number is its position in this list.
  SmallVector<const Access *> getAll() const;

  Access query, key, value, output;
  std::optional<Access> lse;
};

/// What the two matmuls reveal about the axes.
struct AxisRoles {
  /// The coordinates that PV and QK sum along.
  Coordinate key, head;
  /// An element of QK's result, and one of P.
  Access product, weights;
};

class LoopNest {
public:
  /// Fails if the operands break one of the rules above.
  static std::optional<LoopNest> create(const AttentionOperands &operands,
                                        const AxisRoles &roles,
                                        const AccessMapper &mapper);

  Loops getLoops() const { return Loops(digits.size() - Loops::kNumInner); }
  ArrayRef<Digit> getDigits() const { return digits; }

  /// Returns the loops whose digits form `coordinate`, the most significant
  /// first. Fails if the coordinate cuts an axis inside a loop.
  std::optional<SmallVector<unsigned>>
  findLoops(const Coordinate &coordinate) const;

  /// Returns the loops that index operand `number`, which is `access`, with one
  /// group for each dimension whose coordinate is not constant.
  SmallVector<SmallVector<unsigned>> getGroups(const Access &access,
                                               size_t number) const;

  /// The same loops in one list.
  SmallVector<unsigned> listLoops(const Access &access, size_t number) const;

private:
  /// The piece of an axis that each loop ranges over. A loop that no operand
  /// has, such as the query when decoding one token, has size 1.
  SmallVector<Digit> digits;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_LOOPNEST_H
