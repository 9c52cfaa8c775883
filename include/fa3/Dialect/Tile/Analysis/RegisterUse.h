//===- RegisterUse.h --------------------------------------------*- C++ -*-===//
//
// The one model of a consumer's registers. The choice of a tile's shape feeds
// it a forecast of tiles, and later passes those that are live at an MMA:
//
// 1. A thread holds half a row of each computed tile, whatever its rows, and a
//    quarter of a row of a wide one.
// 2. A tile in shared memory takes none. Nor does a constant, a splat, a
//    broadcast or an iota, of which a thread holds only a few distinct scalars.
// 3. A fixed reserve covers addresses, counters, and tiles of up to 8 columns.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_TILE_ANALYSIS_REGISTERUSE_H
#define FA3_DIALECT_TILE_ANALYSIS_REGISTERUSE_H

#include "mlir/Analysis/Liveness.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::fa3::tile {

class RegisterUse {
public:
  /// Adds a tile of `columns` elements of `bits` each.
  void add(int64_t columns, int64_t bits = 32);
  void add(RankedTensorType tile);
  /// Adds `value` once, if it is a tile that takes registers.
  void add(Value value);

  /// The registers of a thread, with the reserve.
  int64_t getTotal() const;
  /// Lists what they are for, the largest tile first.
  std::string describe() const;

private:
  /// The registers and the columns of each tile.
  SmallVector<std::pair<int64_t, int64_t>> tiles;
  DenseSet<Value> counted;
};

/// Returns the results of `op`, and the values that are live just after it at
/// any level of nesting that `liveness` covers.
SetVector<Value> getValuesAlive(Operation *op, const Liveness &liveness);

/// Whether the MMAs in `op` have one consumer's rows, and a loop's accumulators
/// and the tiles that are live beside them take more than its registers.
bool exceedsOneConsumer(Operation *op);

/// Returns the registers that the loads, widenings and additions in `op` need
/// in each thread of the first warpgroup.
int64_t getProducerRegisters(Operation *op);

} // namespace mlir::fa3::tile

#endif // FA3_DIALECT_TILE_ANALYSIS_REGISTERUSE_H
