//===- Entry.cpp ----------------------------------------------------------===//
//
// Implements the lowering of a function to checks, views and launches. A tensor
// becomes the address of an `Fa3Argument`.
//
//===----------------------------------------------------------------------===//

#include "fa3/Target/Program/Entry.h"

#include "../../Interpreter/Host/HostLowering.h"
#include "fa3/Conversion/LaunchToRuntime/RuntimeCalls.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fa3;

static LogicalResult refuse(Operation *op) {
  return op->emitOpError("cannot be lowered: beside attention, a compiled "
                         "function may only make views and compute scalars");
}

/// Whether `op` only gives its first operand another shape or type.
static bool isReshape(Operation *op) {
  return isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
             tensor::ReshapeOp>(op);
}

static std::string describe(Operation *op) {
  std::string name = ("the " + op->getName().getStringRef()).str();
  if (auto place = op->getLoc()->findInstanceOf<FileLineColLoc>())
    name += " at line " + std::to_string(place.getLine());
  return name;
}

namespace {
class EntryBuilder {
public:
  EntryBuilder(ModuleOp module, StringRef name);

  LogicalResult build(func::FuncOp function);

  ImplicitLocOpBuilder b;
  RuntimeCalls runtime;

private:
  using Sizes = SmallVector<Value>;

  /// Returns from the function unless `status` is success.
  void check(Value status);
  void checkShape(StringRef name, Value view, Type type, ValueRange sizes);
  void checkType(StringRef name, Value view, Type type);
  Value getParameter(size_t number);
  Value load(Type type, Value array, int64_t index);
  Value loadMember(Value view, RuntimeCalls::Member member);
  void takeArgument(BlockArgument argument);

  LogicalResult buildScalars(Operation &op);
  Sizes getValues(ArrayRef<OpFoldResult> integers);
  std::optional<Sizes> buildSizes(OpResult tensor);

  Value createView(Value like, ValueRange lengths);
  Value reshape(Operation *op, Value view, Value like);
  LogicalResult placeResult(OpOperand &returned, size_t parameter);
  /// Returns null after an error.
  Value getView(Value tensor);
  LogicalResult buildLaunch(LaunchOp launch);

  Type pointer;
  LLVM::LLVMFuncOp entry;
  Block *exit;
  IRMapping scalars;
  DenseMap<Value, Sizes> sizes;
  DenseMap<Value, Value> views;
};
} // namespace

EntryBuilder::EntryBuilder(ModuleOp module, StringRef name)
    : b(ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody())),
      runtime(module, b), pointer(b.getType<LLVM::LLVMPointerType>()) {
  entry = LLVM::LLVMFuncOp::create(
      b, name, LLVM::LLVMFunctionType::get(b.getI32Type(), {pointer, pointer}));
  Block *start = entry.addEntryBlock(b);
  exit = b.createBlock(&entry.getBody(), {}, b.getI32Type(), b.getLoc());
  exit->moveBefore(&entry.getBody(), entry.getBody().end());
  LLVM::ReturnOp::create(b, exit->getArgument(0));
  start->moveBefore(exit);
  b.setInsertionPointToEnd(start);
}

void EntryBuilder::check(Value status) {
  Value isSuccess = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, status,
                                         runtime.getInteger(Fa3Success, 32));
  auto *next = new Block();
  next->insertBefore(exit);
  LLVM::CondBrOp::create(b, isSuccess, next, ValueRange(), exit, status);
  b.setInsertionPointToEnd(next);
}

void EntryBuilder::checkShape(StringRef name, Value view, Type type,
                              ValueRange sizes) {
  check(runtime.call(
      "fa3GeneratedCheck",
      {runtime.getString(name), view,
       runtime.getInteger(*getRuntimeType(getElementTypeOrSelf(type)), 32),
       runtime.getInteger(static_cast<int64_t>(sizes.size()), 32),
       runtime.storeArray(sizes)}));
}

