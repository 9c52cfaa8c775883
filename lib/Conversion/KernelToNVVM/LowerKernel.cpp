//===- LowerKernel.cpp ----------------------------------------------------===//
//
// Turns a kernel into an LLVM function, and records what the runtime must pass
// to it. `#fa3.recipe` documents the parameters.
//
//===----------------------------------------------------------------------===//

#include "GlobalMemory.h"
#include "KernelGlobals.h"
#include "LineCopies.h"
#include "Stamps.h"
#include "fa3/Conversion/Passes.h"
#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Runtime/Recipe.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_LOWERKERNELPASS
#include "fa3/Conversion/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;

static constexpr int64_t kTensorMapBytes = 128, kTensorMapAlignment = 64;

/// Returns the number of sizes in the kernel's arguments before `end`.
static unsigned countSizes(KernelOp kernel, unsigned end) {
  unsigned count = 0;
  for (Type type : kernel.getArgumentTypes().take_front(end))
    if (auto memory = dyn_cast<MemRefType>(type))
      count += memory.getRank();
  return count;
}

/// Adds the terms one by one. A sum prints without parentheses, so only this
/// grouping parses back to the same expression.
static AffineExpr addTerms(AffineExpr sum, AffineExpr terms) {
  if (terms.getKind() != AffineExprKind::Add)
    return sum + terms;
  auto both = cast<AffineBinaryOpExpr>(terms);
  return addTerms(addTerms(sum, both.getLHS()), both.getRHS());
}

/// Returns `count` as a formula over the recipe's symbols, or null.
static AffineExpr getFormula(KernelOp kernel, OpFoldResult count) {
  MLIRContext *context = kernel.getContext();
  if (std::optional<int64_t> constant = getConstantIntValue(count))
    return getAffineConstantExpr(*constant, context);
  Operation *op = cast<Value>(count).getDefiningOp();
  if (isa_and_present<tile::ResidentBlocksOp>(op))
    return getAffineSymbolExpr(countSizes(kernel, kernel.getNumArguments()),
                               context);
  if (auto dim = dyn_cast_if_present<memref::DimOp>(op)) {
    unsigned argument = cast<BlockArgument>(dim.getSource()).getArgNumber();
    return getAffineSymbolExpr(
        countSizes(kernel, argument) + *dim.getConstantIndex(), context);
  }
  if (!op || op->getNumOperands() != 2)
    return {};
  AffineExpr lhs = getFormula(kernel, op->getOperand(0));
  AffineExpr rhs = getFormula(kernel, op->getOperand(1));
  if (!lhs || !rhs)
    return {};
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return addTerms(lhs, isa<arith::AddIOp>(op) ? rhs : -rhs);
  if (isa<arith::MulIOp>(op))
    return lhs * rhs;
  if (isa<arith::DivUIOp, arith::DivSIOp>(op))
    return lhs.floorDiv(rhs);
  if (isa<arith::CeilDivUIOp, arith::CeilDivSIOp>(op))
    return addTerms(lhs, rhs - 1).floorDiv(rhs);
  return {};
}

static FailureOr<AffineMap> getGridFormula(KernelOp kernel) {
  scf::ForallOp grid = kernel.getGrid();
  SmallVector<AffineExpr> bounds = {
      getAffineConstantExpr(kernel.getClusterSize(), kernel.getContext())};
  for (OpFoldResult count :
       grid ? grid.getMixedUpperBound() : SmallVector<OpFoldResult>()) {
    SmallVector<OpFoldResult> choices = {count};
    if (auto value = dyn_cast<Value>(count))
      if (auto min = value.getDefiningOp<arith::MinSIOp>())
        choices = {min.getLhs(), min.getRhs()};
    SmallVector<AffineExpr> products;
    for (OpFoldResult choice : choices) {
      AffineExpr formula = getFormula(kernel, choice);
      if (!formula)
        return grid.emitOpError("must have bounds that are sums, products and "
                                "quotients of the arguments' sizes");
      for (AffineExpr bound : bounds)
        products.push_back(bound * formula);
    }
    bounds = products;
  }
  return AffineMap::get(0, countSizes(kernel, kernel.getNumArguments()) + 1,
                        bounds, kernel.getContext());
}

