//===- Schedule.cpp -------------------------------------------------------===//
//
// Decode reads each key once and does little with it, so its speed is that of
// the memory, and only if every multiprocessor has a load in flight. Three
// choices get it there:
//
// 1. Below 128 queries, a group's heads are packed, to read K and V once.
// 2. Up to 64 rows, a tile has 64, and one consumer.
// 3. With fewer work items than multiprocessors, the keys are split.
//
// Short sequences are slow if most of their tiles is padding. So:
//
// 4. Heads are packed in any packed batch, whose lengths the host cannot see.
// 5. A tile of 64 rows is no wider than 32 or 64 keys, if those are all.
// 6. The tall tile gives way to the usual one where it would pad too many rows.
//
// Long ones take three consumers. The tile never depends on the size of loop 0,
// and so neither do a row's bits, unless the keys are split.
//
// 7. With room for more keys than one sum takes, the kernel flushes its sum.
// 8. An 8-bit K or V that many rows read is widened once, beforehand.
//
// Before all of these comes the schedule with 8-bit weights, if the user has
// asked for it.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/Schedule.h"

#include "fa3/Dialect/Attn/Analysis/MaskFormula.h"
#include "fa3/Dialect/Attn/Analysis/Regions.h"
#include "fa3/Support/Hopper.h"
#include "fa3/Support/LinearExpr.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// The rows of the usual tile.
static constexpr int64_t kTileRows = 128;

/// Shorter parts would fill the device sooner, and slow a prefill more.
static constexpr int64_t kPartKeys = 2048;

/// Widening a tensor once takes as long as doing it in the kernels of so many
/// rows.
static constexpr int64_t kRowsPerWidening = 4096;

std::optional<unsigned> attn::findGroup(AttentionOp attention) {
  Domain domain = attention.getDomain();
  unsigned first = attention.getCoverage().countOwnLoops();
  for (unsigned loop : llvm::reverse(
           llvm::seq(std::min(first, domain.numBatch), domain.numBatch))) {
    auto uses = [&](OpOperand &operand) {
      return domain.getMap(operand).isFunctionOfDim(loop);
    };
    if (uses(attention.getQueryMutable()) && !uses(attention.getKeyMutable()) &&
        !uses(attention.getValueMutable()) && domain.getStaticSize(loop) != 1)
      return loop;
  }
  return std::nullopt;
}

StringRef attn::explainUnpackable(AttentionOp attention, unsigned group) {
  Domain domain = attention.getDomain();
  if (int64_t size = domain.getStaticSize(group); size < 1 || size > UINT16_MAX)
    return "the number of heads in a group must be static, from 1 to 65535";
  if (attention.getBlockShape() || attention.getRowsPerQuery())
    return "its lists of blocks, or its offsets, count other rows";
  for (OpOperand *operand :
       {&attention.getQueryMutable(), &attention.getOutputMutable()}) {
    AffineMap map = domain.getMap(*operand);
    if (map.getDimPosition(map.getNumResults() - 1) < domain.head)
      return "the head must be the last dimension of the query and the output";
  }
  return {};
}

StringRef attn::explainUnsplittable(AttentionOp attention) {
  Domain domain = attention.getDomain();
  RankedTensorType output = attention.getOutput().getType();
  unsigned head = domain.getDim(attention.getOutputMutable(), domain.valueHead);
  if (attention.getTotal() || head + 1 != output.getRank() ||
      output.getDimSize(head) < 1)
    return "it must have no total, and the output's last dimension must be a "
           "head of static size";
  return {};
}

namespace {
/// The sizes that the choices depend on.
struct Workload {
  Workload(IndexBuilder &b, AttentionOp attention);

  /// Builds the rows of the mean sequence, and the number of work items.
  std::pair<Value, Value> countRowsAndItems(IndexBuilder &b,
                                            bool packsHeads) const;

