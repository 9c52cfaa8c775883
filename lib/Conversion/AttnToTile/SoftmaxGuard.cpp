//===- SoftmaxGuard.cpp ---------------------------------------------------===//
//
// The step of an online softmax that does not search a tile for its max.
//
// 1. It computes P with the old max, and redoes the tile only if the row sums
//    of P cannot prove that the max would have stayed.
// 2. Where the max has moved it tends to move again. So the guard then backs
//    off, and searches the next tiles.
// 3. The branch that redoes a tile also rescales the accumulator, which spares
//    the loop a second vote.
//
//===----------------------------------------------------------------------===//

#include "OnlineSoftmaxStep.h"

#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using tile::Combiner;

/// No P is negative, so a sum of at most this, a little below the lazy limit of
/// 256, proves that none of its terms would have moved the max.
static constexpr double kLargestTrustedSum = 255;

/// Each move of a max makes the guard search so many more tiles. Redoing a tile
/// costs about as much as that.
static constexpr double kBackOffTiles = 8;

/// Eight partial results for each row need no shuffles.
static RankedTensorType getPartialType(Value tile) {
  auto type = cast<RankedTensorType>(tile.getType());
  return type.clone({type.getDimSize(0), hopper::kMmaColumnStep});
}

Value StepAlgebra::startBackOff(OnlineStepOp step, int64_t rows,
                                int64_t columns) {
  // The back-off's branches keep ptxas from interleaving the score, the mask
  // and the exponentials. That costs 2%, unless a third consumer or the long
  // MMAs of a wide head make up for it.
  bool isWide = columns > hopper::kMaxMmaColumns / 2 && !splitsColumns(step) &&
                step.getScore().empty() && !multipliesBytes(step);
  if (!isGuarded(step) || (rows != kLongRows && !isWide))
    return {};
  // The first tiles move the max most often, but only a long row can afford to
  // search them for that reason alone.
  return tile::createFloatConstant(
      b, RankedTensorType::get({rows, 1}, b.getF32Type()),
      rows == kLongRows ? kBackOffTiles / 2 : 0);
}

ValueRange StepAlgebra::unlessAny(ValueRange flags, ValueRange usual,
                                  function_ref<SmallVector<Value>()> rare) {
  Value any = tile::AnyOp::create(b, b.getI1Type(), flags);
  auto branch =
      scf::IfOp::create(b, usual.getTypes(), any, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, rare());
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, usual);
  return branch.getResults();
}

/// Builds the back-off after a tile that has moved `oldMax`. A row's first max
/// says nothing about the data, and does not count.
Value StepAlgebra::prolong(Value backOff, Value oldMax) {
  Value hadMax = arith::CmpFOp::create(
      b, arith::CmpFPredicate::OGT, oldMax,
      constant(std::numeric_limits<float>::lowest(), oldMax));
  Value longer =
      arith::AddFOp::create(b, backOff, constant(kBackOffTiles, oldMax));
  return b.select(hadMax, longer, backOff);
}

Value StepAlgebra::sumPartially(Value p) {
  // The sums start at -0.0, the identity of addition, so that the first
  // addition folds away.
  Value zeros = tile::createFloatConstant(b, getPartialType(p), -0.0);
  return tile::ReduceOp::create(b, Combiner::Add, p, zeros);
}

/// Builds P as `element` and its partial row sums, followed by `rest`.
SmallVector<Value> StepAlgebra::finish(Value p, Type element, ValueRange rest) {
  Value sums = sumPartially(p);
  SmallVector<Value> results = {convert(p, element), sums};
  llvm::append_range(results, rest);
  return results;
}

