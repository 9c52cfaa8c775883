//===- LoopNest.cpp -------------------------------------------------------===//
//
// Cuts the axes into pieces, expresses each operand's position in those pieces,
// and gives each piece its role from the set of operands that use it.
//
//===----------------------------------------------------------------------===//

#include "LoopNest.h"

using namespace mlir;
using namespace mlir::fa3::attn;

SmallVector<const Access *> AttentionOperands::getAll() const {
  SmallVector<const Access *> all = {&query, &key, &value, &output};
  if (lse)
    all.push_back(&*lse);
  return all;
}

/// Returns the pieces into which `accesses` cut the axes that they use. Fails
/// if two cuts do not nest (rule 1), as with `h / 4` and `h / 6`.
static std::optional<SmallVector<Digit>>
cutAxes(ArrayRef<const Access *> accesses, const AccessMapper &mapper) {
  // The interior cuts of each axis, ordered so that each divides the next.
  std::map<unsigned, SmallVector<SymbolicSize>> cuts;
  auto insert = [&](unsigned axis, const SymbolicSize &cut) {
    SmallVector<SymbolicSize> &inner = cuts[axis];
    if (cut == 1 || cut == mapper.getAxisSize(axis) ||
        llvm::is_contained(inner, cut))
      return true;
    auto *next = llvm::find_if(inner, [&](auto &x) { return !x.divides(cut); });
    if (next != inner.end() && !cut.divides(*next))
      return false;
    inner.insert(next, cut);
    return true;
  };
  for (const Access *access : accesses)
    for (const Coordinate &coordinate : access->position)
      for (const Digit &digit : coordinate.digits)
        if (!insert(digit.axis, digit.low) || !insert(digit.axis, digit.high))
          return std::nullopt;

  SmallVector<Digit> pieces;
  for (auto &[axis, inner] : cuts) {
    inner.insert(inner.begin(), 1);
    inner.push_back(mapper.getAxisSize(axis));
    for (auto [low, high] : llvm::zip(inner, llvm::drop_begin(inner)))
      pieces.push_back({axis, low, high});
  }
  return pieces;
}

/// Returns the indices of the `pieces` that form `coordinate`, the most
/// significant first.
static std::optional<SmallVector<unsigned>>
findPieces(const Coordinate &coordinate, ArrayRef<Digit> pieces) {
  SmallVector<unsigned> numbers;
  for (Digit rest : coordinate.digits) {
    while (rest.low != rest.high) {
      const Digit *top = llvm::find_if(pieces, [&](const Digit &piece) {
        return piece.axis == rest.axis && piece.high == rest.high &&
               piece.low != piece.high;
      });
      if (top == pieces.end())
        return std::nullopt;
      numbers.push_back(top - pieces.begin());
      rest.high = top->low;
    }
  }
  return numbers;
}

/// Returns the pieces that index `access`, outermost first. Fails if a piece
/// repeats (rule 2), or if the tensor's static shape contradicts the pieces.
static std::optional<SetVector<unsigned>> findPieces(const Access &access,
                                                     ArrayRef<Digit> pieces) {
  ArrayRef<int64_t> shape =
      cast<ShapedType>(access.tensor.getType()).getShape();
  // The operand's view would need a slice, and upstream's verifier rejects one
  // of a dimension of size 0.
  if (llvm::is_contained(shape, 0) &&
      (llvm::is_contained(shape, 1) || !access.isWhole()))
    return std::nullopt;
  SetVector<unsigned> all;
  for (auto [coordinate, size] : llvm::zip(access.position, shape)) {
    int64_t own = coordinate.getSize().getStatic();
    if (ShapedType::isStatic(own) && ShapedType::isStatic(size) &&
        (coordinate.isWhole ? own != size : own > size - coordinate.offset))
      return std::nullopt;
    std::optional<SmallVector<unsigned>> numbers =
        findPieces(coordinate, pieces);
    if (!numbers || !llvm::all_of(*numbers, [&](unsigned number) {
          return all.insert(number);
        }))
      return std::nullopt;
  }
  return all;
}

