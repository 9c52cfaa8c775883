//===- RegisterUse.cpp ----------------------------------------------------===//
//
// Counts the registers of a consumer's tiles.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Tile/Analysis/RegisterUse.h"

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

void RegisterUse::add(int64_t columns, int64_t bits) {
  constexpr int64_t threadsPerRow = hopper::kWarpgroupSize / hopper::kMmaRows;
  if (columns > hopper::kMmaColumnStep)
    tiles.emplace_back(
        hopper::getOwnColumns(columns) / threadsPerRow * bits / 32, columns);
}

void RegisterUse::add(RankedTensorType tile) {
  Type element = tile.getElementType();
  if (!getLayout<SharedAttr>(tile) && tile.getDimSize(0) != 1)
    add(tile.getDimSize(1), element.isIndex()
                                ? hopper::kIndexBits
                                : element.getIntOrFloatBitWidth());
}

void RegisterUse::add(Value value) {
  auto tile = dyn_cast<RankedTensorType>(value.getType());
  if (tile &&
      !isa_and_present<arith::ConstantOp, tensor::SplatOp, BroadcastOp, IotaOp,
                       LoadOp, TakeOp, WidenOp>(value.getDefiningOp()) &&
      counted.insert(value).second)
    add(tile);
}

int64_t RegisterUse::getTotal() const {
  return llvm::sum_of(llvm::make_first_range(tiles),
                      hopper::kReservedRegisters);
}

std::string RegisterUse::describe() const {
  auto sorted = tiles;
  llvm::sort(sorted, std::greater());
  std::string text;
  for (auto [count, columns] : sorted)
    text += llvm::formatv("{0} for a tile of {1} columns, ", count, columns);
  return text + std::to_string(hopper::kReservedRegisters) +
         " for rows and addresses";
}

SetVector<Value> tile::getValuesAlive(Operation *op, const Liveness &liveness) {
  SetVector<Value> alive(llvm::from_range, op->getResults());
  for (; const LivenessBlockInfo *block = liveness.getLiveness(op->getBlock());
       op = op->getParentOp()) {
    for (Value value : block->currentlyLiveValues(op))
      if (value.getDefiningOp() != op && !liveness.isDeadAfter(value, op))
        alive.insert(value);
    // The next iteration needs these again.
    if (isa<LoopLikeOpInterface>(op->getParentOp()))
      getUsedValuesDefinedAbove(op->getParentOp()->getRegions(), alive);
  }
  return alive;
}

bool tile::exceedsOneConsumer(Operation *op) {
  SmallVector<MmaOp> mmas;
  op->walk([&](MmaOp mma) { mmas.push_back(mma); });
  if (llvm::count_if(mmas, [](MmaOp mma) { return mma.getAcc(); }) < 2 ||
      llvm::any_of(mmas, [](MmaOp mma) {
        return mma.getType().getDimSize(0) != hopper::kMmaRows ||
               isWide(mma.getType());
      }))
    return false;
  Liveness liveness(op);
  return llvm::any_of(mmas, [&](MmaOp mma) {
    RegisterUse use;
    for (Value value : getValuesAlive(mma, liveness))
      use.add(value);
    return use.getTotal() > hopper::splitRegisters(2).consumer;
  });
}

/// Returns what `op` alone asks of the first warpgroup.
static int64_t getDemand(Operation *op) {
  if (auto load = dyn_cast<LoadOp>(op); load && isCopiedByThreads(load))
    return hopper::kCopierRegisters;
  // Pages and the operands of a wide MMA come in many boxes, each with its
  // coordinates.
  if (isa<AccumulateOp>(op) ||
      (isa<LoadOp>(op) && cast<LoadOp>(op).getTable() &&
       !isBesideByteFloats(cast<LoadOp>(op).getSource())) ||
      (isa<MmaOp>(op) && isWide(op->getResult(0).getType())))
    return hopper::kWriterRegisters;
  return isa<WidenOp>(op) ? hopper::kWidenerRegisters : 0;
}

int64_t tile::getProducerRegisters(Operation *op) {
  int64_t most = hopper::kProducerRegisters;
  op->walk([&](Operation *inner) { most = std::max(most, getDemand(inner)); });
  return most;
}