/// Replaces `guess` with the true max and shift if a row is backing off, or has
/// a large shift, as it does before its first key. That needs no shuffle where
/// each thread's own max shows that the rows' stay.
StepAlgebra::Guess StepAlgebra::searchIfBackingOff(const Guess &guess,
                                                   Value isLarge, Value scale) {
  Value scores = guess.shifted.scores, shift = guess.shifted.shift;
  auto flag = [&](bool x) { return spread(b.boolean(x), isLarge.getType()); };
  Value backsOff = arith::CmpFOp::create(b, arith::CmpFPredicate::OGT,
                                         guess.backOff, constant(0, guess.max));
  auto move = [&](Value maxima) -> SmallVector<Value> {
    auto [max, alpha] = findMax(maxima, guess.max, scale, /*isLazy=*/true);
    Shifted shifted = shiftBy(max, scores, scale);
    return {shifted.scores,
            shifted.shift,
            max,
            alpha,
            prolong(guess.backOff, guess.max),
            flag(true)};
  };
  auto search = [&] {
    Value shorter =
        arith::SubFOp::create(b, guess.backOff, constant(1, guess.max));
    Value maxima = tile::ReduceOp::create(
        b, Combiner::Max, scores,
        tile::createFloatConstant(b, getPartialType(scores), -INFINITY));
    SmallVector<Value> found =
        unlessAny({isLarge, exceedsSlack(maxima, guess.max, scale)},
                  {scores, shift, guess.max, guess.alpha, shorter, flag(false)},
                  [&] { return move(maxima); });
    found.push_back(flag(false));
    return found;
  };
  ValueRange x = unlessAny({isLarge, backsOff},
                           {scores, shift, guess.max, guess.alpha,
                            guess.backOff, flag(false), flag(true)},
                           search);
  return {{x[0], x[1]}, x[2], x[3], x[4], x[5], x[6]};
}

/// Guesses that the max stays, and falls back on `softmax` if the sums of P
/// cannot prove it. A whole warp falls back together, so a row whose max does
/// stay must get the same bits either way.
StepAlgebra::TileSoftmax StepAlgebra::guardedSoftmax(Value scores,
                                                     OnlineState state,
                                                     Value backOff, Value scale,
                                                     Type element) {
  assert(options.fastMath && options.lazyRescale &&
         "the speculated P must equal that of a lazy softmax with one FMA");
  auto [shift, isLarge] = getShift(state.max, scale);
  Guess guess{{scores, shift}, state.max, constant(1, state.max), backOff};
  if (backOff)
    guess = searchIfBackingOff(guess, isLarge, scale);
  SmallVector<Value> speculated = finish(exponentiate(guess.shifted, scale),
                                         element, {guess.max, guess.alpha});
  // The comparison is unordered, so a NaN also redoes the tile.
  Value fails = arith::CmpFOp::create(
      b, arith::CmpFPredicate::UGT, speculated[1],
      constant(std::ldexp(kLargestTrustedSum, gain), speculated[1]));
  // A row with no max yet has a large shift. In a peeled first iteration that
  // is a constant, and the branches fold.
  SmallVector<Value> flags = {isLarge, fails};
  if (backOff) {
    flags = {arith::AndIOp::create(b, fails,
                                   spread(guess.isUnproved, fails.getType()))};
    speculated.push_back(guess.backOff);
  }
  auto redo = [&] {
    TileSoftmax redone =
        softmax(guess.shifted.scores, guess.max, scale, /*isLazy=*/true);
    SmallVector<Value> results =
        finish(redone.p, element, {redone.max, redone.alpha});
    if (backOff)
      results.push_back(prolong(guess.backOff, guess.max));
    return results;
  };
  auto unpack = [&](ValueRange x, Value acc) {
    return TileSoftmax{x[0], x[1], x[2], x[3], backOff ? x[4] : Value(), acc};
  };
  // Only one of the consumers that share a wide output runs this branch.
  if (tile::isWide(state.acc.getType()))
    return unpack(unlessAny(flags, speculated, redo), /*acc=*/Value());

  SmallVector<Value> mayHaveMoved = flags, usual = speculated;
  if (backOff)
    mayHaveMoved.push_back(guess.hasMoved);
  usual.push_back(state.acc);
  ValueRange tiles = unlessAny(mayHaveMoved, usual, [&] {
    SmallVector<Value> results =
        backOff ? SmallVector<Value>(unlessAny(flags, speculated, redo))
                : redo();
    Value alpha = unpack(results, Value()).alpha;
    results.push_back(arith::MulFOp::create(
        b, state.acc, spread(alpha, state.acc.getType())));
    return results;
  });
  return unpack(tiles, tiles.back());
}