void EntryBuilder::checkType(StringRef name, Value view, Type type) {
  Sizes shape;
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    for (int64_t size : tensor.getShape())
      shape.push_back(runtime.getInteger(size));
  checkShape(name, view, type, shape);
}

Value EntryBuilder::getParameter(size_t number) {
  return LLVM::GEPOp::create(b, pointer, runtime.getArgumentType(),
                             entry.getArgument(0),
                             LLVM::GEPArg(static_cast<int32_t>(number)));
}

Value EntryBuilder::load(Type type, Value array, int64_t index) {
  if (type.isIndex())
    return arith::IndexCastOp::create(b, type,
                                      load(b.getI64Type(), array, index));
  return LLVM::LoadOp::create(
      b, type,
      LLVM::GEPOp::create(b, pointer, type, array,
                          LLVM::GEPArg(static_cast<int32_t>(index))));
}

Value EntryBuilder::loadMember(Value view, RuntimeCalls::Member member) {
  return LLVM::ExtractValueOp::create(
      b, load(runtime.getArgumentType(), view, 0), member);
}

void EntryBuilder::takeArgument(BlockArgument argument) {
  Value view = getParameter(argument.getArgNumber());
  checkType("argument " + std::to_string(argument.getArgNumber()), view,
            argument.getType());
  auto type = dyn_cast<RankedTensorType>(argument.getType());
  if (!type)
    return scalars.map(argument, load(argument.getType(),
                                      loadMember(view, RuntimeCalls::Data), 0));
  views[argument] = view;
  Sizes &shape = sizes[argument];
  for (int64_t dim : llvm::seq(type.getRank()))
    shape.push_back(
        load(b.getIndexType(), loadMember(view, RuntimeCalls::Sizes), dim));
}

EntryBuilder::Sizes EntryBuilder::getValues(ArrayRef<OpFoldResult> integers) {
  return llvm::map_to_vector(integers, [&](OpFoldResult integer) {
    if (auto value = dyn_cast<Value>(integer))
      integer = scalars.lookup(value);
    return getValueOrCreateCastToIndexLike(
        b, b.getLoc(), b.getIndexType(),
        getValueOrCreateConstantIndexOp(b, b.getLoc(), integer));
  });
}

/// An op whose elements cannot be computed may still lend its shape to `outs`.
std::optional<EntryBuilder::Sizes> EntryBuilder::buildSizes(OpResult tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type)
    return std::nullopt;
  if (type.hasStaticShape())
    return getValues(getAsIndexOpFoldResult(b.getContext(), type.getShape()));
  return TypeSwitch<Operation *, std::optional<Sizes>>(tensor.getOwner())
      .Case([&](tensor::EmptyOp op) { return getValues(op.getMixedSizes()); })
      .Case([&](tensor::CastOp op) { return sizes.lookup(op.getSource()); })
      .Case([&](tensor::ExpandShapeOp op) {
        return getValues(op.getMixedOutputShape());
      })
      .Case([&](tensor::CollapseShapeOp op) {
        Sizes source = sizes.lookup(op.getSrc()), result;
        for (const ReassociationIndices &group : op.getReassociationIndices()) {
          Value &size = result.emplace_back(source[group.front()]);
          for (int64_t dim : llvm::drop_begin(group))
            size = arith::MulIOp::create(b, size, source[dim]);
        }
        return result;
      })
      .Case([&](tensor::ReshapeOp op) -> std::optional<Sizes> {
        if (auto shape = op.getShape().getDefiningOp<tensor::FromElementsOp>())
          return getValues(getAsOpFoldResult(shape.getElements()));
        return std::nullopt;
      })
      .Case([&](tensor::ExtractSliceOp op) {
        Sizes result;
        for (auto [dim, size] : llvm::enumerate(getValues(op.getMixedSizes())))
          if (!op.getDroppedDims()[dim])
            result.push_back(size);
        return result;
      })
      .Case([&](DestinationStyleOpInterface op) {
        return sizes.lookup(op.getTiedOpOperand(tensor)->get());
      })
      .Default(std::nullopt);
}

