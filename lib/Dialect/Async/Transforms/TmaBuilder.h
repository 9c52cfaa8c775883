//===- TmaBuilder.h ---------------------------------------------*- C++ -*-===//
//
// Builds the TMA copies that move one tile, and the tensor maps that they need.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ASYNC_TRANSFORMS_TMABUILDER_H
#define FA3_LIB_DIALECT_ASYNC_TRANSFORMS_TMABUILDER_H

#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Support/IndexBuilder.h"

namespace mlir::fa3::async {

/// The way of some lines of a tile between global and shared memory.
struct Transfer {
  Value memory;
  SmallVector<Value> indices;
  /// The dimension of `memory` that the lines follow each other along.
  int64_t lineDim;
  tile::Panels panels;
  /// Where the first line of the first panel lies, in bytes.
  Value offset;
  int64_t lines;
  /// If given, the global memory of the lines from this one on is not touched.
  Value limit;
  /// As in `fa3_tile.load`.
  std::optional<uint32_t> wraps;
  Value table;
  bool elseNan = false;
  SmallVector<Value> spans{};
};

class TmaBuilder {
public:
  /// `shared` is the block's shared memory by the time of the first copy, and
  /// `registers` are the producer's.
  TmaBuilder(IndexBuilder &b, const Value &shared, int64_t registers);

  /// Brings the bytes of all lines, with zeros in those that are skipped.
  void load(const Transfer &transfer, Value barriers, Value barrier);
  void store(const Transfer &transfer);
  /// Starts to fetch the maps of the copies that have been built.
  void prefetchTensorMaps();

private:
  /// What differs between loads and stores.
  struct Copy {
    bool isLoad() const { return barriers != nullptr; }

    /// Builds one copy, from a tensor map, a memref and coordinates.
    function_ref<void(Value, Value, ValueRange)> build;
    /// Where a load counts its bytes.
    Value barriers{}, barrier{};
  };

  void copyAll(const Transfer &transfer, const Copy &copy);
  void copyWrapped(const Transfer &transfer, const Copy &copy);
  Value copyEqualBoxes(const Transfer &transfer, int64_t size,
                       const Copy &copy);
  void copyAnyBoxes(const Transfer &transfer, Value first, const Copy &copy);
  Value copyPiece(const Transfer &transfer, Value line, Value room,
                  Value isWanted, const Copy &copy);
  Value copyLargestBox(const Transfer &transfer, Value first, Value room,
                       ArrayRef<int64_t> boxes, const Copy &copy);
  Value copyNan(const Transfer &transfer, Value first, Value room,
                const Copy &copy);
  void copyLines(const Transfer &transfer, Value first, int64_t count,
                 Value coordinate, const Copy &copy, int64_t runs = 1);

  Value wantsAllLines(const Transfer &transfer, Value limit);
  Value countLinesInRuns(const Transfer &transfer);
  Value findRun(const Transfer &transfer, Value number, bool isInTable = false);
  Value getTensorMap(Value memory, MemRefType box);

  IndexBuilder &b;
  const Value &shared;
  /// The registers hold the operands of so many copies.
  int64_t copiesAtOnce;
  llvm::MapVector<std::pair<Value, Type>, Value> tensorMaps;
};

} // namespace mlir::fa3::async

#endif // FA3_LIB_DIALECT_ASYNC_TRANSFORMS_TMABUILDER_H
