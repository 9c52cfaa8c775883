//===- Executor.cpp -------------------------------------------------------===//
//
// Plans a call: follows its steps, and fills a list of commands.
//
//===----------------------------------------------------------------------===//

#include "fa3/Runtime/Executor.h"

#include "CommandList.h"
#include "Views.h"

#include <algorithm>
#include <cassert>

using namespace mlir::fa3::runtime;

namespace {
struct Register {
  bool isScalar = true;
  Scalar scalar{};
  /// A scalar has only the type.
  View view{};
};

/// The inputs of one step.
struct Inputs {
  const Register &operator[](size_t i) const {
    return registers[step.inputs[i]];
  }
  int64_t integer(size_t i) const { return (*this)[i].scalar.integer; }
  const View &view(size_t i) const { return (*this)[i].view; }
  size_t size() const { return step.inputs.size(); }

  const Step &step;
  const Register *registers;
};

class Planner {
public:
  Planner(const Package &package, Device &device)
      : commands(device), package(package), device(device) {}

  /// With fewer arguments than the entry has operands, the outputs are absent.
  Status plan(const Fa3Argument *arguments, size_t count);

  CommandList commands;
  /// Of the outputs, if those are absent.
  std::vector<int64_t> outputSizes;

private:
  Status call(const Function &function, const View *arguments, size_t count);
  Status follow(const Step &step, const Function &function,
                Register *registers);

  View *pass(Inputs inputs);
  /// Gives `view` the sizes in `inputs` from `first` on, and strides of 0.
  Status shape(Inputs inputs, size_t first, View &view);
  bool reshapeInPlace(const View &source, View &view);

  Status getData(Inputs inputs, View &view);
  Status slice(Inputs inputs, View &view);
  Status reshape(Inputs inputs, View &view);
  void transpose(Inputs inputs, View &view);
  Status protect(Inputs inputs, View &view);
  Status read(Inputs inputs, Scalar &element);
  Status deliver(const Register &value, const View &output,
                 const Operand &operand);

  const Package &package;
  Device &device;
};
} // namespace

/// Marks an output for which the caller has no memory yet.
static constexpr int32_t kAbsent = -1;

static Status compute(Inputs inputs, Scalar &result) {
  const Step &step = inputs.step;
  auto type = static_cast<Fa3Type>(step.number),
       resultType = static_cast<Fa3Type>(step.type);
  ScalarOperands operands{{}, type, resultType, getBits(type)};
  assert(inputs.size() <= operands.values.size() &&
         "no scalar op has more operands");
  for (size_t i = 0; i < inputs.size(); ++i)
    operands.values[i] = inputs[i].scalar;
  std::optional<Scalar> value = step.function(operands);
  if (!value)
    return fail(Fa3InvalidArgument, "the arguments leave an ", step.text,
                " without a result, as a division by zero does");
  result = roundTo(resultType, *value);
  return {};
}

/// A scalar is passed by its address.
View *Planner::pass(Inputs inputs) {
  auto *views = commands.allocate<View>(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    views[i] = inputs.view(i);
    if (inputs[i].isScalar) {
      views[i].data = commands.allocate<int64_t>(1);
      storeScalar(views[i].type, inputs[i].scalar, views[i].data);
    }
  }
  return views;
}

Status Planner::shape(Inputs inputs, size_t first, View &view) {
  view.rank = inputs.size() - first;
  auto *sizes = commands.allocate<int64_t>(view.rank);
  for (int32_t dim = 0; dim < view.rank; ++dim)
    if (sizes[dim] = inputs.integer(first + dim); sizes[dim] < 0)
      return fail(Fa3InvalidArgument, inputs.step.text, " would have size ",
                  sizes[dim], " in dimension ", dim);
  view.sizes = sizes;
  view.strides = commands.allocate<int64_t>(view.rank);
  return {};
}

/// Makes `view`, which has its sizes, one of `source` if the strides allow.
bool Planner::reshapeInPlace(const View &source, View &view) {
  auto *strides = commands.allocate<int64_t>(view.rank);
  if (source.rank == kAbsent ||
      !findReshapedStrides(source, view.rank, view.sizes, strides))
    return false;
  view = {{source.data, source.type, view.rank, view.sizes, strides},
          source.workspace,
          source.name};
  return true;
}

Status Planner::getData(Inputs inputs, View &view) {
  FA3_TRY(shape(inputs, 0, view));
  FA3_TRY(device.getConstant(inputs.step.number, view.data));
  int64_t count = package.constants[inputs.step.number].size() /
                  getBytes(view.type),
          one = 1;
  if (count > 1)
    reshapeInPlace({{view.data, view.type, 1, &count, &one}}, view);
  return {};
}

