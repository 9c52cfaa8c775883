//===- Outline.cpp --------------------------------------------------------===//
//
// Moves each `attn` op into a kernel of its own, so that no later pass touches
// the host's code. A backward pass becomes a program of several kernels.
//
// An attention's launch takes its inputs, then what its regions use from
// outside, and then its outputs. The C API documents that order. A scalar that
// follows from the operands' sizes is computed again in the kernel, where the
// mask's analysis can see it.
//
//===----------------------------------------------------------------------===//

#include "HeadPieces.h"
#include "IntegerWidths.h"
#include "KernelSet.h"
#include "LaunchChecks.h"
#include "Rewrites.h"
#include "fa3/Dialect/Attn/Analysis/DeviceRegions.h"
#include "fa3/Dialect/Attn/Analysis/FloatTolerance.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/Hopper.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_OUTLINEPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

namespace {
/// Divides the values that an attention's regions use into those that the
/// kernel can work out from its tensors' sizes and those that it must be given.
struct Captures {
  explicit Captures(ScoredOp attention) : attention(attention) {
    visitUsedValuesDefinedAbove(attention->getRegions(), [&](OpOperand *use) {
      if (!recompute(use->get()))
        passed.insert(use->get());
    });
    // So a function of one attention is launched with its own arguments.
    SmallVector<Value> values = passed.takeVector();
    auto function = attention->getParentOfType<FunctionOpInterface>();
    for (Value argument : function ? function.getArguments() : ValueRange())
      if (llvm::is_contained(values, argument))
        passed.insert(argument);
    passed.insert_range(values);
  }

  /// Returns the position of `value` among those that are `passed`.
  size_t find(Value value) const {
    assert(passed.contains(value) && "no region uses the value");
    return llvm::find(passed, value) - passed.begin();
  }

  ScoredOp attention;
  SetVector<Value> passed;
  /// In an order in which they can be cloned.
  SetVector<Operation *> recomputed;

private:
  /// A scalar that takes a longer chain of ops is passed instead.
  static constexpr unsigned kMaxDepth = 64;

  bool recompute(Value value, unsigned depth = 0) {
    Operation *op = value.getDefiningOp();
    if (!op || depth == kMaxDepth)
      return false;
    if (recomputed.contains(op))
      return true;
    bool possible = false;
    if (auto dim = dyn_cast<tensor::DimOp>(op))
      possible =
          llvm::is_contained(attention->getOperands(), dim.getSource()) &&
          dim.getConstantIndex() && recompute(dim.getIndex());
    else if (explainUnsupported(op).empty())
      possible = llvm::all_of(op->getOperands(), [&](Value operand) {
        return recompute(operand, depth + 1);
      });
    if (possible)
      recomputed.insert(op);
    return possible;
  }
};
} // namespace

static LogicalResult verifyCaptures(const Captures &captures) {
  for (Type type : ValueRange(captures.passed.getArrayRef()).getTypes()) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    Type element =
        tensor && !tensor.getEncoding() ? tensor.getElementType() : type;
    if (!getRuntimeType(element) || element.isFloat(8) ||
        (tensor && element.isIndex()))
      return captures.attention->emitOpError("uses a value of type ")
             << type
             << " from outside; a kernel takes integers, indices and floats of "
                "16 bits or more, and ranked tensors of those integers and "
                "floats";
  }
  return success();
}

static LogicalResult verifyHeads(ScoredOp op) {
  Domain domain = op.getDomain();
  int64_t head = domain.getStaticSize(domain.head),
          valueHead = domain.getStaticSize(domain.valueHead);
  if (head == 0 || valueHead == 0)
    return emitError(op.getLoc(), "a head size is 0, but must be at least 1");
  if (std::string obstacle =
          explainHeadSizes(head, valueHead, isa<BackwardOp>(*op));
      !obstacle.empty())
    return emitError(op.getLoc(), obstacle);
  // Along any other dimension, a tile is a single TMA box.
  for (auto [operand, map] : ArrayRef(domain.accesses).take_front(3))
    if (map.getDimPosition(map.getNumResults() - 1) < domain.head &&
        (map.isFunctionOfDim(domain.head) ? head : valueHead) >
            hopper::kMaxTmaBox)
      return emitError(op.getLoc(), "a head of more than ")
             << hopper::kMaxTmaBox
             << " elements must be its tensor's last dimension; transpose it";
  return success();
}

