//===- ElementTracer.cpp --------------------------------------------------===//
//
// Two mutually recursive readers: `ElementTracer` follows a tensor's element
// back to the op that produces it, and `ElementTracer::Body` follows the
// scalars inside a linalg op back to that op's operands.
//
//===----------------------------------------------------------------------===//

#include "ElementTracer.h"

#include "fa3/Dialect/Attn/Analysis/DeviceRegions.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Kind = Term::Kind;

/// Bound the stack and the time of one match, so that the pass stays linear in
/// the size of the module.
static constexpr unsigned kMaxDepth = 512, kMaxSteps = 8192;

/// Whether `op` is scalar arithmetic that a formula can hold a clone of.
static bool isFormulaOp(Operation *op) {
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  return op && op->getNumResults() == 1 &&
         llvm::all_of(op->getOperandTypes(), isScalar) &&
         llvm::all_of(op->getResultTypes(), isScalar) &&
         (isa<affine::AffineApplyOp>(op) ||
          isa_and_present<arith::ArithDialect, math::MathDialect>(
              op->getDialect()));
}

static Value getResultInBody(linalg::LinalgOp op, unsigned result) {
  return op.getBlock()->getTerminator()->getOperand(result);
}

/// Returns x if the body of `op` yields `combiner(accumulator, x)` for
/// `result`, with the operands in either order. Otherwise returns null.
static Value getCombined(linalg::LinalgOp op, unsigned result) {
  Operation *combiner = getResultInBody(op, result).getDefiningOp();
  Value running = op.getRegionOutputArgs()[result];
  if (!combiner || combiner->getNumOperands() != 2 ||
      !llvm::is_contained(combiner->getOperands(), running))
    return {};
  return combiner->getOperand(combiner->getOperand(0) == running ? 1 : 0);
}

std::optional<std::array<Value, 2>> attn::getFactors(linalg::LinalgOp op) {
  if (op->getNumResults() != 1 || op.getNumReductionLoops() == 0)
    return std::nullopt;
  auto uncast = [](Value value) {
    while (isa_and_present<arith::ExtFOp, arith::TruncFOp>(
               value.getDefiningOp()) &&
           !roundsCoarsely(value.getDefiningOp()))
      value = value.getDefiningOp()->getOperand(0);
    return value;
  };
  // The body must yield `acc + a * b` or `fma(a, b, acc)`, up to casts.
  Operation *product = getResultInBody(op, 0).getDefiningOp();
  if (Value term = getCombined(op, 0); term && isa<arith::AddFOp>(product))
    product = uncast(term).getDefiningOp<arith::MulFOp>();
  else if (!isa_and_present<math::FmaOp>(product) ||
           product->getOperand(2) != op.getRegionOutputArgs().front())
    return std::nullopt;
  if (!product || roundsCoarsely(product))
    return std::nullopt;
  return {{uncast(product->getOperand(0)), uncast(product->getOperand(1))}};
}

bool attn::isContraction(Operation *op) {
  auto linalg = dyn_cast_if_present<linalg::LinalgOp>(op);
  if (!linalg || linalg.getNumDpsInputs() != 2 ||
      !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<RankedTensorType>))
    return false;
  std::optional<std::array<Value, 2>> factors = getFactors(linalg);
  if (!factors || !std::is_permutation(factors->begin(), factors->end(),
                                       linalg.getBlock()->args_begin()))
    return false;
  SmallVector<AffineMap> maps = linalg.getIndexingMapsArray();
  return getUnusedDimsBitVector(maps[0]) != getUnusedDimsBitVector(maps[1]);
}

bool attn::hasOneReader(Value tensor) {
  return llvm::count_if(tensor.getUsers(), [](Operation *user) {
           return !isa<tensor::DimOp>(user) && !isUnused(user);
         }) == 1;
}

/// Traces the scalars in the body of a linalg op, at one iteration. A null
/// formula means that a scalar cannot be traced, and makes the op's result a
/// load.
class ElementTracer::Body {
public:
  Body(ElementTracer &tracer, linalg::LinalgOp op,
       const AccessMapper::Iteration &iteration)
      : tracer(tracer), formulas(tracer.formulas), op(op),
        iteration(iteration) {}

