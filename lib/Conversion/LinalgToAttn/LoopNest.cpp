//===- LoopNest.cpp -------------------------------------------------------===//
//
// Implements the choice of an attention's loops.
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

/// Returns the pieces into which `accesses` cut the axes that they use.
static std::optional<SmallVector<Digit>>
cutAxes(ArrayRef<const Access *> accesses, const AccessMapper &mapper) {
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

/// Returns the numbers of the `pieces` that spell `coordinate`.
static std::optional<SmallVector<unsigned>> spell(const Coordinate &coordinate,
                                                  ArrayRef<Digit> pieces) {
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

/// Returns the pieces that index `access`, unless it repeats one or its type
/// contradicts their sizes.
static std::optional<SetVector<unsigned>> spell(const Access &access,
                                                ArrayRef<Digit> pieces) {
  ArrayRef<int64_t> shape =
      cast<ShapedType>(access.tensor.getType()).getShape();
  // Upstream has no slice of a dimension of size 0.
  if (llvm::is_contained(shape, 0) &&
      (llvm::is_contained(shape, 1) || !access.isWhole()))
    return std::nullopt;
  SetVector<unsigned> all;
  for (auto [coordinate, size] : llvm::zip(access.position, shape)) {
    int64_t own = coordinate.getSize().getStatic();
    if (ShapedType::isStatic(own) && ShapedType::isStatic(size) &&
        (coordinate.isWhole ? own != size : own > size - coordinate.offset))
      return std::nullopt;
    std::optional<SmallVector<unsigned>> numbers = spell(coordinate, pieces);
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
    std::optional<SetVector<unsigned>> numbers = spell(*access, *pieces);
    if (!numbers)
      return std::nullopt;
    used.push_back(*numbers);
  }
  const SetVector<unsigned> &q = used[0], &k = used[1], &v = used[2];

  // A loop that no operand has is the piece after the last.
  unsigned absent = pieces->size(), query = absent, valueHead = absent;
  auto getOnly = [&](const Coordinate &coordinate) -> std::optional<unsigned> {
    auto numbers = spell(coordinate, *pieces);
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

  // A group of heads looks like a run of queries, and either choice is right.
  // It must be what TMA reads along, if that is one. Otherwise the last before
  // the keys is what masks speak of, and what fills tiles.
  auto isQuery = [&](unsigned x) { return !k.contains(x) && !v.contains(x); };
  for (const Coordinate &coordinate : roles.product.position)
    for (unsigned x :
         spell(coordinate, *pieces).value_or(SmallVector<unsigned>()))
      query = q.contains(x) && isQuery(x) ? x : query;
  if (!q.empty() && isQuery(q.back()))
    query = q.back();
  for (unsigned x : v)
    if (!roles.weights.sharesAxisWith({{(*pieces)[x]}}) && x != key)
      valueHead = x;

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
  return spell(coordinate, digits);
}

SmallVector<SmallVector<unsigned>> LoopNest::getGroups(const Access &access,
                                                       size_t number) const {
  SmallVector<SmallVector<unsigned>> groups;
  for (const Coordinate &coordinate : access.position)
    if (!coordinate.digits.empty())
      groups.push_back(*findLoops(coordinate));
  if (groups.empty())
    groups.emplace_back();

  // The op needs these loops even where they have size 1.
  Loops loops = getLoops();
  const unsigned rows[] = {loops.query, loops.key, loops.key, loops.query,
                           loops.query},
                 columns[] = {loops.head, loops.head, loops.valueHead,
                              loops.valueHead};
  if (digits[rows[number]].getSize() == 1)
    groups.front().insert(groups.front().begin(), rows[number]);
  if (number < std::size(columns) && digits[columns[number]].getSize() == 1)
    groups.back().push_back(columns[number]);
  return groups;
}
