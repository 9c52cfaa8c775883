//===- Hopper.h -------------------------------------------------*- C++ -*-===//
//
// The sizes and budgets of the Hopper architecture that passes plan against.
//
// A kernel's block has one producer warpgroup, which issues TMA loads, and up
// to four consumer warpgroups, which issue wgmmas. The block has a
// multiprocessor's registers and shared memory to itself. The description of
// the `fa3_tile` dialect defines "panel" and "line".
//
//===----------------------------------------------------------------------===//

#ifndef FA3_SUPPORT_HOPPER_H
#define FA3_SUPPORT_HOPPER_H

#include <algorithm>
#include <cassert>
#include <cstdint>

namespace mlir::fa3::hopper {

/// The count of an H100 SXM. Only heuristics use it: a kernel is correct on a
/// device with any number of multiprocessors.
constexpr int64_t kMultiprocessors = 132;

constexpr int64_t kWarpSize = 32;
constexpr int64_t kWarpgroupSize = 128;
constexpr int64_t kWarpsPerGroup = kWarpgroupSize / kWarpSize;

/// The producer takes one warp of its warpgroup. The others can be writers,
/// which add tiles to global memory or widen them in shared memory.
constexpr int64_t kWriters = kWarpsPerGroup - 1;

/// One wgmma multiplies 64 x 16 by 16 x N, with N a multiple of 8 up to 256.
/// With 8-bit elements it sums twice as many.
constexpr int64_t kMmaRows = 64;
constexpr int64_t kMmaDepth = 16;
constexpr int64_t getMmaDepth(int64_t bits) { return kMmaDepth * 16 / bits; }
constexpr int64_t kMmaColumnStep = 8;
constexpr int64_t kMaxMmaColumns = 256;

/// One TMA copy moves a box of at most 256 elements along each dimension.
constexpr int64_t kMaxTmaRank = 5;
constexpr int64_t kMaxTmaBox = 256;
/// Each consumer takes one wgmma's rows of a tile, and a tile is one box high.
constexpr int64_t kMaxConsumers = kMaxTmaBox / kMmaRows;

/// A tile that is too wide for one wgmma has 64 rows, and this many consumers
/// split its columns. Each takes whole panels. Their accumulators then fill
/// half of the registers, which leaves no room for more rows.
constexpr int64_t kColumnConsumers = 2;
constexpr int64_t kMaxColumns = kColumnConsumers * kMaxMmaColumns;

/// The blocks of a cluster. Two neighbouring multiprocessors can always be
/// paired, while larger clusters would leave some idle.
constexpr int64_t kClusterSize = 2;

/// Returns how many of a tile's `columns` one consumer holds.
constexpr int64_t getOwnColumns(int64_t columns) {
  return columns > kMaxMmaColumns ? columns / kColumnConsumers : columns;
}

/// Returns how many consumers share a tile of this shape.
constexpr int64_t countConsumers(int64_t rows, int64_t columns) {
  return columns > kMaxMmaColumns
             ? kColumnConsumers
             : std::clamp<int64_t>(rows / kMmaRows, 1, kMaxConsumers);
}

/// The width of `index` in a kernel.
constexpr unsigned kIndexBits = 32;

/// Named barrier 0 synchronizes the whole block. Each consumer has two more:
/// one at which it waits for its ping-pong turn, and one for its own warps.
constexpr int64_t kFirstTurnBarrier = 1;
constexpr int64_t kFirstSyncBarrier = kFirstTurnBarrier + kMaxConsumers;
/// The next is for a producer that is a whole warpgroup.
constexpr int64_t kProducerBarrier = kFirstSyncBarrier + kMaxConsumers;

/// The length of a panel's line, which is the span of the 128-byte swizzle.
constexpr int64_t kPanelRowBytes = 128;
/// The 16-bit elements in one line.
constexpr int64_t kPanelColumns = 64;
/// The columns that consumers split are a multiple of this.
constexpr int64_t kWideColumnStep = kColumnConsumers * kPanelColumns;
/// The swizzle permutes pieces of a line that are this large.
constexpr int64_t kChunkBytes = 16;
/// The swizzle repeats after this many lines. It is a function of the address,
/// so a panel must start where the pattern does.
constexpr int64_t kSwizzleLines = 8;
constexpr int64_t kPanelAlignment = kSwizzleLines * kPanelRowBytes;

/// The longest line that threads copy from pages, in place of TMA.
constexpr int64_t kMaxCopiedLineBytes = 2048;

/// The most shared memory that one block may ask for.
constexpr int64_t kSharedMemoryBytes = int64_t{227} * 1024;
/// The mbarriers precede the panels, whose alignment pads them to this size.
constexpr int64_t kBarrierBytes = kPanelAlignment;

/// An estimate of the registers that a consumer thread needs beside its 2-D
/// tiles, for per-row state (max, sum), addresses and counters.
constexpr int64_t kReservedRegisters = 32;

/// What a thread of the first warpgroup needs: to start TMA copies, to widen
/// tiles too, to add them, and to copy lines itself.
constexpr int64_t kProducerRegisters = 24, kWidenerRegisters = 32,
                  kWriterRegisters = 40, kCopierRegisters = 56;

/// Registers per thread after `setmaxnreg`.
struct RegisterSplit {
  int64_t producer;
  int64_t consumer;
};

/// Divides a block's registers between the producer and `consumers` consumers.
/// The block is launched with an equal share for every warpgroup, and
/// `setmaxnreg` then moves all that the producer can spare to the consumers.
/// One to four consumers get 248, 240, 160 and 112, unless the producer needs
/// more than the `least`.
constexpr RegisterSplit splitRegisters(int64_t consumers,
                                       int64_t least = kProducerRegisters) {
  assert(consumers > 0 && "a block has at least one consumer");
  // The register file of 64K, counted per thread of one warpgroup.
  constexpr int64_t file = 65536 / kWarpgroupSize;
  // `setmaxnreg` takes multiples of 8 from 24 on, and a thread has under 256.
  constexpr int64_t step = 8, most = 248;
  int64_t pool = file / (consumers + 1) / step * step * (consumers + 1);
  int64_t consumer = (pool - least) / consumers / step * step;
  if (consumer > most)
    return {most, most};
  return {pool - consumers * consumer, consumer};
}

} // namespace mlir::fa3::hopper

#endif // FA3_SUPPORT_HOPPER_H
