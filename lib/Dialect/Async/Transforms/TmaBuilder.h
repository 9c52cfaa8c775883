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
};

class TmaBuilder {
public:
  /// `shared` is the block's shared memory by the time of the first copy, and
  /// `registers` are the producer's.
  TmaBuilder(IndexBuilder &b, const Value &shared, int64_t registers);

  /// Brings the bytes of all lines, with zeros from the limit on.
  void load(const Transfer &transfer, Value barriers, Value barrier);
  void store(const Transfer &transfer);
  /// Starts to fetch the maps of the copies that have been built.
  void prefetchTensorMaps();

private:
  /// Builds one copy, from a tensor map, a memref and coordinates.
  using Copy = function_ref<void(Value, Value, ValueRange)>;

  void copyAll(const Transfer &transfer, bool fillsRest, Copy copy);
  void copyInPieces(const Transfer &transfer, bool fillsRest, Copy copy);
  void copyWrapped(const Transfer &transfer, bool fillsRest, Copy copy);
  void copyEqualBoxes(const Transfer &transfer, int64_t size, Copy copy);
  void copyAnyBoxes(const Transfer &transfer, bool fillsRest, Copy copy);
  Value countLinesInRuns(const Transfer &transfer);
  Value copyLargestBox(const Transfer &transfer, Value first, Value room,
                       ArrayRef<int64_t> boxes, Copy copy);
  Value findRun(const Transfer &transfer, Value number, bool isInTable = false);
  void copyLines(const Transfer &transfer, Value first, int64_t count,
                 Value coordinate, Copy copy, int64_t runs = 1);
  Value getTensorMap(Value memory, MemRefType box);

  IndexBuilder &b;
  const Value &shared;
  /// The registers hold the operands of so many copies.
  int64_t copiesAtOnce;
  llvm::MapVector<std::pair<Value, Type>, Value> tensorMaps;
};

} // namespace mlir::fa3::async

#endif // FA3_LIB_DIALECT_ASYNC_TRANSFORMS_TMABUILDER_H
