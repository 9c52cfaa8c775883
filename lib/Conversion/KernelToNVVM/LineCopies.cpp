//===- LineCopies.cpp -----------------------------------------------------===//
//
// Each of the producer's warps copies a quarter of a tile, in rounds of 32
// lines:
//
// 1. Each lane reads any pick, and then any table, for one line.
// 2. It works out the address of its line. An unwanted line gets an odd
//    address, and one of a missing page may get that of NaNs.
// 3. Eight lanes fetch a line's address by a shuffle, and each copies 16 bytes
//    of every panel. For an odd address they read nothing, which fills in
//    zeros.
//
//===----------------------------------------------------------------------===//

#include "LineCopies.h"

#include "fa3/Conversion/TileToThreads/ToThreads.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::fa3;
using Predicate = arith::CmpIPredicate;

using hopper::kChunkBytes;

static constexpr int64_t kChunks = hopper::kPanelRowBytes / kChunkBytes,
                         kLinesAtOnce = hopper::kWarpSize / kChunks;

namespace {
class LineCopier {
public:
  LineCopier(async::CopyLinesOp copy, const GlobalMemory &source,
             LLVM::GlobalOp nans)
      : copy(copy), source(source), nans(nans), b(copy),
        panels(copy.getPanels()),
        lineDim(tile::getLineDim(copy.getDims(), source.sizes.size())) {}

  void run();

private:
  Value getPosition(Value line) {
    return b.add(copy.getIndices()[lineDim], line);
  }
  Value isWanted(Value line);
  /// Builds the address of `line`.
  Value locate(Value line);
  /// Copies `count` lines from `first` on, of which lane i has the i-th
  /// `address`.
  void copyRound(Value first, Value count, Value address);

  Value toPointer(Value address, NVVM::NVVMMemorySpace space) {
    return LLVM::IntToPtrOp::create(
        b, b.getType<LLVM::LLVMPointerType>(static_cast<unsigned>(space)),
        address);
  }

  async::CopyLinesOp copy;
  const GlobalMemory &source;
  LLVM::GlobalOp nans;
  IndexBuilder b;
  tile::Panels panels;
  int64_t lineDim;
  Value pageSize, lane;
};
} // namespace

Value LineCopier::isWanted(Value line) {
  Value wanted = tile::isInSpans(b, line, copy.getSpans());
  if (copy.getPicks())
    wanted = b.both(b.less(-1, line), wanted);
  else if (copy.getLimit())
    wanted = b.both(b.less(line, copy.getLimit()), wanted);
  for (auto [dim, index, size] :
       llvm::enumerate(copy.getIndices(), source.sizes)) {
    if (dim == copy.getWraps())
      wanted =
          b.both(b.compare(Predicate::ult, index,
                           b.createOrFold<memref::DimOp>(copy.getTable(), 0)),
                 wanted);
    else if (static_cast<int64_t>(dim) != lineDim)
      wanted = b.both(b.compare(Predicate::ult, index, size), wanted);
  }
  if (!copy.getTable())
    return b.both(
        b.compare(Predicate::ult, getPosition(line), source.sizes[lineDim]),
        wanted);
  Value pages = b.createOrFold<memref::DimOp>(copy.getTable(), 1);
  return b.both(
      b.compare(Predicate::ult, b.div(getPosition(line), pageSize), pages),
      wanted);
}

Value LineCopier::locate(Value line) {
  if (copy.getPicks())
    line = tile::readPick(b, copy.getPicks(), copy.getPlace(), line,
                          copy.getLimit());
  SmallVector<Value> indices = copy.getIndices();
  indices[lineDim] = getPosition(line);
  Value exists = b.boolean(true);
  if (std::optional<uint32_t> wraps = copy.getWraps()) {
    Value place[] = {indices[*wraps], b.div(indices[lineDim], pageSize)};
    Value entry = tile::GatherOp::create(
        b, getElementTypeOrSelf(copy.getTable()), copy.getTable(), place);
    Value pages =
        arith::IndexCastOp::create(b, entry.getType(), source.sizes[*wraps]);
    exists = b.compare(Predicate::ult, entry, pages);
    indices[*wraps] = arith::IndexCastOp::create(b, b.getIndexType(), entry);
    indices[lineDim] = b.rem(indices[lineDim], pageSize);
  }
  Value wanted = isWanted(line);
  auto toInteger = [&](Value pointer) -> Value {
    return LLVM::PtrToIntOp::create(b, b.getI64Type(), pointer);
  };
  Value missing = toInteger(LLVM::AddressOfOp::create(b, nans)),
        zeros = b.add(missing, b.i64(1));
  Value address = toInteger(source.getAddress(b, indices));
  return b.select(
      wanted, b.select(exists, address, copy.getElseNan() ? missing : zeros),
      zeros);
}

