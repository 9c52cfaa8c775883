//===- RowOps.cpp ---------------------------------------------------------===//
//
// The ops that need no MMA. Each names its operands' sizes once, in maps that
// its verifier follows, and for a merge or an append its launch's checks too.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/IR/Attn.h"

using namespace mlir;
using namespace mlir::fa3::attn;

/// Verifies the operands' ranks, and that static sizes of one name agree. A
/// result of a map is a name, or a name plus 1. Returns the sizes by name.
static FailureOr<SmallVector<int64_t>> verifySizes(Operation *op,
                                                   ArrayRef<AffineMap> maps) {
  SmallVector<int64_t> sizes(maps.front().getNumDims(), ShapedType::kDynamic);
  for (auto [number, operand, map] : llvm::enumerate(op->getOperands(), maps)) {
    auto type = dyn_cast<RankedTensorType>(operand.getType());
    if (!type)
      continue;
    if (type.getRank() != map.getNumResults() || type.getEncoding())
      return op->emitOpError("operand ")
             << number << " must have rank " << map.getNumResults()
             << " and no encoding";
    for (auto [dim, size, name] :
         llvm::enumerate(type.getShape(), map.getResults())) {
      auto sum = dyn_cast<AffineBinaryOpExpr>(name);
      int64_t excess = sum ? 1 : 0;
      int64_t &known =
          sizes[cast<AffineDimExpr>(sum ? sum.getLHS() : name).getPosition()];
      if (ShapedType::isDynamic(size))
        continue;
      if (ShapedType::isDynamic(known))
        known = std::max<int64_t>(size - excess, 0);
      if (size != known + excess)
        return op->emitOpError("dimension ")
               << dim << " of operand " << number << " has size " << size
               << ", but must have " << known + excess;
    }
  }
  return sizes;
}

SmallVector<AffineMap> MergeOp::getMaps() {
  unsigned rank = std::max<int64_t>(getParts().getType().getRank(), 3);
  auto all = AffineMap::getMultiDimIdentityMap(rank, getContext());
  SmallVector<AffineMap> maps = {all};
  maps.append(getTotals() ? 2 : 1, all.getMajorSubMap(rank - 1));
  maps.push_back(all.getMinorSubMap(rank - 1));
  maps.append(getLse() ? 1 : 0, all.getSliceMap(1, rank - 2));
  return maps;
}

LogicalResult MergeOp::verify() {
  FailureOr<SmallVector<int64_t>> sizes = verifySizes(*this, getMaps());
  if (succeeded(sizes) && sizes->back() < 1)
    return emitOpError("needs a value size that is static and above 0");
  return sizes;
}

