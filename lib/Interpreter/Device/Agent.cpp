//===- Agent.cpp ----------------------------------------------------------===//
//
// Implements an agent's values and control flow, and hands every other op to
// its family.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;

Agent::Agent(Launch &launch, Multiprocessor &multiprocessor)
    : launch(launch), multiprocessor(multiprocessor),
      role(multiprocessor.createRole("the block", {})) {}

Agent::Agent(const Agent &parent, Multiprocessor &multiprocessor,
             std::string name)
    : launch(parent.launch), multiprocessor(multiprocessor),
      role(multiprocessor.createRole(std::move(name),
                                     &multiprocessor == &parent.multiprocessor
                                         ? parent.role.clock
                                         : Clock())),
      block(parent.block), values(parent.values) {}

int64_t Agent::getInteger(OpFoldResult value) const {
  if (auto constant = dyn_cast<Attribute>(value))
    return cast<IntegerAttr>(constant).getInt();
  return getTensor(cast<Value>(value)).elements.front().integer;
}

SmallVector<int64_t> Agent::getIntegers(ArrayRef<OpFoldResult> all) const {
  return llvm::map_to_vector(all,
                             [&](OpFoldResult x) { return getInteger(x); });
}

SmallVector<int64_t> Agent::getLocalShape(Type type) const {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped)
    return {};
  SmallVector<int64_t> shape(shaped.getShape());
  if (consumer && tile::getLayout<tile::RegistersAttr>(type) && shape[0] != 1)
    shape = {hopper::kMmaRows, hopper::getOwnColumns(shape[1])};
  return shape;
}

int64_t Agent::getFirstColumn(Type type) const {
  return byColumns && tile::isWide(type) ? *consumer * getLocalShape(type)[1]
                                         : 0;
}

void Agent::becomeConsumer(async::RolesOp roles, int64_t id) {
  consumer = id;
  haveSameRows = roles.haveSameRows();
  byColumns = roles.getByColumns();
  for (auto &[value, datum] : values) {
    if (!datum.tensor ||
        !tile::getLayout<tile::RegistersAttr>(value.getType()) ||
        datum.tensor->shape[0] < getFirstRow() + hopper::kMmaRows)
      continue;
    TensorRef own = makeTensor(getLocalShape(value.getType()));
    for (int64_t row : llvm::seq(own->shape[0]))
      std::copy_n(&datum.tensor->at(getFirstRow() + row,
                                    getFirstColumn(value.getType())),
                  own->shape[1], &own->at(row, 0));
    datum.tensor = own;
  }
}

Progress Agent::wait(Operation *op, size_t barrier, bool parity) {
  lastAwaited = barrier;
  return multiprocessor.wait(op, role, barrier, parity);
}

std::string Agent::explainBlock() const {
  if (!awaitedCount.empty())
    return awaitedCount;
  if (isa<NVVM::ClusterWaitOp>(getCurrentOp()))
    return "the cluster's other block has not arrived";
  return isa<async::TurnWaitOp>(getCurrentOp())
             ? "no one has passed it the turn"
             : multiprocessor.explainWait(lastAwaited);
}

LogicalResult Agent::verifyWritten(Operation *op, Value value) const {
  const Tensor &tensor = getTensor(value);
  if (std::optional<int64_t> index = tensor.findUnwritten())
    return fault(op, "read of unwritten memory")
           << "nothing has written element " << tensor.describe(*index)
           << " of an operand";
  return success();
}

void Agent::forward(ValueRange from, ValueRange to) {
  // All are read first, since a loop may hand its arguments to each other.
  auto data =
      llvm::map_to_vector(from, [&](Value value) { return get(value); });
  for (auto [value, datum] : llvm::zip(to, data))
    set(value, std::move(datum));
}

/// Returns whether the loop has an iteration at `index`.
static bool continues(Agent &agent, scf::ForOp loop, int64_t index) {
  int64_t end = agent.getInteger(loop.getUpperBound());
  agent.setInteger(loop.getInductionVar(), index);
  return loop.getUnsignedCmp()
             ? static_cast<uint64_t>(index) < static_cast<uint64_t>(end)
             : index < end;
}

static bool onlyReads(Operation *op) {
  auto effects = getEffectsRecursively(op);
  return effects && llvm::all_of(*effects, [](const auto &effect) {
           return isa<MemoryEffects::Read>(effect.getEffect());
         });
}

/// A loop that changes nothing but its numbers never ends once those recur.
LogicalResult Agent::verifyProgress(Operation *loop, ValueRange yielded) {
  if (!llvm::all_of(yielded.getTypes(),
                    [](Type type) { return type.isIntOrIndex(); }))
    return success();
  if (frames.back().trips.insert(getIntegers(yielded)).second ||
      !onlyReads(loop))
    return success();
  return fault(loop, "endless loop")
         << role.name << " has been here before with the same values";
}

/// Ends the innermost block, and goes round again or on past its parent.
LogicalResult Agent::leave() {
  Block *body = frames.pop_back_val().block;
  Operation *parent = body->getParentOp();
  if (!isa<scf::ForOp, scf::WhileOp, scf::IfOp>(parent))
    return success();
  ValueRange yielded = body->getTerminator()->getOperands();
  if (auto loop = dyn_cast<scf::WhileOp>(parent)) {
    bool isTest = body == loop.getBeforeBody();
    bool goesOn = !isTest || getInteger(yielded.front());
    yielded = yielded.drop_front(isTest);
    if (!isTest && failed(verifyProgress(loop, yielded)))
      return failure();
    if (goesOn) {
      Block *next = isTest ? loop.getAfterBody() : loop.getBeforeBody();
      forward(yielded, next->getArguments());
      enter(*next);
      return success();
    }
  }
  if (auto loop = dyn_cast<scf::ForOp>(parent)) {
    int64_t index = 0;
    if (llvm::AddOverflow(getInteger(loop.getInductionVar()),
                          getInteger(loop.getStep()), index))
      return fault(loop, "undefined arithmetic") << "the index overflows";
    forward(yielded, loop.getRegionIterArgs());
    yielded = loop.getRegionIterArgs();
    if (continues(*this, loop, index)) {
      enter(*body);
      return success();
    }
  }
  forward(yielded, parent->getResults());
  ++frames.back().next;
  return success();
}

