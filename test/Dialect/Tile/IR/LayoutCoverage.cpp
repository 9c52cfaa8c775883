//===- LayoutCoverage.cpp -------------------------------------------------===//
//
// Counts how often each register layout covers each element of its tiles, using
// the map that the lowering uses.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Tile/IR/Tile.h"

#include <map>
#include <set>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::tile;

/// Returns the numbers of threads that hold an element, over all elements. A
/// position outside the tile, or one that the lowering would get wrong, is -1.
static std::set<int64_t> countHolders(RegistersAttr layout, int64_t consumers,
                                      int64_t columns) {
  int64_t rows = layout.getFragment() == Fragment::Column
                     ? 1
                     : consumers * hopper::kMmaRows;
  if (layout.getFragment() == Fragment::Row)
    columns = 1;
  AffineMap map = layout.getPositionMap();
  std::vector<int64_t> holders(rows * columns);
  for (int64_t element : llvm::seq(layout.getNumElements(columns))) {
    SmallVector<int64_t> offset = map.compose({0, element});
    for (int64_t thread : llvm::seq(consumers * hopper::kWarpgroupSize)) {
      SmallVector<int64_t> at = map.compose({thread, element});
      SmallVector<int64_t> origin = map.compose({thread, 0});
      if (at[0] >= rows || at[1] >= columns || at[0] != origin[0] + offset[0] ||
          at[1] != origin[1] + offset[1])
        return {-1};
      ++holders[at[0] * columns + at[1]];
    }
  }
  return {holders.begin(), holders.end()};
}

int main() {
  MLIRContext context;
  context.loadDialect<TileDialect>();
  for (Fragment fragment : {Fragment::Accumulator, Fragment::Operand,
                            Fragment::Row, Fragment::Column}) {
    for (int64_t consumers = 1; consumers <= hopper::kMaxConsumers;
         ++consumers) {
      std::set<int64_t> counts;
      for (int64_t columns : {16, 80, 128, 176, 256})
        counts.merge(countHolders(RegistersAttr::get(&context, fragment),
                                  consumers, columns));
      llvm::outs() << stringifyFragment(fragment) << " with " << consumers
                   << " consumers: ";
      llvm::interleaveComma(counts, llvm::outs());
      llvm::outs() << "\n";
    }
  }
}
