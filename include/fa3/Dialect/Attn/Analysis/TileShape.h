//===- TileShape.h ----------------------------------------------*- C++ -*-===//
//
// Chooses how many queries and keys a tile has.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_ANALYSIS_TILESHAPE_H
#define FA3_DIALECT_ATTN_ANALYSIS_TILESHAPE_H

#include "fa3/Dialect/Attn/IR/Attn.h"

namespace mlir::fa3::attn {

struct TileShape {
  int64_t queries, keys;
};

/// On a kernel, the queries that suit its calls and, unless 0, their most keys.
constexpr StringLiteral kTileAttrName = "attn.tile";

/// Marks a kernel in which a row's bits must not depend on the tile's other
/// rows, nor on how many those are. Unless its value is 0, the softmax starts
/// anew at each multiple of so many keys, and the parts are merged in order.
constexpr StringLiteral kPartKeysAttrName = "attn.part_keys";

/// Marks a kernel that rounds its weights to e4m3, the type of its V. The keys
/// of that must be its last dimension.
constexpr StringLiteral kByteWeightsAttrName = "attn.byte_weights";

/// Each of these takes an op in a kernel.
bool hasByteWeights(Operation *op);
bool isBatchInvariant(Operation *op);
int64_t getPartKeys(Operation *op);

/// Whether the tensor cores take Q and K as 8-bit floats.
bool multipliesBytes(ScoredOp op);

/// Whether input `number`, of Q, K and V, has 8-bit floats that an MMA reads in
/// 16 bits.
bool isWidened(ScoredOp op, unsigned number);

/// The largest head size of Q and K. That of V, and both in a backward pass,
/// are the columns of an accumulator, and so end at `hopper::kMaxColumns`.
constexpr int64_t kMaxHeadSize = 576;

/// Returns what rules out these head sizes, or nothing.
std::string explainHeadSizes(int64_t head, int64_t valueHead, bool isBackward);

/// Returns the multiple to which a tile is padded along the head or value head
/// `loop`.
int64_t getHeadStep(ScoredOp op, unsigned loop);

/// Whether the output's columns are so many that two consumers split them. A
/// block then has 64 rows.
bool splitsColumns(ScoredOp op);

/// The tile for four consumers, which suits heads of up to 64 columns.
constexpr TileShape kTallShape{256, 64};

/// The rows for three, which suit long sequences and heads of up to 128.
constexpr int64_t kLongRows = 192;

/// Whether a kernel has the registers for a tile of so many `rows`. `op` is an
/// attention or its online step, and `output` and `sink` are the attention's.
bool isLightEnough(ScoredOp op, Value output, Region &sink, int64_t rows);

/// Fills in the sizes of `given` that are 0, with the largest that fit the
/// registers and the shared memory. With `clusters`, those of two blocks may
/// hold a wide output.
FailureOr<TileShape> chooseTileShape(OnlineStepOp step, NormalizeOp normalize,
                                     TileShape given, bool clusters);
FailureOr<TileShape> chooseTileShape(GradientOp gradient, TileShape given);
TileShape chooseTileShape(SurveyOp survey);

/// Returns the tile for a gradient with a `query_sum`, if its head sizes have
/// one. The consumers split that sum's tile like all others, so it must have as
/// many keys or as many columns as they have rows.
std::optional<TileShape> getShapeForQuerySum(const Domain &domain);

/// The rows of a gradient's tile, if two consumers split them.
constexpr int64_t kGradientRows = 128;

/// Whether one consumer can hold dK, and one dV, so that they can share a
/// kernel.
bool headsFitOneMma(const Domain &domain);

/// Whether it then is fastest with a consumer for each.
bool dividesSums(const Domain &domain);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_ANALYSIS_TILESHAPE_H
