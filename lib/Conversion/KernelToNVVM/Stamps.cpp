//===- Stamps.cpp ---------------------------------------------------------===//
//
// A stamp should disturb the code that it times as little as possible, so it
// has no branch and no load:
//
//   clock = %clock
//   if records: list[min(count, capacity)] = {clock, site, count + 1}
//   count += 1
//
// Once a list is full, each further stamp overwrites one spare entry. The
// number in that entry tells the reader how many stamps there were.
//
//===----------------------------------------------------------------------===//

#include "Stamps.h"

#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Support/IndexBuilder.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::fa3;

static void lower(async::StampOp stamp, TraceAttr trace, Value workspace,
                  Value counter) {
  IndexBuilder b(stamp);
  Value clock = NVVM::ClockOp::create(b, b.getI32Type());
  Value count = LLVM::LoadOp::create(b, b.getI32Type(), counter);
  Value number = b.add(count, b.i32(1));
  LLVM::StoreOp::create(b, number, counter);

  int64_t first = trace.getStart(0), length = trace.getStart(1) - first;
  Value start = b.i32(b.add(b.mul(stamp.getRole(), length), first));
  Value slot = arith::MinUIOp::create(b, count, b.i32(trace.getCapacity()));
  Value address = LLVM::GEPOp::create(
      b, workspace.getType(),
      LLVM::LLVMArrayType::get(b.getI8Type(), sizeof(Stamp)), workspace,
      ValueRange{b.add(start, slot)});
  // LLVM has no predicated store, and a branch would split the basic block
  // within which ptxas schedules instructions.
  LLVM::InlineAsmOp::create(
      b, Type(),
      ValueRange{stamp.getRecords(), address, clock, b.i32(stamp.getSite()),
                 number},
      "@$0 st.global.v4.u32 [$1], {$2, $3, $4, $4};", "b,l,r,r,r",
      /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr());
  stamp.erase();
}

void fa3::lowerStamps(KernelOp kernel, Value workspace) {
  assert(kernel.getTrace() && "only a traced kernel has lists of stamps");
  // LLVM promotes this alloca to a register, which saves threading the count
  // through every loop and branch here.
  IndexBuilder b(kernel);
  b.setInsertionPointToStart(&kernel.front());
  Value counter = LLVM::AllocaOp::create(b, b.getType<LLVM::LLVMPointerType>(),
                                         b.getI32Type(), b.i32(1));
  LLVM::StoreOp::create(b, b.i32(0), counter);
  kernel.walk([&](async::StampOp stamp) {
    lower(stamp, kernel.getTraceAttr(), workspace, counter);
  });
}
