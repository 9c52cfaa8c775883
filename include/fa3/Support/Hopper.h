//===- Hopper.h -------------------------------------------------*- C++ -*-===//
//
// The sizes and budgets of the Hopper architecture that passes plan against.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_SUPPORT_HOPPER_H
#define FA3_SUPPORT_HOPPER_H

#include <cstdint>

namespace mlir::fa3::hopper {

/// Of an H100 SXM. It only guides choices that are right for any number.
constexpr int64_t kMultiprocessors = 132;

constexpr int64_t kWarpSize = 32;
constexpr int64_t kWarpgroupSize = 128;

/// One wgmma multiplies 64 x 16 by 16 x N, with N a multiple of 8 up to 256.
constexpr int64_t kMmaRows = 64;
constexpr int64_t kMmaDepth = 16;
constexpr int64_t kMmaColumnStep = 8;
constexpr int64_t kMaxMmaColumns = 256;

constexpr int64_t kMaxTmaRank = 5;
constexpr int64_t kMaxTmaBox = 256;
constexpr int64_t kMaxConsumers = kMaxTmaBox / kMmaRows;

/// The width of `index` in a kernel.
constexpr unsigned kIndexBits = 32;

/// Named barrier 0 is the whole block's. Each consumer has one of each of
/// these.
constexpr int64_t kFirstTurnBarrier = 1;
constexpr int64_t kFirstSyncBarrier = kFirstTurnBarrier + kMaxConsumers;

/// A tile in shared memory is a row of panels, each one swizzle span wide.
constexpr int64_t kPanelRowBytes = 128;
/// The columns of a panel of 16-bit elements, as MMAs read and stores write it.
constexpr int64_t kPanelColumns = 64;
/// The swizzle repeats after this many lines.
constexpr int64_t kSwizzleLines = 8;
constexpr int64_t kPanelAlignment = kSwizzleLines * kPanelRowBytes;

constexpr int64_t kSharedMemoryBytes = int64_t{227} * 1024;
/// The mbarriers come first, and the panels' alignment pads them to this.
constexpr int64_t kBarrierBytes = kPanelAlignment;

/// What a consumer thread needs beside its 2-D tiles: rows, addresses,
/// counters.
constexpr int64_t kReservedRegisters = 32;

/// Registers per thread after `setmaxnreg`.
struct RegisterSplit {
  int64_t producer;
  int64_t consumer;
};

/// Gives the consumers all that the producer can spare of the block's share of
/// the register file.
constexpr RegisterSplit splitRegisters(int64_t consumers) {
  constexpr int64_t perLane = 512, step = 8, least = 24, most = 248;
  int64_t pool = perLane / (consumers + 1) / step * step * (consumers + 1);
  int64_t consumer = (pool - least) / consumers / step * step;
  if (consumer > most)
    return {most, most};
  return {pool - consumers * consumer, consumer};
}

} // namespace mlir::fa3::hopper

#endif // FA3_SUPPORT_HOPPER_H
