//===- Decompose.cpp ------------------------------------------------------===//
//
// Rebuilds a tiled kernel at the tile level: slices of tensors become loads and
// stores of whole tiles, and the `attn` ops become arithmetic.
//
//===----------------------------------------------------------------------===//

#include "Decomposer.h"
#include "RowPrograms.h"
#include "TileMask.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/Schedule.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Dialect/Tile/IR/Tile.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "fa3/Conversion/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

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
  if (auto loop = dyn_cast<scf::ForOp>(use.getOwner()))
    if (Value carried = loop.getTiedLoopRegionIterArg(&use);
        carried && carried.hasOneUse())
      return getState(state, *carried.use_begin());
  auto step = dyn_cast<ScoredOp>(use.getOwner());
  if (!shapes.contains(use.getOwner()) || !step.isDpsInit(&use))
    return use.getOwner()->emitOpError("must carry only the state of a step");
  auto fill = state.getDefiningOp<linalg::FillOp>();
  if (!fill || !fill.value().getType().isF32())
    return step.emitOpError("must start from a state filled with an f32");
  const StepShape &shape = shapes.at(step);
  Domain domain = step.getDomain();
  AffineMap map = domain.getMap(use);
  int64_t columns = 1;
  for (TileDim dim :
       {TileDim{domain.key, shape.keys}, TileDim{domain.head, shape.head},
        TileDim{domain.valueHead, shape.valueHead}})
    if (map.isFunctionOfDim(dim.loop))
      columns = dim.extent.padded;
  return b.createOrFold<tensor::SplatOp>(
      mapping.lookup(fill.value()),
      ArrayRef<int64_t>{shape.queries.padded, columns});
}

FailureOr<SmallVector<Value>>
Decomposer::getStates(MutableArrayRef<OpOperand> inits) {
  SmallVector<Value> tiles;
  for (OpOperand &init : inits) {
    FailureOr<Value> tile = getState(init.get(), init);
    if (failed(tile))
      return failure();
    tiles.push_back(*tile);
  }
  return tiles;
}

void Decomposer::leaveLoops(Operation *slice, Operation *user) {
  for (; slice->getBlock() != user->getBlock() &&
         isa<scf::ForOp>(user->getParentOp());
       user = user->getParentOp())
    b.setInsertionPoint(b.getBlock()->getParentOp());
}

Value Decomposer::load(StringRef name, OpOperand &operand, TileDim rows,
                       TileDim columns, Value piece) {
  auto step = cast<ScoredOp>(operand.getOwner());
  Domain domain = step.getDomain();
  tensor::ExtractSliceOp slice = getSlice(operand);
  OpBuilder::InsertionGuard guard(b);
  setName(b, name, step);
  SmallVector<Value> spans;
  if (KeepSpansOp kept = getSpans(operand))
    for (Value bound : kept.getSpans())
      spans.push_back(mapping.lookup(bound));
  leaveLoops(operand.get().getDefiningOp(), step);
  // Rows of Q and K past a sequence's end are masked or not stored, but a
  // weight of 0 would not cancel a NaN in V.
  bool isSummed = llvm::is_contained(getSummedOperands(step), &operand);
  OpFoldResult limit =
      isSummed ? getLimit(slice, domain.getDim(operand, rows.loop), rows.extent)
               : OpFoldResult();
  Value picks;
  SmallVector<Value> place;
  if (auto pick = operand.get().getDefiningOp<PickOp>()) {
    limit = slice.getMixedSizes()[pick.getDim()];
    picks = mapping.lookup(pick.getPicks());
    for (Value index : pick.getPlace())
      place.push_back(mapping.lookup(index));
  }

  auto type = RankedTensorType::get({rows.extent.padded, columns.extent.padded},
                                    slice.getType().getElementType());
  JoinOp join = getJoin(slice);
  Value table = join ? mapping.lookupOrNull(join.getTable()) : Value();
  // NaN in K reaches just the rows that see a missing page. In V it would also
  // reach those that do not, so there the page is zero.
  bool elseNan = table && !isSummed;
  return tile::LoadOp::create(
      b, type, mapping.lookup(piece ? piece : slice.getSource()),
      getIndices(slice),
      {domain.getDim(operand, rows.loop), domain.getDim(operand, columns.loop)},
      join ? join.getOuterAttr() : IntegerAttr(), table, elseNan,
      getScalar(limit), spans, picks, place, /*ring=*/Value());
}

