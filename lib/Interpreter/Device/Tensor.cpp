//===- Tensor.cpp ---------------------------------------------------------===//
//
// Implements the interpreter's tensors.
//
//===----------------------------------------------------------------------===//

#include "Tensor.h"

#include "llvm/Support/InterleavedRange.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;

std::optional<int64_t> Tensor::findUnwritten() const {
  auto found = llvm::find(unwritten, true);
  if (found == unwritten.end())
    return std::nullopt;
  return found - unwritten.begin();
}

std::optional<int64_t> Tensor::locate(ArrayRef<int64_t> position) const {
  int64_t index = 0;
  for (auto [at, size] : llvm::zip_equal(position, shape)) {
    if (at < 0 || at >= size)
      return std::nullopt;
    index = index * size + at;
  }
  return index;
}

std::optional<int64_t> Wrapping::locate(const Tensor &memory,
                                        ArrayRef<int64_t> position) const {
  int64_t length = memory.shape[inner];
  if (length == 0 || position[inner] < 0)
    return std::nullopt;
  SmallVector<int64_t> at(position);
  int64_t run = position[inner] / length;
  at[inner] %= length;
  if (!table) {
    at[outer] += static_cast<uint64_t>(run);
    return memory.locate(at);
  }
  std::optional<int64_t> entry = table->locate({at[outer], run});
  at[outer] = entry ? table->elements[*entry].integer : -1;
  return memory.locate(at);
}

bool Wrapping::isMissing(const Tensor &memory,
                         ArrayRef<int64_t> position) const {
  if (!table || memory.shape[inner] == 0)
    return false;
  std::optional<int64_t> entry =
      table->locate({position[outer], position[inner] / memory.shape[inner]});
  return entry && static_cast<uint64_t>(table->elements[*entry].integer) >=
                      static_cast<uint64_t>(memory.shape[outer]);
}

std::string Tensor::describe(int64_t index) const {
  SmallVector<int64_t> position(shape.size());
  for (auto [at, size] :
       llvm::zip(llvm::reverse(position), llvm::reverse(shape))) {
    at = index % size;
    index /= size;
  }
  return llvm::interleaved_array(position).str();
}

TensorRef interpreter::makeTensor(ArrayRef<int64_t> shape, Element fill) {
  auto tensor = std::make_shared<Tensor>(shape);
  llvm::fill(tensor->elements, fill);
  return tensor;
}

TensorRef interpreter::makeUnwritten(ArrayRef<int64_t> shape) {
  TensorRef tensor = makeTensor(shape);
  tensor->unwritten.assign(tensor->size(), true);
  return tensor;
}

TensorRef interpreter::fromArray(const Array &array) {
  TensorRef tensor = makeTensor(array.shape);
  for (auto [index, element] : llvm::enumerate(tensor->elements))
    element = array.get(index);
  return tensor;
}

Array interpreter::toArray(const Tensor &tensor, Type element) {
  Array array(element, tensor.shape);
  for (auto [index, value] : llvm::enumerate(tensor.elements))
    array.set(index, value);
  return array;
}

LogicalResult interpreter::forEachPosition(
    ArrayRef<int64_t> shape,
    function_ref<LogicalResult(ArrayRef<int64_t>)> visit) {
  if (llvm::any_of(shape, [](int64_t size) { return size <= 0; }))
    return success();
  SmallVector<int64_t> position(shape.size());
  while (succeeded(visit(position))) {
    size_t dim = shape.size();
    for (; dim > 0 && ++position[dim - 1] == shape[dim - 1]; --dim)
      position[dim - 1] = 0;
    if (dim == 0)
      return success();
  }
  return failure();
}
