//===- ToThreads.h ----------------------------------------------*- C++ -*-===//
//
// The base class and the builders that the patterns of `--fa3-to-threads`
// share.
//
// The pass is a 1:N dialect conversion. A pattern's adaptor has a range of
// scalars for each tile, in the order of the layout's position map, and the
// pattern returns such a range. ToThreads.cpp lists what each type becomes.
//
// Much here steers LLVM and ptxas, since the tiles leave a consumer few spare
// registers. To "pin" a value is to pass it through an empty volatile `asm`.
// LLVM then cannot hoist what is computed from the value out of a loop, where
// it would occupy a register throughout. And a value that ptxas knows to be the
// same in all lanes ("warp-uniform") can live in a separate file of registers.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_CONVERSION_TILETOTHREADS_TOTHREADS_H
#define FA3_CONVERSION_TILETOTHREADS_TOTHREADS_H

#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Transforms/DialectConversion.h"

namespace mlir::fa3 {

/// The lanes that share a row of an accumulator.
constexpr int64_t kQuad = 4;

/// A thread's position in its block. Warpgroup 0 is the producer, and the
/// consumers follow. All values are of type `index`.
struct ThreadIds {
  ThreadIds(IndexBuilder &b, async::RolesOp roles);

  /// Returns the same ids, derived from a thread id that is pinned at `b`. What
  /// is computed from them is recomputed there, and not kept in registers.
  ThreadIds pinned(IndexBuilder &b) const;

  /// Builds the first row of this consumer's part of a tile.
  Value getFirstRow(IndexBuilder &b) const;
  /// Builds the first column of its part of a tile of `type`.
  Value getFirstColumn(IndexBuilder &b, RankedTensorType type) const;

  int64_t numConsumers;
  /// Whether the consumers all have the same rows, and whether they split the
  /// columns of those.
  bool haveSameRows, byColumns;
  Value inBlock;
  /// Counted from the first thread of the consumer that has a tile's row 0.
  Value inConsumers;
  Value inWarpgroup;

  /// The consumer's number, -1 in the producer. ptxas knows it is warp-uniform.
  Value consumer;

private:
  void setThread(IndexBuilder &b, Value word);
};

/// A pattern for an op that all threads of a role run together.
template <typename OpT>
class ThreadPattern : public OpConversionPattern<OpT> {
public:
  using Adaptor = typename OpConversionPattern<OpT>::OneToNOpAdaptor;

  ThreadPattern(const TypeConverter &converter, MLIRContext *context,
                const ThreadIds &ids)
      : OpConversionPattern<OpT>(converter, context), ids(ids) {}

  LogicalResult
  matchAndRewrite(OpT op, Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const final {
    IndexBuilder b(op.getLoc(), rewriter);
    SmallVector<Value> scalars = lower(b, op, adaptor);
    if (op->getNumResults() == 0)
      rewriter.eraseOp(op);
    else
      rewriter.replaceOpWithMultiple(op, {scalars});
    return success();
  }

protected:
  /// Builds one thread's part of `op`, and returns its part of the result.
  virtual SmallVector<Value> lower(IndexBuilder &b, OpT op,
                                   Adaptor adaptor) const = 0;

  const ThreadIds &ids;
};

/// A row and a column of a tile.
using Position = std::array<int64_t, 2>;

/// Returns the position of each element that a thread holds of a tile of
/// `type`, relative to the thread's first element. They are the same for all
/// threads.
SmallVector<Position> getOffsets(RankedTensorType type);

/// Builds the row or column of a thread's first element.
Value getOrigin(IndexBuilder &b, RankedTensorType type, unsigned dim,
                const ThreadIds &ids);

/// Builds the `value` of the warp's lane number `lane`, an index. If all lanes
/// name the same one, ptxas knows the result to be warp-uniform.
/// The `ownBits` of that lane's number are taken from this lane's.
Value readLane(IndexBuilder &b, Value value, Value lane, int64_t ownBits = 0);

/// Builds the `value` of the lane whose number is this lane's xor `distance`.
Value exchange(IndexBuilder &b, Value value, int64_t distance);

/// Builds whether `flag` holds in any thread of the warp.
Value voteAny(IndexBuilder &b, Value flag);

/// Builds a branch that gives `rare()` if `needed` holds in any thread of the
/// warp, and otherwise `usual()`. Both give values of `types`. Lanes that do
/// not need `rare()` run it too, so it must be correct for them.
SmallVector<Value> branchOnVote(IndexBuilder &b, Value needed, TypeRange types,
                                function_ref<SmallVector<Value>()> rare,
                                function_ref<SmallVector<Value>()> usual);

Value toVector(IndexBuilder &b, ValueRange elements);

/// Packs neighbouring 16-bit floats into 32-bit registers.
SmallVector<Value> packPairs(IndexBuilder &b, ValueRange elements);

/// Returns `registers` through an empty volatile `asm`, which emits no code,
/// but which LLVM neither speculates nor moves across other side effects.
SmallVector<Value> pin(IndexBuilder &b, ValueRange registers);

/// Builds the address of a memref in shared memory, as an `index`.
Value getSharedAddress(IndexBuilder &b, Value memory);

/// Builds a pointer into shared memory from an i32.
Value toSharedPointer(IndexBuilder &b, Value address);

/// Extends two floats of the 8-bit `type`, which `pair` has as two i8, to two
/// f16.
Value extendPair(IndexBuilder &b, Value pair, Type type);

void populateTileToThreadPatterns(const TypeConverter &converter,
                                  const ThreadIds &ids,
                                  RewritePatternSet &patterns);
void populateAccessToThreadPatterns(const TypeConverter &converter,
                                    const ThreadIds &ids,
                                    RewritePatternSet &patterns);
void populateSlotToThreadPatterns(const TypeConverter &converter,
                                  const ThreadIds &ids,
                                  RewritePatternSet &patterns);
void populateOperandToThreadPattern(const TypeConverter &converter,
                                    const ThreadIds &ids,
                                    RewritePatternSet &patterns);
void populateTanhToThreadPattern(const TypeConverter &converter,
                                 const ThreadIds &ids,
                                 RewritePatternSet &patterns);
/// `registers` are those of a writer.
void populateWidenToThreadPattern(const TypeConverter &converter,
                                  const ThreadIds &ids, int64_t registers,
                                  RewritePatternSet &patterns);
void populateMmaToThreadPatterns(const TypeConverter &converter,
                                 const ThreadIds &ids,
                                 RewritePatternSet &patterns);
void populateRoleToThreadPatterns(const TypeConverter &converter,
                                  const ThreadIds &ids,
                                  RewritePatternSet &patterns);
void populateClusterToThreadPatterns(const TypeConverter &converter,
                                     const ThreadIds &ids,
                                     RewritePatternSet &patterns);

} // namespace mlir::fa3

#endif // FA3_CONVERSION_TILETOTHREADS_TOTHREADS_H
