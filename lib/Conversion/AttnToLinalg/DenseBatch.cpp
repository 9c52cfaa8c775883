//===- DenseBatch.cpp -----------------------------------------------------===//
//
// No offset, length, page or index in a region leads to a read outside a
// tensor, as none does in a kernel.
//
//===----------------------------------------------------------------------===//

#include "DenseBatch.h"

#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static SmallVector<Value> pickIndices(ArrayRef<unsigned> loops,
                                      const Position &position) {
  return llvm::map_to_vector(loops, [&](unsigned x) { return position[x]; });
}

DenseBatch::DenseBatch(FormulaBuilder &b, ScoredOp op)
    : domain(op.getDomain()), space(b, {}), b(b), op(op),
      coverage(op.getCoverage()) {
  for (unsigned loop : llvm::seq(domain.count))
    space.sizes.push_back(domain.getSize(b, b.getLoc(), loop));
  auto getSize = [&](unsigned loop) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), space.sizes[loop]);
  };
  if (Value offsets = coverage.queries.offsets)
    space.sizes[0] = getAsOpFoldResult(b.sub(b.getDim(offsets, 0), 1));
  queries = {getSize(domain.query), coverage.queries.offsets,
             coverage.queries.lengths};
  keys = {getSize(domain.key), coverage.keys.offsets, coverage.keys.lengths,
          coverage.keyStarts};
  if (coverage.pages)
    keys.total = b.mul(keys.total, b.getDim(coverage.pages, 1));
  isSorted = queries.areSorted(b);
  for (unsigned loop : {domain.query, domain.key})
    if (isGathered(loop))
      space.sizes[loop] =
          b.fold(getSize(0), b.index(0), [&](Value sequence, Value longest) {
            return b.max(longest, getSpans(loop).get(b, sequence).length);
          });
  if (coverage.picks)
    picked = countPicks();
}

SmallVector<unsigned> DenseBatch::getLoops(ArrayRef<unsigned> inner) const {
  auto loops = llvm::to_vector(llvm::seq(domain.numBatch));
  llvm::append_range(loops, inner);
  return loops;
}

unsigned DenseBatch::getSequenceLoop(OpOperand &operand) const {
  return domain.getMap(operand).isFunctionOfDim(domain.query) ? domain.query
                                                              : domain.key;
}

SmallVector<unsigned> DenseBatch::getDenseLoops(OpOperand &operand) const {
  SmallVector<unsigned> loops = Field::of({}, domain.getMap(operand)).loops;
  if (isGathered(getSequenceLoop(operand)) && !llvm::is_contained(loops, 0))
    loops.insert(loops.begin(), 0);
  return loops;
}

Value DenseBatch::getLength(unsigned loop, const Position &position) {
  return getSpans(loop).get(b, position[0]).length;
}

Field DenseBatch::gather(OpOperand &operand) {
  Field given = Field::of(operand.get(), domain.getMap(operand));
  unsigned loop = getSequenceLoop(operand);
  if (!isGathered(loop))
    return given;
  auto body = [&](ValueRange, Position position) {
    Spans::Span span = getSpans(loop).get(b, position[0]);
    auto read = [&] {
      return b.toF32(b.read(given.tensor, pickIndices(given.loops, position)));
    };
    auto readUsed = [&] {
      position[loop] = b.add(span.start, position[loop]);
      if (loop != domain.key || !coverage.pages)
        return read();
      Value size = b.getDim(given.tensor, domain.getDim(operand, loop));
      position[0] = b.readIndex(coverage.pages,
                                {position[0], b.div(position[loop], size)});
      position[loop] = b.rem(position[loop], size);
      // A missing page gives NaN through K, and so only to the rows that see
      // it.
      Value pages = b.getDim(given.tensor, domain.getDim(operand, 0));
      return b.guard(b.isBelow(position[0], pages), read,
                     b.real(operand.getOperandNumber() == 1 ? NAN : 0));
    };
    return b.guard(b.less(position[loop], span.length), readUsed, b.real(0));
  };
  return space.map(getDenseLoops(operand), b.getF32Type(), {}, body);
}

