//===- PackHeads.cpp ------------------------------------------------------===//
//
// Makes the query heads that share K and V take turns in the rows of one
// attention, so that a tile of K and V serves them all.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/IndexBuilder.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_PACKHEADSPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Returns the last batch loop along which Q changes, and K and V do not.
static std::optional<unsigned> findGroup(AttentionOp attention) {
  Domain domain = attention.getDomain();
  unsigned first = attention.getCoverage().getOperands().empty() ? 0 : 1;
  for (unsigned loop : llvm::reverse(
           llvm::seq(std::min(first, domain.numBatch), domain.numBatch))) {
    auto uses = [&](OpOperand &operand) {
      return domain.getMap(operand).isFunctionOfDim(loop);
    };
    if (uses(attention.getQueryMutable()) && !uses(attention.getKeyMutable()) &&
        !uses(attention.getValueMutable()) && domain.getStaticSize(loop) != 1)
      return loop;
  }
  return std::nullopt;
}

static StringRef findObstacle(AttentionOp attention, unsigned group) {
  Domain domain = attention.getDomain();
  if (!attention->getParentOfType<KernelOp>())
    return "it is in no kernel; run --fa3-outline first";
  if (int64_t size = domain.getStaticSize(group); size < 1 || size > UINT16_MAX)
    return "the number of heads in a group must be static, from 1 to 65535";
  if (!attention.getBlocks().empty() || attention.getRowsPerQuery())
    return "its lists of blocks, or its offsets, count other rows";
  for (OpOperand *operand :
       {&attention.getQueryMutable(), &attention.getOutputMutable()}) {
    AffineMap map = domain.getMap(*operand);
    if (map.getDimPosition(map.getNumResults() - 1) < domain.head)
      return "the head must be the last dimension of the query and the output";
  }
  return {};
}

/// Makes the regions work out the query and the head from the row.
static void unpackPositions(AttentionOp attention, unsigned group,
                            int64_t size) {
  unsigned query = attention.getDomain().query;
  SmallVector<Operation *> positions;
  attention.walk([&](IndexOp index) {
    if (index.getLoop() == query || index.getLoop() == group)
      positions.push_back(index);
  });
  attention.walk([&](LengthOp length) {
    if (length.getLoop() == query)
      positions.push_back(length);
  });
  for (Operation *op : positions) {
    IndexBuilder b(op);
    auto index = dyn_cast<IndexOp>(op);
    Value rows = index ? IndexOp::create(b, query).getResult()
                       : LengthOp::create(b, query);
    op->getResult(0).replaceAllUsesWith(index && index.getLoop() == group
                                            ? b.rem(rows, size)
                                            : b.div(rows, size));
    op->erase();
  }
}

static void packHeads(AttentionOp attention) {
  std::optional<unsigned> group = findGroup(attention);
  if (!group)
    return;
  if (StringRef obstacle = findObstacle(attention, *group); !obstacle.empty()) {
    emitRemark(attention.getLoc(), "heads not packed: ") << obstacle;
    return;
  }
  Domain domain = attention.getDomain();
  int64_t size = domain.getStaticSize(*group);
  unpackPositions(attention, *group, size);

  // The rows run along the group's dimension, so the two loops change places.
  IndexBuilder b(attention);
  AffineExpr head = b.getAffineDimExpr(*group),
             query = b.getAffineDimExpr(domain.query);
  DenseMap<AffineExpr, AffineExpr> swap = {{head, query}, {query, head}};
  SmallVector<AffineMap> maps;
  for (auto [operand, map] : domain.accesses) {
    maps.push_back(map.replace(swap, domain.count, 0));
    if (!map.isFunctionOfDim(*group))
      continue;
    b.setInsertionPoint(attention);
    Type whole = operand->get().getType();
    Value joined =
        JoinOp::create(b, operand->get(), domain.getDim(*operand, domain.query),
                       domain.getDim(*operand, *group), /*table=*/Value());
    operand->set(joined);
    if (!attention.isDpsInit(operand))
      continue;
    Value result = attention.getTiedOpResult(operand);
    result.setType(joined.getType());
    b.setInsertionPointAfter(attention);
    auto part = PartOp::create(b, whole, result, joined);
    result.replaceAllUsesExcept(part, part);
  }
  attention.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  if (attention.getQueryOffsets() || attention.getQueryLengths())
    attention.setRowsPerQuery(size);
}

namespace {
struct PackHeads : fa3::impl::PackHeadsPassBase<PackHeads> {
  void runOnOperation() override { getOperation()->walk(packHeads); }
};
} // namespace
