//===- Decompose.cpp ------------------------------------------------------===//
//
// Rebuilds a tiled kernel at the tile level: slices of tensors become loads and
// stores of whole tiles, and the `attn` ops become arithmetic.
//
//===----------------------------------------------------------------------===//

#include "OnlineSoftmaxStep.h"
#include "RowPrograms.h"
#include "SliceAccesses.h"
#include "TileMask.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "fa3/Conversion/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Whether the max that `step` starts from is the lowest f32, as it is before
/// any key.
static bool startsWithoutMax(OnlineStepOp step) {
  Value max = step.getMax();
  if (auto loop = dyn_cast<scf::ForOp>(step->getParentOp()))
    if (auto carried = dyn_cast<BlockArgument>(max);
        carried && loop.getTiedLoopInit(carried))
      max = loop.getTiedLoopInit(carried)->get();
  auto fill = max.getDefiningOp<linalg::FillOp>();
  APFloat value(0.0F);
  return fill && matchPattern(fill.value(), m_ConstantFloat(&value)) &&
         value.isNegative() && value.isLargest();
}

namespace {
/// Builds the new body op by op. `mapping` takes a kernel's tensor to its
/// memref, a state to its tile, and a scalar to its clone.
class Decomposer {
public:
  Decomposer(KernelOp kernel, const DecomposePassOptions &options)
      : kernel(kernel), b(kernel.getLoc(), kernel.getContext()),
        regions(b, mapping, options.fastMath), algebra(b, mapping, options) {}

  LogicalResult run();

private:
  LogicalResult convert(Block &block);
  LogicalResult convert(Operation *op);
  LogicalResult convert(scf::ForallOp grid);
  LogicalResult convert(scf::ForOp loop);
  LogicalResult convert(OnlineStepOp step);
  LogicalResult convert(NormalizeOp normalize);

  /// Lowers an op that needs no MMA, and is all of its kernel's work.
  LogicalResult convertRowProgram(Operation *op);

  /// Clones an op on scalars, which may read and measure the kernel's tensors.
  LogicalResult convertScalars(Operation *op);

  /// The loop that a tile's rows or columns run along, and how many there are.
  struct TileDim {
    unsigned loop;
    Extent extent;
  };

  /// Loads the tile of Q, K or V that `operand` of a step is a slice for.
  Value load(StringRef name, OpOperand &operand, TileDim rows, TileDim columns,
             OpFoldResult limit = {});

  /// Returns the tile for a state operand of a step.
  FailureOr<Value> getState(Value state, OpOperand &use);
  SmallVector<Value> getIndices(tensor::ExtractSliceOp slice);
  Value getScalar(OpFoldResult value);

  KernelOp kernel;
  IndexBuilder b;
  IRMapping mapping;
  RegionEvaluator regions;
  StepAlgebra algebra;
  DenseMap<Operation *, StepShape> shapes;
};
} // namespace

Value Decomposer::getScalar(OpFoldResult value) {
  if (!value)
    return {};
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return b.index(*constant);
  return mapping.lookup(cast<Value>(value));
}

SmallVector<Value> Decomposer::getIndices(tensor::ExtractSliceOp slice) {
  return llvm::map_to_vector(slice.getMixedOffsets(),
                             [&](OpFoldResult x) { return getScalar(x); });
}

FailureOr<Value> Decomposer::getState(Value state, OpOperand &use) {
  if (Value tile = mapping.lookupOrNull(state))
    return tile;
  auto step = cast<OnlineStepOp>(use.getOwner());
  auto fill = state.getDefiningOp<linalg::FillOp>();
  if (!fill || !fill.value().getType().isF32())
    return step.emitOpError("must start from a state filled with an f32");
  const StepShape &shape = shapes.at(step);
  int64_t columns = &use == &step.getAccMutable() ? shape.valueHead.padded : 1;
  return b.createOrFold<tensor::SplatOp>(
      mapping.lookup(fill.value()),
      ArrayRef<int64_t>{shape.queries.padded, columns});
}

