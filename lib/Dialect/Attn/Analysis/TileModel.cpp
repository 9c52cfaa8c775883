//===- TileModel.cpp ------------------------------------------------------===//
//
// Forecasts what `--fa3-decompose` and `--fa3-assign-rings` will make.
//
//===----------------------------------------------------------------------===//

#include "TileModel.h"

#include "fa3/Dialect/Attn/Analysis/Derivative.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Tile/Analysis/RegisterUse.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// With more in its score, a kernel spills in wide tiles, and takes the
/// driver many seconds to assemble.
static constexpr int64_t kMostFunctions = 4;

int64_t attn::getColumnStep(int64_t columns) {
  return columns > hopper::kMaxMmaColumns ? hopper::kWideColumnStep
                                          : hopper::kMmaDepth;
}

int64_t attn::getPaddedSize(const Domain &domain, unsigned loop) {
  int64_t size =
      std::clamp<int64_t>(domain.getStaticSize(loop), 1, kMaxHeadSize);
  return llvm::alignTo(size, getColumnStep(size));
}

bool attn::leaveNoRoom(const Domain &domain, int64_t keys) {
  tile::RegisterUse use;
  for (int64_t columns : {getPaddedSize(domain, domain.head),
                          getPaddedSize(domain, domain.valueHead), keys, keys})
    use.add(columns);
  return use.getTotal() > hopper::splitRegisters(2).consumer;
}

TileModel::TileModel(ScoredOp step) : gradient(dyn_cast<GradientOp>(*step)) {
  Domain domain = step.getDomain();
  headSize = llvm::alignTo(
      std::clamp<int64_t>(domain.getStaticSize(domain.head), 1, kMaxHeadSize),
      gradient ? getHeadStep(step, domain.head) : hopper::kMmaDepth);
  valueSize = getPaddedSize(domain, domain.valueHead);
  numFunctions = llvm::count_if(step.getScore().getOps(), [](Operation &op) {
    return isa<math::MathDialect>(op.getDialect()) &&
           !isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
                math::FloorOp, math::FmaOp, math::RoundEvenOp, math::TruncOp>(
               op);
  });
  partKeys = getPartKeys(step);
  byColumns = splitsColumns(step);
  isWeighted = gradient ? !step.getWeight().empty() : hasOwnWeights(step);
  step.walk([&](tensor::ExtractOp read) {
    ReadPattern pattern = getReadPattern(read, domain);
    if (pattern == ReadPattern::Dense)
      denseBytes.push_back(
          llvm::divideCeil(read.getType().getIntOrFloatBitWidth(), 8));
    if (pattern != ReadPattern::PerRow)
      readBits.push_back(pattern == ReadPattern::PerColumn ? 16 : 32);
  });
  keySize = headSize;
  if (tensor::ConcatOp pieces = findHeadPieces(step->getOperand(1))) {
    int64_t rest = llvm::alignTo(countColumns(getFirstPiece(pieces)),
                                 hopper::kPanelColumns);
    headSize = rest + valueSize;
    // The weights of an 8-bit V may take it to another type than Q's.
    bool isShared = !isWeighted || !getElementTypeOrSelf(pieces).isFloat(8);
    keySize = isShared ? rest : headSize;
  }
  // A page of dynamic size is usually the whole of a sequence's cache.
  auto pages = step->getOperand(1).getDefiningOp<JoinOp>();
  isPaged = pages && pages.getTable() &&
            !pages.getSource().getType().isDynamicDim(pages.getInner());
  for (size_t i : llvm::seq(isNarrow.size())) {
    isNarrow[i] = getElementTypeOrSelf(step->getOperand(i)).isFloat(8);
    isWide[i] = !isNarrow[i] || isWidened(step, i);
    AffineMap map = domain.getMap(step->getOpOperand(i));
    isTransposed[i] =
        !gradient && map.getDimPosition(map.getNumResults() - 1) < domain.head;
    if (isNarrow[i] && isWide[i])
      producerRegisters = hopper::kWidenerRegisters;
  }
  if (byColumns ||
      (pages && pages.getTable() && !llvm::is_contained(isNarrow, true)))
    producerRegisters = hopper::kWriterRegisters;
  bool isPicked = step.getCoverage().picks != nullptr;
  if (!llvm::is_contained(isNarrow, true) &&
      (isPicked ||
       (isPaged && pages.getSource().getType().getDimSize(pages.getInner()) %
                           hopper::kSwizzleLines !=
                       0)))
    producerRegisters = hopper::kCopierRegisters;
  isPaged |= isPicked;
}

/// The memory is fastest with about 64 KB on their way to each multiprocessor.
/// Scattered pages take longer to come, and so need more.
TileShape TileModel::getDecodeShape() const {
  return {hopper::kMmaRows,
          headSize > 64 && !isPaged && !isNarrow[1] ? 64 : 128};
}

bool TileModel::isDivided(TileShape shape) const {
  return gradient && gradient.getKeySum() && gradient.getValueSum() &&
         shape.queries == hopper::kMmaRows &&
         leaveNoRoom(gradient.getDomain(), shape.keys);
}

