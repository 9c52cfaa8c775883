//===- AppendOp.cpp -------------------------------------------------------===//
//
// Executes `attn.append` as its description defines it, sequence by sequence.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using namespace mlir::fa3::interpreter;

namespace {
/// Some tokens of a tensor, counted through all of its sequences.
struct TokenRange {
  int64_t first, count;
};

struct Reference {
  const Tensor &get(Value operand) const { return agent.getTensor(operand); }
  int64_t getInteger(Value list, int64_t index) const {
    return get(list).elements[index].integer;
  }

  std::optional<TokenRange> findTokens(Value tokens, Value offsets,
                                       int64_t sequence) const;
  /// Returns the slot of each new token, counted through all pages.
  std::optional<SmallVector<int64_t>> findSlots(int64_t sequence,
                                                int64_t count) const;
  bool hasPositions(int64_t sequence, int64_t count) const;
  /// Turns each head of one token.
  void rotate(MutableArrayRef<Element> token, int64_t position,
              Type type) const;
  /// Rounds one token to the cache's type. `scales` may be null.
  void quantize(MutableArrayRef<Element> token, Value scales,
                int64_t sequence) const;
  /// Returns the new length.
  int64_t append(int64_t sequence, ArrayRef<TensorRef> results) const;

  Agent &agent;
  mutable AppendOp op;
};
} // namespace

/// Returns the elements of token `number`, in a tensor whose first `tokenDims`
/// dimensions count tokens.
static MutableArrayRef<Element> getToken(Tensor &tensor, int64_t tokenDims,
                                         int64_t number) {
  int64_t size =
      ShapedType::getNumElements(ArrayRef(tensor.shape).drop_front(tokenDims));
  return MutableArrayRef(tensor.elements).slice(number * size, size);
}

std::optional<TokenRange> Reference::findTokens(Value tokens, Value offsets,
                                                int64_t sequence) const {
  ArrayRef<int64_t> shape = get(tokens).shape;
  if (!offsets)
    return TokenRange{sequence * shape[1], shape[1]};
  int64_t first = getInteger(offsets, sequence),
          end = getInteger(offsets, sequence + 1);
  bool rises = llvm::is_sorted(get(offsets).elements, [](Element x, Element y) {
    return x.integer < y.integer;
  });
  if (!rises || first < 0 || end > shape[0])
    return std::nullopt;
  return TokenRange{first, end - first};
}

std::optional<SmallVector<int64_t>> Reference::findSlots(int64_t sequence,
                                                         int64_t count) const {
  ArrayRef<int64_t> cache = get(op.getKeyCache()).shape;
  int64_t entries = op.getPages() ? get(op.getPages()).shape[1] : 1;
  int64_t length = getInteger(op.getLengths(), sequence), pageSize = cache[1];
  if (length < 0 || length > entries * pageSize - count)
    return std::nullopt;
  SmallVector<int64_t> slots;
  for (int64_t slot : llvm::seq(length, length + count)) {
    int64_t page =
        op.getPages()
            ? getInteger(op.getPages(), sequence * entries + slot / pageSize)
            : sequence;
    if (page < 0 || page >= cache[0])
      return std::nullopt;
    slots.push_back(page * pageSize + slot % pageSize);
  }
  return slots;
}

bool Reference::hasPositions(int64_t sequence, int64_t count) const {
  if (!op.getCos())
    return true;
  ArrayRef<int64_t> table = get(op.getCos()).shape;
  int64_t first = getInteger(op.getFirstPositions(), sequence);
  return 2 * table[1] <= get(op.getKey()).shape.back() &&
         (count == 0 || (first >= 0 && first <= table[0] - count));
}

void Reference::rotate(MutableArrayRef<Element> token, int64_t position,
                       Type type) const {
  int64_t pairs = get(op.getCos()).shape[1],
          size = get(op.getKey()).shape.back();
  Rounding round(type);
  for (; !token.empty(); token = token.drop_front(size)) {
    for (int64_t pair : llvm::seq(pairs)) {
      Element &first = token[op.getInterleaved() ? 2 * pair : pair];
      Element &second =
          token[op.getInterleaved() ? 2 * pair + 1 : pair + pairs];
      double cos = get(op.getCos()).elements[position * pairs + pair].real,
             sin = get(op.getSin()).elements[position * pairs + pair].real;
      double x = first.real, y = second.real;
      first = round(real(x * cos - y * sin));
      second = round(real(x * sin + y * cos));
    }
  }
}

