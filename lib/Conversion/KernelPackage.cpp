//===- KernelPackage.cpp --------------------------------------------------===//
//
// Translates a launch op, its recipe and its binary into the runtime's form.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/KernelPackage.h"

#include "fa3/Runtime/Recipe.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using runtime::GridStep;

Fa3Type fa3::getRuntimeType(Type type) {
  if (type.isF16())
    return Fa3F16;
  if (type.isBF16())
    return Fa3BF16;
  if (type.isF32())
    return Fa3F32;
  if (type.isIndex())
    return Fa3Index;
  return type.isInteger(32) ? Fa3I32 : Fa3I64;
}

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

static std::vector<runtime::Operand> describeOperands(LaunchOp launch) {
  std::vector<runtime::Operand> operands;
  ArrayRef<Attribute> extents;
  if (ArrayAttr attr = launch.getExtentsAttr())
    extents = attr.getValue();
  for (Type type : launch.getOperandTypes()) {
    runtime::Operand &operand = operands.emplace_back();
    operand.type = getRuntimeType(getElementTypeOrSelf(type));
    auto shaped = dyn_cast<ShapedType>(type);
    if (!shaped)
      continue;
    AffineMap names;
    if (!extents.empty())
      names = cast<AffineMapAttr>(extents.consume_front()).getValue();
    for (auto [dim, size] : llvm::enumerate(shaped.getShape()))
      operand.dimensions.push_back(
          {ShapedType::isDynamic(size) ? -1 : size,
           names ? int64_t{names.getDimPosition(dim)} : -1});
  }
  return operands;
}

FailureOr<std::string> fa3::packageKernel(LaunchOp launch) {
  auto binary = SymbolTable::lookupNearestSymbolFrom<gpu::BinaryOp>(
      launch, launch.getKernel().getRootReference());
  if (!binary)
    return launch.emitOpError("has no compiled kernel; run --fa3-pipeline");
  RecipeAttr recipe = launch.getRecipeAttr();

  runtime::KernelPackage package;
  package.name = launch.getKernel().getLeafReference().str();
  package.image =
      cast<gpu::ObjectAttr>(binary.getObjects()[0]).getObject().str();
  package.threads = recipe.getThreads();
  package.sharedBytes = recipe.getSharedBytes();
  package.operands = describeOperands(launch);
  for (auto map : recipe.getTensorMaps().getAsRange<TensorMapAttr>())
    package.tensorMaps.push_back({map.getOperand(), map.getBox().vec()});
  for (auto [i, bound] :
       llvm::enumerate(recipe.getGrid().getValue().getResults())) {
    if (failed(appendSteps(bound, package.grid)))
      return launch.emitOpError("has a grid with more than +, * and floordiv");
    if (i > 0)
      package.grid.push_back({GridStep::Min});
  }
  return package.serialize();
}