/// Builds the scalars that `op` gives, and the sizes of its tensors.
LogicalResult EntryBuilder::buildScalars(Operation &op) {
  b.setLoc(op.getLoc());
  if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
    auto *passed = new Block(), *violated = new Block();
    violated->insertBefore(exit);
    passed->insertBefore(exit);
    LLVM::CondBrOp::create(b, scalars.lookup(assertion.getArg()), passed,
                           violated);
    b.setInsertionPointToEnd(violated);
    Value message = runtime.getString(assertion.getMsg());
    LLVM::BrOp::create(b, runtime.call("fa3GeneratedFail", message), exit);
    b.setInsertionPointToEnd(passed);
    return success();
  }
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    Sizes shape = sizes.lookup(dim.getSource());
    uint64_t index = dim.getConstantIndex().value_or(-1);
    if (index >= shape.size())
      return refuse(&op);
    scalars.map(dim.getResult(), shape[index]);
    return success();
  }
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  if (isa_and_present<arith::ArithDialect, math::MathDialect>(
          op.getDialect()) &&
      llvm::all_of(op.getOperandTypes(), isScalar) &&
      llvm::all_of(op.getResultTypes(), isScalar)) {
    b.clone(op, scalars);
    return success();
  }
  if (!isMemoryEffectFree(&op) || op.getNumResults() == 0)
    return refuse(&op);
  for (OpResult result : op.getResults()) {
    std::optional<Sizes> shape = buildSizes(result);
    if (!shape)
      return refuse(&op);
    sizes[result] = *shape;
  }
  return success();
}

/// Builds a view whose address and strides the runtime has yet to fill in.
Value EntryBuilder::createView(Value like, ValueRange lengths) {
  return runtime.storeArray(
      runtime.describeTensor(LLVM::ZeroOp::create(b, pointer),
                             getElementTypeOrSelf(like), lengths, lengths));
}

/// Gives `view` the shape of `like`, which is `op`'s source or its result.
Value EntryBuilder::reshape(Operation *op, Value view, Value like) {
  if (isa<tensor::CastOp>(op)) {
    checkShape(describe(op), view, like.getType(), sizes[like]);
    return view;
  }
  Value result = createView(like, sizes[like]);
  check(runtime.call("fa3GeneratedReshape",
                     {runtime.getString(describe(op)), view, result}));
  return result;
}

/// Makes the launch behind a result write straight to the caller's memory.
LogicalResult EntryBuilder::placeResult(OpOperand &returned, size_t parameter) {
  Value value = returned.get(), view = getParameter(parameter);
  std::string name = "result " + std::to_string(returned.getOperandNumber());
  checkShape(name, view, value.getType(), sizes[value]);
  while (views.try_emplace(value, view).second) {
    Operation *op = value.getDefiningOp();
    if (isa<LaunchOp>(op))
      return success();
    if (!isReshape(op))
      return refuse(op);
    value = op->getOperand(0);
    view = reshape(op, view, value);
  }
  return returned.getOwner()->emitOpError("cannot be lowered: ")
         << name << " would be a copy of an argument or of another result";
}

Value EntryBuilder::getView(Value tensor) {
  if (Value view = views.lookup(tensor))
    return view;
  Operation *op = tensor.getDefiningOp();
  if (isa<LaunchOp>(op)) {
    emitError(op->getLoc(), "cannot be lowered: result ")
        << cast<OpResult>(tensor).getResultNumber()
        << " of this attention has no memory, as the function does not return "
           "it, or as key-splits makes it a partial result";
    return {};
  }
  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  if (!slice && !isReshape(op)) {
    (void)refuse(op);
    return {};
  }
  Value view = getView(op->getOperand(0));
  if (!view)
    return {};
  if (slice) {
    Value part = createView(tensor, getValues(slice.getMixedSizes()));
    check(runtime.call("fa3GeneratedSlice",
                       {runtime.getString(describe(op)), view,
                        runtime.storeArray(getValues(slice.getMixedOffsets())),
                        runtime.storeArray(getValues(slice.getMixedStrides())),
                        part}));
    view = part;
  }
  view = reshape(op, view, tensor);
  return views[tensor] = view;
}

