//===- AppendRows.cpp -----------------------------------------------------===//
//
// `attn.append` as two row-wise programs. The first has a row for each
// sequence, and finds its new length, or -1 if anything about it is wrong. The
// second has a row for each head of each new token and each query. It writes no
// token of a sequence whose new length is -1, and so needs no other check.
//
//===----------------------------------------------------------------------===//

#include "RowPrograms.h"

#include "fa3/Dialect/Tile/IR/Tile.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static constexpr int64_t kTileColumns = 32;
/// How many entries of a page table one iteration checks, with overlapping
/// reads.
static constexpr int64_t kEntriesAtOnce = 16;

namespace {
/// The new keys and values, or the queries: `[batch, length, heads..., size]`,
/// or with `offsets` `[tokens, heads..., size]`.
struct Tokens {
  Value memory, offsets;
};

/// One head of one token.
struct Row {
  /// All but the last of its indices.
  SmallVector<Value> indices;
  Value sequence, position;
  /// False for a packed token that lies in no sequence.
  Value isUsed;
};

class Appender {
public:
  Appender(RowBuilder &b, AppendOp op, const IRMapping &memrefs)
      : b(b), op(op), memrefs(memrefs),
        keys{get(op.getKey()), get(op.getOffsets())},
        queries{get(op.getQuery()), get(op.getQueryOffsets())} {}

  void buildLengths();
  void buildWrites();

private:
  Value get(Value operand) const { return memrefs.lookupOrNull(operand); }
  /// Reads an integer as an index, and clears `isValid` unless that lies from 0
  /// to `high`.
  Value readIndex(Value memory, ValueRange indices, Value high,
                  Value *isValid = nullptr);

  Value countTokens(Tokens tokens, Value sequence, Value &isValid);
  Value checkPages(Value sequence, Value length, Value count);
  Value checkPositions(Value sequence, Value count);

  Value countRows(Tokens tokens);
  Value findSequence(Value offsets, Value token);
  Row locate(Tokens tokens, Value row);
  Value readRotated(Value memory, const Row &row, Value column, bool moves);
  void writeToken(Value row, Value column);
  void writeQuery(Value row, Value column, Value exists);

  RowBuilder &b;
  AppendOp op;
  const IRMapping &memrefs;
  Tokens keys, queries;
};
} // namespace

Value Appender::readIndex(Value memory, ValueRange indices, Value high,
                          Value *isValid) {
  Value element = b.read(memory, indices);
  if (isValid)
    *isValid = b.both(b.isAtMost(element, high), *isValid);
  return b.clampToIndex(element, high);
}

Value Appender::countTokens(Tokens tokens, Value sequence, Value &isValid) {
  if (!tokens.offsets)
    return b.size(tokens.memory, 1);
  Value end = readIndex(tokens.offsets, b.add(sequence, 1),
                        b.size(tokens.memory, 0), &isValid);
  return b.sub(end, readIndex(tokens.offsets, sequence, end, &isValid));
}

/// Builds whether the cache has each page that a new token goes to.
Value Appender::checkPages(Value sequence, Value length, Value count) {
  Value table = get(op.getPages()), cache = get(op.getKeyCache());
  Value numPages = b.size(cache, 0), pageSize = b.max(b.size(cache, 1), 1);
  Value first = b.div(length, pageSize);
  Value end =
      b.select(b.equal(count, 0), 0, b.ceilDiv(b.add(length, count), pageSize));
  Value mostTokens = b.size(keys.memory, keys.offsets ? 0 : 1);
  Value mostPages =
      b.min(b.add(b.div(mostTokens, pageSize), 2), b.size(table, 1));
  return b
      .fold(mostPages, kEntriesAtOnce, b.boolean(true),
            [&](Value done, ValueRange soFar) -> SmallVector<Value> {
              Value all = soFar.front();
              for (int64_t i : llvm::seq(kEntriesAtOnce)) {
                Value slot = b.add(first, b.add(done, i)),
                      exists = b.boolean(true);
                Value page =
                    readIndex(table, {sequence, slot}, numPages, &exists);
                exists = b.both(b.less(page, numPages), exists);
                all = b.both(
                    b.select(b.less(slot, end), exists, b.boolean(true)), all);
              }
              return {all};
            })
      .front();
}