LogicalResult Decomposer::store(StringRef name, OpOperand &init,
                                ArrayRef<int64_t> dims,
                                function_ref<Value()> build) {
  auto op = cast<DestinationStyleOpInterface>(init.getOwner());
  tensor::ExtractSliceOp slice = getSlice(init);
  Value result = op.getTiedOpResult(&init);
  auto insert =
      result.hasOneUse()
          ? dyn_cast<tensor::ParallelInsertSliceOp>(*result.user_begin())
          : nullptr;
  if (!slice || !insert || insert.getDest() != slice.getSource() ||
      insert.getMixedOffsets() != slice.getMixedOffsets())
    return op.emitOpError("must be inserted where its output is from");
  FailureOr<Extent> rows = getExtent(slice, dims.front(), hopper::kMmaRows,
                                     "number of queries in a tile (block-m)");
  if (failed(rows))
    return failure();
  Value tile = build();
  JoinOp join = getJoin(slice);
  if (join && join.getTable())
    return join.emitOpError("cannot lead a store through a table");
  setName(b, name, op);
  tile::StoreOp::create(b, tile, mapping.lookup(slice.getSource()),
                        getIndices(slice), dims,
                        join ? join.getOuterAttr() : IntegerAttr(),
                        getScalar(getLimit(slice, dims.front(), *rows)),
                        /*ring=*/Value());
  return success();
}

LogicalResult Decomposer::convert(scf::ForOp loop) {
  if (loop.getNumResults() > 0 &&
      llvm::none_of(loop.getResultTypes(), llvm::IsaPred<TensorType>))
    return convertScalars(loop);
  if (loop->hasAttr(kInOrderAttrName))
    return convertParts(loop);
  SmallVector<Value> inits;
  for (auto [init, argument] :
       llvm::zip(loop.getInitArgs(), loop.getRegionIterArgs())) {
    if (!argument.hasOneUse())
      return loop.emitOpError("must carry only the state of a step");
    FailureOr<Value> tile = getState(init, *argument.use_begin());
    if (failed(tile))
      return failure();
    inits.push_back(*tile);
  }
  auto steps = loop.getOps<OnlineStepOp>();
  OnlineStepOp step = llvm::hasSingleElement(steps) ? *steps.begin() : nullptr;
  llvm::SaveAndRestore outer(
      history, step ? algebra.startHistory(step, shapes.at(step).queries.padded,
                                           shapes.at(step).valueHead.padded)
                    : History());
  SmallVector<Value *> carried = history.getCarried();
  auto setCarried = [&](ValueRange all) {
    for (auto [own, value] :
         llvm::zip_equal(carried, all.take_back(carried.size())))
      *own = value;
  };
  llvm::append_range(inits, llvm::make_pointee_range(carried));
  Value begin = mapping.lookup(loop.getLowerBound()),
        end = mapping.lookup(loop.getUpperBound());
  auto rebuilt =
      scf::ForOp::create(b, begin, end, mapping.lookup(loop.getStep()), inits);
  mapping.map(loop.getBody()->getArguments(),
              rebuilt.getBody()->getArguments());
  mapping.map(loop.getResults(), rebuilt.getResults());

  b.setInsertionPointToStart(rebuilt.getBody());
  setCarried(rebuilt.getRegionIterArgs());
  if (history.total)
    history.tiles = b.sub(rebuilt.getInductionVar(), begin);
  if (failed(convert(*loop.getBody())))
    return failure();
  if (!inits.empty()) {
    Operation *yield = b.clone(*loop.getBody()->getTerminator(), mapping);
    yield->insertOperands(
        yield->getNumOperands(),
        llvm::to_vector_of<Value>(llvm::make_pointee_range(carried)));
  }

  b.setInsertionPointAfter(rebuilt);
  if (!history.total)
    return success();
  if (loop.getNumResults() == 0 ||
      loop.getYieldedValues().front() != step.getResult(0))
    return loop.emitOpError("must carry the accumulator of its step first");
  setCarried(rebuilt.getResults());
  history.tiles = b.sub(end, begin);
  mapping.map(loop.getResult(0),
              algebra.addFlushed(rebuilt.getResult(0), history,
                                 shapes.at(step).keys.padded));
  return success();
}

