//===- TensorOps.cpp ------------------------------------------------------===//
//
// Executes the `tensor` ops, fills and copies that kernels contain before
// `--fa3-decompose`, and reads of single elements.
//
// Where upstream leaves behaviour undefined, such as a slice outside its tensor
// or a read of a `tensor.empty`, the interpreter reports a fault. The exception
// is `tensor.extract` outside its tensor, which a kernel defines to give 0.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/InterleavedRange.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;

/// Fails if a size is negative, or the tensor is too large to interpret.
static LogicalResult verifyShape(Agent &agent, Operation *op,
                                 ArrayRef<int64_t> shape) {
  if (countElements(shape))
    return success();
  return agent.fault(op, "out of bounds")
         << "cannot hold a tensor of shape "
         << llvm::interleaved_array(shape).str();
}

/// Calls `visit` with the row-major index in `whole` of each element of
/// `slice`, in the slice's own row-major order.
static LogicalResult forEachInSlice(Agent &agent,
                                    OffsetSizeAndStrideOpInterface slice,
                                    const Tensor &whole,
                                    function_ref<void(int64_t)> visit) {
  SmallVector<int64_t> offsets = agent.getIntegers(slice.getMixedOffsets());
  SmallVector<int64_t> strides = agent.getIntegers(slice.getMixedStrides());
  SmallVector<int64_t> at(offsets.size());
  return forEachPosition(
      agent.getIntegers(slice.getMixedSizes()),
      [&](ArrayRef<int64_t> position) -> LogicalResult {
        for (auto [dim, step] : llvm::enumerate(position))
          at[dim] = offsets[dim] + static_cast<uint64_t>(step) * strides[dim];
        std::optional<int64_t> index = whole.locate(at);
        if (!index)
          return agent.fault(slice, "out of bounds")
                 << llvm::interleaved_array(at).str()
                 << " is not inside a tensor of shape "
                 << llvm::interleaved_array(whole.shape).str();
        visit(*index);
        return success();
      });
}

static LogicalResult execute(Agent &agent, tensor::ExtractSliceOp op) {
  SmallVector<int64_t> shape;
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [dim, size] :
       llvm::enumerate(agent.getIntegers(op.getMixedSizes())))
    if (!dropped[dim])
      shape.push_back(size);
  if (failed(verifyShape(agent, op, shape)))
    return failure();
  const Tensor &source = agent.getTensor(op.getSource());
  TensorRef result = makeUnwritten(shape);
  agent.set(op, result);
  // Slicing unwritten elements is no fault. They stay unwritten in the slice.
  int64_t next = 0;
  return forEachInSlice(agent, op, source, [&](int64_t index) {
    if (source.isWritten(index))
      result->write(next, source.elements[index]);
    ++next;
  });
}

static LogicalResult execute(Agent &agent, tensor::ConcatOp op) {
  uint64_t dim = op.getDim();
  SmallVector<int64_t> shape = agent.getTensor(op->getOperand(0)).shape;
  shape[dim] = 0;
  for (Value input : op.getInputs())
    shape[dim] += agent.getTensor(input).shape[dim];
  TensorRef result = makeUnwritten(shape);
  int64_t first = 0;
  for (Value input : op.getInputs()) {
    const Tensor &piece = agent.getTensor(input);
    shape[dim] = piece.shape[dim];
    if (shape != piece.shape)
      return agent.fault(op, "out of bounds") << "the inputs differ in size";
    int64_t from = 0;
    (void)forEachPosition(shape, [&](ArrayRef<int64_t> position) {
      SmallVector<int64_t> at(position);
      at[dim] += first;
      if (piece.isWritten(from))
        result->write(*result->locate(at), piece.elements[from]);
      ++from;
      return success();
    });
    first += shape[dim];
  }
  agent.set(op, result);
  return success();
}

LogicalResult interpreter::insertSlice(Agent &agent,
                                       tensor::ParallelInsertSliceOp op,
                                       Tensor &dest) {
  const Tensor &source = agent.getTensor(op.getSource());
  if (countElements(agent.getIntegers(op.getMixedSizes())) != source.size())
    return agent.fault(op, "out of bounds")
           << "the slice and its source differ in size";
  if (failed(agent.verifyWritten(op, op.getSource())))
    return failure();
  const Element *next = source.elements.data();
  return forEachInSlice(agent, op, dest,
                        [&](int64_t index) { dest.write(index, *next++); });
}

static LogicalResult execute(Agent &agent, scf::ForallOp grid) {
  if (!isa<KernelOp>(grid->getParentOp()))
    return grid.emitOpError("can only be interpreted as a kernel's grid");
  if (failed(verifyShape(agent, grid,
                         agent.getIntegers(grid.getMixedUpperBound()))))
    return failure();
  return runGrid(agent, grid);
}