Value Decomposer::load(StringRef name, OpOperand &operand, TileDim rows,
                       TileDim columns, OpFoldResult limit) {
  auto step = cast<OnlineStepOp>(operand.getOwner());
  Domain domain = step.getDomain();
  tensor::ExtractSliceOp slice = getSlice(operand);
  OpBuilder::InsertionGuard guard(b);
  setName(b, name, step);
  SmallVector<Value> spans;
  if (auto kept = operand.get().getDefiningOp<KeepSpansOp>())
    for (Value bound : kept.getSpans())
      spans.push_back(mapping.lookup(bound));
  // A slice from before the key loop is loaded there, once.
  else if (slice->getBlock() == step->getParentOp()->getBlock() &&
           isa<scf::ForOp>(step->getParentOp()))
    b.setInsertionPoint(b.getBlock()->getParentOp());

  auto type = RankedTensorType::get({rows.extent.padded, columns.extent.padded},
                                    slice.getType().getElementType());
  JoinOp join = getJoin(slice);
  Value table = join ? mapping.lookupOrNull(join.getTable()) : Value();
  // NaN in K reaches just the rows that see a missing page. In V it would also
  // reach those that do not, so there the page is zero.
  bool elseNan = table && &operand != &step.getValueMutable();
  return tile::LoadOp::create(
      b, type, mapping.lookup(slice.getSource()), getIndices(slice),
      {domain.getDim(operand, rows.loop), domain.getDim(operand, columns.loop)},
      join ? join.getOuterAttr() : IntegerAttr(), table, elseNan,
      getScalar(limit), spans, /*ring=*/Value());
}

LogicalResult Decomposer::convert(OnlineStepOp step) {
  const StepShape &shape = shapes.at(step);
  Domain domain = step.getDomain();
  TileDim keys{domain.key, shape.keys}, head{domain.head, shape.head};

  SmallVector<Value> state;
  for (OpOperand &init : step.getDpsInitsMutable()) {
    FailureOr<Value> tile = getState(init.get(), init);
    if (failed(tile))
      return failure();
    state.push_back(*tile);
  }
  Value q =
      load("Q", step.getQueryMutable(), {domain.query, shape.queries}, head);
  Value k = load("K", step.getKeyMutable(), head, keys);
  auto scoreType = RankedTensorType::get(
      {shape.queries.padded, shape.keys.padded}, b.getF32Type());
  setName(b, "QK", step);
  Value products = tile::MmaOp::create(b, scoreType, q, k, /*acc=*/Value());
  setName(b, "score", step);
  Value scores = products;
  if (Value score = getYielded(step.getScore()))
    scores = regions.evaluate(score, domain, products);
  if (shapes.size() == 1 && startsWithoutMax(step))
    scores = algebra.absorbFactor(step, scores);
  setName(b, "mask", step);
  scores = applyMask(b, regions, step, scores, getScalar(shape.keys.left));
  // Rows of Q and K past a sequence's end are masked or not stored, but a
  // weight of 0 would not cancel a NaN in V.
  OpOperand &values = step.getValueMutable();
  OpFoldResult limit =
      getLimit(getSlice(values), domain.getDim(values, domain.key), shape.keys);
  OnlineState next =
      algebra.accumulate(step, scores, {state[0], state[1], state[2]}, [&] {
        return load("V", values, keys, {domain.valueHead, shape.valueHead},
                    limit);
      });
  mapping.map(step.getResults(), ValueRange{next.acc, next.max, next.sum});
  return success();
}

LogicalResult Decomposer::convert(NormalizeOp normalize) {
  Domain domain = normalize.getDomain();
  OnlineState state{mapping.lookupOrNull(normalize.getAcc()),
                    mapping.lookupOrNull(normalize.getMax()),
                    mapping.lookupOrNull(normalize.getSum())};
  for (Value tile : {state.acc, state.max, state.sum})
    if (!tile || !isa<RankedTensorType>(tile.getType()))
      return normalize.emitOpError("must finish the state of an online step");

  setName(b, "normalize", normalize);
  Value sink = getYielded(normalize.getSink());
  if (sink)
    sink = regions.evaluate(sink, domain, state.sum);

  Value lse, total;
  if (normalize.getTotal())
    std::tie(lse, total) = algebra.getLseAndTotal(normalize, state, sink);
  auto finish = [&](OpOperand &init) {
    if (&init == &normalize.getOutputMutable())
      return algebra.getOutput(normalize, state, sink);
    if (!total)
      return algebra.getLse(normalize, state, sink);
    return &init == &normalize->getOpOperands().back() ? total : lse;
  };
  for (OpOperand &init : normalize.getDpsInitsMutable()) {
    if (failed(verifySlice(init, domain)))
      return failure();
    tensor::ExtractSliceOp slice = getSlice(init);
    Value result = normalize.getTiedOpResult(&init);
    auto insert =
        result.hasOneUse()
            ? dyn_cast<tensor::ParallelInsertSliceOp>(*result.user_begin())
            : nullptr;
    if (!insert || insert.getDest() != slice.getSource() ||
        insert.getMixedOffsets() != slice.getMixedOffsets())
      return normalize.emitOpError("must be inserted where its output is from");

    bool isOutput = &init == &normalize.getOutputMutable();
    SmallVector<int64_t> dims = {domain.getDim(init, domain.query)};
    if (isOutput)
      dims.push_back(domain.getDim(init, domain.valueHead));
    FailureOr<Extent> rows = getExtent(slice, dims.front(), hopper::kMmaRows,
                                       "number of queries in a tile (block-m)");
    if (failed(rows))
      return failure();
    setName(b, "normalize", normalize);
    Value tile = finish(init);
    JoinOp join = getJoin(slice);
    if (join && join.getTable())
      return join.emitOpError("cannot lead a store through a table");
    setName(b, isOutput ? "O" : "LSE", normalize);
    tile::StoreOp::create(b, tile, mapping.lookup(slice.getSource()),
                          getIndices(slice), dims,
                          join ? join.getOuterAttr() : IntegerAttr(),
                          getScalar(getLimit(slice, dims.front(), *rows)),
                          /*ring=*/Value());
  }
  return success();
}