/// Whether the interpreter can represent values of `type`.
static bool isRepresentable(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped)
    return isElementType(type) || !type.isIntOrFloat();
  auto tensor = dyn_cast<RankedTensorType>(type);
  return isa<RankedTensorType, MemRefType>(type) &&
         isElementType(shaped.getElementType()) &&
         (!shaped.hasStaticShape() || countElements(shaped.getShape())) &&
         (!tensor || !tensor.getEncoding() || tile::isTile(type));
}

/// Checks what an op's family takes for granted of its operands.
static LogicalResult verifyOperands(Agent &agent, Operation *op) {
  bool takesRows =
      op->hasTrait<OpTrait::Elementwise>() ||
      isa<attn::DropoutOp, tensor::ExtractOp, affine::AffineApplyOp>(op);
  bool takesShared =
      isa<tile::MmaOp, tile::ReadOp, async::MmaStartOp, async::ReleaseOp>(op);
  for (Value operand : op->getOperands()) {
    const Datum &datum = agent.get(operand);
    Type type = operand.getType();
    if (isa<RankedTensorType>(type) && !takesShared && !datum.tensor)
      return op->emitOpError("cannot read a tile in shared memory");
    if (isa<MemRefType>(type) && !datum.tensor &&
        isa<tile::LoadOp, tile::GatherOp, tile::IsSortedOp, tile::StoreOp,
            tile::ScatterOp, tile::AccumulateOp, attn::AccumulateOp,
            attn::StoreOp, async::ProduceOp, async::DrainOp,
            async::AwaitCountOp, async::RaiseCountOp>(op))
      return op->emitOpError("needs a memref in global memory");
    // Inside a score or mask region, a scalar stands for a row of them.
    if (!isa<ShapedType>(type) && datum.tensor &&
        !datum.tensor->shape.empty() && type.isIntOrIndexOrFloat() &&
        !takesRows)
      return op->emitOpError(
          "cannot be interpreted on a value that varies by key");
    if (datum.tensor && isa<RankedTensorType>(type) &&
        failed(verifyCompatibleShape(datum.tensor->shape,
                                     agent.getLocalShape(type))))
      return op->emitOpError("has an operand whose shape is not that of ")
             << type;
  }
  for (Type type : op->getResultTypes())
    if (!isRepresentable(type))
      return op->emitOpError("cannot be interpreted for ") << type;
  return success();
}

Progress Agent::execute(Operation *op) {
  for (auto family : {executeElementwiseOp, executeTileOp, executeAsyncOp,
                      executeSharedMemoryOp, executeTensorOp, executeAttnOp,
                      executeGradientOp, executeBlockOp, executeMergeOrJoinOp,
                      executeAppendOp, executeSumOp, executeClusterOp})
    if (std::optional<Progress> progress = family(*this, op))
      return *progress;
  op->emitOpError(
      "cannot be interpreted; the interpreter runs kernels as they are "
      "up to --fa3-lower-rings");
  return Progress::Failed;
}

Progress Agent::step() {
  Frame &frame = frames.back();
  if (frame.next == frame.block->end() ||
      frame.next->hasTrait<OpTrait::IsTerminator>())
    return toProgress(leave());
  Operation *op = &*frame.next;
  if (failed(verifyOperands(*this, op)))
    return Progress::Failed;

  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    if (getInteger(loop.getStep()) <= 0)
      return toProgress(fault(op, "undefined arithmetic")
                        << "the step is not positive");
    bool runs = continues(*this, loop, getInteger(loop.getLowerBound()));
    forward(loop.getInitArgs(),
            runs ? ValueRange(loop.getRegionIterArgs()) : loop.getResults());
    if (runs) {
      enter(*loop.getBody());
      return Progress::Done;
    }
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    frame.trips.clear();
    forward(loop.getInits(), loop.getBeforeArguments());
    enter(*loop.getBeforeBody());
    return Progress::Done;
  } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
    Region &side = op->getRegion(getInteger(branch.getCondition()) ? 0 : 1);
    if (!side.empty()) {
      enter(side.front());
      return Progress::Done;
    }
  } else if (Progress progress = execute(op); progress != Progress::Done) {
    return progress;
  }
  ++frames.back().next;
  return Progress::Done;
}

LogicalResult Agent::run(Block &body) {
  size_t depth = frames.size();
  enter(body);
  while (frames.size() > depth) {
    Progress progress = step();
    if (progress == Progress::Failed)
      return failure();
    if (progress == Progress::Done)
      continue;
    if (multiprocessor.getNumCopies() == 0)
      return fault(getCurrentOp(), "deadlock")
             << role.name << " waits alone: " << explainBlock();
    multiprocessor.finishCopy(0);
  }
  return success();
}

LogicalResult Agent::runAlone(Operation *op) {
  return success(succeeded(verifyOperands(*this, op)) &&
                 execute(op) == Progress::Done);
}