/// In a score or mask region an index may be a row with one element per key,
/// and the result is then such a row too.
LogicalResult interpreter::gather(Agent &agent, Operation *op) {
  const Tensor &source = agent.getTensor(op->getOperand(0));
  SmallVector<int64_t> shape = agent.getLocalShape(op->getResult(0).getType());
  SmallVector<const Tensor *> indices;
  for (Value index : op->getOperands().drop_front()) {
    indices.push_back(&agent.getTensor(index));
    if (!indices.back()->shape.empty())
      shape = indices.back()->shape;
  }
  TensorRef result = makeTensor(shape);
  SmallVector<int64_t> position(indices.size());
  for (auto [i, element] : llvm::enumerate(result->elements)) {
    for (auto [at, index] : llvm::zip(position, indices))
      at = index->elements[index->shape.empty() ? 0 : i].integer;
    std::optional<int64_t> index = source.locate(position);
    if (!index && isa<memref::LoadOp>(op))
      return agent.fault(op, "out of bounds") << "this reads past its memref";
    if (index && !source.isWritten(*index))
      return agent.fault(op, "read of unwritten memory")
             << "nothing has written element " << source.describe(*index);
    element = index ? source.elements[*index] : Element();
  }
  agent.set(op->getResult(0), result);
  return success();
}

static LogicalResult measure(Agent &agent, Operation *op) {
  TensorRef source = agent.get(op->getOperand(0)).tensor;
  uint64_t dim = agent.getInteger(op->getOperand(1));
  if (!source || dim >= source->shape.size())
    return agent.fault(op, "out of bounds")
           << "there is no such dimension to measure";
  agent.setInteger(op->getResult(0), source->shape[dim]);
  return success();
}

std::optional<Progress> interpreter::executeTensorOp(Agent &agent,
                                                     Operation *op) {
  auto fill = [&](ArrayRef<int64_t> shape, Value scalar) {
    agent.set(op->getResult(0),
              makeTensor(shape, agent.getTensor(scalar).elements[0]));
    return Progress::Done;
  };
  return TypeSwitch<Operation *, std::optional<Progress>>(op)
      .Case<tensor::ExtractOp, tile::GatherOp>(
          [&](auto) { return toProgress(gather(agent, op)); })
      .Case<scf::ForallOp, tensor::ConcatOp, tensor::ExtractSliceOp>(
          [&](auto typed) { return toProgress(execute(agent, typed)); })
      // Only a kernel's output can be written, which has no other tensor.
      .Case<bufferization::ToBufferOp, bufferization::ToTensorOp>([&](auto) {
        agent.set(op->getResult(0), agent.get(op->getOperand(0)));
        return Progress::Done;
      })
      .Case<tensor::DimOp, memref::DimOp>(
          [&](auto) { return toProgress(measure(agent, op)); })
      .Case([&](tensor::EmptyOp empty) {
        SmallVector<int64_t> shape = agent.getIntegers(empty.getMixedSizes());
        if (failed(verifyShape(agent, op, shape)))
          return Progress::Failed;
        agent.set(empty, makeUnwritten(shape));
        return Progress::Done;
      })
      .Case([&](tensor::SplatOp splat) -> std::optional<Progress> {
        if (!splat.getType().hasStaticShape())
          return std::nullopt;
        return fill(agent.getLocalShape(splat.getType()), splat.getInput());
      })
      .Case([&](linalg::FillOp typed) -> std::optional<Progress> {
        if (!typed.hasPureTensorSemantics() ||
            typed.value().getType() != getElementTypeOrSelf(typed.output()))
          return std::nullopt;
        return fill(agent.getTensor(typed.output()).shape, typed.value());
      })
      .Case([&](linalg::CopyOp copy) -> std::optional<Progress> {
        Type from = getElementTypeOrSelf(copy.getInputs().front());
        if (!copy.hasPureTensorSemantics() || !from.isFloat() ||
            !isa<FloatType>(getElementTypeOrSelf(copy.getResult(0))))
          return std::nullopt;
        auto result =
            std::make_shared<Tensor>(agent.getTensor(copy.getInputs().front()));
        llvm::transform(result->elements, result->elements.begin(),
                        Rounding(getElementTypeOrSelf(copy.getResult(0))));
        agent.set(copy.getResult(0), result);
        return Progress::Done;
      })
      .Case([&](linalg::TransposeOp transpose) -> std::optional<Progress> {
        if (!transpose.hasPureTensorSemantics())
          return std::nullopt;
        const Tensor &input = agent.getTensor(transpose.getInput());
        ArrayRef<int64_t> order = transpose.getPermutation();
        TensorRef result =
            makeTensor(applyPermutation(ArrayRef(input.shape), order));
        agent.set(transpose->getResult(0), result);
        (void)forEachPosition(input.shape, [&](ArrayRef<int64_t> position) {
          result->elements[*result->locate(applyPermutation(position, order))] =
              input.elements[*input.locate(position)];
          return success();
        });
        return toProgress(agent.verifyWritten(op, transpose.getInput()));
      })
      .Default(std::nullopt);
}
