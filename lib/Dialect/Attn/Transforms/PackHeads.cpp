//===- PackHeads.cpp ------------------------------------------------------===//
//
// Makes the query heads that share K and V take turns in the rows of one
// attention, so that a tile of K and V serves them all. Row r is then query
// `r / G` of head `r % G`. Q and the results become views, and nothing is
// copied.
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"
#include "fa3/Dialect/Attn/Analysis/Schedule.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_PACKHEADSPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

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

void attn::packHeads(AttentionOp attention, unsigned group) {
  Domain domain = attention.getDomain();
  int64_t size = domain.getStaticSize(group);
  unpackPositions(attention, group, size);

  // The rows run along the group's dimension, so the two loops change places.
  IndexBuilder b(attention);
  AffineExpr head = b.getAffineDimExpr(group),
             query = b.getAffineDimExpr(domain.query);
  DenseMap<AffineExpr, AffineExpr> swap = {{head, query}, {query, head}};
  SmallVector<AffineMap> maps;
  for (auto [operand, map] : domain.accesses) {
    maps.push_back(map.replace(swap, domain.count, 0));
    if (!map.isFunctionOfDim(group))
      continue;
    b.setInsertionPoint(attention);
    Type whole = operand->get().getType();
    Value joined =
        JoinOp::create(b, operand->get(), domain.getDim(*operand, domain.query),
                       domain.getDim(*operand, group), /*table=*/Value());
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
  if (attention.getQueryOffsets() || attention.getQueryLengths() ||
      attention.getCoverage().picks)
    attention.setRowsPerQuery(size);
}

namespace {
struct PackHeads : fa3::impl::PackHeadsPassBase<PackHeads> {
  void runOnOperation() override {
    getOperation()->walk([](AttentionOp attention) {
      std::optional<unsigned> group = findGroup(attention);
      if (!group || attention.getQuery().getDefiningOp<JoinOp>())
        return;
      StringRef obstacle = attention->getParentOfType<KernelOp>()
                               ? explainUnpackable(attention, *group)
                               : "it is in no kernel; run --fa3-outline first";
      if (obstacle.empty())
        packHeads(attention, *group);
      else
        emitKernelRemark(attention) << "heads not packed: " << obstacle;
    });
  }
};
} // namespace
