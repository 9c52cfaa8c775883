//===- Array.cpp ----------------------------------------------------------===//
//
// Host arrays, whose elements the runtime's functions encode.
//
//===----------------------------------------------------------------------===//

#include "fa3/Interpreter/Array.h"

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;

static constexpr int64_t kMaxElements = int64_t{1} << 31;

bool fa3::isElementType(Type type) { return getRuntimeType(type).has_value(); }

size_t fa3::getElementBytes(Type type) {
  return type.isIndex() ? 8 : llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
}

std::optional<int64_t> fa3::countElements(ArrayRef<int64_t> shape) {
  // Without its zeros too, so that the strides of an empty array fit.
  int64_t count = 1;
  for (int64_t size : shape)
    if (size < 0 ||
        llvm::MulOverflow(count, std::max<int64_t>(size, 1), count) ||
        count > kMaxElements)
      return std::nullopt;
  return llvm::is_contained(shape, 0) ? 0 : count;
}

bool fa3::hasShapeOf(Type type, ArrayRef<int64_t> shape) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? succeeded(verifyCompatibleShape(shaped.getShape(), shape))
                : shape.empty();
}

Rounding::Rounding(Type type, unsigned indexBits)
    : type(*getRuntimeType(type)), indexBits(indexBits) {}

Array::Array(Type element, ArrayRef<int64_t> shape)
    : element(element), code(*getRuntimeType(element)), shape(shape),
      bytes(size() * getElementBytes(element)) {}

Element Array::get(int64_t index) const {
  return runtime::loadScalar(code, &bytes[index * runtime::getBytes(code)]);
}

void Array::set(int64_t index, Element value) {
  runtime::storeScalar(code, value, &bytes[index * runtime::getBytes(code)]);
}