Status Planner::slice(Inputs inputs, View &view) {
  const View &source = inputs.view(0);
  view = source;
  auto *sizes = commands.allocate<int64_t>(source.rank),
       *strides = commands.allocate<int64_t>(source.rank);
  for (int32_t dim = 0; dim < source.rank; ++dim) {
    auto get = [&](int32_t list) {
      return inputs.integer(1 + list * source.rank + dim);
    };
    int64_t offset = get(0), size = get(1), step = get(2),
            room = source.sizes[dim];
    if (size < 0 || offset < 0 || step < 1 || offset > room ||
        (size > 0 && (offset == room || size - 1 > (room - 1 - offset) / step)))
      return fail(Fa3InvalidArgument, inputs.step.text,
                  " does not fit the size ", room, " of dimension ", dim);
    view.data =
        advance(view.data, view.type, multiply(offset, source.strides[dim]));
    sizes[dim] = size;
    strides[dim] = multiply(source.strides[dim], step);
  }
  view.sizes = sizes;
  view.strides = strides;
  return {};
}

Status Planner::reshape(Inputs inputs, View &view) {
  const View &source = inputs.view(0);
  FA3_TRY(shape(inputs, 1, view));
  int64_t count = countElements(view.rank, view.sizes);
  if (count < 0 || count != countElements(source.rank, source.sizes))
    return fail(Fa3InvalidArgument, inputs.step.text,
                " would change the number of elements");
  if (reshapeInPlace(source, view))
    return {};
  View contiguous = source;
  FA3_TRY(commands.reserve(contiguous));
  commands.copy(source, contiguous);
  [[maybe_unused]] bool isView = reshapeInPlace(contiguous, view);
  assert(isView && "a contiguous tensor can take any shape");
  return {};
}

void Planner::transpose(Inputs inputs, View &view) {
  const View &source = inputs.view(0);
  view = source;
  auto *sizes = commands.allocate<int64_t>(source.rank),
       *strides = commands.allocate<int64_t>(source.rank);
  for (int32_t dim = 0; dim < source.rank; ++dim) {
    sizes[dim] = source.sizes[inputs.integer(1 + dim)];
    strides[dim] = source.strides[inputs.integer(1 + dim)];
  }
  view.sizes = sizes;
  view.strides = strides;
}

Status Planner::protect(Inputs inputs, View &view) {
  view = inputs.view(0);
  for (size_t i = 1; i < inputs.size(); ++i) {
    if (inputs.view(i).data == view.data && !isEmpty(view)) {
      FA3_TRY(commands.reserve(view));
      commands.copy(inputs.view(0), view);
      break;
    }
  }
  return {};
}

Status Planner::read(Inputs inputs, Scalar &element) {
  View view = inputs.view(0);
  for (int32_t dim = 0; dim < view.rank; ++dim) {
    int64_t index = inputs.integer(1 + dim);
    if (index < 0 || index >= view.sizes[dim])
      return fail(Fa3InvalidArgument, inputs.step.text, " reads position ",
                  index, " of the ", view.sizes[dim], " in dimension ", dim);
    view.data =
        advance(view.data, view.type, multiply(index, view.strides[dim]));
  }
  int64_t bits = 0;
  FA3_TRY(commands.submit());
  FA3_TRY(device.read(commands.resolve(view).data, getBytes(view.type), &bits));
  element = loadScalar(view.type, &bits);
  return {};
}

Status Planner::deliver(const Register &value, const View &output,
                        const Operand &operand) {
  const View &view = value.view;
  if (output.rank == kAbsent) {
    outputSizes.insert(outputSizes.end(), view.sizes, view.sizes + view.rank);
    return {};
  }
  if (value.isScalar) {
    storeScalar(view.type, value.scalar, output.data);
    return {};
  }
  for (int32_t dim = 0; dim < view.rank; ++dim)
    if (output.sizes[dim] != view.sizes[dim])
      return fail(Fa3InvalidArgument, operand.name, " has size ",
                  output.sizes[dim], " in dimension ", dim, ", but must have ",
                  view.sizes[dim]);
  commands.copy(view, output);
  return {};
}

