//===- Outline.cpp --------------------------------------------------------===//
//
// Moves each attention into a kernel of its own, so that no later pass touches
// the host's code.
//
//===----------------------------------------------------------------------===//

#include "IntegerWidths.h"
#include "LaunchChecks.h"
#include "fa3/Dialect/Attn/Analysis/DeviceRegions.h"
#include "fa3/Dialect/Attn/Analysis/FloatTolerance.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"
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
  explicit Captures(AttentionOp attention) : attention(attention) {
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

  AttentionOp attention;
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
      possible = llvm::is_contained(attention.getOperands(), dim.getSource()) &&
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
    if (!getRuntimeType(element) || (tensor && element.isIndex()))
      return captures.attention->emitOpError("uses a value of type ")
             << type
             << " from outside; a kernel takes integers, indices and floats of "
                "16 bits or more, and ranked tensors of those integers and "
                "floats";
  }
  return success();
}

/// TMA can neither start nor stop at any element of a tensor's last dimension.
static LogicalResult verifySequences(AttentionOp attention) {
  Domain domain = attention.getDomain();
  Coverage coverage = attention.getCoverage();
  bool movesKeys =
      coverage.keys.offsets || coverage.keyStarts || coverage.pages;
  std::pair<StringRef, bool> operands[] = {
      {"query", coverage.queries.offsets != nullptr},
      {"key", movesKeys},
      {"value", movesKeys || coverage.keys.lengths}};
  for (auto [operand, access] : llvm::zip(operands, domain.accesses))
    if (operand.second && access.second.getDimPosition(
                              access.second.getNumResults() - 1) < domain.head)
      return emitError(attention.getLoc(),
                       "with offsets, lengths or pages, the head must be the "
                       "last dimension of ")
             << operand.first << "; transpose it";
  return success();
}

static Value createEmptyLike(ImplicitLocOpBuilder &b, Value like, Type type) {
  return tensor::EmptyOp::create(b, tensor::getMixedSizes(b, b.getLoc(), like),
                                 type);
}

static Value convertInto(ImplicitLocOpBuilder &b, Value source, Value dest) {
  return linalg::CopyOp::create(b, source, dest).getResult(0);
}

/// Builds a kernel that takes `operands`: the op's inputs, the values that it
/// captures and is `passed`, and its outputs.
static KernelOp buildKernel(DestinationStyleOpInterface op, ValueRange operands,
                            ArrayRef<Value> passed = {},
                            ArrayRef<Operation *> recomputed = {}) {
  ImplicitLocOpBuilder b(op.getLoc(), op.getContext());
  size_t numOutputs = op.getNumDpsInits(), numInputs = op.getNumDpsInputs();
  auto kernel = KernelOp::create(
      b, op->getName().stripDialect(),
      b.getFunctionType(operands.getTypes(),
                        operands.take_back(numOutputs).getTypes()));
  for (auto [argument, operand] : llvm::zip(kernel.getArguments(), operands))
    argument.setLoc(operand.getLoc());
  ValueRange arguments = kernel.getArguments();
  auto tensors = llvm::to_vector(llvm::concat<Value>(
      arguments.take_front(numInputs), arguments.take_back(numOutputs)));

  IRMapping mapping;
  mapping.map(op->getOperands(), tensors);
  mapping.map(passed, arguments.slice(numInputs, passed.size()));
  b.setInsertionPointToStart(&kernel.front());
  for (Operation *scalar : recomputed)
    b.clone(*scalar, mapping);
  Operation *inner = b.clone(*op, mapping);
  // One value may have served as several operands.
  inner->setOperands(tensors);
  for (auto [result, type] :
       llvm::zip(inner->getResults(), kernel.getResultTypes()))
    result.setType(type);
  ReturnOp::create(b, inner->getResults());
  return kernel;
}

namespace {
/// The kernels made so far, of which no two are the same.
class KernelSet {
public:
  explicit KernelSet(ModuleOp module) : symbols(module) {}