LogicalResult Decomposer::convert(scf::ForallOp grid) {
  // The first outputs may be buffers, which the grid updates in place.
  SmallVector<Value> outputs, results;
  for (Value result : kernel.front().back().getOperands()) {
    auto updated = result.getDefiningOp<bufferization::ToTensorOp>();
    auto buffer =
        updated ? updated.getBuffer().getDefiningOp<bufferization::ToBufferOp>()
                : nullptr;
    if (buffer && results.empty())
      outputs.push_back(buffer.getTensor());
    else
      results.push_back(lookThroughJoin(result));
  }
  llvm::append_range(outputs,
                     llvm::map_range(grid.getOutputs(), lookThroughJoin));
  if (grid != kernel.getGrid() || !llvm::equal(grid.getResults(), results) ||
      !llvm::equal(outputs,
                   kernel.getArguments().take_back(kernel.getNumResults())))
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

LogicalResult Decomposer::convert(SurveyOp survey) {
  if (!survey.isTile())
    return survey.emitOpError("must add to a buffer; run --fa3-tile first");
  const StepShape &shape = shapes.at(survey);
  auto getFilled = [&](int64_t columns, double value) {
    return tile::createFloatConstant(
        b,
        RankedTensorType::get({shape.queries.padded, columns}, b.getF32Type()),
        value);
  };
  setName(b, "mask", survey);
  Value shown = applyMask(b, regions, survey, getFilled(shape.keys.padded, 1),
                          0, getScalar(shape.keys.left))
                    .front();
  Value counts =
      tile::ReduceOp::create(b, tile::Combiner::Add, shown, getFilled(1, 0));
  auto place = llvm::map_to_vector(survey.getPlace(),
                                   [&](Value x) { return mapping.lookup(x); });
  tile::ScatterOp::create(b, counts, mapping.lookup(survey.getTallies()), place,
                          b.getAttr<tile::CombinerAttr>(tile::Combiner::Add));
  return success();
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
  else if (auto delta = dyn_cast<DeltaOp>(op))
    buildDelta(rows, delta, mapping);
  else if (auto parts = dyn_cast<SumPartsOp>(op))
    buildSumOfParts(rows, parts, mapping);
  else if (auto bound = dyn_cast<BoundOp>(op))
    buildBound(rows, bound, mapping);
  else if (auto sum = dyn_cast<SumBinsOp>(op))
    buildSumOfBins(rows, sum, mapping);
  else if (auto mark = dyn_cast<MarkBlocksOp>(op))
    buildMarks(rows, mark, mapping);
  else if (auto list = dyn_cast<ListBlocksOp>(op))
    buildLists(rows, list, mapping);
  else
    buildElementwise(rows, cast<linalg::LinalgOp>(op), mapping);
  return success();
}

LogicalResult Decomposer::convert(Operation *op) {
  b.setLoc(op->getLoc());
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<scf::ForallOp, scf::ForOp, AccumulateOp, StoreOp>(
          [&](auto typed) { return convert(typed); })
      .Case<OnlineStepOp, NormalizeOp, GradientOp, SurveyOp>([&](auto typed) {
        return failed(regions.verify(op)) ? failure() : convert(typed);
      })
      .Case([&](JoinOp join) -> LogicalResult {
        if (!llvm::all_of(join->getOperands(), [](Value x) {
              return isa<BlockArgument>(getFirstPiece(x));
            }))
          return join.emitOpError("must take the kernel's tensors");
        mapping.map(join.getResult(), mapping.lookup(join.getSource()));
        return success();
      })
      .Case([&](tensor::ConcatOp concat) -> LogicalResult {
        if (getFirstPiece(concat) == concat ||
            !llvm::all_of(concat.getInputs(), llvm::IsaPred<BlockArgument>) ||
            !llvm::all_of(concat->getUsers(),
                          llvm::IsaPred<JoinOp, tensor::ExtractSliceOp>))
          return concat.emitOpError(
              "must make the head of Q or K from the kernel's tensors");
        mapping.map(concat.getResult(), mapping.lookup(getFirstPiece(concat)));
        return success();
      })
      .Case([&](PickOp pick) -> LogicalResult {
        if (!llvm::is_contained(kernel.getArguments(), pick.getPicks()))
          return pick.emitOpError("must pick by one of the kernel's tensors");
        return success();
      })
      .Case([&](bufferization::ToBufferOp buffer) -> LogicalResult {
        Value memory = mapping.lookupOrNull(buffer.getTensor());
        if (!memory || memory.getType() != buffer.getType())
          return buffer.emitOpError("must take one of the kernel's tensors");
        mapping.map(buffer.getResult(), memory);
        return success();
      })
      .Case([](bufferization::ToTensorOp) { return success(); })
      .Case<MergeOp, AppendOp, DeltaOp, SumPartsOp, BoundOp, SumBinsOp,
            MarkBlocksOp, ListBlocksOp, linalg::TransposeOp>(
          [&](auto) { return convertRowProgram(op); })
      .Case([&](linalg::CopyOp copy) {
        return isa<scf::ForallOp>(op->getParentOp()) ? convertSum(copy)
                                                     : convertRowProgram(copy);
      })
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
  WalkResult measured = kernel.walk([&](ScoredOp step) -> WalkResult {
    if (!isa<OnlineStepOp, GradientOp, SurveyOp>(*step))
      return WalkResult::advance();
    if (auto gradient = dyn_cast<GradientOp>(*step);
        gradient && gradient.getTurns())
      return step.emitOpError("has turns; run --fa3-tile first");
    FailureOr<StepShape> shape = getShape(step);
    if (succeeded(shape))
      shapes[step] = *shape;
    return LogicalResult(shape);
  });
  if (measured.wasInterrupted())
    return failure();
  prepareOnlyStep();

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