Status Planner::follow(const Step &step, const Function &function,
                       Register *registers) {
  Inputs inputs{step, registers};
  // A step has a register of its own, which none of its inputs is in.
  auto define = [&](bool isScalar) -> Register & {
    return registers[step.result] = {isScalar,
                                     {},
                                     {{nullptr, static_cast<Fa3Type>(step.type),
                                       0, nullptr, nullptr}}};
  };
  auto scalar = [&]() -> Scalar & { return define(true).scalar; };
  auto tensor = [&]() -> View & { return define(false).view; };
  switch (static_cast<Step::Kind>(step.kind)) {
  case Step::Constant:
    scalar().integer = step.number;
    return {};
  case Step::Compute:
    return compute(inputs, scalar());
  case Step::Size:
    scalar().integer = inputs.view(0).sizes[step.number];
    return {};
  case Step::Multiprocessors:
    return device.countMultiprocessors(scalar().integer);
  case Step::Check:
    return inputs.integer(0) ? Status() : Status{Fa3InvalidArgument, step.text};
  case Step::Move:
    registers[step.result] = inputs[0];
    return {};
  case Step::Shape:
    return shape(inputs, 0, tensor());
  case Step::Allocate: {
    View &view = tensor();
    FA3_TRY(shape(inputs, 0, view));
    if (step.number >= 0 && reshapeInPlace(registers[step.number].view, view))
      return {};
    // Only TMA reads 8-bit floats.
    return commands.reserve(view, /*padded=*/view.type == Fa3F8E4M3);
  }
  case Step::Data:
    return getData(inputs, tensor());
  case Step::Slice:
    return slice(inputs, tensor());
  case Step::Reshape:
    return reshape(inputs, tensor());
  case Step::Transpose:
    transpose(inputs, tensor());
    return {};
  case Step::Read:
    return read(inputs, scalar());
  case Step::Copy:
    commands.copy(inputs.view(0), inputs.view(1));
    return {};
  case Step::Protect:
    return protect(inputs, tensor());
  case Step::Return:
    return deliver(inputs[0], inputs.view(1),
                   function.operands[step.inputs[1]]);
  case Step::Launch:
    return commands.launch(step.number, pass(inputs), inputs.size(),
                           step.result);
  case Step::Call:
    return call(package.functions[step.number], pass(inputs), inputs.size());
  case Step::Jump:
    break;
  }
  assert(false && "the caller follows jumps");
  return {};
}

Status Planner::call(const Function &function, const View *arguments,
                     size_t count) {
  auto *plain = commands.allocate<Fa3Argument>(count);
  std::copy_n(arguments, count, plain);
  FA3_TRY(checkArguments(function.operands, plain, count));
  auto *registers = commands.allocate<Register>(function.numRegisters);
  for (size_t i = 0; i < function.operands.size(); ++i) {
    const Operand &operand = function.operands[i];
    Register &own = registers[i];
    own.isScalar = operand.isScalar;
    if (i >= count) {
      own.view.rank = kAbsent;
      continue;
    }
    own.view = arguments[i];
    own.view.name = &operand.name;
    if (own.isScalar)
      own.scalar = loadScalar(own.view.type, own.view.data);
  }
  for (size_t next = 0; next < function.steps.size();) {
    const Step &step = function.steps[next++];
    if (step.kind != Step::Jump) {
      FA3_TRY(follow(step, function, registers));
    } else if (!registers[step.inputs[0]].scalar.integer) {
      next = step.number;
    }
  }
  return {};
}

Status Planner::plan(const Fa3Argument *arguments, size_t count) {
  auto *views = commands.allocate<View>(count);
  for (size_t i = 0; i < count; ++i)
    views[i] = {arguments[i]};
  return call(package.functions.front(), views, count);
}

static Status checkCount(const Package &package, size_t count) {
  size_t needed = package.functions.front().operands.size();
  if (count != needed)
    return fail(Fa3InvalidArgument, "the call takes ", needed,
                " inputs and outputs, not ", count);
  return {};
}

Status mlir::fa3::runtime::execute(const Package &package,
                                   const Fa3Argument *arguments, size_t count,
                                   Device &device) {
  FA3_TRY(checkCount(package, count));
  Planner planner(package, device);
  FA3_TRY(planner.plan(arguments, count));
  return planner.commands.submit();
}

Status mlir::fa3::runtime::measureWorkspace(const Package &package,
                                            const Fa3Argument *arguments,
                                            size_t count, Device &device,
                                            size_t &bytes) {
  FA3_TRY(checkCount(package, count));
  Planner planner(package, device);
  FA3_TRY(planner.plan(arguments, count));
  bytes = planner.commands.getWorkspaceBytes();
  return {};
}

Status mlir::fa3::runtime::inferOutputSizes(const Package &package,
                                            const Fa3Argument *inputs,
                                            Device &device,
                                            std::vector<int64_t> &sizes) {
  const Function &entry = package.functions.front();
  Planner planner(package, device);
  FA3_TRY(planner.plan(inputs, entry.operands.size() - entry.numOutputs));
  sizes = std::move(planner.outputSizes);
  return {};
}
