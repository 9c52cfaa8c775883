//===- TileModel.h ----------------------------------------------*- C++ -*-===//
//
// A model of the registers and the shared memory that a tile of attention
// takes. It only guides the choice: later passes check the real budgets.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_ANALYSIS_TILEMODEL_H
#define FA3_LIB_DIALECT_ATTN_ANALYSIS_TILEMODEL_H

#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Support/Hopper.h"

namespace mlir::fa3::attn {

/// Returns the multiple to which an accumulator of `columns` is padded.
int64_t getColumnStep(int64_t columns);

/// Returns the columns of an accumulator along `loop`.
int64_t getPaddedSize(const Domain &domain, unsigned loop);

/// Whether dK and dV leave a consumer no room for S and dP of so many `keys`.
/// It forecasts `tile::exceedsOneConsumer`.
bool leaveNoRoom(const Domain &domain, int64_t keys);

class TileModel {
public:
  explicit TileModel(ScoredOp step);

  bool fits(TileShape shape) const;
  /// Returns the shape for a kernel whose sequences have few rows.
  TileShape getDecodeShape() const;
  /// Whether TMA can bring K and V straight to the MMAs of two blocks.
  bool canMulticast() const {
    return producerRegisters != hopper::kCopierRegisters &&
           !llvm::is_contained(isNarrow, true);
  }
  /// Whether `--fa3-divide-work` will give dK and dV a consumer each.
  bool isDivided(TileShape shape) const;

private:
  int64_t countRegisters(TileShape shape) const;
  int64_t countSharedBytes(TileShape shape) const;

  /// Null for an online step.
  mutable GradientOp gradient;
  int64_t headSize, valueSize, partKeys;
  /// The transcendental functions of the score and of any derivative.
  int64_t numFunctions;
  bool isWeighted, byColumns, isPaged = false;
  /// The columns of K that need a slot of their own, which V does not hold.
  int64_t keySize;
  /// For Q, K and V: whether it has 8-bit floats, and whether an MMA reads it
  /// in 16 bits.
  std::array<bool, 3> isNarrow{}, isWide{};
  /// For the same in a forward pass: whether its head is not its last
  /// dimension.
  std::array<bool, 3> isTransposed{};
  int64_t producerRegisters = hopper::kProducerRegisters;
  /// The bytes of an element of each tensor that is read in dense tiles.
  SmallVector<int64_t> denseBytes;
  /// What each of the regions' reads keeps in registers for a score. Two rows
  /// share a read by the column.
  SmallVector<int64_t> readBits;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_ANALYSIS_TILEMODEL_H
