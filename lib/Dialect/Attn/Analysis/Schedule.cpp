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
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/Analysis/Schedule.h"

#include "fa3/Support/Hopper.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// The rows of the usual tile.
static constexpr int64_t kTileRows = 128;

std::optional<unsigned> attn::findGroup(AttentionOp attention) {
  Domain domain = attention.getDomain();
  unsigned first = attention.getCoverage().getOperands().empty() ? 0 : 1;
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
  if (!attention.getBlocks().empty() || attention.getRowsPerQuery())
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

  /// The loop of the heads that can be packed, and their number, which is
  /// else 1.
  std::optional<unsigned> group;
  int64_t groupSize = 1;
  /// The size of each batch loop.
  SmallVector<Value> batch;
  /// The mean over the sequences, and the most that one has if none is empty.
  Value queries, mostQueries;
  /// The room for the keys of one sequence.
  Value keys;
};
} // namespace

Workload::Workload(IndexBuilder &b, AttentionOp attention)
    : group(findGroup(attention)) {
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
  keys = getSize(domain.key);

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
    keys = b.mul(keys, b.createOrFold<tensor::DimOp>(pages, 1));
  }
}

SmallVector<Schedule> attn::listSchedules(IndexBuilder &b,
                                          AttentionOp attention,
                                          const ScheduleOptions &options) {
  Workload work(b, attention);
  bool mayPack = work.group && options.packHeads != false;
  SmallVector<Schedule> schedules;
  auto add = [&](Schedule schedule) {
    if (schedule.guard && matchPattern(schedule.guard, m_One()))
      schedule.guard = nullptr;
    bool isReached = schedules.empty() || schedules.back().guard;
    if (isReached &&
        !(schedule.guard && matchPattern(schedule.guard, m_Zero())))
      schedules.push_back(schedule);
  };
  // A long sequence among many short ones would be slow in tiles of 64 rows,
  // but hardly suffers from packing.
  if (!options.pinsTileRows) {
    Value rows = b.mul(work.mostQueries, mayPack ? work.groupSize : 1);
    add({b.less(rows, hopper::kMmaRows + 1), mayPack, /*hasFewRows=*/true});
  }
  if (mayPack && !options.packHeads)
    add({b.less(work.queries, kTileRows), /*packsHeads=*/true});
  add({nullptr, mayPack && options.packHeads == true});
  return schedules;
}

Value attn::chooseParts(IndexBuilder &b, AttentionOp attention, bool packsHeads,
                        Value multiprocessors) {
  Workload work(b, attention);
  Value rows = work.queries;
  if (packsHeads && work.group) {
    rows = b.mul(rows, work.groupSize);
    work.batch[*work.group] = b.index(1);
  }
  Value items =
      b.max(b.mul(b.product(work.batch), b.ceilDiv(rows, kTileRows)), 1);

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
  return b.clamp(b.max(toFill, b.select(isDecode, toBalance, 1)), 1,
                 multiprocessors);
}
