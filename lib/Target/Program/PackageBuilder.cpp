//===- PackageBuilder.cpp -------------------------------------------------===//
//
// Each launch in a host's function becomes a function of the package, which
// checks the launch's operands, and then launches its kernel or runs its
// program.
//
//===----------------------------------------------------------------------===//

#include "PackageBuilder.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3;
using runtime::GridStep;
using runtime::Step;

static LogicalResult appendSteps(AffineExpr expr,
                                 std::vector<GridStep> &steps) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    steps.push_back({GridStep::Constant, constant.getValue()});
    return success();
  }
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr)) {
    steps.push_back({GridStep::Symbol, symbol.getPosition()});
    return success();
  }
  auto binary = cast<AffineBinaryOpExpr>(expr);
  if (failed(appendSteps(binary.getLHS(), steps)) ||
      failed(appendSteps(binary.getRHS(), steps)))
    return failure();
  if (expr.getKind() == AffineExprKind::Add)
    steps.push_back({GridStep::Add});
  else if (expr.getKind() == AffineExprKind::Mul)
    steps.push_back({GridStep::Mul});
  else if (expr.getKind() == AffineExprKind::FloorDiv)
    steps.push_back({GridStep::FloorDiv});
  else
    return failure();
  return success();
}

static StringRef getObject(gpu::BinaryOp binary) {
  auto object = dyn_cast<gpu::ObjectAttr>(binary.getObjects()[0]);
  return object ? object.getObject().getValue() : "";
}

static Operation *findContainer(LaunchOp launch) {
  return SymbolTable::lookupNearestSymbolFrom(
      launch, launch.getKernel().getRootReference());
}

FailureOr<runtime::Kernel> fa3::describeKernel(LaunchOp launch) {
  runtime::Kernel kernel;
  Operation *container = findContainer(launch);
  kernel.name = launch.getKernel().getLeafReference().str();
  kernel.isAlternative = isAlternative(container);
  auto binary = dyn_cast<gpu::BinaryOp>(container);
  if (!binary)
    return kernel;

  RecipeAttr recipe = launch.getRecipeAttr();
  kernel.image = getObject(binary).str();
  kernel.threads = recipe.getThreads();
  kernel.sharedBytes = recipe.getSharedBytes();
  kernel.workspaceBytes = recipe.getWorkspaceBytes();
  if (TraceAttr trace = recipe.getTrace())
    kernel.trace = llvm::formatv("{0}", trace);
  for (auto map : recipe.getTensorMaps().getAsRange<TensorMapAttr>())
    kernel.tensorMaps.push_back({map.getOperand(), map.getBox().vec()});
  for (auto [i, bound] :
       llvm::enumerate(recipe.getGrid().getValue().getResults())) {
    if (failed(appendSteps(bound, kernel.grid)))
      return launch.emitOpError("has a grid with more than +, * and floordiv");
    if (i > 0)
      kernel.grid.push_back({GridStep::Min});
  }
  return kernel;
}

FailureOr<int64_t> PackageBuilder::addKernel(LaunchOp launch) {
  auto [known, isNew] =
      kernels.try_emplace(launch.getKernel(), translation.launches.size());
  if (isNew) {
    FailureOr<runtime::Kernel> kernel = describeKernel(launch);
    if (failed(kernel))
      return failure();
    translation.package.kernels.push_back(std::move(*kernel));
    translation.launches.push_back(launch);
  }
  return known->second;
}

int64_t PackageBuilder::addConstant(DenseElementsAttr elements) {
  Fa3Type type = *getRuntimeType(elements.getElementType());
  size_t width = runtime::getBytes(type);
  std::string &bytes = translation.package.constants.emplace_back();
  for (Attribute element : elements.getValues<Attribute>()) {
    bytes.resize(bytes.size() + width);
    runtime::storeScalar(type, toScalar(element), &bytes[bytes.size() - width]);
    if (elements.isSplat())
      break;
  }
  return translation.package.constants.size() - 1;
}