SmallVector<std::pair<AffineMap, StringRef>> AppendOp::getExtents() {
  enum Name {
    Batch,
    Length,
    Heads,
    KeySize,
    ValueSize,
    Pages,
    PageSize,
    Entries,
    Positions,
    Pairs,
    Queries,
    QueryHeads,
    Group,
    NumNames
  };
  SmallVector<std::pair<AffineMap, StringRef>> extents;
  auto add = [&](Value operand, StringRef role, ArrayRef<unsigned> names) {
    if (operand)
      extents.emplace_back(
          AffineMap::getMultiDimMapWithTargets(NumNames, names, getContext()),
          role);
  };
  auto addOffsets = [&](Value operand, StringRef role) {
    if (operand)
      extents.emplace_back(
          AffineMap::get(NumNames, 0,
                         getAffineDimExpr(Batch, getContext()) + 1),
          role);
  };
  auto addTokens = [&](Value operand, StringRef role, Value offsets,
                       ArrayRef<unsigned> names) {
    add(operand, role, names.drop_front(offsets ? 1 : 0));
  };
  SmallVector<unsigned> query = {Batch, Queries, QueryHeads, KeySize};
  if (getQuery() &&
      getQuery().getType().getRank() == (getQueryOffsets() ? 4 : 5))
    query.insert(query.end() - 1, Group);
  unsigned first = getPages() ? Pages : Batch;

  addTokens(getKey(), "the new keys", getOffsets(),
            {Batch, Length, Heads, KeySize});
  addTokens(getValue(), "the new values", getOffsets(),
            {Batch, Length, Heads, ValueSize});
  add(getLengths(), "lengths", {Batch});
  addOffsets(getOffsets(), "offsets");
  add(getPages(), "pages", {Batch, Entries});
  add(getCos(), "the cosines", {Positions, Pairs});
  add(getSin(), "the sines", {Positions, Pairs});
  add(getPositions(), "positions", {Batch});
  addTokens(getQuery(), "the query", getQueryOffsets(), query);
  addOffsets(getQueryOffsets(), "query_offsets");
  add(getKeyScales(), "the keys' scales", {Batch, Heads});
  add(getValueScales(), "the values' scales", {Batch, Heads});
  add(getKeyCache(), "the cache of keys", {first, PageSize, Heads, KeySize});
  add(getValueCache(), "the cache of values",
      {first, PageSize, Heads, ValueSize});
  add(getNewLengths(), "the new lengths", {Batch});
  addTokens(getRotated(), "the turned query", getQueryOffsets(), query);
  return extents;
}

LogicalResult AppendOp::verify() {
  if (!getCos() != !getSin() ||
      (!getCos() && (getInterleaved() || getPositions() || getQuery())))
    return emitOpError(
        "needs rotary tables for interleaved, positions or a query");
  if (!getQuery() != !getRotated() ||
      (!getQuery() && (getQueryOffsets() || getSamePosition())))
    return emitOpError("needs a query and a fourth output together, and for "
                       "query_offsets or same_position");
  if (getQuery() && getQuery().getType().getElementType() !=
                        getRotated().getType().getElementType())
    return emitOpError("must keep the query's element type");
  Type given = getElementTypeOrSelf(getKey()),
       stored = getElementTypeOrSelf(getKeyCache());
  bool quantizes = stored.isFloat(8) && !given.isFloat(8);
  if (!quantizes && (given != stored || getKeyScales() || getValueScales()))
    return emitOpError("can convert and scale tokens only from wider floats to "
                       "caches of 8-bit ones");
  if (failed(
          verifySizes(*this, llvm::map_to_vector(getExtents(), [](auto extent) {
            return extent.first;
          }))))
    return failure();
  for (auto cache : {getKeyCache(), getValueCache()})
    if (cache.getType().getDimSize(3) < 1)
      return emitOpError("needs caches whose head size is static and above 0");
  return success();
}

unsigned DeltaOp::getSummedDim() {
  return *llvm::find_if(llvm::seq(getMap().getNumDims()), [&](unsigned dim) {
    return !getMap().isFunctionOfDim(dim);
  });
}

bool DeltaOp::hasCopies(Value terms, Value delta) {
  return cast<ShapedType>(terms.getType()).getRank() ==
         cast<ShapedType>(delta.getType()).getRank() + 2;
}

