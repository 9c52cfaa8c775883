//===- Runner.cpp ---------------------------------------------------------===//
//
// Moves values between a caller, the host's compiled code, and whatever
// executes fa3's ops.
//
//===----------------------------------------------------------------------===//

#include "fa3/Interpreter/Runner.h"

#include "HostCalls.h"
#include "HostProgram.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::fa3;

FailureOr<func::FuncOp> fa3::findEntry(ModuleOp module, StringRef name) {
  SmallVector<func::FuncOp> candidates;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto function = dyn_cast<func::FuncOp>(op);
        function && !function.isExternal() &&
        (name.empty() ? function.isPublic() : function.getName() == name))
      candidates.push_back(function);
    return isa<ModuleOp>(op) ? WalkResult::advance() : WalkResult::skip();
  });
  if (candidates.size() == 1)
    return candidates.front();
  if (!name.empty())
    return emitError(module.getLoc(), candidates.empty()
                                          ? "there is no function @"
                                          : "several modules have a function @")
           << name;
  return emitError(module.getLoc(), "there are ")
         << candidates.size() << " public functions; name the entry";
}

LogicalResult fa3::keepOnly(ModuleOp module, ArrayRef<func::FuncOp> entries) {
  auto own = entries.front()->getParentOfType<ModuleOp>();
  for (func::FuncOp entry : entries)
    if (entry->getParentOp() != own)
      return emitError(entry.getLoc(), "all entries must be in one module");
  // A function can call only those of its own module.
  if (own != module) {
    own->remove();
    OwningOpRef<ModuleOp> nested = own;
    module.getBodyRegion().takeBody(own.getBodyRegion());
  }
  for (auto nested : llvm::make_early_inc_range(module.getOps<ModuleOp>()))
    nested.erase();
  for (auto function : module.getOps<func::FuncOp>())
    function.setPrivate();
  for (func::FuncOp entry : entries)
    entry.setPublic();
  auto manager = PassManager::on<ModuleOp>(module.getContext());
  manager.addPass(createSymbolDCEPass());
  return manager.run(module);
}

static LogicalResult verifyPassable(Operation *op, TypeRange types) {
  for (Type type : types) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!isElementType(tensor && !tensor.getEncoding() ? tensor.getElementType()
                                                       : type))
      return emitError(op->getLoc(), "cannot run with a value of type ")
             << type << "; use numbers and ranked tensors of them";
  }
  return success();
}

LogicalResult fa3::verifyRunnable(func::FuncOp function) {
  return success(
      succeeded(verifyPassable(function, function.getArgumentTypes())) &&
      succeeded(verifyPassable(function, function.getResultTypes())));
}

static FailureOr<SmallVector<Array>>
read(Location loc, ArrayRef<HostBuffer> buffers, TypeRange types) {
  SmallVector<Array> arrays;
  for (auto [buffer, type] : llvm::zip(buffers, types)) {
    if (!countElements(buffer.shape))
      return emitError(loc,
                       "a tensor has a negative size or too many elements");
    Array &array =
        arrays.emplace_back(getElementTypeOrSelf(type), buffer.shape);
    std::copy_n(buffer.data, array.bytes.size(), array.bytes.begin());
  }
  return arrays;
}

static void write(ArrayRef<Array> arrays, ArrayRef<HostBuffer> buffers) {
  for (auto [array, buffer] :
       llvm::zip(arrays, buffers.take_back(arrays.size())))
    llvm::copy(array.bytes, buffer.data);
}

Runner::Runner() = default;
Runner::~Runner() = default;

FailureOr<SmallVector<Array>> Runner::run(func::FuncOp function,
                                          ArrayRef<Array> arguments,
                                          const Executor &execute) {
  Location loc = function.getLoc();
  if (failed(verifyRunnable(function)))
    return failure();
  if (arguments.size() != function.getNumArguments())
    return emitError(loc, "takes ") << function.getNumArguments()
                                    << " arguments, not " << arguments.size();
  for (auto [number, argument, type] :
       llvm::enumerate(arguments, function.getArgumentTypes()))
    if (argument.element != getElementTypeOrSelf(type) ||
        !hasShapeOf(type, argument.shape))
      return emitError(loc, "argument ") << number << " must be a " << type
                                         << ", but is a " << argument.getType();
  SmallVector<Operation *> ops =
      host::getCalledOps(function->getParentOfType<ModuleOp>());
  for (Operation *op : ops)
    if (failed(verifyPassable(op, ValueRange(getInputs(op)).getTypes())))
      return failure();

  OwningOpRef<ModuleOp> module = host::isolate(function);
  std::string text;
  llvm::raw_string_ostream(text) << *module;
  if (!host || text != hostText) {
    host = HostProgram::compile(*module);
    hostText = text;
  }

  FailureOr<SmallVector<Array>> results = failure();
  auto serve = [&](int64_t callee,
                   ArrayRef<HostBuffer> buffers) -> LogicalResult {
    if (callee == host::kFetchArguments) {
      write(arguments, buffers);
      return success();
    }
    if (callee == host::kDeliverResults)
      return results = read(loc, buffers, function.getResultTypes());
    Operation *op = ops[callee];
    auto values =
        read(op->getLoc(), buffers, ValueRange(getInputs(op)).getTypes());
    if (succeeded(values))
      values = execute(op, *values);
    if (succeeded(values))
      write(*values, buffers);
    return values;
  };
  if (!host || failed(host->run(arguments, serve)))
    return failure();
  return results;
}
