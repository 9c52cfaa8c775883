//===- LaunchToRuntime.cpp ------------------------------------------------===//
//
// Turns the launches in a host's bufferized code into calls of the runtime.
//
//===----------------------------------------------------------------------===//

#include "RuntimeCalls.h"
#include "fa3/Conversion/Passes.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_LAUNCHTORUNTIMEPASS
#include "fa3/Conversion/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;

static Value describe(ImplicitLocOpBuilder &b, RuntimeCalls &runtime,
                      Value operand) {
  auto type = dyn_cast<MemRefType>(operand.getType());
  if (!type)
    return runtime.describeScalar(operand);
  auto layout = memref::ExtractStridedMetadataOp::create(b, operand);
  auto toWord = [&](Value index) -> Value {
    return arith::IndexCastOp::create(b, b.getI64Type(), index);
  };
  Type pointer = b.getType<LLVM::LLVMPointerType>();
  Value base = LLVM::IntToPtrOp::create(
      b, pointer,
      toWord(memref::ExtractAlignedPointerAsIndexOp::create(b, operand)));
  Value data = LLVM::GEPOp::create(b, pointer, type.getElementType(), base,
                                   toWord(layout.getOffset()));
  return runtime.describeTensor(data, type.getElementType(), layout.getSizes(),
                                layout.getStrides());
}

static LogicalResult lower(LaunchOp launch, ImplicitLocOpBuilder &b,
                           RuntimeCalls &runtime, StringRef streamFunction) {
  for (Type type : launch.getOperandTypes()) {
    if (isa<TensorType>(type))
      return launch.emitOpError("is on tensors; bufferize it first");
    if (auto buffer = dyn_cast<MemRefType>(type);
        buffer && (!buffer.isStrided() || buffer.getRank() == 0))
      return launch.emitOpError("needs strided buffers of rank 1 or more, not ")
             << type;
  }
  b.setInsertionPoint(launch);
  b.setLoc(launch.getLoc());
  Type pointer = b.getType<LLVM::LLVMPointerType>();
  Value stream = streamFunction.empty()
                     ? LLVM::ZeroOp::create(b, pointer)
                     : runtime.call(streamFunction, {}, pointer);
  if (!stream)
    return failure();
  // The launch may be in a loop.
  Value stack = LLVM::StackSaveOp::create(b, pointer);
  auto arguments = llvm::map_to_vector(
      launch.getOperands(), [&](Value x) { return describe(b, runtime, x); });
  Value status =
      runtime.launch(launch, arguments, stream, streamFunction.empty());
  LLVM::StackRestoreOp::create(b, stack);
  if (!status)
    return failure();
  // A host's function has no way to return the status.
  cf::AssertOp::create(b,
                       LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, status,
                                            runtime.getInteger(Fa3Success, 32)),
                       "fa3 could not launch a kernel");
  launch.erase();
  return success();
}

namespace {
struct LaunchToRuntime : fa3::impl::LaunchToRuntimePassBase<LaunchToRuntime> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<LaunchOp> launches;
    DenseSet<StringAttr> kernels;
    module.walk([&](LaunchOp launch) {
      if (SymbolTable::getNearestSymbolTable(launch) == module) {
        launches.push_back(launch);
        kernels.insert(launch.getKernel().getRootReference());
      }
    });
    ImplicitLocOpBuilder b(module.getLoc(), &getContext());
    RuntimeCalls runtime(module, b);
    for (LaunchOp launch : launches)
      if (failed(lower(launch, b, runtime, streamFunction)))
        return signalPassFailure();
    // Upstream would load them with a runtime of its own.
    for (auto binary :
         llvm::make_early_inc_range(module.getOps<gpu::BinaryOp>()))
      if (kernels.contains(binary.getNameAttr()))
        binary.erase();
  }
};
} // namespace
