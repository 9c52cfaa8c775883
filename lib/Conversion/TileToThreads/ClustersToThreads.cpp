//===- ClustersToThreads.cpp ----------------------------------------------===//
//
// Lowers the ops with which a block reaches the other one of its cluster.
// `mapa` gives the address there of what lies at an address of the block's own.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/TileToThreads/ToThreads.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

static Value getRank(IndexBuilder &b) {
  return NVVM::ClusterId::create(b, b.getI32Type());
}

/// Builds a pointer to the other block's copy of `address`, an i32.
static Value mapToPeer(IndexBuilder &b, Value address) {
  static_assert(hopper::kClusterSize == 2, "a block has one peer");
  auto type = b.getType<LLVM::LLVMPointerType>(
      static_cast<unsigned>(NVVM::NVVMMemorySpace::SharedCluster));
  Value own = toSharedPointer(b, address), rank = getRank(b);
  return NVVM::MapaOp::create(b, type, own, b.bitXor(rank, b.i32(1)));
}

namespace {
struct BlockRankLowering : ThreadPattern<tile::BlockRankOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, tile::BlockRankOp,
                           Adaptor) const override {
    return {arith::IndexCastOp::create(b, b.getIndexType(), getRank(b))};
  }
};

struct ArriveAtPeerLowering : ThreadPattern<ArriveAtPeerOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, ArriveAtPeerOp op,
                           Adaptor adaptor) const override {
    Value peer = mapToPeer(
        b, nvgpu::MBarrierGetOp::create(b, b.getI32Type(), op.getBarriers(),
                                        adaptor.getMbarId().front()));
    // NVVM's op for this takes no predicate.
    NVVM::InlinePtxOp::create(
        b, TypeRange(),
        ValueRange(LLVM::PtrToIntOp::create(b, b.getI32Type(), peer).getRes()),
        ValueRange(), "mbarrier.arrive.shared::cluster.b64 _, [$0];",
        op.getPredicate() ? adaptor.getPredicate().front() : Value());
    return {};
  }
};

struct StoreAtPeerLowering : ThreadPattern<StoreAtPeerOp> {
  using ThreadPattern::ThreadPattern;

  SmallVector<Value> lower(IndexBuilder &b, StoreAtPeerOp op,
                           Adaptor adaptor) const override {
    Value address = b.add(getSharedAddress(b, op.getMemory()), op.getOffset());
    LLVM::StoreOp::create(b, adaptor.getValue().front(),
                          mapToPeer(b, b.i32(address)));
    return {};
  }
};
} // namespace

void fa3::populateClusterToThreadPatterns(const TypeConverter &converter,
                                          const ThreadIds &ids,
                                          RewritePatternSet &patterns) {
  patterns.add<ArriveAtPeerLowering, BlockRankLowering, StoreAtPeerLowering>(
      converter, patterns.getContext(), ids);
}
