//===- Compilation.h --------------------------------------------*- C++ -*-===//
//
// Takes text through the pipeline for a front end that runs whole functions,
// and keeps the diagnostics as text. The kernels may be compiled all at once,
// or each when a call first takes it.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_PIPELINE_COMPILATION_H
#define FA3_PIPELINE_COMPILATION_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Pipeline.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::fa3 {

class Compilation {
public:
  /// `others` has dialects that the text may use beside the usual ones.
  explicit Compilation(const DialectRegistry &others = DialectRegistry());

  /// Runs the first half of the pipeline on the functions `names`, of which an
  /// empty one is the only public function, and drops those that they do not
  /// reach. The other steps go down to `level`, unless `options` say otherwise.
  LogicalResult outline(std::unique_ptr<llvm::MemoryBuffer> text,
                        ArrayRef<std::string> names, StringRef options,
                        Level level = Level::Binary);

  /// Leaves the entries with no work for a host compiler: copies and fills
  /// become kernels, and affine maps arithmetic.
  LogicalResult outlineCopies();

  /// Runs the second half of the pipeline.
  LogicalResult compileKernels();
  /// Runs it on a copy of one kernel.
  FailureOr<runtime::Kernel> compileKernel(LaunchOp launch);
  /// Runs it on one kernel in place, once. That is for the interpreter's
  /// levels.
  LogicalResult lowerKernel(LaunchOp launch);

  ArrayRef<func::FuncOp> getEntries() { return entries; }

  /// The errors and warnings, and the remarks, of all work in this context.
  std::string diagnostics, remarks;

private:
  struct Printer : SourceMgrDiagnosticHandler {
    using SourceMgrDiagnosticHandler::SourceMgrDiagnosticHandler;
    void print(Diagnostic &diagnostic) { emitDiagnostic(diagnostic); }
  };

  LogicalResult compileKernels(ModuleOp root);

  MLIRContext context{MLIRContext::Threading::DISABLED};
  llvm::SourceMgr sources;
  llvm::raw_string_ostream diagnosticLog{diagnostics}, remarkLog{remarks};
  // A handler that is registered later is asked first.
  Printer toRemarks{sources, &context, remarkLog};
  SourceMgrDiagnosticHandler toDiagnostics{sources, &context, diagnosticLog};
  OwningOpRef<ModuleOp> module;
  SmallVector<func::FuncOp> entries;
  PipelineOptions options;
  DenseSet<Operation *> lowered;
};

} // namespace mlir::fa3

#endif // FA3_PIPELINE_COMPILATION_H
