//===- TileShape.cpp ------------------------------------------------------===//
//
// A model of the registers and the shared memory that a tile of attention
// takes. It only guides the choice: later passes check the real budgets.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/TileShape.h"

#include "fa3/Dialect/Attn/Analysis/Derivative.h"
#include "fa3/Dialect/Attn/Analysis/MaskFormula.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Tile/Analysis/RegisterUse.h"
#include "fa3/Support/Hopper.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// With more in its score, a kernel spills in wide tiles, and takes the
/// driver many seconds to assemble.
static constexpr int64_t kMostFunctions = 4;

namespace {
class Model {
public:
  explicit Model(ScoredOp step);

  bool fits(TileShape shape) const;
  /// Returns the shape for a kernel whose sequences have few rows.
  TileShape getDecodeShape() const;
  /// Whether TMA can bring K and V straight to the MMAs of two blocks.
  bool canMulticast() const {
    return producerRegisters != hopper::kCopierRegisters &&
           !llvm::is_contained(isNarrow, true);
  }
  /// Whether `--fa3-divide-work` will give dK and dV a consumer each.
  bool isDivided(TileShape shape) const;

private:
  int64_t countRegisters(TileShape shape) const;
  int64_t countSharedBytes(TileShape shape) const;

  /// Null for an online step.
  mutable GradientOp gradient;
  int64_t headSize, valueSize, partKeys;
  /// The transcendental functions of the score and of any derivative.
  int64_t numFunctions;
  bool isWeighted, byColumns, isPaged = false;
  /// The columns of K that need a slot of their own, which V does not hold.
  int64_t keySize;
  /// For Q, K and V: whether it has 8-bit floats, and whether an MMA reads it
  /// in 16 bits.
  std::array<bool, 3> isNarrow{}, isWide{};
  /// For the same in a forward pass: whether its head is not its last
  /// dimension.
  std::array<bool, 3> isTransposed{};
  int64_t producerRegisters = hopper::kProducerRegisters;
  /// The bytes of an element of each tensor that is read in dense tiles.
  SmallVector<int64_t> denseBytes;
  /// What each of the regions' reads keeps in registers for a score. Two rows
  /// share a read by the column.
  SmallVector<int64_t> readBits;
};
} // namespace

static IntegerAttr findPartKeys(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto keys = op->getAttrOfType<IntegerAttr>(kPartKeysAttrName))
      return keys;
  return {};
}

bool attn::isBatchInvariant(Operation *op) {
  return findPartKeys(op) != nullptr;
}

int64_t attn::getPartKeys(Operation *op) {
  IntegerAttr keys = findPartKeys(op);
  return keys ? std::max<int64_t>(keys.getValue().getSExtValue(), 0) : 0;
}

bool attn::multipliesBytes(ScoredOp op) {
  Domain domain = op.getDomain();
  Type element = getElementTypeOrSelf(op->getOperand(0));
  return element.isFloat(8) && !findHeadPieces(op->getOperand(1)) &&
         llvm::all_of(op->getOpOperands().take_front(2), [&](OpOperand &x) {
           return getElementTypeOrSelf(x.get()) == element &&
                  domain.getDim(x, domain.head) + 1 ==
                      domain.getMap(x).getNumResults();
         });
}

std::string attn::explainHeadSizes(int64_t head, int64_t valueHead,
                                   bool isBackward) {
  int64_t most = isBackward ? hopper::kMaxColumns : kMaxHeadSize;
  if (head > most)
    return llvm::formatv("the head size of Q and K is {0}, but a {1} pass "
                         "takes at most {2}",
                         head, isBackward ? "backward" : "forward", most);
  if (valueHead > hopper::kMaxColumns)
    return llvm::formatv(
        "the head size of V is {0}, but a kernel takes at most {1}", valueHead,
        hopper::kMaxColumns);
  return {};
}

/// Returns the multiple to which an accumulator of `columns` is padded.
static int64_t getColumnStep(int64_t columns) {
  return columns > hopper::kMaxMmaColumns ? hopper::kWideColumnStep
                                          : hopper::kMmaDepth;
}

int64_t attn::getHeadStep(ScoredOp op, unsigned loop) {
  Domain domain = op.getDomain();
  if (loop == domain.head && !isa<GradientOp>(*op))
    return hopper::getMmaDepth(multipliesBytes(op) ? 8 : 16);
  return getColumnStep(domain.getStaticSize(loop));
}

