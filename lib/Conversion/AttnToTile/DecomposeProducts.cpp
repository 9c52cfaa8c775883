//===- DecomposeProducts.cpp ----------------------------------------------===//
//
// Loads the operands of an online step, and builds Q K^T. Where the head is in
// pieces, that is a sum of one MMA for each. A piece of K that is the step's
// tile of V is not loaded again.
//
//===----------------------------------------------------------------------===//

#include "Decomposer.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Support/LinearExpr.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

Value Decomposer::widen(Value tile, Type element) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfterValue(tile);
  b.setLoc(tile.getLoc());
  return algebra.convert(tile, element);
}

Value Decomposer::loadValues(OnlineStepOp step) {
  const StepShape &shape = shapes.at(step);
  Domain domain = step.getDomain();
  return widen(load("V", step.getValueMutable(), {domain.key, shape.keys},
                    {domain.valueHead, shape.valueHead}),
               algebra.getValueType(step));
}

static bool areEqual(OpFoldResult x, OpFoldResult y) {
  if (x == y || !isa<Value>(x) || !isa<Value>(y))
    return isEqualConstantIntOrValue(x, y);
  LinearExpr difference =
      LinearExpr::of(cast<Value>(x)) - LinearExpr::of(cast<Value>(y));
  return difference.terms.empty() && difference.constant == 0;
}

/// Whether the step's tile of V has the same keys of `piece` as its tile of K.
static bool isValue(OnlineStepOp step, Value piece) {
  OpOperand &key = step.getKeyMutable(), &value = step.getValueMutable();
  auto describe = [&](OpOperand &operand) {
    JoinOp join = getJoin(getSlice(operand));
    auto pick = operand.get().getDefiningOp<PickOp>();
    return std::tuple(
        step.getDomain().getDim(operand, step.getDomain().key),
        join ? join->getAttrDictionary() : nullptr,
        join ? join.getTable() : nullptr,
        pick ? llvm::to_vector_of<Value>(pick->getOperands().drop_front())
             : SmallVector<Value>());
  };
  return lookThroughJoin(getSlice(value).getSource()) == piece &&
         describe(key) == describe(value) &&
         llvm::equal(getSlice(key).getMixedOffsets(),
                     getSlice(value).getMixedOffsets(), areEqual);
}

/// Returns the tensors that the head of `operand` is made of. A whole head is a
/// single null. Fails unless the slice has all of each piece's columns.
static FailureOr<SmallVector<Value>> listPieces(OpOperand &operand,
                                                const Domain &domain) {
  tensor::ConcatOp concat = findHeadPieces(operand.get());
  if (!concat)
    return SmallVector<Value>(1);
  if (domain.getDim(operand, domain.head) != concat.getDim() ||
      countColumns(operand.get()) != countColumns(concat) ||
      llvm::any_of(concat.getInputs(),
                   [](Value x) { return countColumns(x) < 1; }))
    return failure();
  return SmallVector<Value>(concat.getInputs());
}

FailureOr<Value> Decomposer::multiplyByKeys(OnlineStepOp step, Value &values) {
  const StepShape &shape = shapes.at(step);
  Domain domain = step.getDomain();
  OpOperand &query = step.getQueryMutable(), &key = step.getKeyMutable();
  auto queryPieces = listPieces(query, domain),
       keyPieces = listPieces(key, domain);
  if (failed(queryPieces) || failed(keyPieces) ||
      !llvm::equal(*queryPieces, *keyPieces, [](Value x, Value y) {
        return x && y ? countColumns(x) == countColumns(y) : x == y;
      }))
    return step.emitOpError(
        "needs the whole heads of Q and K, in pieces of the same static sizes");

  auto prepare = [&](Value tile) {
    return multipliesBytes(step) ? tile : widen(tile, step.getWideType());
  };
  auto type = RankedTensorType::get({shape.queries.padded, shape.keys.padded},
                                    b.getF32Type());
  Value products;
  for (auto [queryPiece, keyPiece] :
       llvm::zip_equal(*queryPieces, *keyPieces)) {
    bool isShared = keyPiece && !values && isValue(step, keyPiece) &&
                    algebra.getValueType(step) == step.getWideType();
    TileDim keys{domain.key, shape.keys}, head{domain.head, shape.head};
    if (keyPiece)
      head.extent.padded =
          isShared ? shape.valueHead.padded
                   : llvm::alignTo(countColumns(keyPiece), hopper::kMmaDepth);
    Value q = prepare(
        load("Q", query, {domain.query, shape.queries}, head, queryPiece));
    // Only rows can be picked.
    bool keysAreRows = isShared || key.get().getDefiningOp<PickOp>();
    if (isShared)
      values = loadValues(step);
    Value k = isShared
                  ? values
                  : prepare(keysAreRows ? load("K", key, keys, head, keyPiece)
                                        : load("K", key, head, keys, keyPiece));
    setName(b, "QK", step);
    products = tile::MmaOp::create(b, type, q, k, products,
                                   /*transposeA=*/false, keysAreRows);
  }
  return products;
}
