//===- LaunchChecks.cpp ---------------------------------------------------===//
//
// Kernels trust their operands' sizes. The runtime checks those against a
// launch's extents, which give the dimensions that must agree one name.
//
//===----------------------------------------------------------------------===//

#include "LaunchChecks.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Returns the plain reads along the loops whose trip counts the host knows.
static SmallVector<PlainRead> getCheckedReads(ScoredOp attention) {
  Domain domain = attention.getDomain();
  Coverage coverage = attention.getCoverage();
  return llvm::filter_to_vector(
      getPlainReads(attention, domain), [&](PlainRead read) {
        return !coverage.hasOwnLengths(domain, read.loop);
      });
}

LogicalResult attn::verifyPlainReads(ScoredOp attention) {
  Domain domain = attention.getDomain();
  for (auto [read, dim, loop] : getCheckedReads(attention)) {
    int64_t size = read.getTensor().getType().getDimSize(dim),
            positions = domain.getStaticSize(loop);
    if (ShapedType::isStatic(size) && ShapedType::isStatic(positions) &&
        size < positions)
      return emitError(read.getLoc(), "dimension ")
             << dim << " of this " << read.getTensor().getType()
             << " is indexed by a loop of " << positions
             << " positions; to broadcast it, index it with a constant 0";
  }
  return success();
}

/// Returns the sizes of the launch's tensors, over the loops and one more name
/// for each size that they leave free.
static ArrayAttr getExtents(ScoredOp attention, ArrayRef<Value> captured,
                            bool hasValueQuery) {
  Domain domain = attention.getDomain();
  SmallVector<SmallVector<AffineExpr>> inputs =
      attention.getCoverage().getSizes(domain);
  size_t numClauses = inputs.size();
  DenseMap<Value, size_t> positions;
  for (Value value : captured) {
    if (auto tensor = dyn_cast<RankedTensorType>(value.getType())) {
      positions[value] = inputs.size();
      inputs.emplace_back(tensor.getRank());
    }
  }

  Builder b(attention.getContext());
  SmallVector<AffineMap> maps;
  unsigned names = domain.count;
  for (SmallVector<AffineExpr> &sizes : inputs) {
    for (AffineExpr &size : sizes)
      size = size ? size : b.getAffineDimExpr(names++);
    maps.push_back(AffineMap::get(names, 0, sizes, b.getContext()));
  }
  auto all = llvm::to_vector(llvm::make_second_range(domain.accesses));
  if (domain.isPaged)
    for (AffineMap &cache : MutableArrayRef(all).slice(1, 2))
      cache = cache.replace(b.getAffineDimExpr(0), b.getAffineDimExpr(names),
                            names + 1, 0);
  if (auto backward = dyn_cast<BackwardOp>(*attention))
    for (Value parameter : backward.getParameters())
      all.push_back(maps[positions.at(parameter)]);
  if (hasValueQuery)
    maps.push_back(all.front().replace(b.getAffineDimExpr(domain.head),
                                       b.getAffineDimExpr(domain.valueHead),
                                       domain.count, 0));
  all.insert(all.begin() + 3, maps.begin(), maps.begin() + numClauses);
  all.insert(all.end() - attention.getNumDpsInits(), maps.begin() + numClauses,
             maps.end());
  return b.getAffineMapArrayAttr(all);
}

/// Returns what each operand of the launch is to the attention.
static SmallVector<StringRef> getRoles(ScoredOp op, size_t numCaptured,
                                       bool hasValueQuery) {
  SmallVector<StringRef> roles = {"the query", "the key", "the value"};
  auto add = [&](StringRef role, Value operand) {
    if (operand)
      roles.push_back(role);
  };
  Coverage coverage = op.getCoverage();
  add("query_offsets", coverage.queries.offsets);
  add("query_lengths", coverage.queries.lengths);
  add("key_offsets", coverage.keys.offsets);
  add("key_lengths", coverage.keys.lengths);
  add("key_starts", coverage.keyStarts);
  for (BlockList list : coverage.lists) {
    add("counts of blocks", list.counts);
    add("indices of blocks", list.indices);
  }
  add("picks", coverage.picks);
  add("pages", coverage.pages);
  StringRef results[] = {"the output", "the LSE", "the total"};
  if (auto backward = dyn_cast<BackwardOp>(*op)) {
    roles.append({results[0], results[1], "the output's gradient"});
    add("the LSE's gradient", backward.getLseGradient());
    llvm::copy(std::array{"the query's gradient", "the key's gradient",
                          "the value's gradient"},
               results);
  }
  roles.append(numCaptured, "used in a region");
  roles.append(hasValueQuery, "the query's piece for the value");
  for (size_t i : llvm::seq(op.getNumDpsInits()))
    roles.push_back(i < std::size(results) ? results[i]
                                           : "a parameter's gradient");
  return roles;
}

void attn::nameOperands(LaunchOp launch, ArrayRef<StringRef> roles) {
  Builder b(launch.getContext());
  SmallVector<Attribute> names;
  for (auto [operand, role] : llvm::zip_equal(launch->getOpOperands(), roles)) {
    std::string name = runtime::nameOperand(operand.getOperandNumber());
    if (auto argument = dyn_cast<BlockArgument>(operand.get());
        argument && launch.isDpsInput(&operand) &&
        argument.getOwner()->isEntryBlock() &&
        isa<FunctionOpInterface>(argument.getOwner()->getParentOp()))
      name = llvm::formatv("argument {0}", argument.getArgNumber());
    names.push_back(b.getStringAttr(name + " (" + role + ")"));
  }
  launch->setAttr(KernelDialect::getNamesAttrName(), b.getArrayAttr(names));
}

void attn::addChecks(LaunchOp launch, ScoredOp attention,
                     ArrayRef<Value> captured, bool hasValueQuery) {
  launch.setExtentsAttr(getExtents(attention, captured, hasValueQuery));
  nameOperands(launch, getRoles(attention, captured.size(), hasValueQuery));

  SmallVector<int64_t> reaches;
  for (auto [read, dim, loop] : getCheckedReads(attention)) {
    const Value *tensor = llvm::find(captured, read.getTensor());
    assert(tensor != captured.end() &&
           "a launch passes each tensor that is read");
    reaches.append(
        {attention.getNumDpsInputs() + (tensor - captured.begin()), dim, loop});
  }
  if (!reaches.empty())
    launch->setAttr(KernelDialect::getReachesAttrName(),
                    DenseI64ArrayAttr::get(launch.getContext(), reaches));
}
