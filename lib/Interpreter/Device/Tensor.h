//===- Tensor.h -------------------------------------------------*- C++ -*-===//
//
// What the interpreter holds for a scalar, a tensor, a tile or a memref in
// global memory.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_INTERPRETER_DEVICE_TENSOR_H
#define FA3_LIB_INTERPRETER_DEVICE_TENSOR_H

#include "fa3/Interpreter/Array.h"

#include <cmath>
#include <memory>

namespace mlir::fa3::interpreter {

/// A scalar has an empty shape.
struct Tensor {
  explicit Tensor(ArrayRef<int64_t> shape)
      : shape(shape), elements(ShapedType::getNumElements(shape)) {}

  int64_t size() const { return elements.size(); }
  bool isWritten(int64_t index) const {
    return unwritten.empty() || !unwritten[index];
  }
  /// Returns the first element that nothing wrote.
  std::optional<int64_t> findUnwritten() const;

  void write(int64_t index, Element value) {
    elements[index] = value;
    if (!unwritten.empty())
      unwritten[index] = false;
  }

  /// Returns the row-major index of `position`, if that is inside the tensor.
  std::optional<int64_t> locate(ArrayRef<int64_t> position) const;

  /// Returns an element of a tensor of integers, or 0 outside of it.
  int64_t readInteger(ArrayRef<int64_t> position) const {
    std::optional<int64_t> index = locate(position);
    return index ? elements[*index].integer : 0;
  }
  /// Spells the position of the element at `index`.
  std::string describe(int64_t index) const;

  /// For a matrix.
  Element &at(int64_t row, int64_t column) {
    return elements[row * shape[1] + column];
  }

  SmallVector<int64_t> shape;
  std::vector<Element> elements;
  /// Empty if every element has been written.
  std::vector<bool> unwritten;
};

/// How positions along `inner` go on in `outer`, as in `attn.join`.
struct Wrapping {
  /// Like `memory.locate`, for a position in the joined view.
  std::optional<int64_t> locate(const Tensor &memory,
                                ArrayRef<int64_t> position) const;

  /// Whether the table's entry for `position` names no run.
  bool isMissing(const Tensor &memory, ArrayRef<int64_t> position) const;

  int64_t outer, inner;
  const Tensor *table;
};

/// Only a memref's tensor changes after it is made.
using TensorRef = std::shared_ptr<Tensor>;

inline Element real(double x) { return {x}; }
inline Element integer(int64_t x) {
  Element element;
  element.integer = x;
  return element;
}

/// Wraps around as a GPU does. What it adds for a huge `x` is unspecified.
inline int64_t addRounded(int64_t sum, double x) {
  return static_cast<int64_t>(static_cast<uint64_t>(sum) + std::llrint(x));
}

TensorRef makeTensor(ArrayRef<int64_t> shape, Element fill = {});
TensorRef makeUnwritten(ArrayRef<int64_t> shape);

TensorRef fromArray(const Array &array);
Array toArray(const Tensor &tensor, Type element);

/// Calls `visit` with each position in `shape`, until it fails.
LogicalResult
forEachPosition(ArrayRef<int64_t> shape,
                function_ref<LogicalResult(ArrayRef<int64_t>)> visit);

} // namespace mlir::fa3::interpreter

#endif // FA3_LIB_INTERPRETER_DEVICE_TENSOR_H
