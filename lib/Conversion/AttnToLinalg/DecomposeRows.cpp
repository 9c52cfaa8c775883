//===- DecomposeRows.cpp --------------------------------------------------===//
//
// Writes out the definitions of `attn.merge` and `attn.append`.
//
//===----------------------------------------------------------------------===//

#include "Decompositions.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

FailureOr<SmallVector<Value>> attn::decompose(FormulaBuilder &b, MergeOp op) {
  Type f32 = b.getF32Type(), element = getElementTypeOrSelf(op.getOutput());
  LoopSpace space = LoopSpace::of(b, op.getParts());
  Field parts{op.getParts(),
              llvm::to_vector(llvm::seq<unsigned>(space.sizes.size()))};
  ArrayRef<unsigned> all = parts.loops, rows = all.drop_front().drop_back();
  SmallVector<Field> given = {{op.getLses(), llvm::to_vector(all.drop_back())}};
  if (op.getTotals())
    given.push_back({op.getTotals(), given.front().loops});
  auto isEmpty = [&](ValueRange x) {
    Value isInfinite = b.isEqual(b.apply<math::AbsFOp>(x[0]), INFINITY);
    return op.getTotals() ? b.either(isInfinite, b.isEqual(x[1], 0))
                          : isInfinite;
  };

  Field max = space.reduce(rows, b.real(std::numeric_limits<float>::lowest()),
                           given, [&](ValueRange x, const Position &) {
                             Value larger =
                                 b.apply<arith::MaximumFOp>(x[0], x.back());
                             return b.pick(isEmpty(x), x.back(), larger);
                           });
  given.push_back(max);
  Field weights = space.map(
      all.drop_back(), f32, given, [&](ValueRange x, const Position &) {
        Value weight = b.apply<math::ExpOp>(
            b.apply<arith::SubFOp>(x[0], x[given.size() - 1]));
        if (op.getTotals())
          weight = b.apply<arith::MulFOp>(weight, x[1]);
        return b.pick(isEmpty(x), b.real(0), weight);
      });
  Field total = space.sum(rows, weights);
  Field sums = space.reduce(all.drop_front(), b.real(0), {weights, parts},
                            [&](ValueRange x, const Position &) {
                              Value term =
                                  b.apply<arith::MulFOp>(x[0], b.toF32(x[1]));
                              return b.pick(b.isEqual(x[0], 0), x[2],
                                            b.apply<arith::AddFOp>(x[2], term));
                            });
  auto divide = [&](ValueRange x, const Position &) {
    Value mean = b.apply<arith::DivFOp>(x[0], x[1]);
    return b.convert(b.pick(b.isEqual(x[1], 0), b.real(0), mean), element);
  };
  auto addLog = [&](ValueRange x, const Position &) {
    return b.apply<arith::AddFOp>(x[0], b.apply<math::LogOp>(x[1]));
  };
  SmallVector<Value> results = {
      space.map(sums.loops, element, {sums, total}, divide).tensor};
  if (op.getLse())
    results.push_back(space.map(rows, f32, {max, total}, addLog).tensor);
  return results;
}

namespace {
/// New keys, values or queries: `[batch, length, heads, size]`, or packed.
struct Tokens {
  Tokens(FormulaBuilder &b, Value tensor, Value offsets)
      : tensor(tensor), spans{b.getDim(tensor, offsets ? 0 : 1), offsets},
        isSorted(spans.areSorted(b)) {}

  Value tensor;
  Spans spans;
  Value isSorted;
};

struct Append {
  Value turn(const Tokens &tokens, Value x, Position position, Value sequence,
             Value step);
  Value prepare(const Tokens &tokens, Type element, bool turns, bool moves,
                Value scales);
  Value hasPositions(Value sequence, Value count);
  std::pair<Value, Value> findSlot(Value sequence, Value token);
  Value findLength(const Tokens &keys, const std::optional<Tokens> &queries,
                   Value sequence);
  Value write(Value cache, Value rows, const Spans &spans, Value newLengths);

  FormulaBuilder &b;
  AppendOp op;
};
} // namespace

