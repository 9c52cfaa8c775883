//===- TranslateBody.cpp --------------------------------------------------===//
//
// Translates ops on tensors and scalars to the steps of a function.
// Placement.h says which memory each tensor gets.
//
//===----------------------------------------------------------------------===//

#include "PackageBuilder.h"
#include "Placement.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3;
using runtime::Step;

static LogicalResult refuse(Operation *op) {
  return op->emitOpError(
      "cannot run on the GPU: beside attention, a compiled function may only "
      "make views, copy, fill and compute scalars");
}

static std::string describe(Operation *op) {
  std::string name = ("the " + op->getName().getStringRef()).str();
  if (auto place = op->getLoc()->findInstanceOf<FileLineColLoc>())
    name += " at line " + std::to_string(place.getLine());
  return name;
}

namespace {
class BodyTranslator {
public:
  BodyTranslator(Block &body, runtime::Function &function,
                 PackageBuilder &package);

  /// Goes on after an op that it refuses, so that all are named.
  LogicalResult translate(Block &block);
  void finish(Operation *terminator);

private:
  using Register = int64_t;
  using Registers = std::vector<Register>;

  void protect(BlockArgument argument);

  /// Appends a step, and gives it a register for a result of `type`.
  Register define(Step step, Type type);
  Register getConstant(int64_t value);
  Register compute(StringRef name, Register x, Register y, Type type);
  Register getSize(Register tensor, int64_t dim);
  Registers getSizes(Value tensor);
  Registers get(ArrayRef<OpFoldResult> integers);
  Register transpose(Register tensor, ArrayRef<int64_t> order, Type type);
  Register reshape(Operation *op, Register source, Registers sizes);
  Register allocate(Value tensor, const Registers &sizes);

  LogicalResult translate(Operation *op);
  LogicalResult translate(arith::ConstantOp constant);
  LogicalResult translate(scf::IfOp branch);
  LogicalResult translate(scf::ForOp loop);
  LogicalResult translate(LaunchOp launch);
  LogicalResult translateView(Operation *op);
  std::optional<Registers> getReshapedSizes(Operation *op);

  Block &body;
  runtime::Function &function;
  PackageBuilder &package;
  Builder b;
  DenseMap<Value, Register> registers;
  Placement placement;
};
} // namespace

BodyTranslator::BodyTranslator(Block &body, runtime::Function &function,
                               PackageBuilder &package)
    : body(body), function(function), package(package), b(body.getParentOp()),
      placement(body, function.operands.size() - function.numOutputs) {
  function.numRegisters = function.operands.size();
  for (BlockArgument argument : body.getArguments())
    registers[argument] = argument.getArgNumber();
  // A program's caller has chosen its operands' memory, and so has done this.
  if (!isa<ProgramOp>(body.getParentOp()))
    for (BlockArgument argument : body.getArguments())
      protect(argument);
}

void BodyTranslator::protect(BlockArgument argument) {
  if (!isa<RankedTensorType>(argument.getType()) ||
      llvm::none_of(argument.getUses(),
                    [&](OpOperand &use) { return placement.isRead(use); }))
    return;
  Step step{Step::Protect, {registers.lookup(argument)}};
  Register end = function.operands.size(),
           update = placement.findUpdate(argument);
  for (Register output : llvm::seq(end - function.numOutputs, end))
    if (output != update && !function.operands[output].isScalar)
      step.inputs.push_back(output);
  registers[argument] = define(step, argument.getType());
}

BodyTranslator::Register BodyTranslator::define(Step step, Type type) {
  step.result = function.numRegisters++;
  step.type = *getRuntimeType(getElementTypeOrSelf(type));
  return function.steps.emplace_back(std::move(step)).result;
}

BodyTranslator::Register BodyTranslator::getConstant(int64_t value) {
  return define({Step::Constant, {}, value}, b.getIndexType());
}

BodyTranslator::Register BodyTranslator::compute(StringRef name, Register x,
                                                 Register y, Type type) {
  Step step{Step::Compute, {x, y}, Fa3Index};
  step.text = name.str();
  step.function = runtime::findScalarFunction(name);
  return define(step, type);
}

BodyTranslator::Register BodyTranslator::getSize(Register tensor, int64_t dim) {
  return define({Step::Size, {tensor}, dim}, b.getIndexType());
}