/// Returns the columns of an accumulator along `loop`.
static int64_t getPaddedSize(const Domain &domain, unsigned loop) {
  int64_t size =
      std::clamp<int64_t>(domain.getStaticSize(loop), 1, kMaxHeadSize);
  return llvm::alignTo(size, getColumnStep(size));
}

bool attn::splitsColumns(ScoredOp op) {
  Domain domain = op.getDomain();
  return llvm::any_of(getSummedOperands(op), [&](OpOperand *summed) {
    unsigned loop =
        summed->getOperandNumber() == 1 ? domain.head : domain.valueHead;
    return domain.getStaticSize(loop) > hopper::kMaxMmaColumns;
  });
}

/// Whether dK and dV leave a consumer no room for S and dP of so many `keys`.
/// It forecasts `tile::exceedsOneConsumer`.
static bool leaveNoRoom(const Domain &domain, int64_t keys) {
  tile::RegisterUse use;
  for (int64_t columns : {getPaddedSize(domain, domain.head),
                          getPaddedSize(domain, domain.valueHead), keys, keys})
    use.add(columns);
  return use.getTotal() > hopper::splitRegisters(2).consumer;
}

static bool isCommonToItem(Value value, const Loops &loops) {
  return !variesWith(value, loops.query) && !variesWith(value, loops.key);
}

/// A weight that all of a work item shares is applied to its output instead.
static bool hasOwnWeights(ScoredOp op) {
  return llvm::any_of(op.getWeight(), [&](Region &weight) {
    return !isCommonToItem(getYielded(weight), op.getDomain());
  });
}

Model::Model(ScoredOp step) : gradient(dyn_cast<GradientOp>(*step)) {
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
    isWide[i] = i == 2 || !multipliesBytes(step);
    AffineMap map = domain.getMap(step->getOpOperand(i));
    isTransposed[i] =
        !gradient && map.getDimPosition(map.getNumResults() - 1) < domain.head;
    if (isNarrow[i] && isWide[i])
      producerRegisters = hopper::kWidenerRegisters;
  }
  if (byColumns)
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

/// More consumers hide each other's softmax better, and share each tile of K
/// and V. But they have fewer registers, and each thing that is ruled out here
/// makes ptxas spill.
bool attn::isLightEnough(ScoredOp op, Value output, Region &sink,
                         int64_t rows) {
  Domain domain = op.getDomain();
  int64_t size = std::max(getPaddedSize(domain, domain.head),
                          getPaddedSize(domain, domain.valueHead));
  int64_t keys = domain.getStaticSize(domain.key);
  bool isRagged = ShapedType::isStatic(keys) &&
                  keys % (rows == kLongRows ? 128 : kTallShape.keys) != 0;
  // Wide tiles of 8-bit floats take the writers more registers than would be
  // left.
  bool widens = llvm::any_of(
      op->getOperands().take_front(3).drop_front(multipliesBytes(op) ? 2 : 1),
      [](Value x) { return getElementTypeOrSelf(x).isFloat(8); });
  if (size <= 64 ? isRagged : size > 128 || rows != kLongRows || widens)
    return false;
  // Factors that are the same throughout a work item cost nothing in its loop.
  auto isCommon = [&](Value x) { return isCommonToItem(x, domain); };
  Value score = getYielded(op.getScore());
  Operation *last = score ? score.getDefiningOp() : nullptr;
  bool isScale =
      isa_and_present<arith::MulFOp, arith::DivFOp>(last) &&
      llvm::any_of(last->getOperands(), isCommon) &&
      llvm::is_contained(last->getOperands(), op.getScore().getArgument(0));
  // What a step has left of a constant scale could not be folded.
  bool isPlain =
      !last || (isScale && (isa<AttentionOp>(*op) ||
                            llvm::none_of(last->getOperands(), [](Value x) {
                              return matchPattern(x, m_Constant());
                            })));
  bool reads = op.walk([&](tensor::ExtractOp read) {
                   return isCommon(read) ? WalkResult::advance()
                                         : WalkResult::interrupt();
                 }).wasInterrupted();
  return isPlain && !reads && !hasOwnWeights(op) && sink.empty() &&
         op.getCoverage().empty() &&
         llvm::none_of(op->getOperands(),
                       [](Value x) {
                         return isa_and_present<JoinOp, tensor::ConcatOp>(
                             x.getDefiningOp());
                       }) &&
         hasOneEdgeAtMost(op) && !getElementTypeOrSelf(output).isF32();
}

