//===- Operands.cpp -------------------------------------------------------===//
//
// Describes a launch's operands in the runtime's terms.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;

std::optional<Fa3Type> fa3::getRuntimeType(Type type) {
  Builder b(type.getContext());
  const std::pair<Type, Fa3Type> types[] = {
      {b.getF16Type(), Fa3F16}, {b.getBF16Type(), Fa3BF16},
      {b.getF32Type(), Fa3F32}, {b.getI32Type(), Fa3I32},
      {b.getI64Type(), Fa3I64}, {b.getIndexType(), Fa3Index},
      {b.getI1Type(), Fa3I1},   {b.getI8Type(), Fa3I8},
      {b.getI16Type(), Fa3I16}, {b.getF64Type(), Fa3F64}};
  for (auto [known, code] : types)
    if (type == known)
      return code;
  return std::nullopt;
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

std::vector<runtime::Operand> fa3::describeOperands(LaunchOp launch) {
  std::vector<runtime::Operand> operands;
  ArrayRef<Attribute> extents;
  if (ArrayAttr attr = launch.getExtentsAttr())
    extents = attr.getValue();
  ArrayRef<Attribute> names = launch.getNames();
  for (auto [number, type] : llvm::enumerate(launch.getOperandTypes())) {
    runtime::Operand &operand = operands.emplace_back();
    operand.name = names.empty() ? runtime::nameOperand(number)
                                 : cast<StringAttr>(names[number]).str();
    operand.type = *getRuntimeType(getElementTypeOrSelf(type));
    auto shaped = dyn_cast<ShapedType>(type);
    if (!shaped)
      continue;
    AffineMap sizes;
    if (!extents.empty())
      sizes = cast<AffineMapAttr>(extents.consume_front()).getValue();
    for (auto [dim, size] : llvm::enumerate(shaped.getShape())) {
      operand.dimensions.push_back(sizes ? *describeExtent(sizes.getResult(dim))
                                         : runtime::Dimension());
      operand.dimensions.back().size = ShapedType::isDynamic(size) ? -1 : size;
    }
  }
  for (ArrayRef<int64_t> rest = launch.getReaches(); !rest.empty();
       rest = rest.drop_front(3))
    operands[rest[0]].reaches.push_back({rest[1], rest[2]});
  return operands;
}
