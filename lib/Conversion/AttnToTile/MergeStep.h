//===- MergeStep.h ----------------------------------------------*- C++ -*-===//
//
// The arithmetic that merges attentions over different keys: an online softmax
// whose scores are their LSEs. It takes scalars, in a row-wise program, or
// tiles, and rounds both alike.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOTILE_MERGESTEP_H
#define FA3_LIB_CONVERSION_ATTNTOTILE_MERGESTEP_H

#include "fa3/Support/IndexBuilder.h"

namespace mlir::fa3::attn {

/// An output in f32, whose weight is `total * exp(lse)`.
struct Part {
  Value output, lse, total;
};

/// The state is the weighted sum, the largest LSE and the sum of the weights.
/// These start it, in the types of a part's output and LSE.
SmallVector<Value> startMerge(IndexBuilder &b, Type output, Type lse);

/// A part that has a total of 0 or an infinite LSE changes nothing.
SmallVector<Value> addParts(IndexBuilder &b, ValueRange state,
                            ArrayRef<Part> parts);

Value getMergedOutput(IndexBuilder &b, ValueRange state);
Value getMergedLse(IndexBuilder &b, ValueRange state);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOTILE_MERGESTEP_H
