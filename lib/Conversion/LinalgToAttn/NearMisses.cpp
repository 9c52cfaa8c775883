//===- NearMisses.cpp -----------------------------------------------------===//
//
// A forward analysis in program order. A callee is analyzed once for each list
// of histories that its arguments have.
//
//===----------------------------------------------------------------------===//

#include "NearMisses.h"

#include "ElementTracer.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::fa3::attn;

namespace {
/// What a value has gone through since the last matmul. It is 0 if it comes
/// from none.
enum History : unsigned {
  Product = 1,
  Exponential = 2,
  Reduction = 4,
  Call = 8,
  Buffer = 16,
  Encoding = 32,
  /// The matmul had the shape of QK.
  Scores = 64,
  /// The matmul was PV.
  Output = 128,
};
using Histories = SmallVector<unsigned, 4>;

class Scan {
public:
  void visit(Operation *op);

  llvm::MapVector<Operation *, NearMiss> reasons;

private:
  unsigned get(Value value) const;
  void set(Value value, unsigned history);
  void visitMatmul(linalg::LinalgOp op);
  unsigned visitRegions(Operation *op, unsigned history);
  std::optional<Histories> visitCall(CallOpInterface call);

  /// Of the function that is being analyzed.
  DenseMap<Value, unsigned> histories;
  /// The histories of a callee's results, and then of its arguments.
  std::map<std::pair<Operation *, Histories>, Histories> summaries;
  SymbolTableCollection symbols;
  unsigned depth = 0;
};
} // namespace

static constexpr unsigned kMaxCallDepth = 32;
static constexpr int64_t kLargestHead = 576;

static Value getBuffer(Value value) {
  while (auto view = value.getDefiningOp<ViewLikeOpInterface>())
    value = view.getViewSource();
  return value;
}

unsigned Scan::get(Value value) const {
  return histories.lookup(isa<MemRefType>(value.getType()) ? getBuffer(value)
                                                           : value);
}

void Scan::set(Value value, unsigned history) {
  auto tensor = dyn_cast<RankedTensorType>(value.getType());
  if (isa<MemRefType>(value.getType()))
    histories[getBuffer(value)] = history ? history | Buffer : 0;
  else if (history && !value.getType().isIndex())
    histories[value] =
        history | (tensor && tensor.getEncoding() ? Encoding : 0);
}

/// Whether `value` is a constant, a global or a broadcast, under any views.
/// Such an operand is a layer's weights, and no K or V.
static bool isWeight(Value value) {
  while (Operation *op = value.getDefiningOp()) {
    if (op->getNumOperands() == 0)
      return true;
    auto linalg = dyn_cast<linalg::LinalgOp>(op);
    if (linalg && linalg.getNumDpsInputs() == 1 &&
        linalg.getRank(linalg.getDpsInputOperand(0)) < linalg.getNumLoops())
      return true;
    if (!isa<linalg::TransposeOp, tensor::CollapseShapeOp,
             tensor::ExpandShapeOp>(op))
      return false;
    value = op->getOperand(0);
  }
  return false;
}

/// The first matmul of an MLP has the form of QK too. Only attention has a
/// batch in both operands, or as many columns as rows.
static bool hasShapeOfScores(linalg::LinalgOp op) {
  FailureOr<linalg::ContractionDimensions> dims =
      linalg::inferContractionDims(op);
  if (failed(dims) || dims->m.empty() || dims->n.empty() || dims->k.empty() ||
      llvm::any_of(op.getDpsInputs(), isWeight))
    return false;
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  return sizes[dims->k.back()] <= kLargestHead &&
         (sizes[dims->m.back()] == sizes[dims->n.back()] ||
          llvm::any_of(dims->batch, [&](unsigned x) { return sizes[x] != 1; }));
}

void Scan::visitMatmul(linalg::LinalgOp op) {
  unsigned own = Product | (hasShapeOfScores(op) ? Scores : 0);
  for (Type type : op->getOperandTypes())
    if (auto tensor = dyn_cast<RankedTensorType>(type))
      own |= tensor.getEncoding() ? Encoding : 0;
  for (unsigned side : {0, 1}) {
    unsigned met = get(op->getOperand(side));
    bool hasSoftmax = (met & Exponential) && (met & Reduction);
    if (hasSoftmax && (met & Buffer))
      reasons[op] = {"it is on buffers; fuse before bufferization"};
    else if (hasSoftmax && (met & Call))
      reasons[op] = {"it crosses a call; inline first, as with --inline"};
    else if (hasSoftmax && ((met | own) & Encoding))
      reasons[op] = {"a tensor has an encoding, which a kernel cannot read"};
    else if ((met & Scores) && !isWeight(op->getOperand(1 - side)))
      reasons.try_emplace(
          op,
          NearMiss{
              hasSoftmax
                  ? "the softmax is behind control flow, or behind an op that "
                    "fusion cannot follow, such as a slice of dynamic size"
                  : "there is no softmax between the two matmuls",
              false});
    // PV may have the shape of QK too.
    if ((met & Exponential) && (met & Scores))
      own = (own & ~Scores) | Output;
  }
  set(op->getNumResults() ? op->getResult(0) : op.getDpsInits().front(), own);
}