LogicalResult Decomposer::convert(scf::ForOp loop) {
  SmallVector<Value> inits;
  for (auto [init, argument] :
       llvm::zip(loop.getInitArgs(), loop.getRegionIterArgs())) {
    if (!argument.hasOneUse() || !isa<OnlineStepOp>(*argument.user_begin()))
      return loop.emitOpError("must carry only the state of an online step");
    FailureOr<Value> tile = getState(init, *argument.use_begin());
    if (failed(tile))
      return failure();
    inits.push_back(*tile);
  }
  auto rebuilt = scf::ForOp::create(b, mapping.lookup(loop.getLowerBound()),
                                    mapping.lookup(loop.getUpperBound()),
                                    mapping.lookup(loop.getStep()), inits);
  mapping.map(loop.getBody()->getArguments(),
              rebuilt.getBody()->getArguments());
  mapping.map(loop.getResults(), rebuilt.getResults());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(rebuilt.getBody());
  if (failed(convert(*loop.getBody())))
    return failure();
  if (!inits.empty())
    b.clone(*loop.getBody()->getTerminator(), mapping);
  return success();
}

LogicalResult Decomposer::convert(scf::ForallOp grid) {
  if (grid != kernel.getGrid() ||
      !llvm::equal(llvm::map_range(grid.getOutputs(), lookThroughJoin),
                   kernel.getArguments().take_back(kernel.getNumResults())) ||
      !llvm::equal(grid.getResults(),
                   llvm::map_range(kernel.front().back().getOperands(),
                                   lookThroughJoin)))
    return grid.emitOpError("must compute the kernel's results from its last "
                            "arguments");
  auto counts = llvm::map_to_vector(grid.getMixedUpperBound(), [&](auto count) {
    return getAsOpFoldResult(getScalar(count));
  });
  auto rebuilt = scf::ForallOp::create(b, counts, ValueRange(), std::nullopt);
  mapping.map(grid.getInductionVars(), rebuilt.getInductionVars());
  for (auto [inner, outer] :
       llvm::zip(grid.getRegionOutArgs(), grid.getOutputs()))
    mapping.map(inner, mapping.lookup(outer));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(rebuilt.getBody());
  return convert(*grid.getBody());
}

LogicalResult Decomposer::convertScalars(Operation *op) {
  WalkResult checked = op->walk([&](Operation *nested) -> WalkResult {
    if (isa<tensor::DimOp, tensor::ExtractOp, tile::IsSortedOp>(nested))
      return verifySource(nested, mapping);
    if (llvm::none_of(nested->getOperandTypes(), llvm::IsaPred<TensorType>))
      return WalkResult::advance();
    return nested->emitOpError(
        "cannot be decomposed; run --fa3-online-softmax and --fa3-tile first");
  });
  if (checked.wasInterrupted())
    return failure();
  b.clone(*op, mapping)->walk([&](Operation *nested) {
    if (!isa<tensor::DimOp, tensor::ExtractOp>(nested))
      return;
    IndexBuilder at(nested);
    Value source = nested->getOperand(0);
    ValueRange indices = nested->getOperands().drop_front();
    Value result =
        isa<tensor::DimOp>(nested)
            ? at.createOrFold<memref::DimOp>(source, indices[0])
            : tile::GatherOp::create(at, nested->getResult(0).getType(), source,
                                     indices);
    if (nested->getBlock() == b.getBlock())
      mapping.map(op->getResult(0), result);
    nested->getResult(0).replaceAllUsesWith(result);
    nested->erase();
  });
  return success();
}

static bool isReturned(Operation *op) {
  return llvm::any_of(op->getUsers(), llvm::IsaPred<ReturnOp>);
}