  /// Keeps `kernel` in a `gpu.module` of its own, unless it has an equal.
  SymbolRefAttr insert(OwningOpRef<KernelOp> kernel) {
    llvm::hash_code hash{};
    kernel->walk([&](Operation *op) {
      hash = llvm::hash_combine(hash, op->getName(), op->getAttrDictionary());
    });
    SmallVector<KernelOp, 1> &similar = kernels[hash];
    auto *found = llvm::find_if(similar, [&](KernelOp other) {
      return OperationEquivalence::isEquivalentTo(
          other, *kernel, OperationEquivalence::IgnoreLocations);
    });
    if (found == similar.end()) {
      OpBuilder b(kernel->getContext());
      auto module = gpu::GPUModuleOp::create(
          b, kernel->getLoc(), ("fa3_" + kernel->getName()).str());
      symbols.insert(module);
      found = &similar.emplace_back(kernel.release());
      module.push_back(*found);
    }
    return SymbolRefAttr::get(
        SymbolTable::getSymbolName((*found)->getParentOp()),
        FlatSymbolRefAttr::get(*found));
  }

private:
  SymbolTable symbols;
  DenseMap<llvm::hash_code, SmallVector<KernelOp, 1>> kernels;
};
} // namespace

static void outline(MergeOp merge, KernelSet &kernels) {
  ImplicitLocOpBuilder b(merge.getLoc(), merge);
  merge.replaceAllUsesWith(
      LaunchOp::create(b, merge.getResultTypes(),
                       kernels.insert(buildKernel(merge, merge.getOperands())),
                       merge.getDpsInputs(), merge.getDpsInits(),
                       b.getAffineMapArrayAttr(merge.getMaps()), RecipeAttr()));
  merge.erase();
}

static LogicalResult outline(AttentionOp attention, KernelSet &kernels,
                             Type computeType) {
  bool isF32 = attention.getQuery().getType().getElementType().isF32();
  if (isF32 && !computeType)
    return attention.emitOpError(
        "has f32 inputs, but the tensor cores multiply 16-bit ones; pass "
        "compute-type=bf16 or compute-type=f16 to round them");
  if (failed(verifySequences(attention)) || failed(prepareRegions(attention)))
    return failure();
  Captures captures(attention);
  if (failed(verifyCaptures(captures)) || failed(verifyPlainReads(attention)))
    return failure();

  ImplicitLocOpBuilder b(attention.getLoc(), attention);
  SmallVector<Value> inputs = attention.getDpsInputs();
  SmallVector<Value> outputs = attention.getDpsInits();
  bool narrows = isF32 && !computeType.isF32();
  if (narrows)
    for (Value &input : MutableArrayRef(inputs).take_front(3))
      input = convertInto(b, input, createEmptyLike(b, input, computeType));
  bool widensOutput = narrows && !attention.getSplit() &&
                      attention.getOutput().getType().getElementType().isF32();
  if (widensOutput)
    outputs.front() = createEmptyLike(b, outputs.front(), computeType);
  llvm::append_range(inputs, captures.passed);

  KernelOp kernel = buildKernel(
      attention, llvm::to_vector(llvm::concat<Value>(inputs, outputs)),
      captures.passed.getArrayRef(), captures.recomputed.getArrayRef());
  chooseIntegerWidths(kernel);
  roundFunctionsCorrectly(kernel);

  auto launch = LaunchOp::create(b, ValueRange(outputs).getTypes(),
                                 kernels.insert(kernel), inputs, outputs,
                                 /*extents=*/ArrayAttr(), RecipeAttr());
  addChecks(launch, attention, captures.passed.getArrayRef());
  SmallVector<Value> results = launch.getResults();
  if (widensOutput)
    results.front() = convertInto(b, results.front(), attention.getOutput());
  attention.replaceAllUsesWith(results);
  eraseWithProducers(attention.getOperation());
  return success();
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

    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (isa<AttentionOp, MergeOp>(op) && !op->getParentOfType<KernelOp>())
        ops.push_back(op);
    });
    KernelSet kernels(getOperation());
    for (Operation *op : ops) {
      if (SymbolTable::getNearestSymbolTable(op) != getOperation()) {
        op->emitOpError(
            "is in a nested module; run the pipeline on that module");
        signalPassFailure();
      } else if (auto merge = dyn_cast<MergeOp>(op)) {
        outline(merge, kernels);
      } else if (failed(outline(cast<AttentionOp>(op), kernels, type))) {
        signalPassFailure();
      }
    }
  }
};
} // namespace