static LogicalResult verifyLowerable(KernelOp kernel) {
  if (!kernel.getThreads())
    return kernel.emitOpError("is not a thread's; run --fa3-to-threads first");
  for (BlockArgument argument : kernel.getArguments()) {
    auto memory = dyn_cast<MemRefType>(argument.getType());
    if (!memory && !argument.getType().isIntOrIndexOrFloat())
      return kernel.emitOpError("cannot take a ") << argument.getType();
    if (!memory)
      continue;
    if (!memory.getElementType().isIntOrFloat())
      return kernel.emitOpError("cannot take a ") << memory;
    if (memory.getRank() == 0 ||
        llvm::any_of(memory.getShape(),
                     [](int64_t size) { return size > runtime::kMaxIndex; }))
      return kernel.emitOpError("takes a ")
             << memory << ", but needs a rank of 1 or more and sizes up to "
             << runtime::kMaxIndex;
  }
  WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
    if (auto copy = dyn_cast<async::CopyLinesOp>(op);
        copy && !llvm::is_contained(kernel.getArguments(), copy.getSource()))
      return op->emitOpError("must read an argument of its kernel");
    if (isa<async::StampOp>(op) && !kernel.getTrace())
      return op->emitOpError("needs a kernel with a trace");
    for (Value operand : op->getOperands()) {
      bool isArgument = llvm::is_contained(kernel.getArguments(), operand);
      auto memory = dyn_cast<MemRefType>(operand.getType());
      if (!memory ||
          (!isArgument && !isa<async::TensorMapOp, memref::DimOp>(op)))
        continue;
      auto dim = dyn_cast<memref::DimOp>(op);
      if (!isArgument ||
          (dim ? static_cast<uint64_t>(dim.getConstantIndex().value_or(-1)) >=
                     memory.getShape().size()
               : !isa<async::AwaitCountOp, async::CopyLinesOp,
                      async::RaiseCountOp, async::TensorMapOp, tile::GatherOp,
                      memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
                      vector::TransferWriteOp>(op)))
        return op->emitOpError("cannot use this memref in a kernel");
    }
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

namespace {
class KernelLowering {
public:
  explicit KernelLowering(KernelOp kernel)
      : kernel(kernel), b(kernel), body(kernel.front()),
        arguments(body.getArguments()) {
    b.setInsertionPointToStart(&body);
  }

  void run(AffineMap grid);

private:
  Value addParameter(Type type) {
    return body.addArgument(type, kernel.getLoc());
  }

  Value addIndexParameter() {
    return arith::IndexCastOp::create(b, b.getIndexType(),
                                      addParameter(b.getI32Type()));
  }

  Value addPointerParameter();

  ArrayAttr lowerTensorMaps();
  GlobalMemory addParameters(MemRefType type);
  void lowerAccesses(Value argument, const GlobalMemory &memory);
  /// Returns the bytes of workspace that the counter takes.
  int64_t lowerItemCounter(Value workspace);
  void awaitEarlierKernels();
  void inlineGrid();

  /// Queues `op` for erasure, since the builder may still point at it.
  void replace(Operation *op, ValueRange values) {
    op->replaceAllUsesWith(values);
    replaced.push_back(op);
  }

  KernelOp kernel;
  IndexBuilder b;
  Block &body;
  SmallVector<BlockArgument> arguments;
  SmallVector<Operation *> replaced;
};
} // namespace

ArrayAttr KernelLowering::lowerTensorMaps() {
  SmallVector<Attribute> maps;
  kernel.walk([&](async::TensorMapOp map) {
    maps.push_back(b.getAttr<TensorMapAttr>(
        cast<BlockArgument>(map.getSource()).getArgNumber(),
        map.getType().getTensor().getShape()));
    // The cast cancels against the one that converting nvgpu introduces.
    Value pointer = addParameter(b.getType<LLVM::LLVMPointerType>());
    replace(map, UnrealizedConversionCastOp::create(b, map.getType(), pointer)
                     .getResults());
  });
  return b.getArrayAttr(maps);
}

Value KernelLowering::addPointerParameter() {
  return addParameter(b.getType<LLVM::LLVMPointerType>(
      static_cast<unsigned>(NVVM::NVVMMemorySpace::Global)));
}

GlobalMemory KernelLowering::addParameters(MemRefType type) {
  // LLVM has no 8-bit floats.
  Type element = type.getElementType();
  GlobalMemory memory{element.isFloat(8) ? b.getI8Type()
                                         : tile::getStoredType(element),
                      addPointerParameter()};
  for (int64_t dim = 0; dim < type.getRank(); ++dim)
    memory.sizes.push_back(addIndexParameter());
  for (int64_t dim = 0; dim < type.getRank(); ++dim)
    memory.strides.push_back(addParameter(b.getI64Type()));
  return memory;
}

void KernelLowering::lowerAccesses(Value argument, const GlobalMemory &memory) {
  for (Operation *user : argument.getUsers()) {
    if (auto dim = dyn_cast<memref::DimOp>(user)) {
      replace(dim, memory.sizes[*dim.getConstantIndex()]);
    } else if (auto gather = dyn_cast<tile::GatherOp>(user)) {
      replace(gather, memory.read(gather, getZero(kernel)));
    } else if (auto load = dyn_cast<memref::LoadOp>(user)) {
      IndexBuilder at(load);
      Value address = memory.getAddress(at, load.getIndices());
      replace(load, LLVM::LoadOp::create(at, load.getType(), address).getRes());
    } else if (auto store = dyn_cast<memref::StoreOp>(user)) {
      IndexBuilder at(store);
      Value value = store.getValue();
      if (value.getType().isFloat(8))
        value = arith::BitcastOp::create(at, memory.stored, value);
      LLVM::StoreOp::create(at, value,
                            memory.getAddress(at, store.getIndices()));
      replace(store, {});
    } else if (auto write = dyn_cast<vector::TransferWriteOp>(user)) {
      memory.write(write);
      replace(write, {});
    } else if (auto atomic = dyn_cast<memref::AtomicRMWOp>(user)) {
      replace(atomic, memory.combine(atomic));
    } else if (auto await = dyn_cast<async::AwaitCountOp>(user)) {
      memory.await(await);
      replace(await, {});
    } else if (auto raise = dyn_cast<async::RaiseCountOp>(user)) {
      memory.raise(raise);
      replace(raise, {});
    }
  }
}

int64_t KernelLowering::lowerItemCounter(Value workspace) {
  int64_t bytes = 0;
  kernel.walk([&](tile::NextItemOp next) {
    IndexBuilder at(next);
    Value item =
        LLVM::AtomicRMWOp::create(at, LLVM::AtomicBinOp::add, workspace,
                                  at.i32(1), LLVM::AtomicOrdering::monotonic);
    replace(
        next,
        arith::IndexCastOp::create(at, at.getIndexType(), item).getResult());
    // The runtime always clears a workspace that is more than the counter.
    bytes =
        std::max(bytes, runtime::kCounterBytes * (next.getAnyGrid() ? 2 : 1));
  });
  return bytes;
}

/// The runtime lets a kernel start while the one before it ends. So it waits
/// for that one before it first touches global memory.
void KernelLowering::awaitEarlierKernels() {
  Operation *first = kernel.getBlockBody()->getTerminator();
  kernel.walk([&](Operation *op) {
    if (!isa<tile::GatherOp, tile::NextItemOp, async::AwaitCountOp,
             async::CopyLinesOp, async::RaiseCountOp, async::StampOp,
             async::TmaAddOp, memref::AtomicRMWOp, memref::LoadOp,
             memref::StoreOp, nvgpu::TmaAsyncLoadOp, nvgpu::TmaAsyncStoreOp,
             vector::TransferWriteOp>(op))
      return WalkResult::advance();
    Operation *inBlock = kernel.getBlockBody()->findAncestorOpInBlock(*op);
    first = inBlock ? inBlock : body.findAncestorOpInBlock(*op);
    return WalkResult::interrupt();
  });
  IndexBuilder at(first);
  NVVM::GriddepcontrolOp::create(at, NVVM::GridDepActionKind::wait);
}

void KernelLowering::inlineGrid() {
  scf::ForallOp grid = kernel.getGrid();
  if (!grid)
    return;
  // One dimension, since the hardware's other two stop at 65535.
  IndexBuilder at(grid);
  Value block = arith::IndexCastOp::create(
      at, at.getIndexType(), NVVM::BlockIdXOp::create(at, at.getI32Type()));
  SmallVector<Value> position = at.delinearize(
      at.div(block, kernel.getClusterSize()), grid.getUpperBound(at));
  IRRewriter rewriter(at);
  rewriter.eraseOp(grid.getTerminator());
  rewriter.inlineBlockBefore(grid.getBody(), grid, position);
  rewriter.eraseOp(grid);
}

void KernelLowering::run(AffineMap grid) {
  awaitEarlierKernels();
  lowerNanCopies(kernel);
  ArrayAttr maps = lowerTensorMaps();
  llvm::MapVector<Value, GlobalMemory> memories;
  for (BlockArgument argument : arguments) {
    if (auto type = dyn_cast<MemRefType>(argument.getType()))
      memories[argument] = addParameters(type);
    else
      argument.replaceAllUsesWith(argument.getType().isIndex()
                                      ? addIndexParameter()
                                      : addParameter(argument.getType()));
  }
  kernel.walk([&](async::CopyLinesOp copy) {
    lowerLineCopy(copy, memories[copy.getSource()], getNans(kernel));
  });
  for (const auto &[argument, memory] : memories)
    lowerAccesses(argument, memory);
  Value resident = addIndexParameter();
  kernel.walk([&](tile::ResidentBlocksOp op) { replace(op, resident); });
  Value workspace = addPointerParameter();
  size_t workspaceBytes = lowerItemCounter(workspace);
  TraceAttr trace = kernel.getTraceAttr();
  if (trace) {
    lowerStamps(kernel, workspace);
    workspaceBytes = trace.getWorkspaceBytes();
  }
  for (Operation *op : replaced)
    op->erase();
  body.eraseArguments(0, arguments.size());
  inlineGrid();
  body.getTerminator()->erase();
  b.setInsertionPointToEnd(&body);
  LLVM::ReturnOp::create(b, ValueRange());

  int64_t sharedBytes = 0;
  kernel.walk([&](async::SharedMemoryOp op) {
    sharedBytes = op.getType().getDimSize(0);
  });
  b.setInsertionPoint(kernel);
  auto function = LLVM::LLVMFuncOp::create(
      b, kernel.getName(),
      LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                  llvm::to_vector(body.getArgumentTypes())));
  function.getBody().takeBody(kernel.getBody());
  for (unsigned i : llvm::seq(maps.size())) {
    auto bytes = LLVM::LLVMArrayType::get(b.getI8Type(), kTensorMapBytes);
    function.setArgAttr(i, LLVM::LLVMDialect::getByValAttrName(),
                        TypeAttr::get(bytes));
    function.setArgAttr(i, LLVM::LLVMDialect::getAlignAttrName(),
                        b.getI64IntegerAttr(kTensorMapAlignment));
    function.setArgAttr(i, NVVM::NVVMDialect::getGridConstantAttrName(),
                        b.getUnitAttr());
  }
  int32_t threads = static_cast<int32_t>(*kernel.getThreads());
  function->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(),
                    b.getUnitAttr());
  // These two fix the registers at entry, which setmaxnreg then redistributes.
  function->setAttr(NVVM::NVVMDialect::getMaxntidAttrName(),
                    b.getDenseI32ArrayAttr({threads, 1, 1}));
  function->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                    b.getI32IntegerAttr(1));
  // The driver takes the size of a cluster from the code, so a launch is as
  // any.
  if (kernel.getClustered())
    function->setAttr(NVVM::NVVMDialect::getClusterDimAttrName(),
                      b.getDenseI32ArrayAttr({hopper::kClusterSize, 1, 1}));
  function->setAttr(KernelDialect::getRecipeAttrName(),
                    b.getAttr<RecipeAttr>(
                        runtime::kRecipeVersion, threads, sharedBytes,
                        workspaceBytes, AffineMapAttr::get(grid), maps, trace));
  kernel.erase();
}

namespace {
struct LowerKernel : fa3::impl::LowerKernelPassBase<LowerKernel> {
  /// The pass replaces kernels, so it cannot run on one.
  bool canScheduleOn(RegisteredOperationName name) const override {
    return name.hasTrait<OpTrait::SymbolTable>();
  }

  void runOnOperation() override {
    if (failed(forEachKernel(getOperation(), [](KernelOp kernel) {
          if (failed(verifyLowerable(kernel)))
            return failure();
          FailureOr<AffineMap> grid = getGridFormula(kernel);
          if (succeeded(grid))
            KernelLowering(kernel).run(*grid);
          return LogicalResult(grid);
        })))
      signalPassFailure();
  }
};
} // namespace
