//===- MergeOp.cpp --------------------------------------------------------===//
//
// Implements `attn.merge`.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/IR/Attn.h"

using namespace mlir;
using namespace mlir::fa3::attn;

SmallVector<AffineMap> MergeOp::getMaps() {
  auto over = [&](ArrayRef<unsigned> loops) {
    return AffineMap::getMultiDimMapWithTargets(3, loops, getContext());
  };
  SmallVector<AffineMap> maps = {over({0, 1, 2})};
  maps.append(getTotals() ? 2 : 1, over({0, 1}));
  maps.push_back(over({1, 2}));
  maps.append(getLse() ? 1 : 0, over({1}));
  return maps;
}

LogicalResult MergeOp::verify() {
  SmallVector<int64_t> sizes(3, ShapedType::kDynamic);
  for (auto [number, operand, map] :
       llvm::enumerate(getOperands(), getMaps())) {
    auto type = cast<RankedTensorType>(operand.getType());
    if (type.getRank() != map.getNumResults() || type.getEncoding())
      return emitOpError("operand ")
             << number << " must have rank " << map.getNumResults()
             << " and no encoding";
    for (auto [dim, size] : llvm::enumerate(type.getShape())) {
      int64_t &known = sizes[map.getDimPosition(dim)];
      if (ShapedType::isDynamic(known))
        known = size;
      else if (ShapedType::isStatic(size) && size != known)
        return emitOpError("dimension ")
               << dim << " of operand " << number << " has size " << size
               << ", but must have " << known;
    }
  }
  if (sizes.back() < 1)
    return emitOpError("needs a value size that is static and above 0");
  return success();
}