/// The memory is fastest with about 64 KB on their way to each multiprocessor.
/// Scattered pages take longer to come, and so need more.
TileShape Model::getDecodeShape() const {
  return {hopper::kMmaRows,
          headSize > 64 && !isPaged && !isNarrow[1] ? 64 : 128};
}

bool Model::isDivided(TileShape shape) const {
  return gradient && gradient.getKeySum() && gradient.getValueSum() &&
         shape.queries == hopper::kMmaRows &&
         leaveNoRoom(gradient.getDomain(), shape.keys);
}

/// Forecasts the live tiles: S, the output, and the last tile's 16-bit weights.
/// A gradient has dP in their place, and a derivative that varies, if it is
/// unbounded or there is a weight.
int64_t Model::countRegisters(TileShape shape) const {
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
    use.add(keys, 16);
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
int64_t Model::countSharedBytes(TileShape shape) const {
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
  int64_t perItem = getSlot(0, shape.queries, headSize) +
                    getSource(0, shape.queries, headSize) +
                    getSource(1, shape.keys, keySize) +
                    getSource(2, shape.keys, valueSize);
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

bool Model::fits(TileShape shape) const {
  int64_t consumers = byColumns || isDivided(shape)
                          ? hopper::kColumnConsumers
                          : hopper::countConsumers(shape.queries, shape.keys);
  // TMA would bring the rest of a dense tile's last panel for nothing.
  bool fillsPanels = llvm::all_of(denseBytes, [&](int64_t bytes) {
    return shape.keys * bytes % hopper::kPanelRowBytes == 0 || shape.keys <= 64;
  });
  if (partKeys % shape.keys != 0)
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

/// Returns one of `shapes`, with the sizes of `given` that are not 0.
static FailureOr<TileShape> takeFirstThatFits(ScoredOp step, const Model &model,
                                              SmallVector<TileShape> shapes,
                                              TileShape given) {
  if (splitsColumns(step)) {
    if (given.queries && given.queries != hopper::kMmaRows)
      return emitError(step.getLoc(), "with a head size over ")
             << hopper::kMaxMmaColumns << ", block-m must be "
             << hopper::kMmaRows;
    given.queries = hopper::kMmaRows;
  }
  for (TileShape &shape : shapes)
    shape = {given.queries ? given.queries : shape.queries,
             given.keys ? given.keys : shape.keys};

  if (ArrayRef<int64_t> block = step.getCoverage().blockShape; !block.empty()) {
    llvm::erase_if(shapes, [&](TileShape shape) {
      return block[0] % shape.queries != 0 || block[1] % shape.keys != 0;
    });
    if (shapes.empty())
      return emitError(step.getLoc(), "tiles must divide the blocks of ")
             << block[0] << " queries by " << block[1]
             << " keys; block-m is a multiple of 64, and block-n one of 16";
  }
  const TileShape *found =
      llvm::find_if(shapes, [&](TileShape shape) { return model.fits(shape); });
  // Where none fits, the pass that runs out of room shows the budget.
  return found != shapes.end() ? *found
         : given.keys          ? shapes.front()
                               : shapes.back();
}

/// Returns the tile that suits the calls of the kernel of `step`, or zeros.
static TileShape getWantedShape(OnlineStepOp step) {
  auto sizes =
      step->getParentOp()->getAttrOfType<DenseI64ArrayAttr>(kTileAttrName);
  return sizes && sizes.size() == 2 ? TileShape{sizes[0], sizes[1]}
                                    : TileShape{};
}

static FailureOr<TileShape> chooseForBlock(OnlineStepOp step,
                                           NormalizeOp normalize,
                                           const Model &model,
                                           TileShape given) {
  int64_t partKeys = getPartKeys(step);
  TileShape wanted = getWantedShape(step);
  SmallVector<TileShape> shapes;
  bool hasFewRows = !given.queries && wanted.queries == hopper::kMmaRows;
  if (isBatchInvariant(step)) {
    // All kernels take the keys that suit the usual tile.
  } else if (hasFewRows) {
    TileShape shape = model.getDecodeShape();
    shapes.push_back({shape.queries, wanted.keys
                                         ? std::min(shape.keys, wanted.keys)
                                         : shape.keys});
    given.queries = shape.queries;
  } else if (int64_t rows =
                 wanted.queries ? wanted.queries : kTallShape.queries;
             !given.queries && rows >= kLongRows &&
             isLightEnough(step, normalize.getOutput(), normalize.getSink(),
                           rows)) {
    for (int64_t keys : {128, 96, 80, 64})
      if (rows == kLongRows || keys == kTallShape.keys)
        shapes.push_back({rows, keys});
  }
  for (int64_t queries : {128, 64})
    for (int64_t keys : {128, 112, 96, 80, 64, 48, 32, 16})
      shapes.push_back({queries, keys});
  FailureOr<TileShape> shape = takeFirstThatFits(step, model, shapes, given);
  if (failed(shape) || !partKeys || partKeys % shape->keys == 0)
    return succeeded(shape) && hasFewRows
               ? TileShape{hopper::kMmaRows, shape->keys}
               : shape;
  return emitError(step.getLoc(), "with batch-invariant, block-n must divide ")
         << partKeys;
}

FailureOr<TileShape> attn::chooseTileShape(OnlineStepOp step,
                                           NormalizeOp normalize,
                                           TileShape given, bool clusters) {
  constexpr int64_t rows = hopper::kClusterSize * hopper::kMmaRows;
  Model model(step);
  FailureOr<TileShape> shape = chooseForBlock(step, normalize, model, given);
  Domain domain = step.getDomain();
  int64_t queries = domain.getStaticSize(domain.query);
  ArrayRef<int64_t> block = step.getCoverage().blockShape;
  if (succeeded(shape) && clusters && splitsColumns(step) && !given.queries &&
      getWantedShape(step).queries != hopper::kMmaRows &&
      (ShapedType::isDynamic(queries) || queries > hopper::kMmaRows) &&
      (block.empty() || block.front() % rows == 0) && model.canMulticast())
    shape->queries = rows;
  return shape;
}

FailureOr<TileShape> attn::chooseTileShape(GradientOp gradient,
                                           TileShape given) {
  // Several small blocks on a multiprocessor hide the memory's latency.
  if (gradient.getCollects())
    return TileShape{hopper::kMmaRows, hopper::kPanelColumns};
  SmallVector<TileShape> shapes;
  if (std::optional<TileShape> shape =
          getShapeForQuerySum(gradient.getDomain());
      shape && gradient.getQuerySum())
    return takeFirstThatFits(gradient, Model(gradient), {*shape}, given);
  Domain domain = gradient.getDomain();
  TileShape divided{hopper::kMmaRows, hopper::kPanelColumns};
  Model model(gradient);
  // A tile of stored dS is one panel.
  if (gradient.getStored())
    return takeFirstThatFits(gradient, model,
                             {model.isDivided(divided)
                                  ? divided
                                  : TileShape{kGradientRows, divided.keys}},
                             given);
  if (model.isDivided(divided) && dividesSums(domain))
    shapes.push_back(divided);
  for (int64_t queries : {kGradientRows, hopper::kMmaRows})
    for (int64_t keys : {128, 64, 32, 16})
      shapes.push_back({queries, keys});
  return takeFirstThatFits(gradient, model, shapes, given);
}

TileShape attn::chooseTileShape(SurveyOp survey) {
  Model model(survey);
  TileShape shape{hopper::kMmaRows, SurveyOp::kBlockSize};
  while (shape.keys > hopper::kMmaDepth && !model.fits(shape))
    shape.keys /= 2;
  return shape;
}

std::optional<TileShape> attn::getShapeForQuerySum(const Domain &domain) {
  int64_t head = getPaddedSize(domain, domain.head),
          value = getPaddedSize(domain, domain.valueHead),
          exact = domain.getStaticSize(domain.head);
  if (ShapedType::isDynamic(exact) || exact % 8 != 0)
    return std::nullopt;
  if (std::max(head, value) <= 64 || (head == 128 && value <= 128))
    return TileShape{kGradientRows, GradientOp::getKeysPerTurn(head)};
  return std::nullopt;
}

bool attn::fitsBothSums(const Domain &domain) {
  return std::max(getPaddedSize(domain, domain.head),
                  getPaddedSize(domain, domain.valueHead)) <=
         hopper::kMaxMmaColumns;
}

/// Two consumers that split the rows are faster, if they have the registers for
/// 32 keys and their statistics.
bool attn::dividesSums(const Domain &domain) {
  return fitsBothSums(domain) && leaveNoRoom(domain, /*keys=*/48);
}