/// Builds whether the rotary tables have `count` positions from a sequence's
/// first.
Value Appender::checkPositions(Value sequence, Value count) {
  Value rows = b.size(get(op.getCos()), 0), isValid = b.boolean(true);
  Value first =
      readIndex(get(op.getFirstPositions()), sequence, rows, &isValid);
  isValid = b.both(b.isAtMost(count, b.sub(rows, first)), isValid);
  return b.either(b.equal(count, 0), isValid);
}

void Appender::buildLengths() {
  // Where offsets decrease, no token's sequence is known.
  Value isSound = b.boolean(true);
  for (Value offsets : {keys.offsets, queries.offsets})
    if (offsets)
      isSound = b.both(tile::IsSortedOp::create(b, offsets), isSound);
  Value cache = get(op.getKeyCache()), result = get(op.getNewLengths());
  if (op.getCos())
    isSound = b.both(
        b.isAtMost(b.size(get(op.getCos()), 1), b.div(b.size(cache, 3), 2)),
        isSound);
  Value capacity = b.size(cache, 1);
  if (op.getPages())
    capacity = b.mul(capacity, b.size(get(op.getPages()), 1));

  Value batch = b.size(result, 0);
  b.forEachElement(batch, b.index(1), 1, [&](Value sequence, Value) {
    Value isValid = isSound;
    Value length =
        readIndex(get(op.getLengths()), sequence, capacity, &isValid);
    Value count = countTokens(keys, sequence, isValid);
    isValid = b.both(b.isAtMost(count, b.sub(capacity, length)), isValid);
    if (op.getPages())
      isValid = b.both(checkPages(sequence, length, count), isValid);
    if (op.getCos())
      isValid = b.both(checkPositions(sequence, count), isValid);
    if (queries.memory) {
      Value own = countTokens(queries, sequence, isValid);
      Value used = op.getSamePosition() ? b.min(own, 1) : own;
      isValid = b.both(checkPositions(sequence, used), isValid);
    }
    Value longer = b.select(isValid, b.add(length, count), -1);
    b.write(arith::IndexCastOp::create(b, getElementTypeOrSelf(result), longer),
            result, sequence);
  });
}

Value Appender::countRows(Tokens tokens) {
  return b.product(ValueRange(b.sizes(tokens.memory)).drop_back());
}

/// Builds the last sequence that starts at or before `token`, or 0, one bit at
/// a time.
Value Appender::findSequence(Value offsets, Value token) {
  Value batch = b.sub(b.size(offsets, 0), 1);
  Value zeros = math::CountLeadingZerosOp::create(b, b.i32(batch));
  Value bits =
      b.sub(32, b.createOrFold<arith::IndexCastOp>(b.getIndexType(), zeros));
  return b
      .fold(bits, 1, b.index(0),
            [&](Value i, ValueRange found) -> SmallVector<Value> {
              Value bit = arith::ShLIOp::create(b, b.index(1),
                                                b.sub(b.sub(bits, 1), i));
              Value next = b.add(found.front(), bit);
              Value start = readIndex(offsets, next, b.index(INT32_MAX));
              Value fits = b.less(next, batch);
              return {b.select(b.both(b.isAtMost(start, token), fits), next,
                               found.front())};
            })
      .front();
}

Row Appender::locate(Tokens tokens, Value row) {
  SmallVector<Value> sizes = b.sizes(tokens.memory);
  sizes.pop_back();
  for (Value &size : sizes)
    size = b.max(size, 1);
  SmallVector<Value> indices = b.delinearize(row, sizes);
  if (!tokens.offsets)
    return {indices, indices[0], indices[1], b.boolean(true)};
  Value token = indices[0], sequence = findSequence(tokens.offsets, token);
  Value start = readIndex(tokens.offsets, sequence, sizes[0]);
  Value end = readIndex(tokens.offsets, b.add(sequence, 1), sizes[0]);
  Value position = b.sub(token, start), isStarted = b.less(-1, position);
  return {indices, sequence, position, b.both(b.less(token, end), isStarted)};
}