void LineCopier::copyRound(Value first, Value count, Value address) {
  Value chunk = b.rem(lane, kChunks), inLine = b.mul(chunk, kChunkBytes);
  Value slot = b.add(getSharedAddress(b, copy.getMemory()), copy.getOffset());
  // The bytes from this lane's first chunk to the end of the tensor's row.
  Value left = b.sub(b.mul(b.sub(source.sizes.back(), copy.getIndices().back()),
                           panels.elementBytes),
                     inLine);
  Value skip = arith::IndexCastUIOp::create(b, b.getI64Type(), inLine);
  // Unrolled further, the loop would not fit the producer's registers.
  Value bounds[] = {b.index(0), count, b.index(hopper::kSwizzleLines)};
  auto loop = scf::ForOp::create(b, bounds[0], bounds[1], bounds[2]);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  for (int64_t group = 0; group < hopper::kSwizzleLines;
       group += kLinesAtOnce) {
    Value phase = b.add(b.div(lane, kChunks), group);
    Value owner = b.add(loop.getInductionVar(), phase),
          line = b.add(owner, first);
    Value start = readLane(b, address, owner);
    Value isOdd = arith::TruncIOp::create(b, b.getI1Type(), start);
    Value from = b.add(b.both(start, b.i64(-2)), skip);
    Value swizzled = b.mul(b.bitXor(chunk, phase), kChunkBytes);
    Value to =
        b.add(slot, b.add(b.mul(line, hopper::kPanelRowBytes), swizzled));
    for (int64_t panel : llvm::seq(panels.count)) {
      int64_t along = panel * hopper::kPanelRowBytes;
      Value bytes =
          b.select(isOdd, 0, b.clamp(b.sub(left, along), 0, kChunkBytes));
      Value dest = toPointer(b.i32(b.add(to, panel * panels.getPanelBytes())),
                             NVVM::NVVMMemorySpace::Shared);
      Value origin =
          toPointer(b.add(from, b.i64(along)), NVVM::NVVMMemorySpace::Global);
      NVVM::CpAsyncOp::create(b, dest, origin, kChunkBytes,
                              NVVM::LoadCacheModifierKind::CG, b.i32(bytes));
    }
  }
}

void LineCopier::run() {
  assert(panels.count * hopper::kPanelRowBytes <= hopper::kMaxCopiedLineBytes &&
         "a line is no longer than the NaNs");
  // Unpinned, LLVM would hoist the addresses of all chunks out of the loops.
  Value own = NVVM::ThreadIdXOp::create(b, b.getI32Type());
  Value thread =
      arith::IndexCastOp::create(b, b.getIndexType(), pin(b, own).front());
  lane = b.rem(thread, hopper::kWarpSize);
  pageSize = b.max(b.createOrFold<memref::DimOp>(copy.getSource(), lineDim), 1);
  int64_t share =
      llvm::alignTo(llvm::divideCeil(panels.lines, hopper::kWarpsPerGroup),
                    hopper::kSwizzleLines);
  Value start =
      b.mul(readLane(b, b.div(thread, hopper::kWarpSize), b.index(0)), share);
  for (int64_t done = 0; done < share; done += hopper::kWarpSize) {
    Value first = b.add(start, done);
    Value count = b.min(b.sub(panels.lines, first),
                        std::min(share - done, hopper::kWarpSize));
    copyRound(first, count, locate(b.add(first, lane)));
  }

  // Each thread adds one pending arrival, which its copies make when they end.
  Value barrier = nvgpu::MBarrierGetOp::create(
      b, b.getI32Type(), copy.getBarriers(), copy.getMbarId());
  NVVM::CpAsyncMBarrierArriveOp::create(
      b, toPointer(barrier, NVVM::NVVMMemorySpace::Shared), /*noinc=*/false);
  async::syncProducer(b);
  Value isFirst = b.equal(thread, 0);
  nvgpu::MBarrierArriveExpectTxOp::create(b, copy.getBarriers(), b.index(0),
                                          copy.getMbarId(), isFirst);
  copy.erase();
}

void fa3::lowerLineCopy(async::CopyLinesOp copy, const GlobalMemory &source,
                        LLVM::GlobalOp nans) {
  LineCopier(copy, source, nans).run();
}