/// Returns the indices into the counts or the indices of `list`, less the last
/// one of the latter.
SmallVector<Value> DenseBatch::locate(BlockList list, Value tensor,
                                      const Position &position) {
  SmallVector<Value> indices;
  for (unsigned dim :
       llvm::seq(cast<ShapedType>(list.counts.getType()).getRank() - 1))
    indices.push_back(BlockList::getLoop(tensor, dim) ? position[dim]
                                                      : b.index(0));
  indices.push_back(b.div(position[domain.query], coverage.blockShape[0]));
  return indices;
}

Value DenseBatch::isValid(const Position &position) {
  Value valid = b.boolean(true);
  for (unsigned loop : {domain.query, domain.key})
    valid = b.both(valid, getSpans(loop).get(b, position[0]).isValid);
  for (auto [read, dim, loop] : getPlainReads(op, domain))
    if (isGathered(loop))
      valid = b.both(valid, b.compare(IndexBuilder::Predicate::sle,
                                      getLength(loop, position),
                                      b.getDim(read.getTensor(), dim)));
  if (llvm::is_contained(ArrayRef(position).take_front(domain.key), Value()))
    return valid;
  for (BlockList list : coverage.lists) {
    SmallVector<Value> row = locate(list, list.counts, position);
    Value room = b.getDim(list.indices, row.size());
    valid =
        b.both(valid, b.isBelow(b.readIndex(list.counts, row), b.add(room, 1)));
  }
  return valid;
}

Value DenseBatch::scatter(const Field &dense, OpOperand &operand,
                          function_ref<Value(const Position &)> fill) {
  SmallVector<unsigned> loops = Field::of({}, domain.getMap(operand)).loops;
  Type element = getElementTypeOrSelf(operand.get());
  LoopSpace given = space;
  given.sizes[domain.query] = getAsOpFoldResult(queries.total);
  given.sizes[domain.key] = getAsOpFoldResult(keys.total);
  if (coverage.getOperands().empty())
    return given
        .map(loops, element, dense,
             [&](ValueRange x, const Position &) {
               return b.convert(x[0], element);
             })
        .tensor;

  unsigned loop = getSequenceLoop(operand);
  const Spans &spans = getSpans(loop);
  auto body = [&](ValueRange, Position position) {
    auto getUnused = [&] { return fill ? fill(position) : b.real(0); };
    auto readInSequence = [&] {
      Spans::Span span = spans.get(b, position[0]);
      Position own = position;
      own[loop] = b.sub(position[loop], span.start);
      auto read = [&] {
        return b.read(dense.tensor, pickIndices(dense.loops, own));
      };
      Value x = b.guard(b.isBelow(own[loop], span.length), read, getUnused());
      // A tensor that all sequences share belongs to none of them.
      bool isShared = domain.numBatch > 0 && !own[0];
      return isShared ? x : b.pick(isValid(own), x, b.real(NAN));
    };
    Value x;
    if (spans.offsets) {
      position[0] = spans.find(b, position[loop]);
      x = b.guard(b.less(-1, position[0]), readInSequence, getUnused());
    } else {
      x = readInSequence();
    }
    return b.convert(b.pick(isSorted, x, b.real(NAN)), element);
  };
  return given.map(loops, element, {}, body).tensor;
}

/// Returns whether `list` has each block of keys, for each query. The key loop
/// counts blocks here.
Field DenseBatch::buildListed(BlockList list) {
  LoopSpace blocks = space;
  blocks.sizes[domain.key] = b.ceilDiv(keys.total, coverage.blockShape[1]);
  auto body = [&](ValueRange, const Position &position) {
    SmallVector<Value> entry = locate(list, list.indices, position);
    Value count = b.readIndex(list.counts, locate(list, list.counts, position));
    count = b.clamp(count, 0, b.getDim(list.indices, entry.size()));
    return b.fold(count, b.boolean(false), [&](Value number, Value any) {
      entry.push_back(number);
      return b.either(
          any, b.equal(b.readIndex(list.indices, entry), position[domain.key]));
    });
  };
  return blocks.map(getLoops({domain.query, domain.key}), b.getI1Type(), {},
                    body);
}

