//===- ElementwiseOps.cpp -------------------------------------------------===//
//
// Executes `arith` and `math` ops, on scalars and tensors alike.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;

/// Takes one element of each operand, and gives nothing where the op's result
/// is undefined.
using Function = std::function<std::optional<Element>(ArrayRef<Element>)>;

static Function getFunction(Operation *op, unsigned indexBits) {
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return [map = apply.getMap()](
               ArrayRef<Element> elements) -> std::optional<Element> {
      Builder b(map.getContext());
      auto inputs = llvm::map_to_vector(elements, [&](Element x) -> Attribute {
        return b.getIndexAttr(x.integer);
      });
      SmallVector<Attribute> results;
      if (failed(map.constantFold(inputs, results)))
        return std::nullopt;
      return integer(cast<IntegerAttr>(results.front()).getInt());
    };
  std::optional<runtime::Step> step = describeScalarOp(op);
  if (!step)
    return nullptr;
  auto type = static_cast<Fa3Type>(step->number);
  runtime::ScalarOperands operands{{},
                                   type,
                                   static_cast<Fa3Type>(step->type),
                                   runtime::getBits(type, indexBits)};
  return [operands,
          function = step->function](ArrayRef<Element> elements) mutable {
    llvm::copy(elements, operands.values.begin());
    return function(operands);
  };
}

static LogicalResult apply(Agent &agent, Operation *op,
                           const Function &function) {
  SmallVector<const Tensor *> inputs;
  ArrayRef<int64_t> shape;
  for (Value operand : op->getOperands()) {
    if (failed(agent.verifyWritten(op, operand)))
      return failure();
    inputs.push_back(&agent.getTensor(operand));
    if (inputs.back()->shape.empty())
      continue;
    if (!shape.empty() && shape != ArrayRef(inputs.back()->shape))
      return agent.fault(op, "out of bounds") << "the operands differ in shape";
    shape = inputs.back()->shape;
  }

  SmallVector<Element, 3> operands(inputs.size());
  Rounding round(getElementTypeOrSelf(op->getResult(0)),
                 agent.launch.indexBits);
  TensorRef result = makeTensor(shape);
  for (auto [index, element] : llvm::enumerate(result->elements)) {
    for (auto [operand, input] : llvm::zip(operands, inputs))
      operand = input->elements[input->shape.empty() ? 0 : index];
    std::optional<Element> value = function(operands);
    // A tile's lanes past a tensor's edge compute what is then thrown away.
    if (!value && shape.size() != 2)
      return agent.fault(op, "undefined arithmetic")
             << op->getName() << " has no result for its operands";
    element = round(value.value_or(Element()));
  }
  agent.set(op->getResult(0), result);
  return success();
}

std::optional<Progress> interpreter::executeElementwiseOp(Agent &agent,
                                                          Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    Attribute value = constant.getValue();
    if (auto splat = dyn_cast<SplatElementsAttr>(value))
      value = splat.getSplatValue<Attribute>();
    if (!isa<FloatAttr, IntegerAttr>(value))
      return std::nullopt;
    Rounding round(getElementTypeOrSelf(constant), agent.launch.indexBits);
    agent.set(constant, makeTensor(agent.getLocalShape(constant.getType()),
                                   round(toScalar(value))));
    return Progress::Done;
  }
  // An op on anything but numbers, such as a select of memrefs, is not ours.
  if (!isa_and_present<arith::ArithDialect, math::MathDialect,
                       affine::AffineDialect>(op->getDialect()) ||
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>))
    return std::nullopt;
  Function function = getFunction(op, agent.launch.indexBits);
  if (!function)
    return std::nullopt;
  return toProgress(apply(agent, op, function));
}