LogicalResult EntryBuilder::buildLaunch(LaunchOp launch) {
  b.setLoc(launch.getLoc());
  SmallVector<Value> arguments;
  for (OpOperand &operand : launch->getOpOperands()) {
    if (Value scalar = scalars.lookupOrNull(operand.get())) {
      arguments.push_back(runtime.describeScalar(scalar));
      continue;
    }
    Value view =
        getView(launch.isDpsInit(&operand) ? launch.getTiedOpResult(&operand)
                                           : operand.get());
    if (!view)
      return failure();
    arguments.push_back(load(runtime.getArgumentType(), view, 0));
  }
  Value status =
      runtime.launch(launch, arguments, entry.getArgument(1), /*waits=*/false);
  if (status)
    check(status);
  return success(status != nullptr);
}

LogicalResult EntryBuilder::build(func::FuncOp function) {
  auto returned = dyn_cast<func::ReturnOp>(function.front().getTerminator());
  if (!returned)
    return refuse(function.front().getTerminator());
  llvm::for_each(function.getArguments(),
                 [&](BlockArgument argument) { takeArgument(argument); });
  for (Operation &op : function.front().without_terminator())
    if (failed(buildScalars(op)))
      return failure();
  for (OpOperand &result : returned->getOpOperands())
    if (failed(placeResult(result, function.getNumArguments() +
                                       result.getOperandNumber())))
      return failure();
  for (auto launch : function.front().getOps<LaunchOp>())
    if (failed(buildLaunch(launch)))
      return failure();
  LLVM::BrOp::create(b, runtime.getInteger(Fa3Success, 32), exit);
  return success();
}

static LogicalResult verifySignature(func::FuncOp function) {
  auto fits = [](Type type, bool mayBeScalar) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor ? !tensor.getEncoding() &&
                        getRuntimeType(tensor.getElementType())
                  : mayBeScalar && getRuntimeType(type);
  };
  for (Type type : function.getArgumentTypes())
    if (!fits(type, /*mayBeScalar=*/true))
      return emitError(function.getLoc(), "cannot take a value of type ")
             << type
             << "; use integers, floats of 16 bits or more, and tensors of "
                "them";
  for (Type type : function.getResultTypes())
    if (!fits(type, /*mayBeScalar=*/false))
      return emitError(function.getLoc(), "cannot return a value of type ")
             << type << "; return only the results of attention";
  return success();
}

FailureOr<Entry> Entry::lower(func::FuncOp function, StringRef name) {
  MLIRContext *context = function.getContext();
  context->loadDialect<cf::ControlFlowDialect, LLVM::LLVMDialect>();
  auto onFunction = PassManager::on<func::FuncOp>(context);
  onFunction.addPass(createLowerAffinePass());
  if (failed(verifySignature(function)) || failed(onFunction.run(function)))
    return failure();
  host::addDivisionAssertions(function);

  Entry entry{ModuleOp::create(function.getLoc()), {}};
  EntryBuilder builder(*entry.module, name);
  if (failed(builder.build(function)))
    return failure();
  for (LLVM::GlobalOp cache : builder.runtime.caches)
    entry.caches.push_back(cache.getName().str());

  auto manager = PassManager::on<ModuleOp>(context);
  manager.addPass(createConvertMathToLLVMPass());
  manager.addPass(createArithToLLVMConversionPass());
  manager.addPass(createReconcileUnrealizedCastsPass());
  if (failed(manager.run(*entry.module)) ||
      failed(host::verifyLowered(*entry.module)))
    return failure();
  return entry;
}
