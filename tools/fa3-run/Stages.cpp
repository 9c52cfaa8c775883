//===- Stages.cpp ---------------------------------------------------------===//
//
// Keeps a copy of the module after each pass, and measures how far two results
// lie apart.
//
//===----------------------------------------------------------------------===//

#include "Stages.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fa3;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();

namespace {
struct Recorder : PassInstrumentation {
  Recorder(ModuleOp module, std::vector<Stage> &stages)
      : module(module), stages(stages) {}

  void runAfterPass(Pass *pass, Operation *op) override {
    auto kernel = op->getParentOfType<gpu::GPUModuleOp>();
    bool isPastInterpreter = pass->getArgument() == "fa3-to-threads";
    hasLowered |= isPastInterpreter;
    // The first two kinds of pass only run others on nested ops.
    if (pass->getArgument().empty() ||
        pass->getArgument() == "fa3-nested-modules" || isPastInterpreter ||
        (hasLowered && !kernel))
      return;
    if (!kernel) {
      stages.push_back({pass->getArgument().str(), module.clone(), nullptr});
      return;
    }
    // The other kernels are as the last stage had them, since some may be
    // lowered past the interpreter by now.
    OwningOpRef<ModuleOp> next = ModuleOp(*stages.back().module).clone();
    next->lookupSymbol(kernel.getName())->erase();
    next->push_back(kernel->clone());
    stages.push_back(
        {pass->getArgument().str(), std::move(next), kernel.getNameAttr()});
  }

  ModuleOp module;
  std::vector<Stage> &stages;
  bool hasLowered = false;
};
} // namespace

void fa3::recordStages(PassManager &manager, ModuleOp module,
                       std::vector<Stage> &stages) {
  manager.addInstrumentation(std::make_unique<Recorder>(module, stages));
}

double fa3::getDefaultTolerance(ModuleOp module) {
  // Sums of many f32 terms differ by more than a few roundings.
  int bits = 17;
  module.walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      if (auto real = dyn_cast<FloatType>(getElementTypeOrSelf(type));
          real && real.getWidth() > 8)
        bits = std::min<int>(bits, real.getFPMantissaWidth());
  });
  return std::ldexp(4.0, -bits);
}

static double measureDifference(const Array &expected, const Array &actual) {
  if (expected.shape != actual.shape)
    return kInfinity;
  if (!isa<FloatType>(expected.element))
    return expected.bytes == actual.bytes ? 0 : kInfinity;
  double size = 0, difference = 0;
  for (int64_t index : llvm::seq(expected.size())) {
    double x = expected.get(index).real, y = actual.get(index).real;
    if (std::isfinite(x))
      size = std::max(size, std::abs(x));
    if (x != y && !std::isnan(x))
      difference =
          std::max(difference, std::isnan(y) ? kInfinity : std::abs(x - y));
  }
  return difference == 0 ? 0 : size == 0 ? kInfinity : difference / size;
}

double fa3::measureDifference(ArrayRef<Array> expected,
                              ArrayRef<Array> actual) {
  double largest = 0;
  for (auto [x, y] : llvm::zip_equal(expected, actual))
    largest = std::max(largest, ::measureDifference(x, y));
  return largest;
}