  Value trace(Value value) {
    if (!op->isAncestor(value.getParentBlock()->getParentOp()))
      return tracer.traceScalar(value);
    if (auto found = known.find(value); found != known.end())
      return found->second;
    llvm::SaveAndRestore deeper(tracer.depth, tracer.depth + 1);
    Value formula = tracer.isExhausted() ? Value() : build(value);
    return known[value] = formula;
  }

  Value traceOperand(OpOperand &operand) {
    if (op.isScalar(&operand))
      return tracer.traceScalar(operand.get());
    auto access = tracer.mapper.getOperand(operand, iteration.loops);
    return access ? tracer.trace(*access) : Value();
  }

private:
  Value build(Value value);
  Value buildRead(tensor::ExtractOp read, ValueRange indices);
  std::optional<Coordinate> getCoordinate(Value formula) const;
  bool undoesBroadcast(arith::SelectOp select) const;
  Value buildBranch(scf::IfOp branch, unsigned result);

  ElementTracer &tracer;
  ElementFormulas &formulas;
  linalg::LinalgOp op;
  const AccessMapper::Iteration &iteration;
  DenseMap<Value, Value> known;
};

/// Whether `select` is `size == 1 ? 0 : position`, which is how torch-mlir
/// indexes a dynamic dimension that may broadcast. If `position` ranges over
/// `size`, the select always equals `position`.
bool ElementTracer::Body::undoesBroadcast(arith::SelectOp select) const {
  auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
  const Term *position =
      formulas.getTerm(select.getFalseValue(), Kind::Position);
  const Term *size = test ? formulas.getTerm(test.getLhs()) : nullptr;
  return size && position && test.getPredicate() == arith::CmpIPredicate::eq &&
         matchPattern(test.getRhs(), m_One()) &&
         matchPattern(select.getTrueValue(), m_Zero()) &&
         size->size == position->coordinate.getSize();
}

/// Returns the coordinate that the integer `formula` equals: a position under
/// constant offsets, quotients and remainders.
std::optional<Coordinate>
ElementTracer::Body::getCoordinate(Value formula) const {
  if (const Term *position = formulas.getTerm(formula, Kind::Position))
    return position->coordinate;
  Operation *last = formula.getDefiningOp();
  if (!formula.getType().isIndex() && !formula.getType().isInteger(64))
    return std::nullopt;
  if (isa<arith::IndexCastOp>(last))
    return getCoordinate(last->getOperand(0));
  if (auto select = dyn_cast<arith::SelectOp>(last);
      select && undoesBroadcast(select))
    return getCoordinate(select.getFalseValue());

  bool isBinary = last->getNumOperands() == 2;
  int64_t constant =
      getConstantIntValue(isBinary ? last->getOperand(1) : formula)
          .value_or(-1);
  if (!llvm::isUInt<31>(constant))
    return std::nullopt;
  std::optional<Coordinate> x =
      isBinary ? getCoordinate(last->getOperand(0)) : Coordinate();
  if (x && isa<arith::ConstantOp, arith::AddIOp, arith::SubIOp>(last)) {
    x->offset += isa<arith::SubIOp>(last) ? -constant : constant;
    return x->offset < 0 ? std::nullopt : x;
  }
  auto parts = x ? x->divide(constant) : std::nullopt;
  if (parts && isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(last))
    return parts->first;
  if (parts && isa<arith::RemSIOp, arith::RemUIOp>(last))
    return parts->second;
  return std::nullopt;
}

/// Traces a `tensor.extract`. If all indices are coordinates, the read is an
/// indexing map in disguise and tracing continues into the tensor. Otherwise it
/// is a gather, and stays a load.
Value ElementTracer::Body::buildRead(tensor::ExtractOp read,
                                     ValueRange indices) {
  if (op->isAncestor(read.getTensor().getParentBlock()->getParentOp()))
    return {};
  Coordinates position;
  for (Value index : indices) {
    std::optional<Coordinate> coordinate = getCoordinate(index);
    if (!coordinate)
      return formulas.createTerm({Kind::Load, read.getTensor()}, read.getType(),
                                 indices);
    position.push_back(*coordinate);
  }
  return tracer.trace(tracer.mapper.createAccess(read.getTensor(), position));
}