std::optional<Histories> Scan::visitCall(CallOpInterface call) {
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      call.resolveCallableInTable(&symbols));
  if (!callee || callee.isExternal() || depth == kMaxCallDepth)
    return std::nullopt;
  auto given = llvm::map_to_vector<4>(call.getArgOperands(),
                                      [&](Value x) { return get(x); });
  // A recursive call finds this entry empty.
  auto [summary, isNew] = summaries.try_emplace({callee, given});
  if (!isNew)
    return summary->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  llvm::SaveAndRestore own(histories, DenseMap<Value, unsigned>());
  for (auto [argument, history] : llvm::zip(callee.getArguments(), given))
    set(argument, history ? history | Call : 0);
  for (Operation &op : callee.getFunctionBody().getOps())
    visit(&op);
  for (Value x : llvm::concat<Value>(
           ValueRange(callee.getFunctionBody().back().back().getOperands()),
           ValueRange(callee.getArguments())))
    summary->second.push_back(get(x) ? get(x) | Call : 0);
  return summary->second;
}

/// Gives each region's arguments the `history` of the operands. Returns that of
/// whatever the regions yield.
unsigned Scan::visitRegions(Operation *op, unsigned history) {
  unsigned yielded = 0;
  for (Region &region : op->getRegions()) {
    for (Value argument : region.getArguments())
      set(argument, history);
    for (Operation &inner : region.getOps()) {
      visit(&inner);
      // The terminator of an `scf.forall` holds the ops that write its results.
      if (inner.hasTrait<OpTrait::IsTerminator>())
        inner.walk([&](Operation *x) {
          for (Value operand : x->getOperands())
            yielded |= get(operand);
        });
    }
  }
  return yielded;
}

void Scan::visit(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name == "tm_tensor.attention" || name == "iree_linalg_ext.attention" ||
      name == "iree_linalg_ext.online_attention")
    reasons[op] = {("fa3 does not read " + name +
                    "; decompose it to linalg, or write attn.attention")
                       .str()};
  auto linalg = dyn_cast<linalg::LinalgOp>(op);
  if (linalg &&
      (op->getNumResults() ? isContraction(op)
                           : linalg::isaContractionOpInterface(linalg)))
    return visitMatmul(linalg);

  auto call = dyn_cast<CallOpInterface>(op);
  if (std::optional<Histories> found = call ? visitCall(call) : std::nullopt) {
    for (auto [value, history] :
         llvm::zip(llvm::concat<Value>(ValueRange(op->getResults()),
                                       ValueRange(call.getArgOperands())),
                   *found))
      if (value.getDefiningOp() == op || isa<MemRefType>(value.getType()))
        set(value, history);
    return;
  }

  unsigned history = 0;
  auto writer = dyn_cast<DestinationStyleOpInterface>(op);
  for (OpOperand &operand : op->getOpOperands())
    if (linalg ? linalg.payloadUsesValueFromOperand(&operand)
               : !isa<linalg::SoftmaxOp>(op) || writer.isDpsInput(&operand))
      history |= get(operand.get());
  // The output's division by the sum makes no scores of it.
  if (history & Output)
    history &= ~Scores;
  if (history) {
    // A function without a body may be a softmax, if it gets scores.
    if (isa<linalg::SoftmaxOp>(op) || (call && (history & Scores)))
      history |= Exponential | Reduction | (call ? Call : 0);
    if (linalg && linalg.getNumReductionLoops() > 0)
      history |= Reduction;
    op->walk([&](Operation *inner) {
      history |= isa<math::ExpOp, math::Exp2Op>(inner) ? Exponential : 0;
    });
  }
  if (!linalg)
    history |= visitRegions(op, history);
  for (Block *successor : op->getSuccessors())
    for (Value argument : successor->getArguments())
      set(argument, get(argument) | history);
  for (Value result : op->getResults())
    set(result, history);
  if (writer && op->getNumResults() == 0)
    for (Value buffer : writer.getDpsInits())
      set(buffer, history);
  if (auto copy = dyn_cast<memref::CopyOp>(op))
    set(copy.getTarget(), get(copy.getSource()));
}

llvm::MapVector<Operation *, NearMiss>
fa3::attn::findNearMisses(Operation *root) {
  Scan scan;
  scan.visit(root);
  return std::move(scan.reasons);
}
