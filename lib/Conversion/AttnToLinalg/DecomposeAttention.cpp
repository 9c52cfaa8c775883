//===- DecomposeAttention.cpp ---------------------------------------------===//
//
// Writes out the definitions of `attn.attention` and `attn.backward` on a dense
// batch, with all scores in memory and in f32.
//
//===----------------------------------------------------------------------===//

#include "Decompositions.h"
#include "DenseBatch.h"

#include "fa3/Dialect/Attn/Analysis/Derivative.h"
#include "fa3/Dialect/Attn/Analysis/Dropout.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Returns a copy of `op`, outside the IR, whose regions have no `attn.dropout`
/// and may be differentiated.
template <typename OpT>
static OwningOpRef<OpT> copyRegions(OpT op) {
  OwningOpRef<OpT> copy = op.clone();
  copy.get()->walk(expandDropout);
  return copy;
}

namespace {
/// What the two passes have in common.
struct Scores {
  Scores(FormulaBuilder &b, ScoredOp op)
      : b(b), op(op), batch(b, op), space(batch.space), domain(batch.domain),
        rows(batch.getLoops(domain.query)),
        matrix(batch.getLoops({domain.query, domain.key})),
        query(batch.gather(op->getOpOperand(0))),
        key(batch.gather(op->getOpOperand(1))),
        value(batch.gather(op->getOpOperand(2))),
        visible(batch.buildVisibility()),
        products(space.sum(matrix, {query, key})) {}

  /// Builds a matrix of f32 that is `hidden` wherever a query sees no key.
  Field mapVisible(SmallVector<Field> inputs, double hidden,
                   LoopSpace::Body body) {
    if (visible)
      inputs.push_back(*visible);
    return space.map(matrix, b.getF32Type(), inputs,
                     [&](ValueRange x, const Position &position) {
                       Value result = body(x, position);
                       return visible ? b.pick(x[inputs.size() - 1], result,
                                               b.real(hidden))
                                      : result;
                     });
  }

  /// Multiplies a matrix by what the weight region yields.
  Field weigh(const Field &x) {
    if (op.getWeight().empty())
      return x;
    return mapVisible({x}, 0, [&](ValueRange y, const Position &position) {
      return b.apply<arith::MulFOp>(
          y[0], batch.evaluate(op.getWeight().front(), position));
    });
  }

  /// Makes K or V zero at the keys that no query sees, which may hold NaN.
  Field clearUnseen(const Field &x) {
    if (!visible)
      return x;
    auto loops = llvm::filter_to_vector(
        x.loops, [&](unsigned loop) { return loop <= domain.key; });
    Field seen = space.reduce(
        loops, b.boolean(false), *visible,
        [&](ValueRange y, const Position &) { return b.either(y[0], y[1]); });
    return space.map(x.loops, b.getF32Type(), {seen, x},
                     [&](ValueRange y, const Position &) {
                       return b.pick(y[0], b.toF32(y[1]), b.real(0));
                     });
  }

  Value exp(Value x, Value shift) {
    return b.apply<math::ExpOp>(b.apply<arith::SubFOp>(x, shift));
  }

  FormulaBuilder &b;
  ScoredOp op;
  DenseBatch batch;
  LoopSpace &space;
  const Domain &domain;
  SmallVector<unsigned> rows, matrix;
  Field query, key, value;
  std::optional<Field> visible;
  Field products;
};
} // namespace