BodyTranslator::Registers BodyTranslator::getSizes(Value tensor) {
  Registers sizes;
  for (int64_t dim : llvm::seq(cast<ShapedType>(tensor.getType()).getRank()))
    sizes.push_back(getSize(registers.lookup(tensor), dim));
  return sizes;
}

BodyTranslator::Registers BodyTranslator::get(ArrayRef<OpFoldResult> integers) {
  Registers all;
  for (OpFoldResult integer : integers) {
    auto value = dyn_cast<Value>(integer);
    all.push_back(value ? registers.lookup(value)
                        : getConstant(*getConstantIntValue(integer)));
  }
  return all;
}

static Step makeStep(Step::Kind kind, std::vector<int64_t> inputs,
                     Operation *source, int64_t number = 0) {
  Step step{kind, std::move(inputs), number};
  step.text = describe(source);
  return step;
}

BodyTranslator::Register
BodyTranslator::transpose(Register tensor, ArrayRef<int64_t> order, Type type) {
  Registers inputs = get(getAsIndexOpFoldResult(b.getContext(), order));
  inputs.insert(inputs.begin(), tensor);
  return define({Step::Transpose, inputs}, type);
}

BodyTranslator::Register BodyTranslator::reshape(Operation *op, Register source,
                                                 Registers sizes) {
  sizes.insert(sizes.begin(), source);
  return define(makeStep(Step::Reshape, sizes, op), op->getResult(0).getType());
}

BodyTranslator::Register BodyTranslator::allocate(Value tensor,
                                                  const Registers &sizes) {
  auto place = [&](Registers sizes, Register destination) {
    return define(makeStep(Step::Allocate, std::move(sizes),
                           tensor.getDefiningOp(), destination),
                  tensor.getType());
  };
  Register destination = placement.findDestination(tensor);
  for (Operation *user : tensor.getUsers()) {
    auto later = dyn_cast<linalg::TransposeOp>(user);
    if (destination >= 0 || !later || later.getInput() != tensor ||
        later->getBlock() != tensor.getParentBlock())
      continue;
    if (Register transposed = placement.findDestination(later->getResult(0));
        transposed >= 0) {
      ArrayRef<int64_t> order = later.getPermutation();
      SmallVector<Register> permuted = applyPermutation(ArrayRef(sizes), order);
      return transpose(place({permuted.begin(), permuted.end()}, transposed),
                       invertPermutationVector(order), tensor.getType());
    }
  }
  return place(sizes, destination);
}

LogicalResult BodyTranslator::translate(arith::ConstantOp constant) {
  Attribute value = constant.getValue();
  auto type = dyn_cast<RankedTensorType>(constant.getType());
  if (!type) {
    registers[constant] =
        define({Step::Constant, {}, llvm::bit_cast<int64_t>(toScalar(value))},
               constant.getType());
    return success();
  }
  Step step{Step::Shape,
            get(getAsIndexOpFoldResult(b.getContext(), type.getShape()))};
  if (placement.isRead(constant)) {
    if (!isa<DenseElementsAttr>(value))
      return refuse(constant);
    step.kind = Step::Data;
    step.number = package.addConstant(cast<DenseElementsAttr>(value));
  }
  registers[constant] = define(step, type);
  return success();
}

LogicalResult BodyTranslator::translate(scf::IfOp branch) {
  for (Value result : branch.getResults())
    registers[result] = function.numRegisters++;
  // Each side starts with a jump past it.
  auto jumpUnless = [&](Register flag) {
    function.steps.push_back({Step::Jump, {flag}});
    return function.steps.size() - 1;
  };
  auto land = [&](size_t jump) {
    function.steps[jump].number = function.steps.size();
  };
  bool isTranslated = true;
  auto translateSide = [&](Block &side) {
    isTranslated &= succeeded(translate(side));
    for (auto [value, result] :
         llvm::zip(side.back().getOperands(), branch.getResults()))
      function.steps.push_back(
          {Step::Move, {registers.lookup(value)}, 0, registers.lookup(result)});
  };
  size_t jump = jumpUnless(registers.lookup(branch.getCondition()));
  translateSide(*branch.thenBlock());
  if (branch.elseBlock()) {
    size_t pastElse = jumpUnless(getConstant(0));
    land(std::exchange(jump, pastElse));
    translateSide(*branch.elseBlock());
  }
  land(jump);
  return success(isTranslated);
}

