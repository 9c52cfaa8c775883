//===- RolesToThreads.cpp -------------------------------------------------===//
//
// Lowers roles to a branch on the warpgroup, and the synchronization between
// consumers to named barriers:
//
//   if warpgroup == 0:
//     setmaxnreg.dec
//     if warp == 0 and elected: the producer
//     if warp > 0 and elected: the writers
//   else:
//     setmaxnreg.inc
//     the consumers
//
// Each consumer has a barrier for its turn. `turn_wait` is a `bar.sync` on the
// consumer's own, and `turn_pass` is a `bar.arrive`, which does not block, on
// the next consumer's. `consumer_sync` is a `bar.sync` on a second barrier.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/TileToThreads/ToThreads.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

using hopper::kFirstSyncBarrier;
using hopper::kFirstTurnBarrier;

/// A turn's barrier counts the warpgroup that passes and the one that waits.
static constexpr int64_t kThreadsPerTurn = 2 * hopper::kWarpgroupSize;

static void waitAtBarrier(IndexBuilder &b, Value barrier, int64_t threads) {
  Value id = b.i32(barrier);
  NVVM::BarrierOp::create(b, TypeRange(), id, b.i32(threads), {}, Value());
}

namespace {
struct RolesLowering : OpConversionPattern<RolesOp> {
  RolesLowering(const TypeConverter &converter, MLIRContext *context,
                const ThreadIds &ids)
      : OpConversionPattern(converter, context), ids(ids) {}

  LogicalResult
  matchAndRewrite(RolesOp roles, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    using Action = NVVM::SetMaxRegisterAction;
    IndexBuilder b(roles.getLoc(), rewriter);
    auto setRegisters = [&](unsigned count, Action action) {
      // With equal counts there are no registers to hand over.
      if (roles.getProducerRegisters() != roles.getConsumerRegisters())
        NVVM::SetMaxRegisterOp::create(b, count, action);
    };
    auto inlineRole = [&](Region &role) {
      rewriter.inlineBlockBefore(&role.front(), b.getBlock()->getTerminator());
    };
    auto runInOneThread = [&](Value isOwnWarp, Region &role) {
      b.when(isOwnWarp, [&] {
        b.when(NVVM::ElectSyncOp::create(b, b.getI1Type(), Value()),
               [&] { inlineRole(role); });
      });
    };

    // ptxas honours setmaxnreg only in the two sides of one branch.
    auto branch = scf::IfOp::create(b, b.equal(ids.consumer, -1),
                                    /*withElseRegion=*/true);
    b.setInsertionPointToStart(branch.thenBlock());
    setRegisters(roles.getProducerRegisters(), Action::decrease);
    auto isFirstWarp = [&] { return b.less(ids.inBlock, hopper::kWarpSize); };
    if (roles.isProducerWide()) {
      inlineRole(roles.getProducer());
    } else if (roles.areWritersWide()) {
      b.when(
          isFirstWarp(),
          [&] { runInOneThread(b.boolean(true), roles.getProducer()); },
          [&] { inlineRole(roles.getWriters()); });
    } else {
      runInOneThread(isFirstWarp(), roles.getProducer());
      if (!roles.getWriters().empty())
        runInOneThread(b.less(hopper::kWarpSize - 1, ids.inBlock),
                       roles.getWriters());
    }
    b.setInsertionPointToStart(branch.elseBlock());
    setRegisters(roles.getConsumerRegisters(), Action::increase);
    inlineRole(roles.getConsumers());
    rewriter.eraseOp(roles);
    return success();
  }

  const ThreadIds &ids;
};

struct ConsumerIdLowering : ThreadPattern<ConsumerIdOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &, ConsumerIdOp,
                           Adaptor) const override {
    return {ids.consumer};
  }
};

struct WriterIdLowering : ThreadPattern<WriterIdOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, WriterIdOp,
                           Adaptor) const override {
    return {b.sub(b.div(ids.inBlock, hopper::kWarpSize), 1)};
  }
};

struct LeaderLowering : ThreadPattern<LeaderOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, LeaderOp op,
                           Adaptor) const override {
    if (op.getOfBlock())
      return {b.equal(ids.inBlock, 0)};
    // A flag that only guards branches, as around a store, is recomputed there.
    // The predicate of a release is needed for every tile, and may be hoisted.
    bool isRare = llvm::all_of(op->getUsers(), llvm::IsaPred<scf::IfOp>);
    return {b.equal((isRare ? ids.pinned(b) : ids).inWarpgroup, 0)};
  }
};

struct TurnWaitLowering : ThreadPattern<TurnWaitOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, TurnWaitOp,
                           Adaptor) const override {
    waitAtBarrier(b, b.add(ids.consumer, kFirstTurnBarrier), kThreadsPerTurn);
    return {};
  }
};

struct TurnPassLowering : ThreadPattern<TurnPassOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, TurnPassOp,
                           Adaptor) const override {
    Value next = b.rem(b.add(ids.consumer, 1), ids.numConsumers);
    Value id = b.i32(b.add(next, kFirstTurnBarrier));
    NVVM::BarrierArriveOp::create(b, id, b.i32(kThreadsPerTurn));
    return {};
  }
};

struct ConsumerSyncLowering : ThreadPattern<ConsumerSyncOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, ConsumerSyncOp,
                           Adaptor) const override {
    waitAtBarrier(b, b.add(ids.consumer, kFirstSyncBarrier),
                  hopper::kWarpgroupSize);
    return {};
  }
};

struct ArriveByWarpLowering : ThreadPattern<ArriveByWarpOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, ArriveByWarpOp op,
                           Adaptor) const override {
    NVVM::SyncWarpOp::create(b, b.i32(-1));
    Value isFirst = b.equal(b.rem(ids.inBlock, hopper::kWarpSize), 0);
    // Only an `expect_tx` takes a predicate.
    nvgpu::MBarrierArriveExpectTxOp::create(b, op.getBarriers(), b.index(0),
                                            op.getMbarId(), isFirst);
    return {};
  }
};
} // namespace

void fa3::populateRoleToThreadPatterns(const TypeConverter &converter,
                                       const ThreadIds &ids,
                                       RewritePatternSet &patterns) {
  patterns.add<ArriveByWarpLowering, ConsumerIdLowering, ConsumerSyncLowering,
               LeaderLowering, RolesLowering, TurnPassLowering,
               TurnWaitLowering, WriterIdLowering>(converter,
                                                   patterns.getContext(), ids);
}