  /// The loop of the heads that can be packed, and their number, which is
  /// else 1.
  std::optional<unsigned> group;
  int64_t groupSize = 1;
  /// The rows of a work item.
  int64_t tileRows;
  /// The size of each batch loop.
  SmallVector<Value> batch;
  /// The mean over the sequences, and the most that one has if none is empty.
  Value queries, mostQueries;
  /// The room for the keys of one sequence, in the mean and at most.
  Value keys, mostKeys;
};
} // namespace

Workload::Workload(IndexBuilder &b, AttentionOp attention)
    : group(findGroup(attention)),
      tileRows(splitsColumns(attention) ? hopper::kMmaRows : kTileRows) {
  Domain domain = attention.getDomain();
  if (group && !explainUnpackable(attention, *group).empty())
    group.reset();
  if (group)
    groupSize = domain.getStaticSize(*group);
  auto getSize = [&](unsigned loop) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(),
                                           domain.getSize(b, b.getLoc(), loop));
  };
  batch = llvm::map_to_vector(llvm::seq(domain.numBatch), getSize);
  queries = mostQueries = getSize(domain.query);
  keys = mostKeys = getSize(domain.key);

  for (Value offsets : {attention.getQueryOffsets(), attention.getKeyOffsets()})
    if (offsets)
      batch[0] = b.max(b.sub(b.createOrFold<tensor::DimOp>(offsets, 0), 1), 1);
  if (attention.getQueryOffsets()) {
    mostQueries = b.add(b.sub(queries, batch[0]), 1);
    queries = b.ceilDiv(queries, batch[0]);
  }
  if (attention.getKeyOffsets())
    keys = b.div(keys, batch[0]);
  if (Value pages = attention.getPages()) {
    batch[0] = b.createOrFold<tensor::DimOp>(pages, 0);
    keys = mostKeys = b.mul(keys, b.createOrFold<tensor::DimOp>(pages, 1));
  }
  // A query that picks its keys is like a sequence of its own.
  if (Value picks = attention.getCoverage().picks) {
    if (attention.getQueryOffsets())
      batch[0] = b.index(1);
    batch.push_back(getSize(domain.query));
    queries = mostQueries = b.index(1);
    keys = mostKeys = b.createOrFold<tensor::DimOp>(
        picks, cast<ShapedType>(picks.getType()).getRank() - 1);
  }
}

std::pair<Value, Value> Workload::countRowsAndItems(IndexBuilder &b,
                                                    bool packsHeads) const {
  Value rows = queries;
  SmallVector<Value> sizes = batch;
  if (packsHeads && group) {
    rows = b.mul(rows, groupSize);
    sizes[*group] = b.index(1);
  }
  return {rows, b.max(b.mul(b.product(sizes), b.ceilDiv(rows, tileRows)), 1)};
}

/// Whether packing leaves the regions as cheap as they were. The query's
/// position becomes a quotient, which a dense read or a distance cannot follow.
static bool packsForFree(AttentionOp attention) {
  Domain domain = attention.getDomain();
  WalkResult found = attention.walk([&](Operation *op) {
    auto index = dyn_cast<IndexOp>(op);
    auto read = dyn_cast<tensor::ExtractOp>(op);
    bool isCostly = read ? getReadPattern(read, domain) == ReadPattern::Dense
                         : index && index.getLoop() == domain.query &&
                               !index->use_empty() &&
                               op->getParentRegion() != &attention.getMask();
    return isCostly ? WalkResult::interrupt() : WalkResult::advance();
  });
  return !found.wasInterrupted();
}

/// Builds whether three consumers are faster. Their tile wastes more at a
/// diagonal and in the last wave. A mask makes the items unequal, and so fills
/// that wave.
static Value isLong(IndexBuilder &b, AttentionOp attention,
                    const Workload &work) {
  constexpr int64_t kLeastLength = 6144;
  Value tiles = b.ceilDiv(work.queries, kLongRows);
  Value items = b.mul(
      b.product(ArrayRef(work.batch).drop_front(work.batch.size() > 1)), tiles);
  int64_t waves = attention.getMask().empty() ? 5 : 2;
  Value isLarge = b.less(kLeastLength - 1, b.min(work.queries, work.keys));
  isLarge = b.both(isLarge, b.less(waves * hopper::kMultiprocessors, items));
  // Their kernel does not split its keys.
  return b.both(isLarge, b.less(work.mostKeys, kMostKeysInSum + 1));
}

