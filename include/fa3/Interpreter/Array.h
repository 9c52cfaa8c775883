//===- Array.h --------------------------------------------------*- C++ -*-===//
//
// A dense array in host memory, in which values pass between files, the host's
// code, the interpreter and the GPU.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_INTERPRETER_ARRAY_H
#define FA3_INTERPRETER_ARRAY_H

#include "fa3/Runtime/Scalars.h"
#include "mlir/IR/BuiltinTypes.h"

#include <vector>

namespace mlir::fa3 {

using Element = runtime::Scalar;

/// Whether `type` is one that the runtime has an `Fa3Type` for.
bool isElementType(Type type);

/// Returns the bytes that an element takes in memory.
size_t getElementBytes(Type type);

/// Returns the number of elements, or nothing if a host should not try to hold
/// so many.
std::optional<int64_t> countElements(ArrayRef<int64_t> shape);

/// Whether a value of `type`, a ranked tensor or a scalar, can have `shape`.
bool hasShapeOf(Type type, ArrayRef<int64_t> shape);

/// Rounds to the nearest value of a float type, and wraps to an integer type.
class Rounding {
public:
  explicit Rounding(Type type, unsigned indexBits = 64);
  Element operator()(Element x) const {
    return runtime::roundTo(type, x, indexBits);
  }

private:
  Fa3Type type;
  unsigned indexBits;
};

/// Row-major. A scalar has an empty shape.
struct Array {
  /// Makes an array of zeros.
  Array(Type element, ArrayRef<int64_t> shape);

  int64_t size() const { return ShapedType::getNumElements(shape); }
  Element get(int64_t index) const;
  /// Rounds `value` to the element type.
  void set(int64_t index, Element value);

  /// Returns the tensor type with this shape.
  Type getType() const { return RankedTensorType::get(shape, element); }

  Type element;
  /// The runtime's name for `element`.
  Fa3Type code;
  SmallVector<int64_t> shape;
  std::vector<char> bytes;
};

} // namespace mlir::fa3

#endif // FA3_INTERPRETER_ARRAY_H
