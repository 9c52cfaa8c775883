//===- LowerRings.cpp -----------------------------------------------------===//
//
// Lowers rings to shared-memory offsets, mbarriers, TMA copies, and counters
// carried through every loop and branch.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Async/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_LOWERRINGSPASS
#include "fa3/Dialect/Async/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

/// How long, in nanoseconds, the hardware may suspend a wait before it retries.
static constexpr int64_t kSuspendTime = 10'000'000;

namespace {
/// Where a ring's slots are. A ring that only stages stores has no barriers.
struct Storage {
  tile::RingType type;
  int64_t offset = 0;
  /// A slot's `full` barrier completes when its tile has arrived, and its
  /// `empty` barrier when all consumers have released it.
  Value full, empty;
};

/// One tile's place in a ring.
struct Slot {
  Value index, offset;
  /// Whether the ring has wrapped around an odd number of times.
  Value oddLap;
};

/// For each ring, how many tiles a role has moved through it.
using Counters = llvm::MapVector<Value, Value>;

class RingLowering {
public:
  explicit RingLowering(RolesOp roles) : roles(roles), b(roles) {}

  LogicalResult run();

private:
  void allocate(ArrayRef<tile::RingOp> rings);
  void lower(Block &block, Counters &counters);
  void lower(scf::ForOp loop, Counters &counters);
  void lower(scf::IfOp branch, Counters &counters);
  void lower(ProduceOp produce, Counters &counters);
  void lower(AcquireOp acquire, Counters &counters);
  void lower(tile::StoreOp store, Counters &counters);

  Slot takeSlot(Value ring, Counters &counters);
  void wait(Value barriers, Value index, Value parity);
  void ifLeader(function_ref<void()> body);

  /// Calls `copy` with the tensor map, the shared memory and the coordinates of
  /// `lines` lines of each panel of a tile.
  void forEachPanel(Value memory, ValueRange indices, int64_t lineDim,
                    const tile::Panels &panels, int64_t lines, Value offset,
                    function_ref<void(Value, Value, ValueRange)> copy);

  Attribute getSharedSpace() {
    return b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
  }

  RolesOp roles;
  IndexBuilder b;
  Value shared;
  DenseMap<Value, Storage> storage;
  DenseMap<std::pair<Value, Type>, Value> tensorMaps;
  bool stagesStores = false;
};
} // namespace

void RingLowering::allocate(ArrayRef<tile::RingOp> rings) {
  int64_t bytes = 0;
  SmallVector<std::tuple<Value, unsigned, unsigned>> barriers;
  for (tile::RingOp ring : rings) {
    Storage &place = storage[ring];
    place.type = ring.getType();
    place.offset = std::exchange(bytes, bytes + place.type.getBytes());
    if (llvm::all_of(ring->getUsers(), llvm::IsaPred<tile::StoreOp>))
      continue;
    unsigned depth = place.type.getDepth();
    auto type = b.getType<nvgpu::MBarrierGroupType>(getSharedSpace(), depth);
    place.full = nvgpu::MBarrierCreateOp::create(b, ring.getLoc(), type);
    place.empty = nvgpu::MBarrierCreateOp::create(b, ring.getLoc(), type);
    barriers.emplace_back(place.full, depth, 1);
    barriers.emplace_back(place.empty, depth, roles.getCount());
  }
  shared = SharedMemoryOp::create(
      b, MemRefType::get({bytes}, b.getI8Type(), MemRefLayoutAttrInterface(),
                         getSharedSpace()));

  b.when(LeaderOp::create(b, /*of_block=*/true), [&] {
    for (auto [group, depth, arrivals] : barriers) {
      Value count = b.index(arrivals);
      for (unsigned slot : llvm::seq(depth))
        nvgpu::MBarrierInitOp::create(b, group, count, b.index(slot), Value());
    }
    NVVM::FenceMbarrierInitOp::create(b);
  });
  NVVM::BarrierOp::create(b);
}

