//===- HostCalls.cpp ------------------------------------------------------===//
//
// Each of fa3's ops becomes a call that hands row-major copies of its inputs to
// the runner. What is left is upstream's, and goes through upstream's lowering.
//
//===----------------------------------------------------------------------===//

#include "HostCalls.h"

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Interpreter/Interpreter.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::host;

SmallVector<Operation *> host::getCalledOps(ModuleOp module) {
  SmallVector<Operation *> ops;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!isa<DestinationStyleOpInterface>(op) ||
          !isa<KernelDialect, attn::AttnDialect>(op->getDialect()))
        return WalkResult::advance();
      ops.push_back(op);
      return WalkResult::skip();
    });
  return ops;
}

Value host::callRunner(ImplicitLocOpBuilder &b, StringRef name,
                       ValueRange arguments) {
  Type word = b.getI64Type();
  auto words = llvm::map_to_vector(arguments, [&](Value value) -> Value {
    if (value.getType().isIndex())
      return arith::IndexCastOp::create(b, word, value);
    return value.getType() == word ? value
                                   : arith::ExtUIOp::create(b, word, value);
  });
  auto module = b.getBlock()->getParentOp()->getParentOfType<ModuleOp>();
  if (!module.lookupSymbol(name))
    module.push_back(func::FuncOp::create(
        b.getLoc(), name, b.getFunctionType(ValueRange(words).getTypes(), word),
        b.getNamedAttr(SymbolTable::getVisibilityAttrName(),
                       b.getStringAttr("private"))));
  return func::CallOp::create(b, name, word, words).getResult(0);
}

static Value createIndex(ImplicitLocOpBuilder &b, int64_t value) {
  return arith::ConstantIndexOp::create(b, value);
}

/// Returns the row-major memref for a tensor or a scalar.
static MemRefType getBufferType(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return MemRefType::get(shaped ? shaped.getShape() : ArrayRef<int64_t>(),
                         getElementTypeOrSelf(type));
}

static void passBuffer(ImplicitLocOpBuilder &b, Value buffer) {
  for (int64_t dim : llvm::seq(cast<MemRefType>(buffer.getType()).getRank()))
    callRunner(b, kPassSize, memref::DimOp::create(b, buffer, dim).getResult());
  callRunner(
      b, kPassAddress,
      memref::ExtractAlignedPointerAsIndexOp::create(b, buffer).getResult());
}

/// Builds a call that reads `inputs` and gives values of `types`. `getSize`
/// builds a dynamic dimension of one of them.
static SmallVector<Value>
createCall(ImplicitLocOpBuilder &b, int64_t callee, ValueRange inputs,
           TypeRange types, function_ref<Value(size_t, int64_t)> getSize) {
  for (Value input : inputs) {
    MemRefType type = getBufferType(input.getType());
    Value buffer;
    if (isa<TensorType>(input.getType())) {
      // A fresh copy is row-major from its first byte, whatever it was a view
      // of.
      buffer = memref::AllocOp::create(
          b, type, tensor::createDynamicDimValues(b, b.getLoc(), input));
      bufferization::MaterializeInDestinationOp::create(
          b, TypeRange(), input, buffer,
          /*restrict=*/true, /*writable=*/true);
    } else {
      buffer = memref::AllocOp::create(b, type);
      memref::StoreOp::create(b, input, buffer, ValueRange());
    }
    passBuffer(b, buffer);
  }

  SmallVector<Value> results;
  for (auto [number, type] :
       llvm::enumerate(llvm::map_range(types, getBufferType))) {
    SmallVector<Value> sizes;
    for (int64_t dim : llvm::seq(type.getRank()))
      if (type.isDynamicDim(dim))
        sizes.push_back(getSize(number, dim));
    results.push_back(memref::AllocOp::create(b, type, sizes));
    passBuffer(b, results.back());
  }
  callRunner(b, kCall, createIndex(b, callee));
  for (auto [result, type] : llvm::zip(results, types)) {
    if (isa<TensorType>(type))
      result = bufferization::ToTensorOp::create(
          b, type, result, /*restrict=*/true, /*writable=*/true);
    else
      result = memref::LoadOp::create(b, result, ValueRange());
  }
  return results;
}

static void createMain(func::FuncOp entry) {
  ImplicitLocOpBuilder b(entry.getLoc(), entry);
  auto main = func::FuncOp::create(b, kMain, b.getFunctionType({}, {}));
  b.setInsertionPointToStart(main.addEntryBlock());
  SmallVector<Value> arguments = createCall(
      b, kFetchArguments, {}, entry.getArgumentTypes(),
      [&](size_t number, int64_t dim) -> Value {
        Value size = callRunner(b, kGetSize,
                                {createIndex(b, number), createIndex(b, dim)});
        return arith::IndexCastOp::create(b, b.getIndexType(), size);
      });
  createCall(b, kDeliverResults,
             func::CallOp::create(b, entry, arguments).getResults(), {},
             nullptr);
  func::ReturnOp::create(b);
}

OwningOpRef<ModuleOp> host::isolate(func::FuncOp function) {
  function.getContext()
      ->loadDialect<arith::ArithDialect, bufferization::BufferizationDialect,
                    memref::MemRefDialect, tensor::TensorDialect>();
  OwningOpRef<ModuleOp> module = function->getParentOfType<ModuleOp>().clone();
  for (auto [callee, op] : llvm::enumerate(getCalledOps(*module))) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    ValueRange inits = cast<DestinationStyleOpInterface>(op).getDpsInits();
    op->replaceAllUsesWith(
        createCall(b, callee, getInputs(op), op->getResultTypes(),
                   [&](size_t number, int64_t dim) -> Value {
                     return tensor::DimOp::create(b, inits[number], dim);
                   }));
    op->erase();
  }
  // What the entry does not reach is dropped when the module is lowered.
  for (Operation &op : llvm::make_early_inc_range(*module->getBody())) {
    if (isa<gpu::GPUModuleOp, gpu::BinaryOp, ProgramOp, ModuleOp>(op))
      op.erase();
    else if (auto symbol = dyn_cast<SymbolOpInterface>(op))
      symbol.setPrivate();
  }
  createMain(module->lookupSymbol<func::FuncOp>(function.getName()));
  return module;
}