LogicalResult DeltaOp::verify() {
  AffineMap rows = getMap();
  if (!rows.isProjectedPermutation() || rows.getNumResults() == 0 ||
      rows.getNumResults() + 1 != rows.getNumDims())
    return emitOpError("needs a map that leaves out one of several dimensions");
  SmallVector<AffineMap> maps(
      2, AffineMap::getMultiDimIdentityMap(rows.getNumDims(), getContext()));
  bool hasLse = getLse() != nullptr;
  if (!getTerms() != !getAlong() || hasLse != (getScale() != nullptr) ||
      hasLse != (getCoarse() != nullptr) || (hasLse && !getTerms()) ||
      getAlong().value_or(0) >= rows.getNumResults())
    return emitOpError("needs a dimension of delta for its terms to run along, "
                       "and for an lse terms, a scale and a flag");
  maps.resize(getNumDpsInputs() - hasLse, rows);
  // Each operand has the same names, and four more for the sizes of its own.
  unsigned names = rows.getNumDims() + 4;
  auto arrange = [&](ArrayRef<AffineExpr> sizes) {
    return AffineMap::get(names, 0, sizes, getContext());
  };
  for (AffineMap &map : maps)
    map = arrange(map.getResults());
  SmallVector<AffineExpr> sizes(rows.getResults());
  if (hasLse)
    maps.append(
        {arrange({}), arrange(getAffineDimExpr(names - 2, getContext()))});
  maps.push_back(arrange(sizes));
  std::optional<AffineExpr> copies;
  if (getTerms() && hasCopies(getTerms(), getDelta()))
    copies = getAffineDimExpr(names - 3, getContext());
  if (getTerms()) {
    sizes[*getAlong()] = getAffineDimExpr(names - 4, getContext());
    maps.push_back(arrange(
        arrangeTerms(sizes, *getAlong(),
                     getAffineDimExpr(names - 1, getContext()), copies)));
  }
  FailureOr<SmallVector<int64_t>> found = verifySizes(*this, maps);
  if (succeeded(found) && ((hasLse && (*found)[names - 2] != 1) ||
                           (getTerms() && found->back() != countTerms(hasLse))))
    return emitOpError("needs ")
           << countTerms(hasLse)
           << " terms for each query, and one flag for all";
  if (succeeded(found) && copies && (*found)[names - 3] != kAlignment)
    return emitOpError("needs ")
           << kAlignment << " copies of its terms, or none";
  return found;
}

LogicalResult SumPartsOp::verify() {
  int64_t rank = getType().getRank();
  if (rank < 2 || getParts().getType().getRank() != rank + 1)
    return emitOpError("needs parts with one more dimension than its result, "
                       "which has at least two");
  auto all = AffineMap::getMultiDimIdentityMap(rank + 1, getContext());
  return verifySizes(*this, {all, all.getMinorSubMap(rank)});
}

LogicalResult SumBinsOp::verify() {
  int64_t rank = getType().getRank();
  if (getBins().getType().getRank() != rank + 1)
    return emitOpError("needs bins with one more dimension than its result");
  auto all = AffineMap::getMultiDimIdentityMap(rank + 2, getContext());
  return verifySizes(*this, {all.getMinorSubMap(rank + 1),
                             all.getMajorSubMap(1), all.getMinorSubMap(rank)});
}

LogicalResult MarkBlocksOp::verify() {
  if (getLists().size() != 2 && getLists().size() != 4)
    return emitOpError("needs counts and indices for one or two lists");
  for (size_t i = 0; i < getLists().size(); i += 2) {
    auto getRank = [&](size_t i) {
      return cast<ShapedType>(getLists()[i].getType()).getRank();
    };
    if (getRank(i) < 1 || getRank(i + 1) != getRank(i) + 1 ||
        getRank(i + 1) > getMarks().getType().getRank())
      return emitOpError("needs indices with one more dimension than their "
                         "counts, and no more than the result");
  }
  return success();
}

LogicalResult ListBlocksOp::verify() {
  if (getLists().size() != 4)
    return emitOpError("needs counts and indices for two lists");
  // The names are (batch..., blocks of queries, blocks of keys, their groups).
  unsigned rank = std::max<int64_t>(getMarks().getType().getRank(), 2);
  auto all = AffineMap::getMultiDimIdentityMap(rank + 1, getContext());
  AffineMap counts = all.dropResults({rank - 2, rank - 1});
  AffineMap indices = counts.insertResult(all.getResult(rank - 2), rank - 1);
  AffineMap table = all.dropResult(rank);
  if (getByRows())
    table = table.dropResult(rank - 2).insertResult(all.getResult(rank - 2),
                                                    rank - 1);
  return verifySizes(*this, {table, counts, indices, counts, indices});
}