/// Returns the element `x` at `position`, turned as the token `step` places
/// after its sequence's first position.
Value Append::turn(const Tokens &tokens, Value x, Position position,
                   Value sequence, Value step) {
  Value column = position.back(), pairs = b.getDim(op.getCos(), 1);
  bool isInterleaved = op.getInterleaved();
  Value isFirst =
      isInterleaved ? b.equal(b.rem(column, 2), 0) : b.less(column, pairs);
  Value distance = isInterleaved ? b.index(1) : pairs;
  position.back() =
      b.pick(isFirst, b.add(column, distance), b.sub(column, distance));
  SmallVector<Value> entry = {
      b.add(b.readIndex(op.getFirstPositions(), sequence), step),
      isInterleaved ? b.div(column, 2)
                    : b.pick(isFirst, column, position.back())};
  auto body = [&] {
    Value own =
        b.apply<arith::MulFOp>(b.toF32(x), b.toF32(b.read(op.getCos(), entry)));
    Value other =
        b.apply<arith::MulFOp>(b.toF32(b.read(tokens.tensor, position)),
                               b.toF32(b.read(op.getSin(), entry)));
    Value difference = b.apply<arith::SubFOp>(own, other);
    return b.convert(
        b.pick(isFirst, difference, b.apply<arith::AddFOp>(own, other)),
        x.getType());
  };
  return b.guard(b.both(b.isInside(op.getCos(), entry),
                        b.isInside(tokens.tensor, position)),
                 body, x);
}

/// Returns the tokens as `element`s: turned if so wanted, and then divided by
/// any `scales`.
Value Append::prepare(const Tokens &tokens, Type element, bool turns,
                      bool moves, Value scales) {
  LoopSpace space = LoopSpace::of(b, tokens.tensor);
  Field given{tokens.tensor,
              llvm::to_vector(llvm::seq<unsigned>(space.sizes.size()))};
  auto body = [&](ValueRange elements, const Position &position) {
    bool isPacked = tokens.spans.offsets != nullptr;
    Value sequence = isPacked ? tokens.spans.find(b, position[0]) : position[0];
    auto prepareUsed = [&] {
      Value x = elements[0], row = position[isPacked ? 0 : 1];
      Value step = b.sub(row, tokens.spans.get(b, sequence).start);
      if (turns)
        x = turn(tokens, x, position, sequence, moves ? step : b.index(0));
      if (!scales)
        return b.toF32(x);
      Value scale = b.read(scales, {sequence, position.end()[-2]});
      return b.apply<arith::DivFOp>(b.toF32(x), scale);
    };
    Value unused = b.toF32(elements[0]);
    return b.convert(b.guard(b.less(-1, sequence), prepareUsed, unused),
                     element);
  };
  return space.map(given.loops, element, given, body).tensor;
}

Value Append::hasPositions(Value sequence, Value count) {
  if (!op.getCos())
    return b.boolean(true);
  Value first = b.readIndex(op.getFirstPositions(), sequence);
  Value starts = b.max(b.add(b.sub(b.getDim(op.getCos(), 0), count), 1), 0);
  Value fitsHead = b.isBelow(b.mul(b.getDim(op.getCos(), 1), 2),
                             b.add(b.getDim(op.getKeyCache(), 3), 1));
  return b.both(fitsHead,
                b.either(b.equal(count, 0), b.isBelow(first, starts)));
}

/// Returns the page of a sequence's new `token`, and its place there.
std::pair<Value, Value> Append::findSlot(Value sequence, Value token) {
  Value slot = b.add(b.readIndex(op.getLengths(), sequence), token);
  if (!op.getPages())
    return {sequence, slot};
  Value size = b.getDim(op.getKeyCache(), 1);
  return {b.readIndex(op.getPages(), {sequence, b.div(slot, size)}),
          b.rem(slot, size)};
}