/// A kernel that merges its own parts has two accumulators, for which wider
/// values leave no registers.
static bool canMergeParts(AttentionOp attention) {
  Domain domain = attention.getDomain();
  return !attention.getTotal() && attention.getLists().empty() &&
         domain.getStaticSize(domain.valueHead) <= 128;
}

SmallVector<unsigned> attn::findWidened(AttentionOp attention) {
  Domain domain = attention.getDomain();
  // Only a tensor that is read whole is worth it. Beside f16, a weight takes an
  // 8-bit V to bf16.
  if (llvm::any_of(attention.getCoverage().getOperands(),
                   [&](Value x) {
                     return x != attention.getQueryOffsets() &&
                            x != attention.getKeyOffsets();
                   }) ||
      !hasOneEdgeAtMost(attention) || findHeadPieces(attention.getKey()) ||
      (attention.getWideType().isF16() && !attention.getWeight().empty()))
    return {};
  return llvm::filter_to_vector(llvm::seq(1U, 3U), [&](unsigned number) {
    AffineMap map = domain.accesses[number].second;
    return isWidened(attention, number) &&
           map.getDimPosition(map.getNumResults() - 1) >= domain.head;
  });
}

/// Reads the mask as bounds on positions and lengths alone.
static Constraints readEdges(AttentionOp attention) {
  Value keep = getYielded(attention.getMask());
  Domain domain = attention.getDomain();
  auto isUsable = [&](Value term) {
    auto index = term.getDefiningOp<IndexOp>();
    return index ? index.getLoop() >= domain.query
                 : term.getDefiningOp<LengthOp>() != nullptr;
  };
  return keep ? Constraints::of(keep, isUsable) : Constraints();
}

StringRef attn::explainWideWeights(AttentionOp attention,
                                   const ScheduleOptions &options) {
  if (!multipliesBytes(attention) ||
      !isa<Float8E4M3FNType>(getElementTypeOrSelf(attention.getValue())))
    return "Q and K must be multiplied in 8 bits, and V must be e4m3";
  if (splitsColumns(attention) || hasOwnWeights(attention) ||
      attention.getTotal())
    return "it has a head size over 256, a weight that varies, or a total";
  // A transposed V can leave out no keys, which may hold NaN.
  if (Constraints edges = readEdges(attention);
      !attention.getCoverage().empty() || !edges.exact ||
      edges.inequalities.size() > 1)
    return "it has sequences, lists, or a mask that is not one fixed edge";
  if (options.pinsParts || options.isBatchInvariant)
    return "key-splits or batch-invariant is set";
  return {};
}

/// Builds whether the query that sees most sees even the least visible key.
static Value seesEveryKey(IndexBuilder &b, AttentionOp attention,
                          const Workload &work) {
  Domain domain = attention.getDomain();
  Value holds = b.boolean(true);
  for (const LinearExpr &edge : readEdges(attention).inequalities) {
    Value slack = b.index(edge.constant);
    int64_t byQuery = 0, byKey = 0;
    for (auto [term, weight] : edge.terms) {
      if (auto index = term.getDefiningOp<IndexOp>())
        (index.getLoop() == domain.key ? byKey : byQuery) += weight;
      else
        slack = b.add(
            slack, b.mul(term.getDefiningOp<LengthOp>().getLoop() == domain.key
                             ? work.keys
                             : work.queries,
                         weight));
    }
    slack = b.add(slack,
                  b.mul(b.sub(work.queries, 1), std::max<int64_t>(byQuery, 0)));
    slack =
        b.add(slack, b.mul(b.sub(work.keys, 1), std::min<int64_t>(byKey, 0)));
    holds = b.both(b.less(-1, slack), holds);
  }
  return holds;
}

