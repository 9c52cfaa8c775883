//===- AccessMapper.cpp ---------------------------------------------------===//
//
// A linalg op is crossed in two steps: one indexing map is inverted to find the
// loops (`invertMap`), and another is evaluated at those loops (`evaluate`). So
// the first map must be a projected permutation, while the second may also add,
// divide and take remainders by constants, as grouped heads do.
//
//===----------------------------------------------------------------------===//

#include "AccessMapper.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fa3::attn;

bool fa3::attn::isTensorArithmetic(Operation *op) {
  return op &&
         isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         op->hasTrait<OpTrait::Elementwise>() && op->getNumResults() == 1 &&
         isa<RankedTensorType>(op->getResult(0).getType());
}

static bool isPlainTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.getEncoding();
}

/// Returns `op` if it is a linalg op without side effects, on scalars and on
/// ranked tensors that have no encoding.
static linalg::LinalgOp getPlainOp(Operation *op) {
  auto plain = dyn_cast_if_present<linalg::LinalgOp>(op);
  auto isPlain = [](Type type) {
    return !isa<ShapedType>(type) || isPlainTensor(type);
  };
  if (!plain || !llvm::all_of(op->getOperandTypes(), isPlain) ||
      !isMemoryEffectFree(op))
    return {};
  return plain;
}

/// Returns the one dimension in which a static slice is not all of the tensor.
static std::optional<size_t> findCutDim(tensor::InsertSliceOp insert) {
  ArrayRef<int64_t> part = insert.getSourceType().getShape(),
                    whole = insert.getDestType().getShape();
  if (insert->getNumOperands() != 2 || !insert.hasUnitStride() ||
      part.size() != whole.size() || !insert.getDestType().hasStaticShape())
    return std::nullopt;
  auto cuts = llvm::filter_to_vector(llvm::seq(part.size()), [&](size_t dim) {
    return part[dim] != whole[dim];
  });
  return cuts.size() == 1 ? std::optional(cuts.front()) : std::nullopt;
}

Coordinate AccessMapper::createAxis(const SymbolicSize &size) {
  Coordinate coordinate;
  coordinate.append({static_cast<unsigned>(axes.size()), 1, size});
  axes.push_back(size);
  return coordinate;
}

Access AccessMapper::createAccess(Value tensor) {
  Access access{tensor, {}};
  for (const SymbolicSize &size : sizes.getShape(tensor))
    access.position.push_back(createAxis(size));
  return access;
}

Access AccessMapper::createAccess(Value tensor, Coordinates position) {
  for (auto [dim, coordinate] : llvm::enumerate(position))
    coordinate.isWhole = coordinate.offset == 0 &&
                         coordinate.getSize() == sizes.getDim(tensor, dim);
  return {tensor, position};
}

std::optional<Access>
AccessMapper::crossReshape(Operation *op, const Access &access, Value other) {
  if (!isPlainTensor(access.tensor.getType()) ||
      !isPlainTensor(other.getType()))
    return std::nullopt;
  if (isa<tensor::CastOp>(op))
    return Access{other, access.position};
  if (!isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp>(
          op))
    return std::nullopt;

  // Each reassociation group is reshaped alone, so that sizes need to be
  // comparable only within a group. A group is its number of dimensions in
  // `from` and in `to`. A `tensor.reshape` is one group.
  SmallVector<SymbolicSize> from = sizes.getShape(access.tensor),
                            to = sizes.getShape(other);
  SmallVector<std::pair<size_t, size_t>> groups;
  TypeSwitch<Operation *>(op)
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>([&](auto view) {
        for (const ReassociationIndices &group : view.getReassociationIndices())
          groups.emplace_back(from.size() > to.size() ? group.size() : 1,
                              from.size() > to.size() ? 1 : group.size());
      });
  if (groups.empty())
    groups.emplace_back(from.size(), to.size());

  Access result{other, {}};
  size_t done = 0;
  for (auto [numFrom, numTo] : groups) {
    std::optional<Coordinates> part =
        reshape(ArrayRef(access.position).slice(done, numFrom),
                ArrayRef(from).slice(done, numFrom),
                ArrayRef(to).slice(result.position.size(), numTo));
    if (auto whole = dyn_cast<tensor::ReshapeOp>(op); whole && !part)
      return crossLeadingDims(whole, access, other);
    if (!part)
      return std::nullopt;
    llvm::append_range(result.position, *part);
    done += numFrom;
  }
  return result;
}

