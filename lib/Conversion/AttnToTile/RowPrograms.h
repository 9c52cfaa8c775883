//===- RowPrograms.h --------------------------------------------*- C++ -*-===//
//
// The `attn` ops that need no MMA, as row-wise programs. `memrefs` maps each
// operand to the kernel's memref for it.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOTILE_ROWPROGRAMS_H
#define FA3_LIB_CONVERSION_ATTNTOTILE_ROWPROGRAMS_H

#include "fa3/Conversion/RowsToTile/RowProgram.h"
#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

void buildMerge(RowBuilder &b, MergeOp merge, const IRMapping &memrefs);

/// Builds the new lengths or, if the op `has_new_lengths`, all its other
/// results.
void buildAppend(RowBuilder &b, AppendOp append, const IRMapping &memrefs);

void buildDelta(RowBuilder &b, DeltaOp delta, const IRMapping &memrefs);
void buildSumOfParts(RowBuilder &b, SumPartsOp op, const IRMapping &memrefs);
void buildBound(RowBuilder &b, BoundOp op, const IRMapping &memrefs);
void buildSumOfBins(RowBuilder &b, SumBinsOp op, const IRMapping &memrefs);
/// Builds the f32 gain of the memref `bound`, as `attn.bound` defines it.
Value buildGain(IndexBuilder &b, Value bound);
void buildMarks(RowBuilder &b, MarkBlocksOp op, const IRMapping &memrefs);
void buildLists(RowBuilder &b, ListBlocksOp op, const IRMapping &memrefs);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOTILE_ROWPROGRAMS_H