std::optional<LoopNest> LoopNest::create(const AttentionOperands &operands,
                                         const AxisRoles &roles,
                                         const AccessMapper &mapper) {
  std::optional<SmallVector<Digit>> pieces = cutAxes(operands.getAll(), mapper);
  if (!pieces)
    return std::nullopt;
  SmallVector<SetVector<unsigned>> used;
  for (const Access *access : operands.getAll()) {
    std::optional<SetVector<unsigned>> numbers = findPieces(*access, *pieces);
    if (!numbers)
      return std::nullopt;
    used.push_back(*numbers);
  }
  const SetVector<unsigned> &q = used[0], &k = used[1], &v = used[2];

  // `absent` numbers an extra piece of size 1, which is appended below and
  // stands for each loop that no operand has.
  unsigned absent = pieces->size(), query = absent, valueHead = absent;
  auto getOnly = [&](const Coordinate &coordinate) -> std::optional<unsigned> {
    auto numbers = findPieces(coordinate, *pieces);
    if (!numbers || numbers->size() > 1)
      return std::nullopt;
    return numbers->empty() ? absent : numbers->front();
  };
  std::optional<unsigned> key = getOnly(roles.key), head = getOnly(roles.head);
  if (!key || !head ||
      (key != absent &&
       (q.contains(*key) || !k.contains(*key) || !v.contains(*key))) ||
      (head != absent && (!q.contains(*head) || !k.contains(*head))))
    return std::nullopt;

  // Any piece that K and V lack could be the query loop: a group of heads looks
  // just like more queries, and either choice computes the same. If Q's
  // contiguous piece is a candidate, TMA needs that one in the tile. Otherwise
  // the longest candidate fills a tile best, and is the one that masks compare
  // with the key. Of equals, that is the innermost in S.
  auto isQuery = [&](unsigned x) { return !k.contains(x) && !v.contains(x); };
  uint64_t longest = 0;
  for (const Coordinate &coordinate : roles.product.position) {
    for (unsigned x :
         findPieces(coordinate, *pieces).value_or(SmallVector<unsigned>())) {
      // A dynamic size is above all others as an unsigned number.
      auto size = static_cast<uint64_t>((*pieces)[x].getSize().getStatic());
      if (q.contains(x) && isQuery(x) && size >= longest)
        std::tie(query, longest) = std::pair(x, size);
    }
  }
  if (!q.empty() && isQuery(q.back()))
    query = q.back();
  // The value head is V's innermost piece that P does not vary with.
  for (unsigned x : v)
    if (!roles.weights.sharesAxisWith({{(*pieces)[x]}}) && x != key)
      valueHead = x;

  // The output's other pieces are the batch loops, in the output's order.
  auto order = llvm::filter_to_vector(
      used[3], [&](unsigned x) { return x != query && x != valueHead; });
  if (operands.lse && used[4].size() + (valueHead != absent) != used[3].size())
    return std::nullopt;
  order.append({query, *key, *head, valueHead});
  pieces->push_back({0, 1, 1});
  LoopNest nest;
  for (unsigned x : order)
    nest.digits.push_back((*pieces)[x]);
  return nest;
}

std::optional<SmallVector<unsigned>>
LoopNest::findLoops(const Coordinate &coordinate) const {
  return findPieces(coordinate, digits);
}

SmallVector<SmallVector<unsigned>> LoopNest::getGroups(const Access &access,
                                                       size_t number) const {
  SmallVector<SmallVector<unsigned>> groups;
  for (const Coordinate &coordinate : access.position)
    if (!coordinate.digits.empty())
      groups.push_back(*findLoops(coordinate));
  if (groups.empty())
    groups.emplace_back();

  // A dimension of size 1 has no digit, but the op needs each operand's row and
  // column loops in its map. The tables are indexed by operand number.
  Loops loops = getLoops();
  const unsigned rows[] = {loops.query, loops.key, loops.key, loops.query,
                           loops.query},
                 columns[] = {loops.head, loops.head, loops.valueHead,
                              loops.valueHead};
  assert(number < std::size(rows) && "an attention has five operands at most");
  if (digits[rows[number]].getSize() == 1)
    groups.front().insert(groups.front().begin(), rows[number]);
  if (number < std::size(columns) && digits[columns[number]].getSize() == 1)
    groups.back().push_back(columns[number]);
  return groups;
}

SmallVector<unsigned> LoopNest::listLoops(const Access &access,
                                          size_t number) const {
  SmallVector<unsigned> loops;
  for (ArrayRef<unsigned> group : getGroups(access, number))
    llvm::append_range(loops, group);
  return loops;
}