FailureOr<int64_t> PackageBuilder::import(gpu::BinaryOp binary) {
  if (auto known = entries.find(binary); known != entries.end())
    return known->second;
  runtime::Package &own = translation.package, other;
  if (runtime::Status status = other.deserialize(getObject(binary));
      status.failed())
    return emitError(binary.getLoc(), status.message);
  int64_t entry = entries[binary] = own.functions.size();
  for (runtime::Function &function : other.functions)
    for (Step &step : function.steps)
      step.number += step.kind == Step::Call     ? entry
                     : step.kind == Step::Launch ? own.kernels.size()
                     : step.kind == Step::Data   ? own.constants.size()
                                                 : 0;
  llvm::append_range(own.functions, other.functions);
  llvm::append_range(own.kernels, other.kernels);
  llvm::append_range(own.constants, other.constants);
  translation.launches.resize(own.kernels.size());
  return entry;
}

FailureOr<int64_t> PackageBuilder::addCall(LaunchOp launch) {
  std::vector<runtime::Function> &functions = translation.package.functions;
  int64_t number = functions.size();
  functions.emplace_back();
  runtime::Function function{describeOperands(launch), launch.getNumDpsInits()};
  Operation *container = findContainer(launch);
  if (auto program = dyn_cast<ProgramOp>(container)) {
    if (failed(translateBody(program.front(), function, *this)))
      return failure();
  } else if (launch.getKernel().getNestedReferences().empty()) {
    FailureOr<int64_t> entry = import(cast<gpu::BinaryOp>(container));
    if (failed(entry))
      return failure();
    // The launch knows more of the operands than the program does.
    const runtime::Function &packaged = functions[*entry];
    auto isAlike = [](const runtime::Operand &x, const runtime::Operand &y) {
      return x.type == y.type && x.isScalar == y.isScalar &&
             llvm::equal(x.dimensions, y.dimensions,
                         [](auto &a, auto &b) { return a.size == b.size; });
    };
    if (packaged.numOutputs != function.numOutputs ||
        !llvm::equal(packaged.operands, function.operands, isAlike))
      return launch.emitOpError(
          "does not have the operands that its package takes");
    function.numRegisters = packaged.numRegisters;
    function.steps = packaged.steps;
  } else {
    FailureOr<int64_t> kernel = addKernel(launch);
    if (failed(kernel))
      return failure();
    function =
        runtime::wrapKernel(*kernel, function.operands, function.numOutputs);
  }
  functions[number] = std::move(function);
  return number;
}

FailureOr<int64_t> PackageBuilder::addFunction(FunctionOpInterface source) {
  runtime::Function function{{}, source.getNumResults()};
  auto describe = [&](StringRef kind, TypeRange types) -> LogicalResult {
    for (auto [number, type] : llvm::enumerate(types)) {
      auto tensor = dyn_cast<RankedTensorType>(type);
      if (!getRuntimeType(
              tensor && !tensor.getEncoding() ? tensor.getElementType() : type))
        return emitError(source.getLoc(), "cannot pass a value of type ")
               << type
               << "; use integers, floats of 16 bits or more, and tensors of "
                  "them";
      function.operands.push_back(
          describeOperand(type, llvm::formatv("{0} {1}", kind, number)));
    }
    return success();
  };
  // A program's last arguments are its outputs.
  if (failed(describe("argument", source.getArgumentTypes())) ||
      (!isa<ProgramOp>(source.getOperation()) &&
       failed(describe("result", source.getResultTypes()))))
    return failure();
  int64_t number = translation.package.functions.size();
  translation.package.functions.emplace_back();
  if (failed(translateBody(source.front(), function, *this)))
    return failure();
  translation.package.functions[number] = std::move(function);
  return number;
}

FailureOr<Translation> Translation::of(LaunchOp launch) {
  PackageBuilder builder;
  if (failed(builder.addCall(launch)))
    return failure();
  return std::move(builder.translation);
}

FailureOr<Translation> Translation::of(FunctionOpInterface function) {
  PackageBuilder builder;
  if (failed(builder.addFunction(function)))
    return failure();
  return std::move(builder.translation);
}

FailureOr<std::string> Translation::serialize(Location loc) const {
  for (const runtime::Kernel &kernel : package.kernels)
    if (kernel.image.empty())
      return emitError(loc, "there is no compiled kernel @")
             << kernel.name << "; run --fa3-pipeline to its end";
  return package.serialize();
}

SmallVector<StringRef> Translation::getGeneralImages() const {
  SmallVector<StringRef> images;
  for (const runtime::Kernel &kernel : package.kernels)
    if (!kernel.isAlternative)
      images.push_back(kernel.image);
  return images;
}