FailureOr<SmallVector<Value>> attn::decompose(FormulaBuilder &b,
                                              AttentionOp given) {
  if (given.getCoverage().rowsPerQuery != 1)
    return given.emitOpError("has packed heads, which only a kernel can have");
  OwningOpRef<AttentionOp> copy = copyRegions(given);
  AttentionOp op = *copy;
  Scores s(b, op);
  Type f32 = b.getF32Type();
  auto getSink = [&](const Position &position) {
    return op.getSink().empty() ? b.real(-INFINITY)
                                : s.batch.evaluate(op.getSink(), position);
  };
  // A finite max lets a row without keys through with no special case.
  auto getFloor = [&](const Position &position) {
    Value sink = getSink(position);
    return b.createOrFold<arith::MaximumFOp>(
        b.real(std::numeric_limits<float>::lowest()), sink);
  };

  Field scores = s.mapVisible(
      {s.products}, -INFINITY, [&](ValueRange x, const Position &position) {
        return s.batch.evaluate(op.getScore(), position, x[0]);
      });
  Field max = s.space.reduce(s.rows, b.real(-INFINITY), scores,
                             [&](ValueRange x, const Position &) {
                               return b.apply<arith::MaximumFOp>(x[0], x[1]);
                             });
  max = s.space.map(s.rows, f32, max, [&](ValueRange x, const Position &at) {
    return b.apply<arith::MaximumFOp>(x[0], getFloor(at));
  });
  Field exponentials = s.space.map(
      s.matrix, f32, {scores, max},
      [&](ValueRange x, const Position &) { return s.exp(x[0], x[1]); });
  if (s.batch.picked)
    exponentials = s.space.map(s.matrix, f32, {exponentials, *s.batch.picked},
                               [&](ValueRange x, const Position &) {
                                 return b.apply<arith::MulFOp>(x[0], x[1]);
                               });
  Field total = s.space.sum(s.rows, exponentials);
  if (!op.getSink().empty())
    total = s.space.map(
        s.rows, f32, {total, max}, [&](ValueRange x, const Position &at) {
          return b.apply<arith::AddFOp>(x[0], s.exp(getSink(at), x[1]));
        });

  SmallVector<unsigned> loops = s.batch.getDenseLoops(op.getOutputMutable());
  Field sums =
      s.space.sum(loops, {s.weigh(exponentials), s.clearUnseen(s.value)});
  Field output = s.space.map(
      loops, f32, {sums, total}, [&](ValueRange x, const Position &) {
        Value mean = b.apply<arith::DivFOp>(x[0], x[1]);
        return b.pick(b.isEqual(x[1], 0), b.real(0), mean);
      });
  SmallVector<Value> results = {s.batch.scatter(output, op.getOutputMutable())};
  if (op.getTotal()) {
    results.push_back(s.batch.scatter(max, op.getLseMutable()[0], getFloor));
    results.push_back(s.batch.scatter(total, op.getTotalMutable()[0],
                                      [&](const Position &at) {
                                        Value sink = getSink(at);
                                        return s.exp(sink, getFloor(at));
                                      }));
  } else if (op.getLse()) {
    Field lse = s.space.map(
        s.rows, f32, {max, total}, [&](ValueRange x, const Position &) {
          return b.apply<arith::AddFOp>(x[0], b.apply<math::LogOp>(x[1]));
        });
    results.push_back(s.batch.scatter(lse, op.getLseMutable()[0], getSink));
  }
  return results;
}

namespace {
struct Backward : Scores {
  Backward(FormulaBuilder &b, BackwardOp op);

  FailureOr<Value> differentiateBy(Value parameter, BackwardOp given);
  Value addRead(Value sum, tensor::ExtractOp read, const Field &factors,
                Position position, ArrayRef<unsigned> remaining);

  Field outputGradient, lse, delta;
  /// P, dO V^T, and the gradient by the score.
  Field weights, weightGradient, scoreGradient;
};
} // namespace

Backward::Backward(FormulaBuilder &b, BackwardOp op)
    : Scores(b, op),
      outputGradient(batch.gather(op.getOutputGradientMutable())),
      lse(batch.gather(op.getLseMutable())),
      delta(space.sum(rows,
                      {batch.gather(op.getOutputMutable()), outputGradient})) {
  if (op.getLseGradient())
    delta = space.map(rows, b.getF32Type(),
                      {delta, batch.gather(op.getLseGradientMutable()[0])},
                      [&](ValueRange x, const Position &) {
                        return b.apply<arith::SubFOp>(x[0], x[1]);
                      });
  weights =
      mapVisible({products, lse}, 0, [&](ValueRange x, const Position &at) {
        Value weight = exp(batch.evaluate(op.getScore(), at, x[0]), x[1]);
        return b.pick(b.isEqual(x[1], -INFINITY), b.real(0), weight);
      });
  weightGradient = space.sum(matrix, {outputGradient, value});
  scoreGradient = mapVisible({weights, weigh(weightGradient), delta}, 0,
                             [&](ValueRange x, const Position &) {
                               return b.apply<arith::MulFOp>(
                                   x[0], b.apply<arith::SubFOp>(x[1], x[2]));
                             });
}

/// Builds loops for the `remaining` ones. At each position they add to `sum`,
/// where `read` reads, its factor times the derivative that its region yields.
Value Backward::addRead(Value sum, tensor::ExtractOp read, const Field &factors,
                        Position position, ArrayRef<unsigned> remaining) {
  if (!remaining.empty()) {
    Value count =
        b.getDim(factors.tensor, factors.loops.size() - remaining.size());
    return b.fold(count, sum, [&](Value index, Value running) {
      position[remaining.front()] = index;
      return addRead(running, read, factors, position, remaining.drop_front());
    });
  }
  auto at = [&](const Field &x) {
    return b.read(x.tensor, llvm::map_to_vector(x.loops, [&](unsigned loop) {
                    return position[loop];
                  }));
  };
  Region &region = *read->getParentRegion();
  IRMapping clones;
  batch.evaluate(region, position,
                 region.getNumArguments() ? at(products) : Value(), &clones);
  auto indices = llvm::map_to_vector(
      read.getIndices(), [&](Value x) { return clones.lookupOrDefault(x); });
  Value factor = at(factors);
  Value counts =
      b.apply<arith::CmpFOp>(arith::CmpFPredicate::UNE, factor, b.real(0));
  auto add = [&] {
    Value term = b.apply<arith::MulFOp>(
        factor, clones.lookupOrDefault(getDerivative(region)));
    return b.apply<tensor::InsertOp>(
        b.apply<arith::AddFOp>(b.read(sum, indices), term), sum, indices);
  };
  return b.guard(b.both(counts, b.isInside(sum, indices)), add, sum);
}

