//===- KernelPackage.cpp --------------------------------------------------===//
//
// Translates a launch op, its recipe and its binary into the runtime's form.
//
//===----------------------------------------------------------------------===//

#include "fa3/Target/Program/KernelPackage.h"

using namespace mlir;
using namespace mlir::fa3;
using runtime::GridStep;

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

StringRef fa3::getImage(LaunchOp launch) {
  auto binary = SymbolTable::lookupNearestSymbolFrom<gpu::BinaryOp>(
      launch, launch.getKernel().getRootReference());
  return binary ? cast<gpu::ObjectAttr>(binary.getObjects()[0])
                      .getObject()
                      .getValue()
                : "";
}

FailureOr<std::string> fa3::packageKernel(LaunchOp launch) {
  StringRef image = getImage(launch);
  if (image.empty())
    return launch.emitOpError("has no compiled kernel; run --fa3-pipeline");
  RecipeAttr recipe = launch.getRecipeAttr();

  runtime::KernelPackage package;
  package.name = launch.getKernel().getLeafReference().str();
  package.image = image.str();
  package.threads = recipe.getThreads();
  package.sharedBytes = recipe.getSharedBytes();
  package.workspaceBytes = recipe.getWorkspaceBytes();
  package.operands = describeOperands(launch);
  package.numOutputs = launch.getNumDpsInits();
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