Slot RingLowering::takeSlot(Value ring, Counters &counters) {
  const Storage &place = storage.at(ring);
  Value count = counters[ring];
  counters[ring] = b.add(count, 1);
  Value index = b.rem(count, place.type.getDepth());
  Value lap = b.div(count, place.type.getDepth());
  Value offset =
      b.add(b.mul(index, place.type.getPanels().getBytes()), place.offset);
  return {index, offset, b.equal(b.rem(lap, 2), 1)};
}

void RingLowering::wait(Value barriers, Value index, Value parity) {
  nvgpu::MBarrierTryWaitParityOp::create(b, barriers, parity,
                                         b.index(kSuspendTime), index);
}

void RingLowering::ifLeader(function_ref<void()> body) {
  b.when(LeaderOp::create(b, /*of_block=*/false), body);
}

void RingLowering::forEachPanel(
    Value memory, ValueRange indices, int64_t lineDim,
    const tile::Panels &panels, int64_t lines, Value offset,
    function_ref<void(Value, Value, ValueRange)> copy) {
  SmallVector<int64_t> box(indices.size(), 1);
  box[lineDim] = lines;
  box.back() = hopper::kPanelColumns;
  auto boxType = MemRefType::get(box, getElementTypeOrSelf(memory),
                                 MemRefLayoutAttrInterface(), getSharedSpace());
  Value &map = tensorMaps[{memory, boxType}];
  if (!map) {
    ImplicitLocOpBuilder outside(b.getLoc(), shared.getDefiningOp());
    map = TensorMapOp::create(
        outside,
        b.getType<nvgpu::TensorMapDescriptorType>(
            boxType, nvgpu::TensorMapSwizzleKind::SWIZZLE_128B,
            nvgpu::TensorMapL2PromoKind::L2PROMO_128B,
            nvgpu::TensorMapOOBKind::OOB_ZERO,
            nvgpu::TensorMapInterleaveKind::INTERLEAVE_NONE),
        memory);
  }
  for (int64_t panel : llvm::seq(panels.count)) {
    // TMA lists the contiguous dimension first.
    auto coordinates = llvm::to_vector(llvm::reverse(indices));
    coordinates[0] = b.add(coordinates[0], panel * hopper::kPanelColumns);
    Value view = memref::ViewOp::create(
        b, boxType, shared, b.add(offset, panel * panels.getPanelBytes()),
        ValueRange());
    copy(map, view, coordinates);
  }
}

void RingLowering::lower(ProduceOp produce, Counters &counters) {
  const Storage &place = storage.at(produce.getRing());
  tile::Panels panels = place.type.getPanels();
  Slot slot = takeSlot(produce.getRing(), counters);
  // A new barrier counts as having completed an odd phase, so the first lap
  // finds its slots free.
  wait(place.empty, slot.index, b.bitXor(slot.oddLap, b.boolean(true)));
  nvgpu::MBarrierArriveExpectTxOp::create(
      b, place.full, b.index(panels.getBytes()), slot.index, Value());
  forEachPanel(produce.getSource(), produce.getIndices(),
               produce.getDims()[1 - panels.contiguous], panels, panels.lines,
               slot.offset, [&](Value map, Value view, ValueRange coordinates) {
                 nvgpu::TmaAsyncLoadOp::create(b, view, place.full, map,
                                               coordinates, slot.index, Value(),
                                               Value());
               });
  produce.erase();
}

void RingLowering::lower(AcquireOp acquire, Counters &counters) {
  const Storage &place = storage.at(acquire.getRing());
  Slot slot = takeSlot(acquire.getRing(), counters);
  wait(place.full, slot.index, slot.oddLap);
  Value view = ViewOp::create(b, acquire.getType(), shared, slot.offset);
  for (Operation *user : llvm::to_vector(acquire->getUsers())) {
    if (!isa<ReleaseOp>(user))
      continue;
    b.setInsertionPoint(user);
    ifLeader([&] {
      nvgpu::MBarrierArriveOp::create(b, b.getType<nvgpu::MBarrierTokenType>(),
                                      place.empty, slot.index);
    });
    user->erase();
  }
  acquire.replaceAllUsesWith(view);
  acquire.erase();
}