/// TMA can neither start nor stop at any element of a tensor's last dimension.
static LogicalResult verifySequences(ScoredOp attention) {
  Domain domain = attention.getDomain();
  Coverage coverage = attention.getCoverage();
  bool movesKeys = coverage.keys.offsets || coverage.keyStarts ||
                   coverage.pages || coverage.picks;
  bool endsQueries = coverage.hasOwnLengths(domain, domain.query),
       endsKeys = coverage.hasOwnLengths(domain, domain.key);
  // Only a tile that an MMA sums along the sequence must stop at its end.
  bool isBackward = isa<BackwardOp>(*attention);
  std::pair<StringRef, bool> operands[] = {
      {"query",
       isBackward ? endsQueries : coverage.queries.offsets || coverage.picks},
      {"key", isBackward ? endsKeys : movesKeys},
      {"value", endsKeys || coverage.picks},
      {"output", isBackward ? endsQueries : coverage.picks != nullptr}};
  for (auto [operand, access] : llvm::zip(operands, domain.accesses))
    if (operand.second && access.second.getDimPosition(
                              access.second.getNumResults() - 1) < domain.head)
      return emitError(attention.getLoc(), "with ")
             << (coverage.picks ? "picks" : "offsets, lengths or pages")
             << ", the head must be the last dimension of " << operand.first
             << "; transpose it";
  return success();
}

static Value createEmptyLike(ImplicitLocOpBuilder &b, Value like, Type type) {
  return tensor::EmptyOp::create(b, tensor::getMixedSizes(b, b.getLoc(), like),
                                 type);
}

static Value convertInto(ImplicitLocOpBuilder &b, Value source, Value dest) {
  return linalg::CopyOp::create(b, source, dest).getResult(0);
}

static void outline(MergeOp merge, KernelSet &kernels) {
  ArrayAttr extents = Builder(merge).getAffineMapArrayAttr(merge.getMaps());
  kernels.outline(merge).setExtentsAttr(extents);
}

/// Launches a kernel that has all of `append`, and gives those of its results
/// that are tied to `outputs`. All other operands are its inputs.
static LaunchOp launchPart(AppendOp append, ArrayRef<OpOperand *> outputs,
                           StringRef name, KernelSet &kernels) {
  auto order =
      llvm::filter_to_vector(llvm::make_pointer_range(append->getOpOperands()),
                             [&](OpOperand *operand) {
                               return !llvm::is_contained(outputs, operand);
                             });
  order.append(outputs.begin(), outputs.end());
  auto values =
      llvm::map_to_vector(order, [](OpOperand *x) { return x->get(); });
  ValueRange operands = values, inits = operands.take_back(outputs.size());

  ImplicitLocOpBuilder b(append.getLoc(), append.getContext());
  auto kernel = KernelOp::create(
      b, name, b.getFunctionType(operands.getTypes(), inits.getTypes()));
  b.setInsertionPointToStart(&kernel.front());
  Operation *inner = b.clone(*append);
  for (auto [operand, argument] : llvm::zip(order, kernel.getArguments()))
    inner->setOperand(operand->getOperandNumber(), argument);
  ReturnOp::create(
      b, llvm::map_to_vector(outputs, [&](OpOperand *output) -> Value {
        return inner->getResult(
            append.getTiedOpResult(output).getResultNumber());
      }));

  b.setInsertionPoint(append);
  auto launch = LaunchOp::create(b, inits.getTypes(), kernels.insert(kernel),
                                 operands.drop_back(inits.size()), inits,
                                 /*extents=*/ArrayAttr(), RecipeAttr());
  auto described = append.getExtents();
  SmallVector<AffineMap> extents;
  SmallVector<StringRef> roles;
  for (OpOperand *operand : order)
    std::tie(extents.emplace_back(), roles.emplace_back()) =
        described[operand->getOperandNumber()];
  launch.setExtentsAttr(b.getAffineMapArrayAttr(extents));
  nameOperands(launch, roles);
  return launch;
}