/// torch-mlir merges the batch and the heads of a transposed K with a
/// `tensor.reshape` from `?x8x64x?` to `?x64x?`, and may take the last size
/// from another tensor. If the two last sizes differed, the reshape would
/// interleave the 64 rows with their columns. So they are taken to be equal.
std::optional<Access> AccessMapper::crossLeadingDims(tensor::ReshapeOp op,
                                                     const Access &access,
                                                     Value other) {
  SmallVector<SymbolicSize> from = sizes.getShape(access.tensor),
                            to = sizes.getShape(other);
  if (from.size() < 3 || to.size() < 3 ||
      ShapedType::isStatic(from.back().getStatic()) ||
      ShapedType::isStatic(to.back().getStatic()) ||
      from.end()[-2] != to.end()[-2] || from.end()[-2].getStatic() < 2)
    return std::nullopt;
  ArrayRef<Coordinate> position = access.position;
  std::optional<Coordinates> result =
      reshape(position.drop_back(2), ArrayRef(from).drop_back(2),
              ArrayRef(to).drop_back(2));
  if (!result)
    return std::nullopt;
  if (from.back() != to.back())
    trustedReshapes.insert(op);
  llvm::append_range(*result, position.take_back(2));
  return Access{other, *result};
}

/// Follows `access` into a `tensor.concat` or a `tensor.insert_slice`.
std::optional<Access> AccessMapper::getJoinedPart(const Access &access) {
  // Returns the access into `part`, which lies from `start` along `dim`.
  auto enter = [&](Value part, size_t dim,
                   int64_t start) -> std::optional<Access> {
    Access inner{part, access.position};
    Coordinate &coordinate = inner.position[dim];
    int64_t room = sizes.getDim(part, dim).getStatic(),
            needed = coordinate.getSize().getStatic();
    coordinate.offset -= start;
    if (room < 0 || needed < 0 || coordinate.offset < 0 ||
        coordinate.offset + needed > room)
      return std::nullopt;
    coordinate.isWhole = needed == room;
    return inner;
  };
  Operation *op = access.tensor.getDefiningOp();
  if (!isPlainTensor(access.tensor.getType()))
    return std::nullopt;
  if (auto concat = dyn_cast<tensor::ConcatOp>(op)) {
    int64_t start = 0;
    for (Value part : concat.getInputs()) {
      int64_t size = sizes.getDim(part, concat.getDim()).getStatic();
      if (std::optional<Access> inner = enter(part, concat.getDim(), start);
          inner || ShapedType::isDynamic(size))
        return inner;
      start += size;
    }
    return std::nullopt;
  }

  // An inserted slice must cut its destination along one dimension alone.
  auto insert = cast<tensor::InsertSliceOp>(op);
  std::optional<size_t> dim = findCutDim(insert);
  if (!dim)
    return std::nullopt;
  int64_t start = insert.getStaticOffset(*dim),
          end = start + insert.getStaticSize(*dim),
          first = access.position[*dim].offset,
          count = access.position[*dim].getSize().getStatic();
  if (count >= 0 && (first >= end || first + count <= start))
    return Access{insert.getDest(), access.position};
  return enter(insert.getSource(), *dim, start);
}

std::optional<Access> AccessMapper::getViewed(const Access &access) {
  Operation *op = access.tensor.getDefiningOp();
  if (!op || op->getNumOperands() == 0)
    return std::nullopt;
  if (isa<tensor::ConcatOp, tensor::InsertSliceOp>(op))
    return getJoinedPart(access);
  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  if (!slice)
    return crossReshape(op, access, op->getOperand(0));
  if (!slice.hasUnitStride() || !isPlainTensor(slice.getSourceType()))
    return std::nullopt;

  Access source{slice.getSource(), {}};
  ArrayRef<Coordinate> kept = access.position;
  llvm::SmallBitVector dropped = slice.getDroppedDims();
  for (auto [dim, offset, size] :
       llvm::enumerate(slice.getMixedOffsets(), slice.getMixedSizes())) {
    int64_t start = getConstantIntValue(offset).value_or(-1);
    if (!llvm::isUInt<31>(start))
      return std::nullopt;
    Coordinate coordinate = dropped[dim] ? Coordinate() : kept.consume_front();
    coordinate.offset += start;
    coordinate.isWhole &= start == 0 && sizes.getInteger(size) ==
                                            sizes.getDim(source.tensor, dim);
    source.position.push_back(coordinate);
  }
  return source;
}

