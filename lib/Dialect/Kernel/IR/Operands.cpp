//===- Operands.cpp -------------------------------------------------------===//
//
// Describes a launch's operands, and ops on scalars, in the runtime's terms.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fa3;

std::optional<Fa3Type> fa3::getRuntimeType(Type type) {
  if (type.isIndex())
    return Fa3Index;
  if (type.isSignlessInteger()) {
    for (Fa3Type code : {Fa3I1, Fa3I8, Fa3I16, Fa3I32, Fa3I64})
      if (type.isInteger(runtime::getBits(code)))
        return code;
  }
  return TypeSwitch<Type, std::optional<Fa3Type>>(type)
      .Case([](Float16Type) { return Fa3F16; })
      .Case([](BFloat16Type) { return Fa3BF16; })
      .Case([](Float32Type) { return Fa3F32; })
      .Case([](Float64Type) { return Fa3F64; })
      .Case([](Float8E4M3FNType) { return Fa3F8E4M3; })
      .Case([](Float8E5M2Type) { return Fa3F8E5M2; })
      .Default(std::nullopt);
}

std::optional<runtime::Dimension> fa3::describeExtent(AffineExpr size) {
  runtime::Dimension dimension;
  if (auto binary = dyn_cast<AffineBinaryOpExpr>(size)) {
    auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS());
    bool adds = size.getKind() == AffineExprKind::Add;
    if (!constant || constant.getValue() < 1 ||
        constant.getValue() > runtime::kMaxIndex ||
        (!adds && size.getKind() != AffineExprKind::CeilDiv))
      return std::nullopt;
    (adds ? dimension.excess : dimension.divisor) = constant.getValue();
    size = binary.getLHS();
  }
  auto name = dyn_cast<AffineDimExpr>(size);
  if (!name)
    return std::nullopt;
  dimension.extent = name.getPosition();
  return dimension;
}

runtime::Operand fa3::describeOperand(Type type, std::string name) {
  auto shaped = dyn_cast<ShapedType>(type);
  runtime::Operand operand{*getRuntimeType(getElementTypeOrSelf(type)),
                           !shaped};
  operand.name = std::move(name);
  for (int64_t size : shaped ? shaped.getShape() : ArrayRef<int64_t>())
    operand.dimensions.push_back({ShapedType::isDynamic(size) ? -1 : size});
  return operand;
}

std::vector<runtime::Operand> fa3::describeOperands(LaunchOp launch) {
  std::vector<runtime::Operand> operands;
  ArrayRef<Attribute> extents;
  if (ArrayAttr attr = launch.getExtentsAttr())
    extents = attr.getValue();
  ArrayRef<Attribute> names = launch.getNames();
  for (auto [number, type] : llvm::enumerate(launch.getOperandTypes())) {
    runtime::Operand &operand = operands.emplace_back(describeOperand(
        type, names.empty() ? runtime::nameOperand(number)
                            : cast<StringAttr>(names[number]).str()));
    if (operand.isScalar || extents.empty())
      continue;
    AffineMap sizes = cast<AffineMapAttr>(extents.consume_front()).getValue();
    for (auto [dimension, extent] :
         llvm::zip(operand.dimensions, sizes.getResults())) {
      int64_t size = dimension.size;
      dimension = *describeExtent(extent);
      dimension.size = size;
    }
  }
  for (ArrayRef<int64_t> rest = launch.getReaches(); !rest.empty();
       rest = rest.drop_front(3))
    operands[rest[0]].reaches.push_back({rest[1], rest[2]});
  return operands;
}

runtime::Scalar fa3::toScalar(Attribute number) {
  if (auto real = dyn_cast<FloatAttr>(number))
    return {real.getValueAsDouble()};
  return llvm::bit_cast<runtime::Scalar>(
      cast<IntegerAttr>(number).getValue().getSExtValue());
}

std::optional<runtime::Step> fa3::describeScalarOp(Operation *op) {
  if (op->getNumOperands() == 0 || op->getNumResults() != 1)
    return std::nullopt;
  runtime::Step step{runtime::Step::Compute};
  step.text = op->getName().getStringRef().str();
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    step.text += (" " + stringifyEnum(compare.getPredicate())).str();
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    step.text += (" " + stringifyEnum(compare.getPredicate())).str();
  step.function = runtime::findScalarFunction(step.text);
  std::optional<Fa3Type> from = getRuntimeType(
                             getElementTypeOrSelf(op->getOperand(0))),
                         to = getRuntimeType(
                             getElementTypeOrSelf(op->getResult(0)));
  auto narrow = dyn_cast<arith::TruncFOp>(op);
  if (!step.function || !from || !to || (narrow && narrow.getRoundingmode()))
    return std::nullopt;
  step.number = *from;
  step.type = *to;
  return step;
}