FailureOr<Value> Backward::differentiateBy(Value parameter, BackwardOp given) {
  Type f32 = b.getF32Type(), element = getElementTypeOrSelf(parameter);
  LoopSpace own = LoopSpace::of(b, parameter);
  auto dims = llvm::to_vector(llvm::seq<unsigned>(own.sizes.size()));
  Field sum = own.map(dims, f32, {},
                      [&](ValueRange, const Position &) { return b.real(0); });
  for (size_t number : llvm::seq(given.getReads(parameter).size())) {
    OwningOpRef<BackwardOp> copy = copyRegions(given);
    tensor::ExtractOp read = copy->getReads(parameter)[number];
    Region &region = *read->getParentRegion();
    if (failed(differentiate(region, read)))
      return failure();
    Field factors = scoreGradient;
    if (&region == &copy->getSink())
      factors = space.map(
          rows, f32, {lse, delta}, [&](ValueRange x, const Position &at) {
            Value weight = exp(batch.evaluate(region, at), x[0]);
            Value term =
                b.apply<arith::MulFOp>(weight, b.apply<arith::NegFOp>(x[1]));
            Value isIdle =
                b.either(b.isEqual(x[0], -INFINITY), b.isEqual(x[1], 0));
            return b.pick(isIdle, b.real(0), term);
          });
    else if (&region != &copy->getScore())
      factors = mapVisible({weights, weightGradient}, 0,
                           [&](ValueRange x, const Position &) {
                             return b.apply<arith::MulFOp>(x[0], x[1]);
                           });
    sum.tensor = addRead(sum.tensor, read, factors, Position(domain.count),
                         factors.loops);
  }
  return own
      .map(dims, element, sum,
           [&](ValueRange x, const Position &) {
             return b.convert(x[0], element);
           })
      .tensor;
}

FailureOr<SmallVector<Value>> attn::decompose(FormulaBuilder &b,
                                              BackwardOp given) {
  Domain domain = given.getDomain();
  Coverage coverage = given.getCoverage();
  for (auto [operand, map] : ArrayRef(domain.accesses).take_front(3)) {
    bool isQuery = operand->getOperandNumber() == 0;
    if (coverage.hasOwnLengths(domain, isQuery ? domain.query : domain.key) &&
        !(isQuery ? coverage.queries : coverage.keys).offsets &&
        !map.isFunctionOfDim(0))
      return given.emitOpError(
          "has sequences with lengths that share a tensor; "
          "broadcast it along loop 0, and sum its gradient");
  }
  OwningOpRef<BackwardOp> copy = copyRegions(given);
  BackwardOp op = *copy;
  if (failed(differentiate(op.getScore())))
    return failure();

  Backward s(b, op);
  Field slopes = s.scoreGradient;
  if (!op.getScore().empty())
    slopes = s.mapVisible(
        {slopes, s.products}, 0, [&](ValueRange x, const Position &position) {
          IRMapping clones;
          s.batch.evaluate(op.getScore(), position, x[1], &clones);
          Value slope = b.apply<arith::MulFOp>(
              x[0], clones.lookupOrDefault(getDerivative(op.getScore())));
          // A score of -inf hides its key, whatever its derivative.
          return b.pick(b.isEqual(x[0], 0), x[0], slope);
        });
  auto sumInto = [&](OpOperand &gradient, ArrayRef<Field> factors) {
    return s.batch.scatter(
        s.space.sum(s.batch.getDenseLoops(gradient), factors), gradient);
  };
  SmallVector<Value> results = {
      sumInto(op.getQueryGradientMutable(), {slopes, s.clearUnseen(s.key)}),
      sumInto(op.getKeyGradientMutable(), {slopes, s.query}),
      sumInto(op.getValueGradientMutable(),
              {s.weigh(s.weights), s.outputGradient})};
  for (Value parameter : given.getParameters()) {
    FailureOr<Value> gradient = s.differentiateBy(parameter, given);
    if (failed(gradient))
      return failure();
    results.push_back(*gradient);
  }
  return results;
}