/// Solves `map(loops) == position`. A loop that `map` does not use stays unset.
/// Fails unless each result is a distinct loop, or the constant 0 into a
/// dimension of size 1.
static std::optional<SmallVector<std::optional<Coordinate>>>
invertMap(AffineMap map, ArrayRef<Coordinate> position) {
  SmallVector<std::optional<Coordinate>> loops(map.getNumDims());
  for (auto [expr, coordinate] : llvm::zip(map.getResults(), position)) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    if (loop ? loops[loop.getPosition()].has_value()
             : expr != 0 || coordinate != Coordinate())
      return std::nullopt;
    if (loop)
      loops[loop.getPosition()] = coordinate;
  }
  return loops;
}

/// Returns the trip count of `loop`. A static size is preferred, as any operand
/// that the loop indexes gives the same count.
static SymbolicSize getLoopSize(SizeAnalysis &sizes, linalg::LinalgOp op,
                                unsigned loop) {
  if (int64_t size = op.getStaticLoopRanges()[loop]; ShapedType::isStatic(size))
    return size;
  std::optional<SymbolicSize> best;
  for (OpOperand &operand : op->getOpOperands())
    if (std::optional<unsigned> dim =
            op.getMatchingIndexingMap(&operand).getResultPosition(
                getAffineDimExpr(loop, op.getContext())))
      if (SymbolicSize size = sizes.getDim(operand.get(), *dim);
          !best || ShapedType::isStatic(size.getStatic()))
        best = size;
  assert(best && "linalg verifies that each loop indexes some operand");
  return *best;
}

std::optional<AccessMapper::Iteration> AccessMapper::getIteration(
    const Access &result,
    function_ref<Coordinate(const SymbolicSize &)> nameReduced) {
  linalg::LinalgOp op = getPlainOp(result.tensor.getDefiningOp());
  if (!op)
    return std::nullopt;
  auto loops =
      invertMap(op.getIndexingMapMatchingResult(cast<OpResult>(result.tensor)),
                result.position);
  if (!loops)
    return std::nullopt;
  Iteration iteration;
  bool hasLongReduction = false;
  for (auto [loop, coordinate, type] :
       llvm::enumerate(*loops, op.getIteratorTypesArray())) {
    if (!coordinate) {
      SymbolicSize size = getLoopSize(sizes, op, loop);
      // The result's position does not determine this loop, so the loop must be
      // the one reduction or have a single iteration.
      bool reduces = type == utils::IteratorType::reduction;
      if (size != 1 && (!reduces || std::exchange(hasLongReduction, true)))
        return std::nullopt;
      coordinate = size == 1 ? Coordinate() : nameReduced(size);
      if (size != 1 || (reduces && !iteration.reduced))
        iteration.reduced = coordinate;
    }
    iteration.loops.push_back(*coordinate);
  }
  return iteration;
}

/// Returns the value of `expr` at `loops`, if that is a coordinate.
static std::optional<Coordinate> evaluate(AffineExpr expr,
                                          ArrayRef<Coordinate> loops) {
  if (auto loop = dyn_cast<AffineDimExpr>(expr))
    return loops[loop.getPosition()];
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  auto constant = dyn_cast<AffineConstantExpr>(binary ? binary.getRHS() : expr);
  std::optional<Coordinate> x =
      binary ? evaluate(binary.getLHS(), loops) : Coordinate();
  if (!x || !constant || !llvm::isUInt<31>(constant.getValue()))
    return std::nullopt;
  if (!binary || expr.getKind() == AffineExprKind::Add) {
    x->offset += constant.getValue();
    return x;
  }
  auto parts = x->divide(constant.getValue());
  if (parts && expr.getKind() == AffineExprKind::FloorDiv)
    return parts->first;
  if (parts && expr.getKind() == AffineExprKind::Mod)
    return parts->second;
  return std::nullopt;
}

std::optional<Access> AccessMapper::getOperand(OpOperand &operand,
                                               ArrayRef<Coordinate> loops) {
  AffineMap map = cast<linalg::LinalgOp>(operand.getOwner())
                      .getMatchingIndexingMap(&operand);
  Access access{operand.get(), {}};
  for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
    std::optional<Coordinate> coordinate = evaluate(expr, loops);
    if (!coordinate)
      return std::nullopt;
    // Linalg requires a loop to cover a dimension that it indexes directly. Any
    // other expression may cover only a part.
    if (!isa<AffineDimExpr>(expr))
      coordinate->isWhole =
          coordinate->offset == 0 &&
          coordinate->getSize() == sizes.getDim(access.tensor, dim);
    access.position.push_back(*coordinate);
  }
  return access;
}

