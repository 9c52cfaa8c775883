//===- TmaBuilder.h ---------------------------------------------*- C++ -*-===//
//
// Builds the TMA copies that move one tile, and the tensor maps that they need.
//
// A copy moves a box, whose shape is fixed in its tensor map, and which TMA
// clips only at the tensor's edge. A plain tile takes one box per panel. Three
// features of `fa3_tile.load` and `fa3_tile.store` need more:
//
// - With a `limit` or `spans`, some lines must not be touched in global memory.
// - With `wraps`, the lines are cut into pages. A page is the lines at one
//   position of dimension `wraps`: a page of a KV cache, which a table names,
//   or the packed heads of one query.
// - With `picks`, each line comes from a place of its own.
//
// The description of the `fa3_tile` dialect defines "line" and "panel".
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ASYNC_TRANSFORMS_TMABUILDER_H
#define FA3_LIB_DIALECT_ASYNC_TRANSFORMS_TMABUILDER_H

#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Support/IndexBuilder.h"

namespace mlir::fa3::async {

/// Describes a tile, or one consumer's rows of it, in global and shared memory.
struct Transfer {
  /// The memref in global memory, and the position of the first element in it.
  Value memory;
  SmallVector<Value> indices;
  /// The dimension of `memory` along which one line follows another.
  int64_t lineDim;
  tile::Panels panels;
  /// The byte offset in shared memory of the first line of the first panel.
  Value offset;
  /// How many lines of each panel to move.
  int64_t lines;
  /// If given, the global memory of the lines from this one on is not touched.
  Value limit;
  /// As in `fa3_tile.load`.
  std::optional<uint32_t> wraps;
  Value table;
  bool elseNan = false;
  /// Whether each block of the cluster loads every other panel, for both.
  bool isMulticast = false;
  SmallVector<Value> spans{};
  Value picks{};
  ValueRange place{};
};

class TmaBuilder {
public:
  /// `shared` refers to the block's shared memory, and need not be set until
  /// the first copy is built. `registers` is the producer's budget per thread.
  TmaBuilder(IndexBuilder &b, const Value &shared, int64_t registers);

  /// Builds copies that fill every line, with zeros where a line is skipped.
  /// They always count the tile's full size on `barriers[barrier]`.
  void load(const Transfer &transfer, Value barriers, Value barrier);
  /// Builds copies of the lines before the limit. The caller commits them.
  void store(const Transfer &transfer);
  /// The same, but the copies add to a sum, or start it if `isFirst`.
  void add(const Transfer &transfer, bool isFirst);
  /// Returns the tensor map whose box is one line.
  Value getMapOfLines(const Transfer &transfer);

  /// Builds a prefetch of each tensor map that the copies so far have used.
  void prefetchTensorMaps();

private:
  /// What differs between loads and stores.
  struct Copy {
    bool isLoad() const { return barriers != nullptr; }

    /// Builds one copy from a tensor map, a view of shared memory and
    /// coordinates.
    function_ref<void(Value, Value, ValueRange)> build;
    /// Where a load counts its bytes.
    Value barriers{}, barrier{};
  };

  void copyAll(const Transfer &transfer, const Copy &copy);
  void copyWrapped(const Transfer &transfer, const Copy &copy);
  void copyPicked(const Transfer &transfer, const Copy &copy);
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
                 Value coordinate, const Copy &copy, int64_t pages = 1);

  Value wantsAllLines(const Transfer &transfer, Value limit);
  Value countLinesToLastPage(const Transfer &transfer);
  Value countLinesInPages(const Transfer &transfer);
  Value findPage(const Transfer &transfer, Value number,
                 bool isInTable = false);
  MemRefType getBox(const Transfer &transfer, int64_t lines, int64_t pages);
  Value getTensorMap(Value memory, MemRefType box);

  IndexBuilder &b;
  const Value &shared;
  /// How many copies' operands fit the producer's registers at once.
  int64_t copiesAtOnce;
  llvm::MapVector<std::pair<Value, Type>, Value> tensorMaps;
};

} // namespace mlir::fa3::async

#endif // FA3_LIB_DIALECT_ASYNC_TRANSFORMS_TMABUILDER_H
