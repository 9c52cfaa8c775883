//===- LowerStores.cpp ----------------------------------------------------===//
//
// Lowers the rings from which TMA writes global memory: those that the writers
// drain, and those that stage stores.
//
// The second kind needs neither barriers nor a counter, because each consumer
// writes and stores only its own rows of the first slot. Between stores, it may
// park a tile there.
//
//===----------------------------------------------------------------------===//

#include "RingLowering.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

void RingLowering::awaitCopies(bool onlyReads) {
  NVVM::CpAsyncBulkWaitGroupOp::create(b, /*group=*/0,
                                       onlyReads ? b.getUnitAttr() : nullptr);
}

void RingLowering::drainPiece(DrainOp drain, Value count, Value piece) {
  Value counts = drain.getCounts();
  // A count is in the generic proxy, and the sum that it guards in the async.
  auto fenceGlobalMemory = [&] {
    NVVM::FenceProxyOp::create(b, NVVM::ProxyKind::async_global,
                               NVVM::SharedSpaceAttr());
  };
  SmallVector<Value> place = drain.getPlace();
  if (counts) {
    place.push_back(piece);
    AwaitCountOp::create(b, counts, place, drain.getBefore());
    fenceGlobalMemory();
  }
  Slot slot = awaitFull(drain.getRing(), count, piece);
  fenceSharedMemory();

  RankedTensorType whole = drain.getRing().getType().getSlot();
  tile::Panels panels(whole);
  Value offset = b.add(
      slot.offset, b.mul(piece, panels.getElementOffset(hopper::kMmaRows, 0)));
  SmallVector<Value> indices = drain.getIndices();
  Value &row = indices[drain.getDims().front()];
  row = b.add(row, b.mul(piece, hopper::kMmaRows));
  // Where the lines are columns, a piece is whole panels.
  bool hasAllLines = panels.contiguous == 0;
  if (hasAllLines)
    panels = tile::Panels(whole.clone({hopper::kMmaRows, panels.lines}));
  auto add = [&](bool isFirst) {
    tma.add({drain.getDest(), indices, drain.getDims()[1 - panels.contiguous],
             panels, offset, hasAllLines ? panels.lines : hopper::kMmaRows,
             /*limit=*/Value(), /*wraps=*/std::nullopt, /*table=*/Value()},
            isFirst);
  };
  if (counts)
    b.when(
        b.equal(drain.getBefore(), 0), [&] { add(/*isFirst=*/true); },
        [&] { add(/*isFirst=*/false); });
  else
    add(/*isFirst=*/false);
  NVVM::CpAsyncBulkCommitGroupOp::create(b);
  awaitCopies(/*onlyReads=*/true);
  arriveAlone(empty, slot);
  if (counts) {
    awaitCopies(/*onlyReads=*/false);
    fenceGlobalMemory();
    RaiseCountOp::create(b, counts, place,
                         b.sub(drain.getAfter(), drain.getBefore()));
  }
}

/// The writers go round robin over the pieces of all tiles. So each barrier
/// always has the same writer.
void RingLowering::lower(DrainOp drain, Value count) {
  int64_t pieces = roles.getCount();
  assert(pieces <= hopper::kWriters && "a writer has at most one of a tile");
  // This solves `count * pieces + piece = writer`, modulo the writers.
  Value piece = b.rem(
      b.add(b.mul(count, hopper::kWriters - pieces), WriterIdOp::create(b)),
      hopper::kWriters);
  b.when(b.less(piece, pieces), [&] { drainPiece(drain, count, piece); });
  drain.erase();
}

void RingLowering::awaitStagingSlot() {
  ifLeader([&] { awaitCopies(/*onlyReads=*/true); });
  ConsumerSyncOp::create(b);
}

void RingLowering::lower(tile::ParkOp park) {
  if (park.getFirst())
    awaitStagingSlot();
  StageOp::create(b, park.getValue(), shared,
                  b.index(storage.at(park.getRing()).offset));
  park.erase();
}

void RingLowering::lower(tile::UnparkOp unpark) {
  Value offset = b.index(storage.at(unpark.getRing()).offset);
  unpark.replaceAllUsesWith(
      UnstageOp::create(b, unpark.getType(), shared, offset).getResult());
  unpark.erase();
}

/// Each consumer stages and stores its own 64 rows, without waiting for the
/// other consumers.
void RingLowering::lower(tile::StoreOp store) {
  const Storage &place = storage.at(store.getRing());
  Value offset = b.index(place.offset);
  awaitStagingSlot();
  StageOp::create(b, store.getValue(), shared, offset);
  syncWithAsyncProxy();
  ifLeader([&] {
    int64_t rowDim = store.getDims().front();
    Value firstRow = roles.haveSameRows()
                         ? b.index(0)
                         : b.mul(ConsumerIdOp::create(b), hopper::kMmaRows);
    SmallVector<Value> indices = store.getIndices();
    indices[rowDim] = b.add(indices[rowDim], firstRow);
    tile::Panels panels(store.getValue().getType().cloneWithEncoding(
        place.type.getSlot().getEncoding()));
    Value limit = store.getLimit();
    tma.store({store.getDest(), indices, rowDim, panels,
               b.add(b.mul(firstRow, hopper::kPanelRowBytes), offset),
               hopper::kMmaRows, limit ? b.sub(limit, firstRow) : limit,
               store.getWraps(), Value()});
    NVVM::CpAsyncBulkCommitGroupOp::create(b);
  });
  store.erase();
}