void Reference::quantize(MutableArrayRef<Element> token, Value scales,
                         int64_t sequence) const {
  Rounding round(getElementTypeOrSelf(op.getKeyCache()));
  size_t heads = get(op.getKeyCache()).shape[2];
  for (auto [index, x] : llvm::enumerate(token)) {
    size_t head = index / (token.size() / heads);
    double scale =
        scales ? get(scales).elements[sequence * heads + head].real : 1;
    x = round(real(static_cast<float>(x.real / scale)));
  }
}

int64_t Reference::append(int64_t sequence, ArrayRef<TensorRef> results) const {
  int64_t origin = getInteger(op.getFirstPositions(), sequence);
  if (op.getQuery()) {
    auto queries = findTokens(op.getQuery(), op.getQueryOffsets(), sequence);
    int64_t step = op.getSamePosition() ? 0 : 1;
    if (!queries ||
        !hasPositions(sequence, step ? queries->count
                                     : std::min<int64_t>(queries->count, 1)))
      return -1;
    for (int64_t i : llvm::seq(queries->count))
      rotate(getToken(*results.back(), op.getQueryOffsets() ? 1 : 2,
                      queries->first + i),
             origin + i * step, getElementTypeOrSelf(op.getQuery()));
  }
  auto tokens = findTokens(op.getKey(), op.getOffsets(), sequence);
  auto slots = tokens ? findSlots(sequence, tokens->count) : std::nullopt;
  if (!slots || !hasPositions(sequence, tokens->count))
    return -1;
  for (auto [i, slot] : llvm::enumerate(*slots)) {
    for (auto [source, cache] :
         llvm::zip(op->getOperands().take_front(2), results))
      llvm::copy(getToken(agent.getTensor(source), op.getOffsets() ? 1 : 2,
                          tokens->first + i),
                 getToken(*cache, 2, slot).begin());
    if (op.getCos())
      rotate(getToken(*results.front(), 2, slot), origin + i,
             getElementTypeOrSelf(op.getKey()));
    quantize(getToken(*results[0], 2, slot), op.getKeyScales(), sequence);
    quantize(getToken(*results[1], 2, slot), op.getValueScales(), sequence);
  }
  return getInteger(op.getLengths(), sequence) + tokens->count;
}

static LogicalResult execute(Agent &agent, AppendOp op) {
  DenseMap<AffineExpr, int64_t> sizes;
  for (auto [operand, extent] : llvm::zip(op.getOperands(), op.getExtents())) {
    for (auto [size, name] :
         llvm::zip(agent.getTensor(operand).shape, extent.first.getResults())) {
      auto sum = dyn_cast<AffineBinaryOpExpr>(name);
      int64_t own = sum ? size - 1 : size;
      if (sizes.try_emplace(sum ? sum.getLHS() : name, own).first->second !=
          own)
        return emitError(op.getLoc(), "the sizes of ")
               << extent.second << " do not match the other operands'";
    }
  }
  // What a query of no valid sequence becomes is not specified.
  SmallVector<TensorRef> results;
  for (Value start : std::array<Value, 4>{op.getKeyCache(), op.getValueCache(),
                                          op.getLengths(), op.getQuery()})
    if (start)
      results.push_back(std::make_shared<Tensor>(agent.getTensor(start)));
  for (auto [sequence, length] :
       llvm::enumerate(results[AppendOp::kNewLengths]->elements))
    length = integer(Reference{agent, op}.append(sequence, results));
  for (auto [result, tensor] : llvm::zip(op.getResults(), results))
    agent.set(result, tensor);
  return success();
}

std::optional<Progress> interpreter::executeAppendOp(Agent &agent,
                                                     Operation *op) {
  auto append = dyn_cast<AppendOp>(op);
  return append ? std::optional(toProgress(execute(agent, append)))
                : std::nullopt;
}