/// Each consumer stages and stores its own rows, apart from the others.
void RingLowering::lower(tile::StoreOp store, Counters &) {
  if (!store.getRing())
    return;
  stagesStores = true;
  const Storage &place = storage.at(store.getRing());
  Value offset = b.index(place.offset);
  ifLeader([&] {
    NVVM::CpAsyncBulkWaitGroupOp::create(b, /*group=*/0,
                                         /*read=*/b.getUnitAttr());
  });
  ConsumerSyncOp::create(b);
  StageOp::create(b, store.getValue(), shared, offset);
  NVVM::FenceProxyOp::create(
      b, NVVM::ProxyKind::async_shared,
      b.getAttr<NVVM::SharedSpaceAttr>(NVVM::SharedSpace::shared_cta));
  ConsumerSyncOp::create(b);
  ifLeader([&] {
    int64_t rowDim = store.getDims().front();
    Value firstRow = b.mul(ConsumerIdOp::create(b), hopper::kMmaRows);
    SmallVector<Value> indices = store.getIndices();
    indices[rowDim] = b.add(indices[rowDim], firstRow);
    forEachPanel(store.getDest(), indices, rowDim, place.type.getPanels(),
                 hopper::kMmaRows,
                 b.add(b.mul(firstRow, hopper::kPanelRowBytes), offset),
                 [&](Value map, Value view, ValueRange coordinates) {
                   nvgpu::TmaAsyncStoreOp::create(b, view, map, coordinates,
                                                  Value());
                 });
    NVVM::CpAsyncBulkCommitGroupOp::create(b);
  });
  store.erase();
}

/// Returns the rings whose counters advance inside `op`.
static SmallVector<Value> getAdvancedRings(Operation *op) {
  SetVector<Value> rings;
  op->walk([&](Operation *nested) {
    if (isa<ProduceOp, AcquireOp>(nested))
      rings.insert(nested->getOperand(0));
  });
  return llvm::to_vector(rings);
}

static SmallVector<Value> getCounts(Counters &counters, ValueRange rings) {
  return llvm::map_to_vector(rings, [&](Value ring) { return counters[ring]; });
}

/// Takes the counts of `rings` from the end of `values`.
static void setCounts(Counters &counters, ValueRange rings, ValueRange values) {
  for (auto [ring, count] : llvm::zip(rings, values.take_back(rings.size())))
    counters[ring] = count;
}

void RingLowering::lower(scf::ForOp loop, Counters &counters) {
  SmallVector<Value> rings = getAdvancedRings(loop);
  IRRewriter rewriter(loop);
  loop = cast<scf::ForOp>(*loop.replaceWithAdditionalIterOperands(
      rewriter, getCounts(counters, rings),
      /*replaceInitOperandUsesInLoop=*/false));
  setCounts(counters, rings, loop.getRegionIterArgs());
  lower(*loop.getBody(), counters);
  Operation *yield = loop.getBody()->getTerminator();
  yield->setOperands(yield->getNumOperands() - rings.size(), rings.size(),
                     getCounts(counters, rings));
  setCounts(counters, rings, loop.getResults());
}

void RingLowering::lower(scf::IfOp branch, Counters &counters) {
  SmallVector<Value> rings = getAdvancedRings(branch);
  SmallVector<Type> types(branch.getResultTypes());
  types.append(rings.size(), b.getIndexType());
  auto counted =
      scf::IfOp::create(b, types, branch.getCondition(),
                        /*addThenBlock=*/false, /*addElseBlock=*/false);
  for (auto [region, old] :
       llvm::zip(counted->getRegions(), branch->getRegions())) {
    region.takeBody(old);
    if (region.empty() && rings.empty())
      continue;
    scf::IfOp::ensureTerminator(region, b, branch.getLoc());
    Counters inside = counters;
    lower(region.front(), inside);
    Operation *yield = region.front().getTerminator();
    yield->insertOperands(yield->getNumOperands(), getCounts(inside, rings));
  }
  setCounts(counters, rings, counted.getResults());
  branch.replaceAllUsesWith(counted.getResults().drop_back(rings.size()));
  branch.erase();
}