/// Forecasts the live tiles: S, the output, and the last tile's 16-bit weights.
/// A gradient has dP in their place, and a derivative that varies, if it is
/// unbounded or there is a weight.
int64_t TileModel::countRegisters(TileShape shape) const {
  int64_t keys = shape.keys;
  tile::RegisterUse use;
  use.add(keys);
  for (int64_t bits : readBits)
    use.add(keys, bits);
  if (!gradient) {
    use.add(valueSize);
    // The merged parts take another output.
    if (partKeys)
      use.add(valueSize);
    use.add(keys, isWide[2] ? 16 : 8);
    return use.getTotal();
  }
  Value derivative = getDerivative(gradient.getScore());
  bool keepsDerivative =
      derivative && derivative.getParentRegion() == &gradient.getScore() &&
      (isWeighted || !hasBoundedDerivative(gradient.getScore()));
  if (gradient.needsSlopes())
    use.add(keys, keepsDerivative ? 64 : 32);
  if (isDivided(shape)) {
    use.add(std::max(headSize, valueSize));
    return use.getTotal();
  }
  if (gradient.getKeySum())
    use.add(headSize);
  // A `score_sum` is as large as the dense read that has been counted.
  if (gradient.getBins())
    use.add(keys);
  if (gradient.getValueSum())
    use.add(valueSize);
  return use.getTotal();
}

/// Counts two slots for what the key loop loads, and the least for the rest.
int64_t TileModel::countSharedBytes(TileShape shape) const {
  auto getBytes = [](int64_t lines, int64_t lineBytes) -> int64_t {
    return lines * llvm::alignTo(lineBytes, hopper::kPanelRowBytes);
  };
  auto getTile = [&](size_t input, int64_t positions, int64_t size,
                     int64_t bytes) {
    return isTransposed[input] ? getBytes(size, positions * bytes)
                               : getBytes(positions, size * bytes);
  };
  // The slot that an MMA reads, and any one from which that is widened.
  auto getSlot = [&](size_t input, int64_t positions, int64_t size) {
    return getTile(input, positions, size, isWide[input] ? 2 : 1);
  };
  auto getSource = [&](size_t input, int64_t positions, int64_t size) {
    return isNarrow[input] && isWide[input] ? getTile(input, positions, size, 1)
                                            : 0;
  };
  int64_t perStep =
      getSlot(1, shape.keys, keySize) + getSlot(2, shape.keys, valueSize);
  if (gradient && gradient.getTerms())
    perStep += getBytes(2 * hopper::kSwizzleLines, 2 * shape.keys);
  for (int64_t bytes : denseBytes)
    perStep += getBytes(shape.queries, shape.keys * bytes);
  int64_t staging = byColumns ? 0 : shape.queries * hopper::kPanelRowBytes;
  // The total of 8-bit weights is parked where the output is staged.
  if (!isWide[2])
    staging = getBytes(shape.queries, 2 * valueSize);
  int64_t perItem = getSlot(0, shape.queries, headSize) +
                    getSource(0, shape.queries, headSize) +
                    getSource(1, shape.keys, keySize) +
                    getSource(2, shape.keys, valueSize);
  // Divided consumers hand over P in f32, and others stage dV apart from dK.
  if (gradient && gradient.needsSlopes())
    perItem += getBytes(shape.queries, 2 * valueSize) +
               (isDivided(shape) ? getBytes(shape.queries, 4 * shape.keys)
                : gradient.getValueSum() ? staging
                                         : 0);
  // A `score_sum` loads all its tiles in each step, so large ones matter more.
  int64_t slots = gradient && gradient.getScoreSum() ? 1 : 2;
  return perItem + slots * perStep + staging + hopper::kBarrierBytes +
         hopper::kPanelAlignment;
}

bool TileModel::fits(TileShape shape) const {
  int64_t consumers = byColumns || isDivided(shape)
                          ? hopper::kColumnConsumers
                          : hopper::countConsumers(shape.queries, shape.keys);
  // TMA would bring the rest of a dense tile's last panel for nothing.
  bool fillsPanels = llvm::all_of(denseBytes, [&](int64_t bytes) {
    return shape.keys * bytes % hopper::kPanelRowBytes == 0 || shape.keys <= 64;
  });
  if (partKeys % shape.keys != 0 ||
      (!isWide[2] && shape.keys % hopper::kPanelColumns != 0))
    return false;
  // Dropout.cpp says why its draws are cheaper in such a tile.
  if (isWeighted && !llvm::isPowerOf2_64(shape.keys))
    return false;
  // Each becomes tens of instructions, for every score of the unrolled tile.
  if (numFunctions > kMostFunctions && shape.keys > 32)
    return false;
  // W lives until both P and dP have been multiplied by it.
  if (isWeighted && gradient && gradient.getOwnSums().size() > 1 &&
      shape.keys > 64)
    return false;
  return fillsPanels && countSharedBytes(shape) <= hopper::kSharedMemoryBytes &&
         countRegisters(shape) <=
             hopper::splitRegisters(consumers, producerRegisters).consumer;
}
