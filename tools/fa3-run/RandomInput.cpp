//===- RandomInput.cpp ----------------------------------------------------===//
//
// Implements random arguments. They do not use the standard library's
// distributions, which differ between its implementations.
//
//===----------------------------------------------------------------------===//

#include "RandomInput.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fa3;

static double drawNormal(std::mt19937_64 &random) {
  auto drawUniform = [&] {
    return (static_cast<double>(random() >> 11) + 1) * 0x1p-53;
  };
  double radius = std::sqrt(-2 * std::log(drawUniform()));
  return radius * std::cos(2 * llvm::numbers::pi * drawUniform());
}

llvm::Expected<Array> fa3::makeRandomInput(Type type, StringRef shape,
                                           std::mt19937_64 &random) {
  SmallVector<int64_t> sizes;
  bool isReadable = true;
  if (!shape.empty())
    for (StringRef size : llvm::split(shape, 'x'))
      isReadable &= !size.getAsInteger(10, sizes.emplace_back());
  else if (auto tensor = dyn_cast<ShapedType>(type))
    sizes.assign(tensor.getShape());
  if (!isReadable || !countElements(sizes) || !hasShapeOf(type, sizes))
    return llvm::createStringError(
        llvm::formatv(
            "it needs a shape that fits {0}, as in --input=random:2x128x64",
            type)
            .str());

  Array array(getElementTypeOrSelf(type), sizes);
  for (int64_t index : llvm::seq(array.size())) {
    Element value{};
    if (isa<FloatType>(array.element))
      value.real = drawNormal(random);
    else
      value.integer = static_cast<int64_t>(random() % 2);
    array.set(index, value);
  }
  return array;
}
