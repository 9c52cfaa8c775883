//===- Regions.cpp --------------------------------------------------------===//
//
// Implements the helpers shared by the passes that know attention.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/Regions.h"

#include "fa3/Support/Hopper.h"
#include "fa3/Support/LinearExpr.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

void attn::avoidDivisionByZero(Operation *op) {
  if (!isa<arith::DivUIOp, arith::DivSIOp, arith::CeilDivUIOp,
           arith::CeilDivSIOp, arith::FloorDivSIOp, arith::RemUIOp,
           arith::RemSIOp>(op) ||
      !op->getResult(0).getType().isIntOrIndex() ||
      getConstantIntValue(op->getOperand(1)))
    return;
  IndexBuilder b(op);
  Value divisor = op->getOperand(1);
  Value one = arith::ConstantOp::create(b, b.getOneAttr(divisor.getType()));
  op->setOperand(1, arith::MaxUIOp::create(b, divisor, one));
}

void attn::hoistInvariants(Operation *op) {
  moveLoopInvariantCode(
      llvm::to_vector(llvm::make_pointer_range(op->getRegions())),
      [](Value value, Region *region) {
        return !region->isAncestor(value.getParentRegion());
      },
      [](Operation *inner, Region *) {
        return !isa<IndexOp, LengthOp>(inner) && isMemoryEffectFree(inner);
      },
      [&](Operation *inner, Region *) {
        inner->moveBefore(op);
        avoidDivisionByZero(inner);
      });
}

bool attn::variesWith(Value value, unsigned loop) {
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t i = 0; i < sources.size(); ++i) {
    Value source = sources[i];
    Operation *op = source.getDefiningOp();
    if (!isa<ScoredOp>(source.getParentRegion()->getParentOp()))
      continue;
    // The score region's argument is a product of a query and a key.
    if (!op || (isa<IndexOp>(op) && cast<IndexOp>(op).getLoop() == loop))
      return true;
    sources.insert_range(op->getOperands());
  }
  return false;
}

/// Whether `index` is the position in `loop` plus a multiple of `alignment`.
static bool follows(Value index, unsigned loop, int64_t alignment) {
  LinearExpr expr = LinearExpr::of(index);
  int64_t step = 0;
  for (auto [term, weight] : expr.terms) {
    bool varies = variesWith(term, loop);
    if (varies ? !term.getDefiningOp<IndexOp>() : weight % alignment != 0)
      return false;
    step += varies ? weight : 0;
  }
  return step == 1 && expr.constant % alignment == 0;
}

ReadPattern attn::getReadPattern(tensor::ExtractOp read, const Loops &loops) {
  auto getVarying = [&](unsigned loop) {
    return llvm::filter_to_vector(
        ValueRange(read.getIndices()),
        [&](Value index) { return variesWith(index, loop); });
  };
  SmallVector<Value> rows = getVarying(loops.query),
                     columns = getVarying(loops.key);
  if (rows.empty() || columns.empty())
    return columns.empty() ? ReadPattern::PerRow : ReadPattern::PerColumn;
  if (rows.size() != 1 || columns.size() != 1 || rows == columns)
    return ReadPattern::Scattered;
  // A box runs along the last dimension, and starts at a multiple of 16 bytes.
  Value last = read.getIndices().back();
  bool isDense = (rows[0] == last || columns[0] == last) &&
                 follows(rows[0], loops.query, rows[0] == last ? 16 : 1) &&
                 follows(columns[0], loops.key, columns[0] == last ? 16 : 1) &&
                 read.getIndices().size() <= hopper::kMaxTmaRank &&
                 read.getType().isIntOrFloat() &&
                 read.getType().getIntOrFloatBitWidth() <= 32;
  return isDense ? ReadPattern::Dense : ReadPattern::Scattered;
}

void attn::eraseWithProducers(ArrayRef<Operation *> roots) {
  SetVector<Operation *> pending(llvm::from_range, roots);
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    if (!isOpTriviallyDead(op))
      continue;
    op->walk([&](Operation *nested) {
      for (Value operand : nested->getOperands())
        if (Operation *producer = operand.getDefiningOp())
          if (!op->isAncestor(producer))
            pending.insert(producer);
    });
    op->erase();
  }
}

void attn::setName(ImplicitLocOpBuilder &b, const Twine &name,
                   Operation *source) {
  b.setLoc(NameLoc::get(b.getStringAttr(name), source->getLoc()));
}

/// Whether `value` varies with neither the query nor the key.
static bool isCommonToItem(Value value, const Loops &loops) {
  return !variesWith(value, loops.query) && !variesWith(value, loops.key);
}

bool attn::hasOwnWeights(ScoredOp op) {
  return llvm::any_of(op.getWeight(), [&](Region &weight) {
    return !isCommonToItem(getYielded(weight), op.getDomain());
  });
}

bool attn::isOnlyScaled(ScoredOp op) {
  Domain domain = op.getDomain();
  auto isCommon = [&](Value x) { return isCommonToItem(x, domain); };
  Value score = getYielded(op.getScore());
  Operation *last = score ? score.getDefiningOp() : nullptr;
  bool isScale =
      isa_and_present<arith::MulFOp, arith::DivFOp>(last) &&
      llvm::any_of(last->getOperands(), isCommon) &&
      llvm::is_contained(last->getOperands(), op.getScore().getArgument(0));
  WalkResult reads = op.walk([&](tensor::ExtractOp read) {
    return isCommon(read) ? WalkResult::advance() : WalkResult::interrupt();
  });
  return (!last || isScale) && !reads.wasInterrupted() && !hasOwnWeights(op);
}

Value attn::createFilled(ImplicitLocOpBuilder &b, ArrayRef<OpFoldResult> sizes,
                         TypedAttr value) {
  Value scalar = arith::ConstantOp::create(b, value);
  Value empty = tensor::EmptyOp::create(b, sizes, value.getType());
  return linalg::FillOp::create(b, scalar, empty).getResult(0);
}