/// Whether a token is written depends on all tokens of its sequence. So one
/// kernel finds the new lengths, and a second one writes.
static void outline(AppendOp append, KernelSet &kernels) {
  OpOperand &lengths = append.getNewLengthsMutable();
  if (!append.getHasNewLengths())
    lengths.set(launchPart(append, &lengths, "lengths", kernels).getResult(0));
  append.setHasNewLengths(true);
  auto outputs = llvm::filter_to_vector(
      llvm::make_pointer_range(append.getDpsInitsMutable()),
      [&](OpOperand *output) { return output != &lengths; });
  LaunchOp launch = launchPart(append, outputs, "append", kernels);
  launch->setAttr(KernelDialect::getUpdatesAttrName(),
                  Builder(launch).getI32IntegerAttr(AppendOp::kNewLengths));
  SmallVector<Value> results = launch.getResults();
  results.insert(results.begin() + AppendOp::kNewLengths, lengths.get());
  append.replaceAllUsesWith(results);
  append.erase();
}

/// Builds the kernel for `op`, which takes `operands`.
static KernelOp buildScoredKernel(ScoredOp op, ValueRange operands,
                                  const Captures &captures) {
  KernelOp kernel = buildKernel(op, operands, captures.passed.getArrayRef(),
                                captures.recomputed.getArrayRef());
  chooseIntegerWidths(kernel);
  roundFunctionsCorrectly(kernel);
  return kernel;
}

static StringRef describe(GradientOp op) {
  if (op.getLoads())
    return "dq_from_ds";
  if (op.getCollects())
    return "dq_from_sums";
  if (op.getStores())
    return "ds_dk_dv";
  if (op.getScoreSum())
    return "ds";
  if (op.getNorms())
    return op.getBins() ? "bins" : "norms";
  if (!op.getKeySum())
    return "dv";
  if (op.getQuerySum())
    return op.getValueSum() ? "dq_dk_dv" : "dq_dk";
  if (op.getValueSum())
    return op.isTransposed() ? "dk_dv" : "dq_dv";
  return op.isTransposed() ? "dk" : "dq";
}

/// A kernel in an else branch is compiled only for a call that takes it.
static bool isFallback(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
  return branch && op->getBlock() == branch.elseBlock();
}

/// Takes a gradient or a survey. It needs no checks of its own, as the launch
/// of its program has them.
static LogicalResult outlineInProgram(ScoredOp op, KernelSet &kernels) {
  if (failed(prepareRegions(op)))
    return failure();
  Captures captures(op);
  if (failed(verifyCaptures(captures)))
    return failure();
  SmallVector<Value> inputs = op.getDpsInputs();
  llvm::append_range(inputs, captures.passed);
  ValueRange outputs = op.getDpsInits();
  KernelOp kernel = buildScoredKernel(
      op, llvm::to_vector(llvm::concat<Value>(inputs, outputs)), captures);
  auto gradient = dyn_cast<GradientOp>(*op);
  if (gradient)
    kernel.setName(("backward_" + describe(gradient)).str());
  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto launch = LaunchOp::create(
      b, outputs.getTypes(), kernels.insert(kernel, isFallback(op)), inputs,
      outputs, /*extents=*/ArrayAttr(), RecipeAttr());
  if (size_t shared =
          outputs.size() - (gradient ? gradient.getOwnSums().size() : 0))
    launch->setAttr(KernelDialect::getUpdatesAttrName(),
                    b.getI32IntegerAttr(shared));
  op->replaceAllUsesWith(launch);
  eraseWithProducers(op.getOperation());
  return success();
}