LogicalResult BodyTranslator::translate(scf::ForOp loop) {
  if (!isa<ProgramOp>(body.getParentOp()) ||
      !isConstantIntValue(loop.getStep(), 1) ||
      !loop.getInductionVar().getType().isIndex() ||
      !llvm::all_of(loop.getRegionIterArgs(), [&](BlockArgument carried) {
        return isFilledBySlices(loop, carried);
      }))
    return refuse(loop);
  for (auto [init, carried, result] : llvm::zip(
           loop.getInitArgs(), loop.getRegionIterArgs(), loop.getResults())) {
    Register memory = allocate(result, getSizes(init));
    registers[carried] = memory;
    registers[result] = memory;
  }
  Type index = b.getIndexType();
  Register count =
      define({Step::Move, {registers.lookup(loop.getLowerBound())}}, index);
  registers[loop.getInductionVar()] = count;
  int64_t start = function.steps.size();
  Register goesOn =
      compute("arith.cmpi slt", count, registers.lookup(loop.getUpperBound()),
              b.getI1Type());
  size_t exit = function.steps.size();
  function.steps.push_back({Step::Jump, {goesOn}});
  LogicalResult result = translate(*loop.getBody());
  function.steps.push_back(
      {Step::Move,
       {compute("arith.addi", count, getConstant(1), index)},
       0,
       count});
  function.steps.push_back({Step::Jump, {getConstant(0)}, start});
  function.steps[exit].number = function.steps.size();
  return result;
}

LogicalResult BodyTranslator::translate(LaunchOp launch) {
  Registers operands;
  for (OpOperand &operand : launch->getOpOperands()) {
    operands.push_back(registers.lookup(operand.get()));
    if (!launch.isDpsInit(&operand))
      continue;
    Value result = launch.getTiedOpResult(&operand);
    if (llvm::any_of(result.getUsers(), isYieldedInsertion) ||
        (launch.isUpdated(operand) && isSpareScratch(operand) &&
         placement.findDestination(result) < 0)) {
      registers[result] = operands.back();
      continue;
    }
    Register memory = allocate(result, getSizes(operand.get()));
    if (launch.isUpdated(operand))
      function.steps.push_back({Step::Copy, {operands.back(), memory}});
    registers[result] = operands.back() = memory;
  }
  // A program's own launches need no checks beyond those of its operands.
  bool isDirect = isa<ProgramOp>(body.getParentOp()) && !launch.getExtents();
  FailureOr<int64_t> callee =
      isDirect ? package.addKernel(launch) : package.addCall(launch);
  if (succeeded(callee))
    function.steps.push_back({isDirect ? Step::Launch : Step::Call, operands,
                              *callee, launch.getNumDpsInits()});
  return callee;
}

std::optional<BodyTranslator::Registers>
BodyTranslator::getReshapedSizes(Operation *op) {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  if (type.hasStaticShape())
    return get(getAsIndexOpFoldResult(b.getContext(), type.getShape()));
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    return get(expand.getMixedOutputShape());
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op)) {
    Registers source = getSizes(collapse.getSrc()), sizes;
    for (const ReassociationIndices &group :
         collapse.getReassociationIndices()) {
      Register &size = sizes.emplace_back(source[group.front()]);
      for (int64_t dim : llvm::drop_begin(group))
        size = compute("arith.muli", size, source[dim], b.getIndexType());
    }
    return sizes;
  }
  if (auto shape = op->getOperand(1).getDefiningOp<tensor::FromElementsOp>())
    return get(getAsOpFoldResult(shape.getElements()));
  return std::nullopt;
}

LogicalResult BodyTranslator::translateView(Operation *op) {
  Register view = registers.lookup(op->getOperand(0));
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  if (auto transposition = dyn_cast<linalg::TransposeOp>(op)) {
    view = transpose(view, transposition.getPermutation(), type);
  } else if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op)) {
    Registers inputs = {view}, sizes = get(slice.getMixedSizes()), kept;
    for (const Registers &list :
         {get(slice.getMixedOffsets()), sizes, get(slice.getMixedStrides())})
      llvm::append_range(inputs, list);
    for (auto [dim, size] : llvm::enumerate(sizes))
      if (!slice.getDroppedDims()[dim])
        kept.push_back(size);
    view = reshape(op, define(makeStep(Step::Slice, inputs, op), type), kept);
  } else if (!isa<tensor::CastOp>(op)) {
    std::optional<Registers> sizes = getReshapedSizes(op);
    if (!sizes)
      return refuse(op);
    view = reshape(op, view, *sizes);
  }
  // These may promise sizes that their operands' types do not show.
  for (auto [dim, size] : llvm::enumerate(type.getShape())) {
    if (ShapedType::isDynamic(size) ||
        !isa<tensor::CastOp, tensor::ReshapeOp, linalg::TransposeOp>(op))
      continue;
    Register actual = getSize(view, dim);
    Step check{
        Step::Check,
        {compute("arith.cmpi eq", actual, getConstant(size), b.getI1Type())}};
    check.text = llvm::formatv("{0} needs size {1} in dimension {2}",
                               describe(op), size, dim);
    function.steps.push_back(check);
  }
  registers[op->getResult(0)] = view;
  return success();
}