/// Builds whether enough rows read each key, and need no split.
static Value repaysWidening(IndexBuilder &b, AttentionOp attention,
                            const Workload &work) {
  // An edge hides about half of the keys.
  int64_t rows = kRowsPerWidening * (attention.getMask().empty() ? 1 : 2);
  Value parts = chooseParts(b, attention, /*packsHeads=*/false,
                            b.index(hopper::kMultiprocessors));
  return b.both(b.less(rows - 1, b.mul(work.queries, work.groupSize)),
                b.less(b.max(parts, countLeastParts(b, attention)), 2));
}

SmallVector<Schedule> attn::listSchedules(IndexBuilder &b,
                                          AttentionOp attention,
                                          const ScheduleOptions &options) {
  Workload work(b, attention);
  bool mayPack = work.group && options.packHeads != false;
  SmallVector<Schedule> schedules;
  auto add = [&](Schedule schedule) {
    // The last schedule's kernel takes the call's own operands.
    if (schedule.guard && schedule.kind != Schedule::Widens &&
        schedule.kind != Schedule::RoundsWeights &&
        matchPattern(schedule.guard, m_One()))
      schedule.guard = nullptr;
    bool isReached = schedules.empty() || schedules.back().guard;
    if (isReached &&
        !(schedule.guard && matchPattern(schedule.guard, m_Zero())))
      schedules.push_back(schedule);
  };
  bool packsAll =
      mayPack && (options.packHeads ||
                  (attention.getQueryOffsets() && packsForFree(attention)));
  bool isFree = !options.pinsTileRows && !options.pinsTileKeys &&
                !options.pinsParts && !options.isBatchInvariant;
  bool maySplit = explainUnsplittable(attention).empty();
  auto addFlushing = [&] {
    if (isFree && canMergeParts(attention))
      add({b.less(kMostKeysInSum, work.mostKeys),
           packsAll,
           {},
           Schedule::Flushes});
  };
  Domain domain = attention.getDomain();
  if (options.byteWeights && explainWideWeights(attention, options).empty())
    add({b.both(seesEveryKey(b, attention, work),
                b.less(work.keys, kMostKeysToRound + 1)),
         packsAll,
         {kTileRows, 0},
         Schedule::RoundsWeights});
  // Few rows are faster in parts of their own, if they can have those.
  if (!maySplit)
    addFlushing();
  // A long sequence among many short ones would be slow in tiles of 64 rows,
  // but hardly suffers from packing. Wide heads lose more where one block of a
  // cluster has no rows.
  if (!options.pinsTileRows) {
    Value rows =
        b.mul(splitsColumns(attention) ? work.queries : work.mostQueries,
              mayPack ? work.groupSize : 1);
    Value hasFewRows = b.less(rows, hopper::kMmaRows + 1);
    // A static length shrinks the tile by itself, and a cache is rarely so
    // short.
    if (attention.getCoverage().empty() && !getConstantIntValue(work.keys) &&
        !options.isBatchInvariant && domain.getStaticSize(domain.head) <= 64)
      for (int64_t keys : {32, 64})
        add({b.both(b.less(work.keys, keys + 1), hasFewRows),
             mayPack,
             {hopper::kMmaRows, keys}});
    add({hasFewRows, mayPack, {hopper::kMmaRows, 0}});
  }
  if (mayPack && !packsAll)
    add({b.less(work.queries, kTileRows), /*packsHeads=*/true});
  if (maySplit)
    addFlushing();
  if (isFree && !findWidened(attention).empty())
    add({repaysWidening(b, attention, work), packsAll, {}, Schedule::Widens});
  auto mayTake = [&](int64_t rows) {
    return !options.pinsTileRows && !packsAll && !options.isBatchInvariant &&
           isLightEnough(attention, attention.getOutput(), attention.getSink(),
                         rows);
  };
  if (mayTake(kLongRows))
    add({isLong(b, attention, work), /*packsHeads=*/false, {kLongRows, 0}});
  if (mayTake(kTallShape.queries)) {
    // Two usual tiles take 7/6 of a tall one's time.
    Value usual = b.mul(b.ceilDiv(work.queries, kTileRows), 7);
    Value tall = b.mul(b.ceilDiv(work.queries, kTallShape.queries), 12);
    add({b.less(usual, tall), /*packsHeads=*/false, {kTileRows, 0}});
  }
  add({nullptr, packsAll});
  return schedules;
}