/// Returns the new length of `sequence`, or -1.
Value Append::findLength(const Tokens &keys,
                         const std::optional<Tokens> &queries, Value sequence) {
  Spans::Span span = keys.spans.get(b, sequence);
  Value valid = b.both(b.both(keys.isSorted, span.isValid),
                       hasPositions(sequence, span.length));
  if (queries) {
    Spans::Span own = queries->spans.get(b, sequence);
    Value count = op.getSamePosition() ? b.min(own.length, 1) : own.length;
    valid = b.both(b.both(valid, hasPositions(sequence, count)),
                   b.both(queries->isSorted, own.isValid));
  }
  Value capacity = b.getDim(op.getKeyCache(), 1);
  if (op.getPages())
    capacity = b.mul(capacity, b.getDim(op.getPages(), 1));
  Value length = b.readIndex(op.getLengths(), sequence);
  valid = b.both(
      valid,
      b.isBelow(length, b.max(b.add(b.sub(capacity, span.length), 1), 0)));
  valid = b.fold(b.select(valid, span.length, 0), valid,
                 [&](Value token, Value all) {
                   return b.both(all, b.isBelow(findSlot(sequence, token).first,
                                                b.getDim(op.getKeyCache(), 0)));
                 });
  return b.select(valid, b.add(length, span.length), -1);
}

Value Append::write(Value cache, Value rows, const Spans &spans,
                    Value newLengths) {
  SmallVector<OpFoldResult> sizes = tensor::getMixedSizes(b, b.getLoc(), cache);
  sizes[0] = sizes[1] = b.getIndexAttr(1);
  SmallVector<OpFoldResult> strides(sizes.size(), b.getIndexAttr(1));
  size_t skipped = spans.offsets ? 1 : 0;
  return b.fold(
      b.getDim(newLengths, 0), cache, [&](Value sequence, Value before) {
        Spans::Span span = spans.get(b, sequence);
        Value count = b.select(b.less(b.readIndex(newLengths, sequence), 0), 0,
                               span.length);
        return b.fold(count, before, [&](Value token, Value running) {
          OpFoldResult zero = b.getIndexAttr(0);
          SmallVector<OpFoldResult> from = {sequence, b.add(span.start, token),
                                            zero, zero};
          Value row = tensor::ExtractSliceOp::create(
              b, rows, ArrayRef(from).drop_front(skipped),
              ArrayRef(sizes).drop_front(skipped),
              ArrayRef(strides).drop_front(skipped));
          auto [page, place] = findSlot(sequence, token);
          return tensor::InsertSliceOp::create(
                     b, row, running,
                     ArrayRef<OpFoldResult>{page, place, zero, zero}, sizes,
                     strides)
              .getResult();
        });
      });
}

FailureOr<SmallVector<Value>> attn::decompose(FormulaBuilder &b, AppendOp op) {
  Append append{b, op};
  Tokens keys(b, op.getKey(), op.getOffsets()), values = keys;
  values.tensor = op.getValue();
  std::optional<Tokens> queries;
  if (op.getQuery())
    queries.emplace(b, op.getQuery(), op.getQueryOffsets());

  Type integer = getElementTypeOrSelf(op.getNewLengths());
  auto findLength = [&](ValueRange, const Position &position) {
    return b.apply<arith::IndexCastOp>(
        integer, append.findLength(keys, queries, position[0]));
  };
  Value lengths = op.getHasNewLengths() ? Value(op.getNewLengths())
                                        : LoopSpace::of(b, op.getLengths())
                                              .map(0U, integer, {}, findLength)
                                              .tensor;
  Type element = getElementTypeOrSelf(op.getKeyCache());
  Value newKeys =
      append.prepare(keys, element, /*turns=*/op.getCos() != nullptr,
                     /*moves=*/true, op.getKeyScales());
  Value newValues = append.prepare(values, element, /*turns=*/false,
                                   /*moves=*/true, op.getValueScales());
  SmallVector<Value> results = {
      append.write(op.getKeyCache(), newKeys, keys.spans, lengths),
      append.write(op.getValueCache(), newValues, keys.spans, lengths),
      lengths};
  if (queries)
    results.push_back(append.prepare(*queries,
                                     getElementTypeOrSelf(op.getRotated()),
                                     /*turns=*/true, !op.getSamePosition(),
                                     /*scales=*/nullptr));
  return results;
}
