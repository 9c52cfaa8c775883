//===- LoopNest.h -----------------------------------------------*- C++ -*-===//
//
// The loops of an attention, as digits of the axes that its operands were
// traced along, and the views of the operands that those loops index.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_LOOPNEST_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_LOOPNEST_H

#include "AccessMapper.h"
#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

/// The tensors that an `attn.attention` reads and writes.
struct AttentionOperands {
  SmallVector<const Access *> getAll() const;

  Access query, key, value, output;
  std::optional<Access> lse;
};

/// What the matmuls say about the axes.
struct AxisRoles {
  Coordinate key, head;
  /// The elements of the first matmul's result and of the probabilities.
  Access product, weights;
};

class LoopNest {
public:
  /// Cuts the axes wherever an operand does. Fails if those cuts do not agree,
  /// or the operands are not indexed as an attention's are.
  static std::optional<LoopNest> create(const AttentionOperands &operands,
                                        const AxisRoles &roles,
                                        const AccessMapper &mapper);

  Loops getLoops() const { return Loops(digits.size() - Loops::kNumInner); }
  ArrayRef<Digit> getDigits() const { return digits; }

  /// Returns the loops that spell `coordinate`, if whole loops do.
  std::optional<SmallVector<unsigned>>
  findLoops(const Coordinate &coordinate) const;

  /// Returns the loops that index the view of operand `number`, in groups for
  /// the dimensions of `access` that vary.
  SmallVector<SmallVector<unsigned>> getGroups(const Access &access,
                                               size_t number) const;

private:
  /// One for each loop. One that the operands lack has size 1.
  SmallVector<Digit> digits;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_LOOPNEST_H