/// StableHLO's concatenation branches on `position < size`. Returns the result
/// of the side that all traced elements take, if there is one.
Value ElementTracer::Body::buildBranch(scf::IfOp branch, unsigned result) {
  auto test = branch.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || (test.getPredicate() != arith::CmpIPredicate::ult &&
                test.getPredicate() != arith::CmpIPredicate::slt))
    return {};
  Value left = trace(test.getLhs()), right = trace(test.getRhs());
  std::optional<Coordinate> position =
      left ? getCoordinate(left) : std::nullopt;
  int64_t bound = right ? getConstantIntValue(right).value_or(-1) : -1;
  if (!position || bound < 0)
    return {};
  if (position->offset >= bound)
    return trace(branch.elseYield().getOperand(result));
  int64_t count = position->getSize().getStatic();
  if (count >= 0 && count <= bound - position->offset)
    return trace(branch.thenYield().getOperand(result));
  return {};
}

Value ElementTracer::Body::build(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    OpOperand *operand = op.getMatchingOpOperand(argument);
    // A reduction's accumulator depends on earlier iterations, so it has no
    // formula.
    return iteration.reduced && op.isDpsInit(operand) ? Value()
                                                      : traceOperand(*operand);
  }
  Operation *inner = value.getDefiningOp();
  if (auto index = dyn_cast<linalg::IndexOp>(inner))
    return formulas.getPosition(iteration.loops[index.getDim()]);
  if (auto branch = dyn_cast<scf::IfOp>(inner))
    return buildBranch(branch, cast<OpResult>(value).getResultNumber());
  if (inner->hasTrait<OpTrait::ConstantLike>())
    return isFormulaOp(inner) ? tracer.traceScalar(value) : Value();
  if (isa<tensor::DimOp>(inner)) {
    Term size{Kind::Size};
    size.size = tracer.mapper.sizes.getInteger(value);
    // A region's sizes are built outside the attention, where values from this
    // body do not exist.
    bool isKnownOutside = llvm::none_of(
        tracer.mapper.sizes.getSources(size.size), [&](Value source) {
          return op->isAncestor(source.getParentBlock()->getParentOp());
        });
    return isKnownOutside ? formulas.createTerm(size, value.getType())
                          : Value();
  }

  auto read = dyn_cast<tensor::ExtractOp>(inner);
  if (!read && !isFormulaOp(inner))
    return {};
  SmallVector<Value> operands;
  for (Value operand : inner->getOperands().drop_front(read ? 1 : 0))
    if (!operands.emplace_back(trace(operand)))
      return {};
  if (read)
    return buildRead(read, operands);
  // PyTorch tests `index < 0` to wrap an index that counts from the end. A
  // coordinate is never negative.
  if (auto test = dyn_cast<arith::CmpIOp>(inner);
      test && test.getPredicate() == arith::CmpIPredicate::slt &&
      matchPattern(operands[1], m_Zero()) && getCoordinate(operands[0]))
    return formulas.getConstant(BoolAttr::get(op.getContext(), false));
  return formulas.apply(inner, value.getType(), operands);
}

bool ElementTracer::isExhausted() {
  return depth > kMaxDepth || ++steps > kMaxSteps;
}

Value ElementTracer::traceScalar(Value scalar, unsigned levels) {
  if (Value formula = scalars.lookup(scalar))
    return formula;
  if (TypedAttr constant; matchPattern(scalar, m_Constant(&constant)) &&
                          isa<IntegerAttr, FloatAttr>(constant))
    return formulas.getConstant(constant);
  if (Operation *op = scalar.getDefiningOp(); isFormulaOp(op) && levels > 0) {
    Value formula =
        formulas.apply(op, scalar.getType(),
                       llvm::map_to_vector(op->getOperands(), [&](Value x) {
                         return traceScalar(x, levels - 1);
                       }));
    if (matchPattern(formula, m_Constant()))
      return scalars[scalar] = formula;
  }
  Term term{Kind::Scalar, scalar};
  // `undoesBroadcast` compares this size with a position's.
  if (scalar.getType().isIndex())
    term.size = mapper.sizes.getInteger(scalar);
  return scalars[scalar] = formulas.createTerm(term, scalar.getType());
}

