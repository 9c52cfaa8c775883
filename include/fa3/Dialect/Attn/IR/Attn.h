//===- Attn.h ---------------------------------------------------*- C++ -*-===//
//
// Declares the `attn` dialect.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_IR_ATTN_H
#define FA3_DIALECT_ATTN_IR_ATTN_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/TilingInterface.h"

namespace mlir::fa3::attn {

/// Up to this size, rounding an LSE or its product with log2(e) moves an
/// exponent by at most 2^-15.
constexpr double kLargestFineLse = 512;

/// Keeps the max of an `attn.online_step` from lagging.
constexpr StringLiteral kExactMaxAttrName = "attn.exact_max";

/// Says that all keys of a whole block exist, of an op that has lists of those,
/// or of a tiled step whose mask is `whole || ...`.
constexpr StringLiteral kWholeIsFullAttrName = "attn.whole_is_full";

/// Numbers the loops `(batch..., query, key, head, value_head)`.
struct Loops {
  static constexpr unsigned kNumInner = 4;

  explicit Loops(unsigned numBatch)
      : numBatch(numBatch), query(numBatch), key(numBatch + 1),
        head(numBatch + 2), valueHead(numBatch + 3), count(numBatch + 4) {}

  /// Returns the map to `results`.
  AffineMap getMap(ArrayRef<unsigned> results, MLIRContext *context) const {
    return AffineMap::getMultiDimMapWithTargets(count, results, context);
  }

  /// Returns the map to the batch loops followed by `inner`. A tensor whose
  /// sequences are `packed` has no dimension for loop 0.
  AffineMap getBatchedMap(ArrayRef<unsigned> inner, bool packed,
                          MLIRContext *context) const;

  unsigned numBatch, query, key, head, valueHead, count;
};

/// Where each position of loop 0 has its queries, or its keys. Either may be
/// null.
struct Sequences {
  Value offsets, lengths;
};

/// For each block of queries, how many blocks of keys it sees, and which.
struct BlockList {
  /// Returns the loop that a leading dimension runs along, unless it is one
  /// element for all.
  static std::optional<unsigned> getLoop(Value list, unsigned dim);

  Value counts, indices;
};

/// The operands that narrow an op to some of its tensors' queries and keys.
struct Coverage {
  bool empty() const { return getOperands().empty() && !isSplit; }
  SmallVector<Value> getOperands() const;

  /// Returns, for each operand, its sizes as formulas of those of the loops.
  /// Null stands for any size.
  SmallVector<SmallVector<AffineExpr>> getSizes(const Loops &loops) const;

  /// Whether the device finds the trip count of `loop`, for each sequence.
  bool hasOwnLengths(const Loops &loops, unsigned loop) const {
    if (loop == loops.query)
      return queries.offsets || queries.lengths || queryStarts;
    return loop == loops.key &&
           (keys.offsets || keys.lengths || keyStarts || pages);
  }

  /// Returns how many of the first batch loops the sequences and picks vary
  /// along.
  unsigned countOwnLoops() const;

  Sequences queries, keys;
  /// None, the masked blocks, or those and then the whole ones.
  SmallVector<BlockList, 2> lists;
  ArrayRef<int64_t> blockShape;
  Value keyStarts{}, pages{}, queryStarts{}, picks{};
  int64_t rowsPerQuery = 1;
  bool isSplit = false;
};

/// The loops of an op, and the map from them to each of its tensors of floats
/// but for terms and parameters.
struct Domain : Loops {
  Domain(Operation *op, ArrayRef<AffineMap> maps);

  AffineMap getMap(OpOperand &operand) const;

  /// Returns the dimension of `operand` that `loop` runs along.
  unsigned getDim(OpOperand &operand, unsigned loop) const;

  /// Returns a loop's trip count, `ShapedType::kDynamic` if no type gives it.
  int64_t getStaticSize(unsigned loop) const;

  /// Builds a loop's trip count, which is 1 if it indexes no operand.
  OpFoldResult getSize(OpBuilder &b, Location loc, unsigned loop) const;

  /// Whether a dimension along `loop` has the loop's size. That of K and V
  /// along loop 0 may count pages. They then have a page's size along the key
  /// loop. What gradients pass to each other may be padded.
  bool measures(OpOperand *operand, unsigned loop) const {
    if (operand == padded)
      return loop != query && loop != key;
    return !isPaged || loop != 0 || operand->getOperandNumber() == 0 ||
           operand->getOperandNumber() > 2;
  }

  SmallVector<std::pair<OpOperand *, AffineMap>> accesses;
  bool isPaged = false;
  /// A gradient's stored dS or its shared sum, or null.
  OpOperand *padded = nullptr;
};

} // namespace mlir::fa3::attn

#include "fa3/Dialect/Attn/IR/AttnDialect.h.inc"
#include "fa3/Dialect/Attn/IR/AttnInterfaces.h.inc"

#define GET_OP_CLASSES
#include "fa3/Dialect/Attn/IR/AttnOps.h.inc"

namespace mlir::fa3::attn {

/// Verifies the ranks and static sizes of the operands in `coverage`.
LogicalResult verifyCoverage(Operation *op, const Coverage &coverage,
                             const Domain &domain);

/// A read in a region whose index in dimension `dim` is the position in `loop`.
struct PlainRead {
  tensor::ExtractOp op;
  unsigned dim, loop;
};

/// Returns one read for each tensor, dimension and loop. The position of a
/// query is that of its row over `rowsPerQuery`.
SmallVector<PlainRead> getPlainReads(Operation *op, const Loops &loops,
                                     int64_t rowsPerQuery = 1);

/// Makes the `attn.index` ops of a tile count from its offset in each loop.
void offsetIndices(OpBuilder &b, Operation *tiled,
                   ArrayRef<OpFoldResult> offsets);

/// Replaces each `attn.length` of `loop` in the regions of `op`.
void bindLength(Operation *op, unsigned loop, function_ref<Value()> getLength);

/// Returns those of K and V that `op` sums along the keys, with weights.
SmallVector<OpOperand *, 2> getSummedOperands(ScoredOp op);

/// Returns the first input of a `tensor.concat` along the last dimension, which
/// has all its other sizes. Any other value is returned as it is.
Value getFirstPiece(Value tensor);

/// Returns the tensor to ask for size `dim` of `tensor`, so that no size keeps
/// a `tensor.concat` alive.
Value getMeasured(Value tensor, int64_t dim);

/// Returns the last size in the type of `tensor`.
int64_t countColumns(Value tensor);

/// Returns the `tensor.concat` that an input of a step is, or is a view of.
tensor::ConcatOp findHeadPieces(Value input);

/// Returns what a region yields, or null if it is absent.
Value getYielded(Region &region);

/// Returns the derivative that a score region yields, or null if it is absent.
Value getDerivative(Region &score);

} // namespace mlir::fa3::attn

#endif // FA3_DIALECT_ATTN_IR_ATTN_H