std::optional<SmallVector<Access>>
AccessMapper::getSiblings(OpOperand &use, ArrayRef<Coordinate> position,
                          const Coordinate &open) {
  linalg::LinalgOp op = getPlainOp(use.getOwner());
  auto named =
      op ? invertMap(op.getMatchingIndexingMap(&use), position) : std::nullopt;
  if (!named)
    return std::nullopt;
  Coordinates loops;
  Coordinate unused = open;
  for (auto [loop, coordinate] : llvm::enumerate(*named)) {
    SymbolicSize size = getLoopSize(sizes, op, loop);
    if (!coordinate && size != 1 && size != unused.getSize())
      return std::nullopt;
    loops.push_back(coordinate  ? *coordinate
                    : size == 1 ? Coordinate()
                                : std::exchange(unused, Coordinate()));
  }
  SmallVector<Access> siblings;
  for (OpOperand &operand : op->getOpOperands())
    if (std::optional<Access> access = getOperand(operand, loops))
      siblings.push_back(*access);
  if (siblings.size() != op->getNumOperands() || unused != Coordinate())
    return std::nullopt;
  return siblings;
}

/// Returns the element at `position` of the source of `slice` as one of its
/// result, if the slice keeps exactly the elements that `position` ranges over.
static SmallVector<Access> getSliced(tensor::ExtractSliceOp slice,
                                     Coordinates position) {
  if (!slice.hasUnitStride() || slice.getDroppedDims().any())
    return {};
  for (auto [coordinate, offset, size] : llvm::zip_equal(
           position, slice.getStaticOffsets(), slice.getStaticSizes())) {
    if (coordinate.offset != offset || ShapedType::isDynamic(size) ||
        coordinate.getSize() != size)
      return {};
    coordinate = {coordinate.digits};
  }
  return {{slice.getResult(), position}};
}

/// Returns the element of a concatenation or an inserted slice's result that
/// is the element of `use` at `position`.
static std::optional<Access> getJoined(OpOperand &use, Coordinates position) {
  std::optional<size_t> dim;
  int64_t start = 0;
  if (auto concat = dyn_cast<tensor::ConcatOp>(use.getOwner())) {
    dim = concat.getDim();
    if (concat.getResultType().isDynamicDim(*dim))
      return std::nullopt;
    for (Value part : concat.getInputs().take_front(use.getOperandNumber())) {
      if (cast<ShapedType>(part.getType()).isDynamicDim(*dim))
        return std::nullopt;
      start += cast<ShapedType>(part.getType()).getDimSize(*dim);
    }
  } else if (auto insert = dyn_cast<tensor::InsertSliceOp>(use.getOwner())) {
    dim = findCutDim(insert);
    if (dim && use == insert.getSourceMutable())
      start = insert.getStaticOffset(*dim);
  }
  if (!dim)
    return std::nullopt;
  position[*dim].offset += start;
  position[*dim].isWhole = false;
  return Access{use.getOwner()->getResult(0), position};
}

SmallVector<Access> AccessMapper::getResults(OpOperand &use,
                                             ArrayRef<Coordinate> position) {
  Operation *user = use.getOwner();
  if (isTensorArithmetic(user))
    return {{user->getResult(0), position}};
  if (isa<linalg::SoftmaxOp>(user) && use.getOperandNumber() == 0 &&
      user->getNumResults() == 1)
    return {{user->getResult(0), position}};
  if (std::optional<Access> joined = getJoined(use, position))
    return {*joined};
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(user))
    return getSliced(slice, position);
  SmallVector<Access> results;
  linalg::LinalgOp op = getPlainOp(user);
  if (!op) {
    if (use.getOperandNumber() == 0 && user->getNumResults() == 1)
      if (auto view =
              crossReshape(user, {use.get(), position}, user->getResult(0)))
        results.push_back(*view);
    return results;
  }
  auto named = invertMap(op.getMatchingIndexingMap(&use), position);
  if (!named || !op.payloadUsesValueFromOperand(&use))
    return results;
  Coordinates loops;
  for (auto [loop, coordinate] : llvm::enumerate(*named)) {
    if (!coordinate && getLoopSize(sizes, op, loop) != 1)
      return results;
    loops.push_back(coordinate.value_or(Coordinate()));
  }
  for (OpOperand &init : op.getDpsInitsMutable())
    if (std::optional<Access> access = getOperand(init, loops))
      results.push_back({op.getTiedOpResult(&init), access->position});
  return results;
}