/// Traces a result of a linalg op: the body's formula if the op is parallel,
/// and a `Reduction` term otherwise.
Value ElementTracer::buildStructured(const Access &access) {
  // The reduced loop may be given any axis that the element does not already
  // use. The key axis is the one that lets a softmax match.
  bool isWidened = false;
  auto iteration = mapper.getIteration(access, [&](const SymbolicSize &size) {
    int64_t own = size.getStatic(), keys = key.getSize().getStatic();
    if (access.sharesAxisWith(key))
      return mapper.createAxis(size);
    isWidened = widened && own == keys + 1;
    if (isWidened)
      return widened->keys;
    bool differs =
        ShapedType::isStatic(own) && ShapedType::isStatic(keys) && own != keys;
    return differs ? mapper.createAxis(size) : key;
  });
  if (!iteration)
    return {};
  auto op = access.tensor.getDefiningOp<linalg::LinalgOp>();
  unsigned result = cast<OpResult>(access.tensor).getResultNumber();
  if (!iteration->reduced)
    return Body(*this, op, *iteration).trace(getResultInBody(op, result));
  if (!isWidened)
    return buildReduction(access, *iteration);

  // A reduction over the keys and one more column is one over the keys, which
  // is then combined with that column.
  iteration->reduced = key;
  Value overKeys = buildReduction(access, *iteration);
  if (!overKeys)
    return {};
  Operation *combiner = formulas.getTerm(overKeys)->combiner;
  llvm::replace(iteration->loops, widened->keys, widened->extra);
  if (isa_and_present<arith::AddFOp, arith::MaximumFOp, arith::MaxNumFOp>(
          combiner))
    if (Value extra =
            Body(*this, op, *iteration).trace(getCombined(op, result)))
      return formulas.apply(combiner, extra.getType(), {overKeys, extra});
  return formulas.createTerm({Kind::Reduction, access.tensor, key},
                             overKeys.getType(), overKeys);
}

Value ElementTracer::buildReduction(const Access &access,
                                    const AccessMapper::Iteration &iteration) {
  auto op = access.tensor.getDefiningOp<linalg::LinalgOp>();
  unsigned result = cast<OpResult>(access.tensor).getResultNumber();
  Body body(*this, op, iteration);
  Term reduction{Kind::Reduction, access.tensor, *iteration.reduced};
  SmallVector<Value> operands = {
      body.traceOperand(*op.getDpsInitOperand(result))};
  Value combined = getCombined(op, result);
  if (Value formula = combined ? body.trace(combined) : Value()) {
    reduction.combiner = getResultInBody(op, result).getDefiningOp();
    operands.push_back(formula);
  } else {
    for (OpOperand *input : op.getDpsInputOperands())
      operands.push_back(body.traceOperand(*input));
  }
  if (llvm::is_contained(operands, Value()))
    return {};
  // An untraced body may use `linalg.index`, so the result must count as
  // varying with its whole position even where its inputs do not.
  for (const Coordinate &coordinate : access.position)
    operands.push_back(formulas.getPosition(coordinate));
  return formulas.createTerm(reduction, getElementTypeOrSelf(access.tensor),
                             operands);
}

Value ElementTracer::buildSoftmax(linalg::SoftmaxOp softmax,
                                  const Access &access) {
  if (!isa<RankedTensorType>(softmax.getInput().getType()))
    return {};
  Access input{softmax.getInput(), access.position};
  Coordinate &along = input.position[softmax.getDimension()];
  Term term{Kind::Softmax, access.tensor, along};
  SmallVector<Value> operands = {trace(input), formulas.getPosition(along)};
  if (widened && along == widened->keys &&
      mapper.sizes.getDim(input.tensor, softmax.getDimension()).getStatic() ==
          key.getSize().getStatic() + 1) {
    term.coordinate = key;
    along = widened->extra;
    operands.push_back(trace(input));
  }
  return formulas.createTerm(term, access.getElementType(), operands);
}

/// Takes the source of a slice, and notes if that drops one column of the keys.
void ElementTracer::noteExtraColumn(const Access &sliced) {
  int64_t keys = key.getSize().getStatic();
  for (auto [dim, coordinate] : llvm::enumerate(sliced.position))
    if (!widened && keys > 1 && coordinate.digits == key.digits &&
        mapper.sizes.getDim(sliced.tensor, dim).getStatic() == keys + 1)
      widened = {coordinate, {{}, coordinate.offset == 0 ? keys : 0, false}};
}

