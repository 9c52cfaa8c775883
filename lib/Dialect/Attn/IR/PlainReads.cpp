//===- PlainReads.cpp -----------------------------------------------------===//
//
// Finds the tensors that an op's regions index by a position itself. Such a
// tensor must be as long as the loop, while any other read may fall outside.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/IR/Attn.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::fa3::attn;

/// Returns the loop whose position `index` is, if it is one.
static std::optional<unsigned> getLoop(Value index, const Loops &loops,
                                       int64_t rowsPerQuery) {
  auto query = index.getDefiningOp<arith::DivUIOp>();
  bool isUnpacked = query && rowsPerQuery > 1 &&
                    isConstantIntValue(query.getRhs(), rowsPerQuery);
  auto position =
      (isUnpacked ? query.getLhs() : index).getDefiningOp<IndexOp>();
  if (!position ||
      isUnpacked != (rowsPerQuery > 1 && position.getLoop() == loops.query))
    return std::nullopt;
  return position.getLoop();
}

SmallVector<PlainRead> fa3::attn::getPlainReads(Operation *op,
                                                const Loops &loops,
                                                int64_t rowsPerQuery) {
  SmallVector<PlainRead> reads;
  DenseSet<std::tuple<Value, unsigned, unsigned>> seen;
  op->walk([&](tensor::ExtractOp read) {
    if (op->isAncestor(read.getTensor().getParentBlock()->getParentOp()))
      return;
    for (auto [dim, index] : llvm::enumerate(read.getIndices()))
      if (std::optional<unsigned> loop = getLoop(index, loops, rowsPerQuery);
          loop && seen.insert({read.getTensor(), dim, *loop}).second)
        reads.push_back({read, static_cast<unsigned>(dim), *loop});
  });
  return reads;
}