void RingLowering::lower(Block &block, Counters &counters) {
  auto ops =
      llvm::filter_to_vector(llvm::make_pointer_range(block),
                             llvm::IsaPred<scf::ForOp, scf::IfOp, ProduceOp,
                                           AcquireOp, tile::StoreOp>);
  for (Operation *op : ops) {
    b.setInsertionPoint(op);
    b.setLoc(op->getLoc());
    TypeSwitch<Operation *>(op)
        .Case<scf::ForOp, scf::IfOp, ProduceOp, AcquireOp, tile::StoreOp>(
            [&](auto typed) { lower(typed, counters); });
  }
}

/// Checks that each use of `ring` is one that can be lowered.
static LogicalResult verifyUses(tile::RingOp ring, RolesOp roles) {
  bool stages = llvm::any_of(ring->getUsers(), llvm::IsaPred<tile::StoreOp>);
  for (Operation *user : ring->getUsers()) {
    if (stages ? !isa<tile::StoreOp>(user) : !isa<ProduceOp, AcquireOp>(user))
      return user->emitOpError("cannot use this ring, which ")
             << (stages ? "stages stores" : "the producer fills");
    if (stages && ring.getType().getPanels().contiguous != 1)
      return user->emitOpError("can only stage contiguous rows");
    Operation *parent = user->getParentOp();
    while (isa<scf::ForOp, scf::IfOp>(parent))
      parent = parent->getParentOp();
    if (parent != roles)
      return user->emitOpError(
          "must be in a role, under only scf.for and scf.if");
  }
  return success();
}

LogicalResult RingLowering::run() {
  auto rings = llvm::to_vector(roles->getBlock()->getOps<tile::RingOp>());
  WalkResult checked = roles.walk([&](Operation *op) -> WalkResult {
    for (Value operand : op->getOperands())
      if (isa<tile::RingType>(operand.getType()) &&
          !llvm::is_contained(rings, operand.getDefiningOp()))
        return op->emitOpError("must use a ring allocated beside the roles");
    return WalkResult::advance();
  });
  if (checked.wasInterrupted() || llvm::any_of(rings, [&](tile::RingOp ring) {
        return failed(verifyUses(ring, roles));
      }))
    return failure();
  if (rings.empty())
    return success();
  allocate(rings);

  for (Region &role : roles->getRegions()) {
    b.setInsertionPointToStart(&role.front());
    Value zero = b.index(0);
    Counters counters;
    for (tile::RingOp ring : rings)
      counters[ring] = zero;
    lower(role.front(), counters);
  }
  if (stagesStores) {
    // Shared memory must outlive the copies that read it.
    b.setInsertionPointToEnd(&roles.getConsumers().front());
    ifLeader([&] {
      NVVM::CpAsyncBulkWaitGroupOp::create(b, /*group=*/0,
                                           /*read=*/b.getUnitAttr());
    });
  }
  for (tile::RingOp ring : rings)
    ring.erase();
  return success();
}

namespace {
struct LowerRings : fa3::impl::LowerRingsPassBase<LowerRings> {
  void runOnOperation() override {
    if (failed(forEachKernel(getOperation(), [](KernelOp kernel) {
          auto roles = kernel.getBlockBody()->getOps<RolesOp>();
          if (roles.empty())
            return LogicalResult(kernel.emitOpError(
                "has no roles; run --fa3-warp-specialize first"));
          return RingLowering(*roles.begin()).run();
        })))
      signalPassFailure();
  }
};
} // namespace