/// Builds the program for `backward`, which takes `operands`, and its kernels.
static FailureOr<SymbolRefAttr>
buildProgram(BackwardOp backward, ValueRange operands, const Captures &captures,
             KernelSet &kernels, BackwardOptions options) {
  OwningOpRef<ProgramOp> program =
      buildKernel<ProgramOp>(backward, operands, captures.passed.getArrayRef(),
                             captures.recomputed.getArrayRef());
  program->setName("fa3_backward_call");
  BackwardOp inner = *program->getOps<BackwardOp>().begin();
  // A parameter is two arguments now, of which the regions read the input.
  for (auto [own, given] :
       llvm::zip(inner.getParametersMutable(), backward.getParameters()))
    own.set(program->getArgument(backward.getNumDpsInputs() +
                                 captures.find(given)));
  if (failed(expandBackward(inner, options)))
    return failure();
  SmallVector<DestinationStyleOpInterface> ops;
  program->walk([&](DestinationStyleOpInterface op) { ops.push_back(op); });
  for (DestinationStyleOpInterface op : ops) {
    if (isa<linalg::TransposeOp, tensor::InsertSliceOp>(*op))
      continue;
    if (auto scored = dyn_cast<ScoredOp>(*op)) {
      if (failed(outlineInProgram(scored, kernels)))
        return failure();
      continue;
    }
    auto delta = dyn_cast<DeltaOp>(*op);
    bool updates = (delta && delta.getCoarse()) || isa<BoundOp>(*op);
    LaunchOp launch = kernels.outline(op, isFallback(op));
    if (updates)
      launch->setAttr(KernelDialect::getUpdatesAttrName(),
                      Builder(launch).getI32IntegerAttr(1));
  }
  return SymbolRefAttr(
      FlatSymbolRefAttr::get(kernels.symbols.insert(program.release())));
}

/// Takes an `attn.attention` or an `attn.backward`.
static LogicalResult outline(ScoredOp op, KernelSet &kernels, Type computeType,
                             BackwardOptions options) {
  bool isF32 = getElementTypeOrSelf(op->getOperand(0)).isF32();
  if (isF32 && !computeType)
    return op.emitOpError(
        "has f32 inputs, but the tensor cores multiply 16-bit ones; pass "
        "compute-type=bf16 or compute-type=f16 to round them");
  if (failed(verifyHeads(op)) || failed(verifySequences(op)) ||
      failed(prepareRegions(op)))
    return failure();
  auto backward = dyn_cast<BackwardOp>(*op);
  if (backward && failed(verifyParameters(backward)))
    return failure();
  Captures captures(op);
  if (failed(verifyCaptures(captures)) || failed(verifyPlainReads(op)))
    return failure();

  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<Value> inputs = op.getDpsInputs(), outputs = op.getDpsInits();
  bool narrows = isF32 && !computeType.isF32();
  SmallVector<unsigned> factors = {0, 1, 2};
  if (backward)
    factors.push_back(backward.getOutputGradientMutable().getOperandNumber());
  if (narrows)
    for (unsigned i : factors)
      inputs[i] =
          convertInto(b, inputs[i], createEmptyLike(b, inputs[i], computeType));
  bool widensOutput = narrows && !backward && !op.getCoverage().isSplit &&
                      getElementTypeOrSelf(outputs.front()).isF32();
  if (widensOutput)
    outputs.front() = createEmptyLike(b, outputs.front(), computeType);
  llvm::append_range(inputs, captures.passed);

  auto operands = llvm::to_vector(llvm::concat<Value>(inputs, outputs));
  KernelOp kernel =
      backward ? nullptr : buildScoredKernel(op, operands, captures);
  std::optional<HeadPieces> pieces = isF32 ? std::nullopt : cutHead(op);
  if (pieces) {
    takePieces(kernel, *pieces);
    std::tie(inputs[0], inputs[1]) = std::pair(pieces->query, pieces->key);
    inputs.push_back(pieces->valueQuery);
  }
  FailureOr<SymbolRefAttr> callee =
      backward ? buildProgram(backward, operands, captures, kernels, options)
               : kernels.insert(kernel);
  if (failed(callee))
    return failure();
  auto launch = LaunchOp::create(b, ValueRange(outputs).getTypes(), *callee,
                                 inputs, outputs,
                                 /*extents=*/ArrayAttr(), RecipeAttr());
  addChecks(launch, op, captures.passed.getArrayRef(), pieces.has_value());
  SmallVector<Value> results = launch.getResults();
  if (widensOutput)
    results.front() = convertInto(b, results.front(), op.getDpsInits().front());
  op->replaceAllUsesWith(results);
  eraseWithProducers(op.getOperation());
  return success();
}

