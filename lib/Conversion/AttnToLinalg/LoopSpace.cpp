//===- LoopSpace.cpp ------------------------------------------------------===//
//
// An op's iteration space has the loops of its result, and then those it
// reduces.
//
//===----------------------------------------------------------------------===//

#include "LoopSpace.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3::attn;

Field Field::of(Value tensor, AffineMap map) {
  return {tensor,
          llvm::map_to_vector(llvm::seq(map.getNumResults()), [&](unsigned x) {
            return map.getDimPosition(x);
          })};
}

Value FormulaBuilder::real(double x) {
  return apply<arith::ConstantOp>(getF32FloatAttr(x));
}

Value FormulaBuilder::convert(Value x, Type type) {
  return convertScalarToDtype(*this, getLoc(), x, type,
                              /*isUnsignedCast=*/false);
}

Value FormulaBuilder::pick(Value condition, Value x, Value y) {
  return createOrFold<arith::SelectOp>(condition, x, y);
}

Value FormulaBuilder::isEqual(Value x, double y) {
  return apply<arith::CmpFOp>(arith::CmpFPredicate::OEQ, x, real(y));
}

Value FormulaBuilder::getDim(Value tensor, int64_t dim) {
  return createOrFold<tensor::DimOp>(tensor, dim);
}

Value FormulaBuilder::read(Value tensor, ValueRange indices) {
  return apply<tensor::ExtractOp>(tensor, indices);
}

Value FormulaBuilder::readIndex(Value tensor, ValueRange indices) {
  return apply<arith::IndexCastOp>(getIndexType(), read(tensor, indices));
}

Value FormulaBuilder::isBelow(Index x, Index end) {
  return compare(Predicate::ult, x, end);
}

Value FormulaBuilder::isInside(Value tensor, ValueRange indices) {
  Value all = boolean(true);
  for (auto [dim, index] : llvm::enumerate(indices))
    all = both(all, isBelow(index, getDim(tensor, dim)));
  return all;
}

Value FormulaBuilder::guard(Value condition, function_ref<Value()> body,
                            Value otherwise) {
  if (isConstantIntValue(condition, -1))
    return body();
  auto branch = scf::IfOp::create(*this, otherwise.getType(), condition,
                                  /*withElseRegion=*/true);
  InsertionGuard outside(*this);
  setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(*this, body());
  setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(*this, otherwise);
  return branch.getResult(0);
}

Value FormulaBuilder::fold(Index count, Value first,
                           function_ref<Value(Value, Value)> body) {
  std::array<Value, 3> bounds = {index(0), index(count), index(1)};
  auto loop = scf::ForOp::create(*this, bounds[0], bounds[1], bounds[2], first);
  InsertionGuard outside(*this);
  setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(*this,
                       body(loop.getInductionVar(), loop.getRegionIterArg(0)));
  return loop.getResult(0);
}

LoopSpace LoopSpace::of(FormulaBuilder &b, Value tensor) {
  return {b, tensor::getMixedSizes(b, b.getLoc(), tensor)};
}

Field LoopSpace::build(ArrayRef<unsigned> loops, Type element, Value first,
                       ArrayRef<Field> inputs, Body body) {
  SetVector<unsigned> all(llvm::from_range, loops);
  for (const Field &input : inputs)
    all.insert_range(input.loops);
  assert((first || all.size() == loops.size()) && "only `reduce` drops loops");
  auto getMap = [&](ArrayRef<unsigned> own) {
    auto dims = llvm::map_to_vector(own, [&](unsigned loop) -> unsigned {
      return llvm::find(all, loop) - all.begin();
    });
    return AffineMap::getMultiDimMapWithTargets(all.size(), dims,
                                                b.getContext());
  };
  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const Field &input : inputs) {
    tensors.push_back(input.tensor);
    maps.push_back(getMap(input.loops));
  }
  maps.push_back(getMap(loops));
  SmallVector<utils::IteratorType> types(loops.size(),
                                         utils::IteratorType::parallel);
  types.resize(all.size(), utils::IteratorType::reduction);

  Value init = tensor::EmptyOp::create(
      b, llvm::map_to_vector(loops, [&](unsigned x) { return sizes[x]; }),
      element);
  if (first)
    init = linalg::FillOp::create(b, first, init).getResult(0);
  auto op = linalg::GenericOp::create(
      b, init.getType(), tensors, init, maps, types,
      [&](OpBuilder &inside, Location, ValueRange elements) {
        OpBuilder::InsertionGuard outside(b);
        b.setInsertionPointToStart(inside.getBlock());
        Position position(sizes.size());
        for (auto [dim, loop] : llvm::enumerate(all))
          position[loop] = linalg::IndexOp::create(b, dim);
        linalg::YieldOp::create(b, body(elements, position));
        // Upstream's patterns pass over an op that has a `linalg.index`.
        for (Value index : position)
          if (index && index.use_empty())
            index.getDefiningOp()->erase();
      });
  return {op.getResult(0), SmallVector<unsigned>(loops)};
}

Field LoopSpace::map(ArrayRef<unsigned> loops, Type element,
                     ArrayRef<Field> inputs, Body body) {
  return build(loops, element, nullptr, inputs, body);
}

Field LoopSpace::reduce(ArrayRef<unsigned> loops, Value first,
                        ArrayRef<Field> inputs, Body body) {
  return build(loops, first.getType(), first, inputs, body);
}

Field LoopSpace::sum(ArrayRef<unsigned> loops, ArrayRef<Field> inputs) {
  return reduce(loops, b.real(0), inputs, [&](ValueRange x, const Position &) {
    Value product = b.toF32(x.front());
    for (Value factor : x.drop_front().drop_back())
      product = b.apply<arith::MulFOp>(product, b.toF32(factor));
    return b.apply<arith::AddFOp>(x.back(), product);
  });
}

Spans::Span Spans::get(FormulaBuilder &b, Value sequence) const {
  Span span{b.index(0), total, b.boolean(true)};
  auto readUpTo = [&](Value tensor, Value index, Value high) {
    Value element = b.readIndex(tensor, index);
    span.isValid = b.both(span.isValid, b.isBelow(element, b.add(high, 1)));
    return b.clamp(element, 0, high);
  };
  if (offsets) {
    Value end = readUpTo(offsets, b.add(sequence, 1), total);
    span.start = readUpTo(offsets, sequence, end);
    span.length = b.sub(end, span.start);
  }
  if (lengths)
    span.length = readUpTo(lengths, sequence, span.length);
  if (starts) {
    Value skipped = readUpTo(starts, sequence, span.length);
    span.start = b.add(span.start, skipped);
    span.length = b.sub(span.length, skipped);
  }
  return span;
}

Value Spans::find(FormulaBuilder &b, Value row) const {
  Value count = b.sub(b.getDim(offsets, 0), 1);
  return b.fold(count, b.index(-1), [&](Value sequence, Value found) {
    Value hasBegun = b.less(b.readIndex(offsets, sequence), b.add(row, 1));
    Value goesOn = b.less(row, b.readIndex(offsets, b.add(sequence, 1)));
    return b.pick(b.both(hasBegun, goesOn), sequence, found);
  });
}

Value Spans::areSorted(FormulaBuilder &b) const {
  if (!offsets)
    return b.boolean(true);
  Value count = b.sub(b.getDim(offsets, 0), 1);
  return b.fold(count, b.boolean(true), [&](Value sequence, Value all) {
    Value start = b.readIndex(offsets, sequence);
    return b.both(all, b.compare(IndexBuilder::Predicate::sle, start,
                                 b.readIndex(offsets, b.add(sequence, 1))));
  });
}