Value ElementTracer::build(const Access &access) {
  Operation *producer = access.tensor.getDefiningOp();
  Type type = getElementTypeOrSelf(access.tensor);
  if (!producer || isContraction(producer))
    return {};
  if (ElementsAttr constant; matchPattern(producer, m_Constant(&constant)))
    return constants.getElement(formulas, constant, access.position);
  if (isa<tensor::SplatOp>(producer) ||
      (isa<tensor::FromElementsOp>(producer) &&
       producer->getNumOperands() == 1))
    return traceScalar(producer->getOperand(0));
  if (std::optional<Access> viewed = mapper.getViewed(access)) {
    if (isa<tensor::ExtractSliceOp>(producer))
      noteExtraColumn(*viewed);
    return trace(*viewed);
  }
  if (auto softmax = dyn_cast<linalg::SoftmaxOp>(producer))
    return buildSoftmax(softmax, access);
  if (!isTensorArithmetic(producer))
    return buildStructured(access);
  return formulas.apply(
      producer, type,
      llvm::map_to_vector(producer->getOperands(), [&](Value x) {
        return isa<TensorType>(x.getType()) ? trace({x, access.position})
                                            : traceScalar(x);
      }));
}

Value ElementTracer::buildLoad(const Access &access) {
  auto indices = llvm::map_to_vector(access.position, [&](const Coordinate &x) {
    return formulas.getPosition(x);
  });
  Kind kind = isContraction(access.tensor.getDefiningOp()) ? Kind::Contraction
                                                           : Kind::Load;
  return formulas.createTerm({kind, access.tensor},
                             getElementTypeOrSelf(access.tensor), indices);
}

Value ElementTracer::trace(const Access &access) {
  // A `std::map` keeps this reference valid while the recursion inserts.
  Value &formula =
      elements[{access.tensor.getAsOpaquePointer(), access.position}];
  if (formula)
    return formula;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Value built = isExhausted() ? Value() : build(access);
  // A reduction or a softmax in fewer than 16 bits rounds on the way, so it
  // must not match the one that a kernel computes in f32.
  if (built && isNarrowFloat(built.getType()) &&
      (formulas.getTerm(built, Kind::Reduction) ||
       formulas.getTerm(built, Kind::Softmax)))
    built = formulas.createTerm({Kind::Rounding}, built.getType(), built);
  formula = built ? built : buildLoad(access);
  accesses[formula].push_back(access);
  return formula;
}

ArrayRef<Access> ElementTracer::getAccesses(Value formula) const {
  auto found = accesses.find(formula);
  return found == accesses.end() ? ArrayRef<Access>() : ArrayRef(found->second);
}

void ElementTracer::traceUsers(
    const Access &start, function_ref<bool(const Access &, Value)> visit) {
  std::deque<Access> pending = {start};
  DenseSet<Value> seen;
  for (; !pending.empty() && !isExhausted(); pending.pop_front())
    for (OpOperand &use : pending.front().tensor.getUses())
      for (const Access &result :
           mapper.getResults(use, pending.front().position))
        if (!isContraction(use.getOwner()) && !isUnused(use.getOwner()) &&
            seen.insert(result.tensor).second && visit(result, trace(result)))
          pending.push_back(result);
}

std::optional<Contraction>
ElementTracer::split(const Access &result, std::optional<Coordinate> summed) {
  auto iteration = mapper.getIteration(result, [&](const SymbolicSize &size) {
    return summed && summed->getSize() == size ? *summed
                                               : mapper.createAxis(size);
  });
  if (!iteration || !iteration->reduced ||
      (summed && iteration->reduced != summed))
    return std::nullopt;
  SmallVector<Access> operands;
  for (OpOperand &operand : result.tensor.getDefiningOp()->getOpOperands()) {
    std::optional<Access> access = mapper.getOperand(operand, iteration->loops);
    if (!access)
      return std::nullopt;
    operands.push_back(*access);
  }
  return Contraction{operands[0], operands[1], operands[2],
                     *iteration->reduced};
}