Field DenseBatch::countPicks() {
  int64_t rank = cast<ShapedType>(coverage.picks.getType()).getRank();
  auto loops = llvm::to_vector(llvm::seq(coverage.countOwnLoops()));
  loops.append({domain.query, domain.key});
  auto body = [&](ValueRange, const Position &position) {
    SmallVector<Value> entry(ArrayRef(position).take_front(rank - 2));
    Spans::Span span = queries.get(b, position[0]);
    entry.push_back(b.add(span.start, position[domain.query]));
    auto count = [&] {
      return b.fold(b.getDim(coverage.picks, rank - 1), b.real(0),
                    [&](Value number, Value sum) {
                      entry.push_back(number);
                      Value names = b.equal(b.readIndex(coverage.picks, entry),
                                            position[domain.key]);
                      return b.apply<arith::AddFOp>(
                          sum, b.pick(names, b.real(1), b.real(0)));
                    });
    };
    return b.guard(b.less(position[domain.query], span.length), count,
                   b.real(0));
  };
  return space.map(loops, b.getF32Type(), {}, body);
}

std::optional<Field> DenseBatch::buildVisibility() {
  if (op.getMask().empty() && coverage.empty())
    return std::nullopt;
  auto listed = llvm::map_to_vector(
      coverage.lists, [&](BlockList list) { return buildListed(list); });
  auto body = [&](ValueRange, const Position &position) {
    Value visible = op.getMask().empty() ? b.boolean(true)
                                         : evaluate(op.getMask(), position);
    for (auto [number, list] : llvm::enumerate(listed)) {
      Position block = position;
      block[domain.key] = b.div(position[domain.key], coverage.blockShape[1]);
      Value isListed = b.read(list.tensor, pickIndices(list.loops, block));
      // The mask does not apply to the second list, of whole blocks.
      visible =
          number == 0 ? b.both(visible, isListed) : b.either(visible, isListed);
    }
    if (picked) {
      Value count =
          b.read(picked->tensor, pickIndices(picked->loops, position));
      visible = b.pick(b.isEqual(count, 0), b.boolean(false), visible);
    }
    for (unsigned loop : {domain.query, domain.key})
      if (isGathered(loop))
        visible =
            b.both(visible, b.less(position[loop], getLength(loop, position)));
    // How the keys are split is not specified, so the first part takes all.
    if (coverage.isSplit)
      visible = b.both(visible, b.equal(position[domain.numBatch - 1], 0));
    return visible;
  };
  return space.map(getLoops({domain.query, domain.key}), b.getI1Type(), {},
                   body);
}

/// Gives 0 outside the tensor, which has to be as long as a loop that indexes
/// it.
Value DenseBatch::buildRead(tensor::ExtractOp read, const IRMapping &mapping) {
  auto lookUp = [&](Value x) { return mapping.lookupOrDefault(x); };
  Value tensor = lookUp(read.getTensor());
  auto indices = llvm::map_to_vector(read.getIndices(), lookUp);
  if (llvm::all_of(read.getIndices(), [&](Value index) {
        auto plain = index.getDefiningOp<IndexOp>();
        return plain && !isGathered(plain.getLoop());
      }))
    return b.read(tensor, indices);
  Value zero = b.apply<arith::ConstantOp>(b.getZeroAttr(read.getType()));
  return b.guard(
      b.isInside(tensor, indices), [&] { return b.read(tensor, indices); },
      zero);
}

Value DenseBatch::evaluate(Region &region, const Position &position,
                           Value product, IRMapping *clones) {
  if (region.empty())
    return product;
  IRMapping own, &mapping = clones ? *clones : own;
  if (product)
    mapping.map(region.getArgument(0), product);
  for (Operation &inner : region.front().without_terminator()) {
    Value result =
        TypeSwitch<Operation *, Value>(&inner)
            .Case([&](IndexOp index) { return position[index.getLoop()]; })
            .Case([&](LengthOp length) {
              return getLength(length.getLoop(), position);
            })
            .Case([&](DetachOp detach) {
              return mapping.lookupOrDefault(detach.getValue());
            })
            .Case([&](tensor::ExtractOp read) {
              return buildRead(read, mapping);
            })
            .Default(Value());
    if (result)
      mapping.map(inner.getResult(0), result);
    else
      b.clone(inner, mapping)->walk(avoidDivisionByZero);
  }
  return mapping.lookupOrDefault(getYielded(region));
}
