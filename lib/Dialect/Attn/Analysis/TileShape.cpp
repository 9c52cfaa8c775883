//===- TileShape.cpp ------------------------------------------------------===//
//
// Lists the tiles that suit each kind of kernel, and takes the first that
// TileModel.h says will fit.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/TileShape.h"

#include "TileModel.h"
#include "fa3/Dialect/Attn/Analysis/MaskFormula.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Support/Hopper.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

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

bool attn::hasByteWeights(Operation *op) {
  for (; op; op = op->getParentOp())
    if (op->hasAttr(kByteWeightsAttrName))
      return true;
  return false;
}

bool attn::isWidened(ScoredOp op, unsigned number) {
  return getElementTypeOrSelf(op->getOperand(number)).isFloat(8) &&
         !(number == 2 ? hasByteWeights(op) : multipliesBytes(op));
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

int64_t attn::getHeadStep(ScoredOp op, unsigned loop) {
  Domain domain = op.getDomain();
  if (loop == domain.head && !isa<GradientOp>(*op))
    return hopper::getMmaDepth(multipliesBytes(op) ? 8 : 16);
  return getColumnStep(domain.getStaticSize(loop));
}

bool attn::splitsColumns(ScoredOp op) {
  Domain domain = op.getDomain();
  return llvm::any_of(getSummedOperands(op), [&](OpOperand *summed) {
    unsigned loop =
        summed->getOperandNumber() == 1 ? domain.head : domain.valueHead;
    return domain.getStaticSize(loop) > hopper::kMaxMmaColumns;
  });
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
  bool widens =
      llvm::any_of(llvm::seq(3U), [&](unsigned x) { return isWidened(op, x); });
  if (size <= 64 ? isRagged : size > 128 || rows != kLongRows || widens)
    return false;
  // What a step has left of a constant scale could not be folded.
  Value score = getYielded(op.getScore());
  Operation *last =
      score && !isa<AttentionOp>(*op) ? score.getDefiningOp() : nullptr;
  if (last && llvm::any_of(last->getOperands(), [](Value x) {
        return matchPattern(x, m_Constant());
      }))
    return false;
  return isOnlyScaled(op) && sink.empty() && op.getCoverage().empty() &&
         llvm::none_of(op->getOperands(),
                       [](Value x) {
                         return isa_and_present<JoinOp, tensor::ConcatOp>(
                             x.getDefiningOp());
                       }) &&
         hasOneEdgeAtMost(op) && !getElementTypeOrSelf(output).isF32();
}

/// Returns one of `shapes`, with the sizes of `given` that are not 0.
static FailureOr<TileShape> takeFirstThatFits(ScoredOp step,
                                              const TileModel &model,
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
                                           const TileModel &model,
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
  TileModel model(step);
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
    return takeFirstThatFits(gradient, TileModel(gradient), {*shape}, given);
  Domain domain = gradient.getDomain();
  TileShape divided{hopper::kMmaRows, hopper::kPanelColumns};
  TileModel model(gradient);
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
  TileModel model(survey);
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

bool attn::headsFitOneMma(const Domain &domain) {
  return std::max(getPaddedSize(domain, domain.head),
                  getPaddedSize(domain, domain.valueHead)) <=
         hopper::kMaxMmaColumns;
}

/// Two consumers that split the rows are faster, if they have the registers for
/// 32 keys and their statistics.
bool attn::dividesSums(const Domain &domain) {
  // The statistics of 32 keys take as many registers as S and dP of 16 more.
  return headsFitOneMma(domain) && leaveNoRoom(domain, /*keys=*/32 + 16);
}