/// Says so, in the manner `ifNone`, if nothing under `root` is or has a kernel.
static LogicalResult reportNoKernel(ModuleOp root, StringRef ifNone) {
  if (!llvm::is_contained({"nothing", "warning", "error"}, ifNone))
    return emitError(root.getLoc(),
                     "if-none must be nothing, warning or error, not '")
           << ifNone << "'";
  WalkResult search = root.walk<WalkOrder::PreOrder>([](Operation *op) {
    return isa<KernelOp, LaunchOp>(op) ? WalkResult::interrupt()
                                       : WalkResult::advance();
  });
  if (ifNone == "nothing" || search.wasInterrupted())
    return success();
  (ifNone == "error" ? emitError(root.getLoc()) : emitWarning(root.getLoc()))
      << "fa3 has found no attention to compile in this module";
  return failure(ifNone == "error");
}

namespace {
struct Outline : fa3::impl::OutlinePassBase<Outline> {
  using Base::Base;

  void runOnOperation() override {
    Builder b(&getContext());
    auto type = llvm::StringSwitch<Type>(computeType)
                    .Case("bf16", b.getBF16Type())
                    .Case("f16", b.getF16Type())
                    .Case("f32", b.getF32Type())
                    .Default(Type());
    if (!type && !computeType.empty()) {
      emitError(getOperation().getLoc(),
                "compute-type must be bf16, f16 or f32, not '")
          << computeType << "'";
      return signalPassFailure();
    }
    FailureOr<QueryGradient> method =
        parseQueryGradient(queryGradient, getOperation().getLoc());
    FailureOr<Surveying> surveying =
        parseSurveying(surveyMasks, getOperation().getLoc());
    if (failed(method) || failed(surveying))
      return signalPassFailure();

    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (isa<AttentionOp, BackwardOp, MergeOp, AppendOp>(op) &&
          !op->getParentOfType<KernelOp>())
        ops.push_back(op);
    });
    if (ops.empty() && failed(reportNoKernel(getOperation(), ifNone)))
      return signalPassFailure();
    KernelSet kernels(getOperation());
    for (Operation *op : ops) {
      if (SymbolTable::getNearestSymbolTable(op) != getOperation()) {
        op->emitOpError("is in a nested module; run this pass on that module");
        signalPassFailure();
      } else if (auto merge = dyn_cast<MergeOp>(op)) {
        outline(merge, kernels);
      } else if (auto append = dyn_cast<AppendOp>(op)) {
        outline(append, kernels);
      } else if (failed(outline(cast<ScoredOp>(op), kernels, type,
                                {*method, foldStatistics, *surveying,
                                 storedBytes, divideSums}))) {
        signalPassFailure();
      }
    }
  }
};
} // namespace
