//===- Compilation.h --------------------------------------------*- C++ -*-===//
//
// Takes text through the pipeline, and keeps the diagnostics as text.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_PIPELINE_COMPILATION_H
#define FA3_PIPELINE_COMPILATION_H

#include "fa3/Pipeline.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::fa3 {

class Compilation {
public:
  /// `others` has dialects that the text may use beside the usual ones.
  explicit Compilation(const DialectRegistry &others = DialectRegistry());

  /// Compiles the function `entry`, or the only public one, and drops those
  /// that it does not reach. `options` may override `level`.
  LogicalResult run(std::unique_ptr<llvm::MemoryBuffer> text, StringRef entry,
                    StringRef options, Level level = Level::Binary);

  ModuleOp getModule() { return *module; }
  func::FuncOp getEntry() { return function; }

  /// The errors and warnings, and the remarks, of all work in this context.
  std::string diagnostics, remarks;

private:
  struct Printer : SourceMgrDiagnosticHandler {
    using SourceMgrDiagnosticHandler::SourceMgrDiagnosticHandler;
    void print(Diagnostic &diagnostic) { emitDiagnostic(diagnostic); }
  };

  MLIRContext context{MLIRContext::Threading::DISABLED};
  llvm::SourceMgr sources;
  llvm::raw_string_ostream diagnosticLog{diagnostics}, remarkLog{remarks};
  // A handler that is registered later is asked first.
  Printer toRemarks{sources, &context, remarkLog};
  SourceMgrDiagnosticHandler toDiagnostics{sources, &context, diagnosticLog};
  OwningOpRef<ModuleOp> module;
  func::FuncOp function;
};

} // namespace mlir::fa3

#endif // FA3_PIPELINE_COMPILATION_H