LogicalResult BodyTranslator::translate(Operation *op) {
  auto hasRegister = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return getRuntimeType(
               tensor && !tensor.getEncoding() ? tensor.getElementType() : type)
        .has_value();
  };
  if (!llvm::all_of(op->getOperandTypes(), hasRegister) ||
      !llvm::all_of(op->getResultTypes(), hasRegister))
    return refuse(op);
  Registers inputs;
  for (Value operand : op->getOperands())
    inputs.push_back(registers.lookup(operand));
  auto give = [&](Step step) {
    Register result = define(std::move(step), op->getResult(0).getType());
    registers[op->getResult(0)] = result;
    return success();
  };

  bool isUnread = llvm::all_of(op->getResults(), [&](Value x) {
    return isa<TensorType>(x.getType()) && !placement.isRead(x);
  });
  if (auto writer = dyn_cast<DestinationStyleOpInterface>(op);
      writer && isUnread && isMemoryEffectFree(op)) {
    for (auto [result, init] :
         llvm::zip(op->getResults(), writer.getDpsInits()))
      registers[result] = registers.lookup(init);
    return success();
  }
  if (isYieldedInsertion(op))
    return success();
  if (isReshape(op) || isa<tensor::ExtractSliceOp, linalg::TransposeOp>(op))
    return translateView(op);
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<arith::ConstantOp, scf::IfOp, scf::ForOp, LaunchOp>(
          [&](auto typed) { return translate(typed); })
      .Case([&](MultiprocessorsOp) { return give({Step::Multiprocessors}); })
      .Case([&](tensor::ExtractOp) {
        return give(makeStep(Step::Read, inputs, op));
      })
      .Case([&](tensor::DimOp dim) {
        uint64_t index = dim.getConstantIndex().value_or(-1);
        return index < dim.getSource().getType().getShape().size()
                   ? give(
                         {Step::Size, {inputs[0]}, static_cast<int64_t>(index)})
                   : refuse(op);
      })
      .Case([&](tensor::EmptyOp empty) {
        return give(makeStep(isUnread ? Step::Shape : Step::Allocate,
                             get(empty.getMixedSizes()), op, /*number=*/-1));
      })
      .Case([&](tensor::FromElementsOp shape) {
        return isUnread
                   ? give({Step::Shape,
                           get(getAsIndexOpFoldResult(
                               b.getContext(), shape.getType().getShape()))})
                   : refuse(op);
      })
      .Case([&](cf::AssertOp assertion) {
        function.steps.push_back({Step::Check, inputs});
        function.steps.back().text = assertion.getMsg().str();
        return success();
      })
      .Default([&](Operation *) {
        std::optional<Step> step = describeScalarOp(op);
        if (!step || isa<TensorType>(op->getResult(0).getType()))
          return refuse(op);
        step->inputs = inputs;
        return give(*step);
      });
}

LogicalResult BodyTranslator::translate(Block &block) {
  bool isTranslated = true;
  for (Operation &op : block.without_terminator())
    isTranslated &= succeeded(translate(&op));
  return success(isTranslated);
}

void BodyTranslator::finish(Operation *terminator) {
  Register output = function.operands.size() - function.numOutputs;
  for (Value value : terminator->getOperands())
    function.steps.push_back(
        {Step::Return, {registers.lookup(value), output++}});
}

LogicalResult fa3::translateBody(Block &body, runtime::Function &function,
                                 PackageBuilder &package) {
  if (!body.back().hasTrait<OpTrait::ReturnLike>())
    return refuse(&body.back());
  BodyTranslator translator(body, function, package);
  if (failed(translator.translate(body)))
    return failure();
  translator.finish(&body.back());
  return success();
}