/// Reads an element of a head, turned with its partner if it has one. Unless
/// the token `moves`, it has its sequence's first position.
Value Appender::readRotated(Value memory, const Row &row, Value column,
                            bool moves) {
  auto read = [&](Value at) {
    SmallVector<Value> indices = row.indices;
    indices.push_back(at);
    return b.read(memory, indices);
  };
  Value own = read(column);
  if (!op.getCos())
    return own;
  Value cos = get(op.getCos()), pairs = b.size(cos, 1);
  Value position =
      readIndex(get(op.getFirstPositions()), row.sequence, b.size(cos, 0));
  if (moves)
    position = b.add(position, row.position);

  Value isFirst, pair, partner;
  if (op.getInterleaved()) {
    isFirst = b.equal(b.rem(column, 2), 0);
    pair = b.div(column, 2);
    partner = b.bitXor(column, 1);
  } else {
    isFirst = b.less(column, pairs);
    pair = b.select(isFirst, column, b.sub(column, pairs));
    partner = b.select(isFirst, b.add(column, pairs), pair);
  }
  auto times = [&](Value x, Value table) -> Value {
    Value factor = b.convert(b.read(table, {position, pair}), b.getF32Type());
    return arith::MulFOp::create(b, b.convert(x, b.getF32Type()), factor);
  };
  Value along = times(own, cos),
        across = times(read(partner), get(op.getSin()));
  across =
      b.select(isFirst, arith::NegFOp::create(b, across).getResult(), across);
  Value turned =
      b.convert(arith::AddFOp::create(b, along, across), own.getType());
  return b.select(b.less(pair, pairs), turned, own);
}

void Appender::writeToken(Value number, Value column) {
  Row row = locate(keys, number);
  Value newLength = b.read(get(op.getNewLengths()), row.sequence);
  Value writes = b.both(b.isAtMost(newLength, b.index(INT32_MAX)), row.isUsed);
  writes = b.both(b.less(number, countRows(keys)), writes);

  Value keyCache = get(op.getKeyCache()), page = row.sequence;
  Value slot =
      b.add(readIndex(get(op.getLengths()), row.sequence, b.index(INT32_MAX)),
            row.position);
  if (op.getPages()) {
    Value pageSize = b.max(b.size(keyCache, 1), 1);
    page = readIndex(get(op.getPages()), {row.sequence, b.div(slot, pageSize)},
                     b.size(keyCache, 0));
    slot = b.rem(slot, pageSize);
  }
  SmallVector<Value> from = row.indices,
                     to = {page, slot, row.indices.back(), column};
  from.push_back(column);
  Value key = readRotated(keys.memory, row, column, /*moves=*/true);
  Value value = b.read(get(op.getValue()), from);
  auto quantize = [&](Value x, Value scales) {
    if (scales)
      x = arith::DivFOp::create(
          b, b.convert(x, b.getF32Type()),
          b.read(get(scales), {row.sequence, row.indices.back()}));
    return b.convert(x, getElementTypeOrSelf(keyCache));
  };
  b.write(quantize(key, op.getKeyScales()), keyCache, to, writes);
  b.write(quantize(value, op.getValueScales()), get(op.getValueCache()), to,
          writes);
}

void Appender::writeQuery(Value number, Value column, Value exists) {
  Row row = locate(queries, number);
  Value query = readRotated(queries.memory, row, column, !op.getSamePosition());
  row.indices.push_back(column);
  b.write(query, get(op.getRotated()), row.indices, exists);
}

/// The rows of the queries follow those of the new tokens.
void Appender::buildWrites() {
  Value keySize = b.size(get(op.getKeyCache()), 3);
  Value columns = b.max(keySize, b.size(get(op.getValueCache()), 3));
  Value keyRows = countRows(keys);
  Value rows = queries.memory ? b.add(keyRows, countRows(queries)) : keyRows;
  b.forEachElement(rows, columns, kTileColumns, [&](Value row, Value column) {
    writeToken(row, column);
    if (!queries.memory)
      return;
    Value own = b.sub(row, keyRows), exists = b.less(-1, own);
    writeQuery(b.max(own, 0), column, exists);
  });
}

void attn::buildAppend(RowBuilder &b, AppendOp append,
                       const IRMapping &memrefs) {
  Appender appender(b, append, memrefs);
  if (append.getHasNewLengths())
    appender.buildWrites();
  else
    appender.buildLengths();
}
