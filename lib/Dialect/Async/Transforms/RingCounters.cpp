//===- RingCounters.cpp ---------------------------------------------------===//
//
// A loop or branch gains an operand and a result for each counter that advances
// in it, after those that it has.
//
//===----------------------------------------------------------------------===//

#include "RingCounters.h"

#include "fa3/Support/IndexBuilder.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::async;

namespace {
/// A ring, and whether the counter is that of its publishers.
using Counter = std::pair<Value, unsigned>;

class Threader {
public:
  void threadRole(Block &body);

  SmallVector<std::pair<Operation *, Value>> numbered;

private:
  void thread(Block &block);
  void thread(scf::ForOp loop);
  void thread(scf::WhileOp loop);
  void thread(scf::IfOp branch);

  SmallVector<Value> get(ArrayRef<Counter> counters) const {
    return llvm::map_to_vector(counters,
                               [&](Counter x) { return counts.at(x); });
  }
  /// Takes the counts from the end of `values`.
  void set(ArrayRef<Counter> counters, ValueRange values) {
    for (auto [counter, count] :
         llvm::zip_equal(counters, values.take_back(counters.size())))
      counts[counter] = count;
  }

  DenseMap<Counter, Value> counts;
};
} // namespace

static Counter getCounter(Operation *op) {
  return {op->getOperand(0), isa<PublishOp>(op)};
}

/// Returns the counters that advance inside `op`.
static SmallVector<Counter> getAdvanced(Operation *op) {
  SetVector<Counter> counters;
  op->walk([&](Operation *nested) {
    if (advancesRing(nested))
      counters.insert(getCounter(nested));
  });
  return llvm::to_vector(counters);
}

void Threader::thread(scf::ForOp loop) {
  SmallVector<Counter> counters = getAdvanced(loop);
  IRRewriter rewriter(loop);
  loop = cast<scf::ForOp>(*loop.replaceWithAdditionalIterOperands(
      rewriter, get(counters), /*replaceInitOperandUsesInLoop=*/false));
  set(counters, loop.getRegionIterArgs());
  thread(*loop.getBody());
  Operation *yield = loop.getBody()->getTerminator();
  yield->setOperands(yield->getNumOperands() - counters.size(), counters.size(),
                     get(counters));
  set(counters, loop.getResults());
}

void Threader::thread(scf::WhileOp loop) {
  SmallVector<Counter> counters = getAdvanced(loop);
  IndexBuilder b(loop);
  SmallVector<Type> types(loop.getResultTypes());
  types.append(counters.size(), b.getIndexType());
  auto counted = scf::WhileOp::create(b, types, loop.getInits());
  counted.getInitsMutable().append(get(counters));
  for (auto [region, old] :
       llvm::zip(counted->getRegions(), loop->getRegions())) {
    region.takeBody(old);
    for (Counter counter : counters)
      counts[counter] = region.addArgument(b.getIndexType(), loop.getLoc());
    thread(region.front());
    Operation *end = region.front().getTerminator();
    end->insertOperands(end->getNumOperands(), get(counters));
  }
  set(counters, counted.getResults());
  loop.replaceAllUsesWith(counted.getResults().drop_back(counters.size()));
  loop.erase();
}

void Threader::thread(scf::IfOp branch) {
  SmallVector<Counter> counters = getAdvanced(branch);
  IndexBuilder b(branch);
  SmallVector<Type> types(branch.getResultTypes());
  types.append(counters.size(), b.getIndexType());
  auto counted =
      scf::IfOp::create(b, types, branch.getCondition(),
                        /*addThenBlock=*/false, /*addElseBlock=*/false);
  SmallVector<Value> before = get(counters);
  for (auto [region, old] :
       llvm::zip(counted->getRegions(), branch->getRegions())) {
    region.takeBody(old);
    scf::IfOp::ensureTerminator(region, b, branch.getLoc());
    set(counters, before);
    thread(region.front());
    Operation *yield = region.front().getTerminator();
    yield->insertOperands(yield->getNumOperands(), get(counters));
  }
  set(counters, counted.getResults());
  branch.replaceAllUsesWith(counted.getResults().drop_back(counters.size()));
  branch.erase();
}

void Threader::thread(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (advancesRing(&op)) {
      Value &count = counts[getCounter(&op)];
      assert(count && "each role starts with all of its counters");
      numbered.emplace_back(&op, count);
      count = IndexBuilder(&op).add(count, 1);
    } else if (!getAdvanced(&op).empty()) {
      TypeSwitch<Operation *>(&op).Case<scf::ForOp, scf::WhileOp, scf::IfOp>(
          [&](auto typed) { thread(typed); });
    }
  }
}

void Threader::threadRole(Block &body) {
  IndexBuilder b(body.getParentOp());
  b.setInsertionPointToStart(&body);
  Value zero = b.index(0);
  for (Counter counter : getAdvanced(body.getParentOp()))
    counts[counter] = zero;
  thread(body);
}

SmallVector<std::pair<Operation *, Value>> async::countTiles(RolesOp roles) {
  Threader threader;
  for (Region &role : roles->getRegions())
    if (!role.empty())
      threader.threadRole(role.front());
  return std::move(threader.numbered);
}
