//===- CpuExecutor.cpp ----------------------------------------------------===//
//
// Runs fa3's ops on the interpreter. A program goes through the runtime's
// planner, as it would on a GPU, so its choices, views and scratch memory are
// checked without one.
//
//===----------------------------------------------------------------------===//

#include "fa3/Interpreter/Runner.h"
#include "fa3/Runtime/Executor.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

#include <list>

using namespace mlir;
using namespace mlir::fa3;
using runtime::Status;

/// Copies between two tensors of the same sizes, which may have any strides.
static void copyElements(const Fa3Argument &from, const Fa3Argument &to) {
  int64_t bytes = runtime::getBytes(from.type);
  if (from.rank == 0 ||
      (from.rank == 1 && from.strides[0] == 1 && to.strides[0] == 1)) {
    std::copy_n(static_cast<char *>(from.data),
                bytes * (from.rank ? from.sizes[0] : 1),
                static_cast<char *>(to.data));
    return;
  }
  auto getPart = [&](const Fa3Argument &x, int64_t i) {
    return Fa3Argument{static_cast<char *>(x.data) + i * x.strides[0] * bytes,
                       x.type, x.rank - 1, x.sizes + 1, x.strides + 1};
  };
  for (int64_t i : llvm::seq(from.sizes[0]))
    copyElements(getPart(from, i), getPart(to, i));
}

namespace {
/// An array as the runtime sees it.
struct ArrayView {
  explicit ArrayView(const Array &array)
      : array(array), strides(computeStrides(array.shape)) {}
  operator Fa3Argument() const {
    return {const_cast<char *>(array.bytes.data()), array.code,
            static_cast<int32_t>(strides.size()), array.shape.data(),
            strides.data()};
  }

  const Array &array;
  SmallVector<int64_t> strides;
};

class InterpretedDevice : public runtime::Device {
public:
  InterpretedDevice(const Translation &call, const InterpreterOptions &options)
      : call(call), options(options) {}

  /// The interpreter's TMA takes any strides, and a launch has its own counter.
  Status prepare(int64_t, const Fa3Argument *, size_t,
                 const runtime::Kernel *&recipe, int64_t &ownBytes) override {
    recipe = &plain;
    ownBytes = 0;
    return {};
  }
  Status countMultiprocessors(int64_t &count) override {
    count = options.residentBlocks;
    return {};
  }
  Status getConstant(int64_t number, void *&address) override {
    const std::string &bytes = call.package.constants[number];
    FA3_TRY(getWorkspace(bytes.size() + 1, address));
    llvm::copy(bytes, static_cast<char *>(address));
    return {};
  }
  /// Bytes of all ones are NaN in every float type.
  Status getWorkspace(size_t bytes, void *&address) override {
    if (!countElements(bytes / 8))
      return runtime::fail(Fa3InvalidArgument,
                           "the workspace is too large for the interpreter");
    address = memory.emplace_back(bytes, -1).data();
    return {};
  }
  Status launch(int64_t kernel, const Fa3Argument *operands, size_t count,
                void *) override;
  Status copy(const Fa3Argument &from, const Fa3Argument &to) override {
    copyElements(from, to);
    return {};
  }
  Status read(const void *address, size_t bytes, void *to) override {
    std::memcpy(to, address, bytes);
    return {};
  }

private:
  const Translation &call;
  const InterpreterOptions &options;
  runtime::Kernel plain;
  std::list<std::vector<char>> memory;
};
} // namespace

Status InterpretedDevice::launch(int64_t kernel, const Fa3Argument *operands,
                                 size_t count, void *) {
  LaunchOp op = call.launches[kernel];
  if (!op)
    return runtime::fail(Fa3InvalidKernel,
                         "cannot interpret a kernel that is lowered past "
                         "--fa3-lower-rings; run it on the GPU");
  SmallVector<Array> inputs;
  for (auto [operand, argument] :
       llvm::zip_equal(op->getOpOperands(), ArrayRef(operands, count))) {
    ArrayRef<int64_t> shape(argument.sizes, argument.rank);
    if (!countElements(shape))
      return runtime::fail(Fa3InvalidArgument,
                           "an argument is too large for the interpreter");
    Array &array =
        inputs.emplace_back(getElementTypeOrSelf(operand.get()), shape);
    if (array.size() > 0 && (op.isDpsInput(&operand) || op.isUpdated(operand)))
      copyElements(argument, ArrayView(array));
  }
  FailureOr<SmallVector<Array>> outputs = interpret(op, inputs, options);
  if (failed(outputs))
    return {Fa3InvalidArgument, ""};
  for (auto [output, argument] : llvm::zip(
           *outputs, ArrayRef(operands, count).take_back(outputs->size())))
    if (output.size() > 0)
      copyElements(ArrayView(output), argument);
  return {};
}

LogicalResult fa3::interpretCall(Location loc, const Translation &call,
                                 ArrayRef<Fa3Argument> arguments,
                                 const InterpreterOptions &options) {
  InterpretedDevice device(call, options);
  Status status = runtime::execute(call.package, arguments.data(),
                                   arguments.size(), device);
  if (!status.message.empty())
    emitError(loc, status.message);
  return failure(status.failed());
}

Executor fa3::getCpuExecutor(const InterpreterOptions &options) {
  return [options](Operation *op,
                   ArrayRef<Array> inputs) -> FailureOr<SmallVector<Array>> {
    auto launch = dyn_cast<LaunchOp>(op);
    if (!launch || !launch.getKernel().getNestedReferences().empty())
      return interpret(op, inputs, options);
    SmallVector<Array> outputs(inputs.take_back(op->getNumResults()));
    SmallVector<ArrayView> views;
    for (ArrayRef<Array> arrays :
         {inputs.drop_back(outputs.size()), ArrayRef(outputs)})
      for (const Array &array : arrays)
        views.emplace_back(array);
    FailureOr<Translation> call = Translation::of(launch);
    if (failed(call) ||
        failed(interpretCall(op->getLoc(), *call,
                             llvm::to_vector_of<Fa3Argument>(views), options)))
      return failure();
    return outputs;
  };
}
