//===- PackagePrograms.cpp ------------------------------------------------===//
//
// Turns each program, with its compiled kernels, into a `gpu.binary` that holds
// its package. A host's passes would otherwise bufferize and lower the
// program's ops.
//
//===----------------------------------------------------------------------===//

#include "fa3/Target/Passes.h"
#include "fa3/Target/Program/Translation.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_PACKAGEPASS
#include "fa3/Target/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;

namespace {
struct PackagePrograms : fa3::impl::PackagePassBase<PackagePrograms> {
  void runOnOperation() override {
    ModuleOp root = getOperation();
    SymbolTable symbols(root);
    SetVector<gpu::BinaryOp> packaged;
    for (auto program : llvm::make_early_inc_range(root.getOps<ProgramOp>())) {
      FailureOr<Translation> translation = Translation::of(program);
      FailureOr<std::string> bytes = failure();
      if (succeeded(translation))
        bytes = translation->serialize(program.getLoc());
      if (failed(bytes))
        return signalPassFailure();
      if (translation->launches.empty()) {
        program.emitOpError("launches no kernel");
        return signalPassFailure();
      }
      for (LaunchOp launch : translation->launches)
        packaged.insert(symbols.lookup<gpu::BinaryOp>(
            launch.getKernel().getRootReference()));

      ImplicitLocOpBuilder b(program.getLoc(), program);
      auto kernel =
          cast<gpu::ObjectAttr>(gpu::BinaryOp(packaged.back()).getObjects()[0]);
      Attribute object = gpu::ObjectAttr::get(kernel.getTarget(),
                                              gpu::CompilationTarget::Offload,
                                              b.getStringAttr(*bytes));
      gpu::BinaryOp::create(b, program.getName(), /*offloadingHandler=*/nullptr,
                            object);
      symbols.erase(program);
    }
    // The host may launch one of those kernels itself.
    root.walk([&](LaunchOp launch) {
      if (SymbolTable::getNearestSymbolTable(launch) == root)
        packaged.remove(symbols.lookup<gpu::BinaryOp>(
            launch.getKernel().getRootReference()));
    });
    for (gpu::BinaryOp binary : packaged)
      binary.erase();
  }
};
} // namespace
