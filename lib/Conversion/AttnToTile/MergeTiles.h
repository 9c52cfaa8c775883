//===- MergeTiles.h ---------------------------------------------*- C++ -*-===//
//
// Builds `attn.merge` at the tile level.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOTILE_MERGETILES_H
#define FA3_LIB_CONVERSION_ATTNTOTILE_MERGETILES_H

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Support/IndexBuilder.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fa3::attn {

/// Builds a grid that stores the results of `merge`, which must be all that its
/// kernel does. `memrefs` has one for each of the kernel's tensors.
LogicalResult buildMergeTiles(IndexBuilder &b, MergeOp merge,
                              const IRMapping &memrefs);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOTILE_MERGETILES_H