LogicalResult Decomposer::convertRowProgram(Operation *op) {
  // An append is two kernels, of which each has some of its results.
  SmallVector<Value> results = op->getResults();
  if (auto append = dyn_cast<AppendOp>(op))
    llvm::erase_if(results, [&](Value result) {
      return (result == append.getResult(AppendOp::kNewLengths)) ==
             append.getHasNewLengths();
    });
  auto outputs = llvm::map_to_vector(results, [&](Value result) {
    return cast<DestinationStyleOpInterface>(op)
        .getTiedOpOperand(cast<OpResult>(result))
        ->get();
  });
  auto isArgument = [](Value x) {
    auto tensor = dyn_cast<TensorType>(x.getType());
    return !tensor || (isa<BlockArgument>(x) && tensor.getRank() > 0);
  };
  if (op->getParentOp() != kernel ||
      !llvm::all_of(op->getOperands(), isArgument) ||
      !llvm::equal(outputs,
                   kernel.getArguments().take_back(kernel.getNumResults())) ||
      !llvm::equal(results, kernel.front().back().getOperands()))
    return op->emitOpError(
        "must take its kernel's arguments and give its results");
  setName(b, op->getName().stripDialect(), op);
  RowBuilder rows(b);
  if (auto merge = dyn_cast<MergeOp>(op))
    buildMerge(rows, merge, mapping);
  else if (auto append = dyn_cast<AppendOp>(op))
    buildAppend(rows, append, mapping);
  else
    buildElementwise(rows, cast<linalg::LinalgOp>(op), mapping);
  return success();
}

LogicalResult Decomposer::convert(Operation *op) {
  b.setLoc(op->getLoc());
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<scf::ForallOp, scf::ForOp>(
          [&](auto typed) { return convert(typed); })
      .Case<OnlineStepOp, NormalizeOp>([&](auto typed) {
        return failed(regions.verify(op)) ? failure() : convert(typed);
      })
      .Case([&](JoinOp join) -> LogicalResult {
        if (!llvm::all_of(join->getOperands(), llvm::IsaPred<BlockArgument>))
          return join.emitOpError("must take the kernel's tensors");
        mapping.map(join.getResult(), mapping.lookup(join.getSource()));
        return success();
      })
      .Case<MergeOp, AppendOp, linalg::CopyOp>(
          [&](auto) { return convertRowProgram(op); })
      .Case([&](linalg::FillOp fill) {
        return isReturned(fill) ? convertRowProgram(fill) : success();
      })
      // These become tiles where they are used, when the shape is known.
      .Case<tensor::EmptyOp, tensor::ExtractSliceOp, KeepSpansOp, PartOp>(
          [](auto) { return success(); })
      .Default([&](Operation *) { return convertScalars(op); });
}

LogicalResult Decomposer::convert(Block &block) {
  for (Operation &op : block.without_terminator())
    if (failed(convert(&op)))
      return failure();
  return success();
}

LogicalResult Decomposer::run() {
  WalkResult measured = kernel.walk([&](OnlineStepOp step) -> WalkResult {
    FailureOr<StepShape> shape = getShape(step);
    if (succeeded(shape))
      shapes[step] = *shape;
    return LogicalResult(shape);
  });
  if (measured.wasInterrupted())
    return failure();

  Region body;
  b.setInsertionPointToStart(&body.emplaceBlock());
  for (BlockArgument argument : kernel.getArguments()) {
    Type type = argument.getType();
    if (auto tensor = dyn_cast<RankedTensorType>(type))
      type = MemRefType::get(tensor.getShape(), tensor.getElementType());
    mapping.map(argument, body.front().addArgument(type, argument.getLoc()));
  }
  if (failed(convert(kernel.front())))
    return failure();
  if (body.getOps<scf::ForallOp>().empty())
    return kernel.emitOpError("has no tiled attention to decompose");
  ReturnOp::create(b);
  kernel.getBody().takeBody(body);
  kernel.setType(b.getFunctionType(kernel.front().getArgumentTypes(), {}));
  IRRewriter rewriter(b);
  (void)runRegionDCE(rewriter, kernel.getBody());
  return success();
}

namespace {
struct Decompose : fa3::impl::DecomposePassBase<Decompose> {
  using Base::Base;

  void runOnOperation() override {
    DecomposePassOptions options{fastMath, lazyRescale, guardSoftmax};
    if (failed(forEachKernel(getOperation(), [&](KernelOp kernel) {
          // A kernel that returns nothing is at the tile level already.
          return kernel.getNumResults() == 0
                     ? success()
                     : Decomposer(kernel, options).run();
        })))
      signalPassFailure();
  }
};
} // namespace