/// Builds the best of `least` and a few more parts, for `items` of equal
/// length. Their last wave should fill the device too.
static Value fillLastWave(IndexBuilder &b, Value least, Value items, Value keys,
                          Value multiprocessors) {
  // Writing and merging a part takes as long as so many keys.
  constexpr int64_t kKeysPerMerge = 1024;
  auto getTime = [&](Value parts) {
    Value waves = b.ceilDiv(b.mul(items, parts), multiprocessors);
    Value merge = b.select(b.less(1, parts), kKeysPerMerge, 0);
    return b.mul(waves, b.add(b.div(keys, parts), merge));
  };
  Value best = least;
  for (int64_t more : {1, 2, 3}) {
    Value parts = b.add(least, more);
    best = b.select(b.less(getTime(parts), getTime(best)), parts, best);
  }
  return best;
}

Value attn::chooseParts(IndexBuilder &b, AttentionOp attention, bool packsHeads,
                        Value multiprocessors) {
  Workload work(b, attention);
  auto [rows, items] = work.countRowsAndItems(b, packsHeads);
  // Each part adds a row of f32 to write and to merge, which takes more keys to
  // repay where there are many rows.
  Value isDecode = b.less(rows, kTileRows + 1);
  Value keysPerPart = b.select(isDecode, 256, 2048);
  Value toFill =
      b.min(b.div(multiprocessors, items), b.div(work.keys, keysPerPart));
  // Only the device knows how unequal the sequences are. Where they may be
  // long, up to 16 work items for each multiprocessor let them balance.
  Value toBalance = b.min(b.div(b.mul(multiprocessors, 16), items),
                          b.sub(b.div(work.keys, 2048), 3));
  // Far more keys than queries make all items about equally long.
  Value areEqual = b.less(b.mul(work.queries, 8), work.keys);
  toFill = b.max(toFill, 1);
  Value forWaves = b.select(
      areEqual, fillLastWave(b, toFill, items, work.keys, multiprocessors), 1);
  return b.clamp(b.max(toFill, b.select(isDecode, toBalance, forWaves)), 1,
                 multiprocessors);
}

Value attn::countLeastParts(IndexBuilder &b, AttentionOp attention) {
  return b.ceilDiv(Workload(b, attention).mostKeys, kMostKeysInSum);
}

int64_t attn::choosePartKeys(AttentionOp attention) {
  return explainUnsplittable(attention).empty() && canMergeParts(attention)
             ? kPartKeys
             : 0;
}

/// The number of parts follows from the room for keys, so most may be empty.
Value attn::countFixedParts(IndexBuilder &b, AttentionOp attention,
                            bool packsHeads, Value multiprocessors) {
  Workload work(b, attention);
  auto [rows, items] = work.countRowsAndItems(b, packsHeads);
  Value parts = b.ceilDiv(work.mostKeys, kPartKeys);
  Value mostItems =
      b.mul(multiprocessors, b.select(b.less(rows, kTileRows + 1), 64, 8));
  Value splits =
      b.both(b.less(1, chooseParts(b, attention, packsHeads, multiprocessors)),
             b.less(b.mul(items, parts), mostItems));
  return b.select(splits, b.max(parts, 1), 1);
}
