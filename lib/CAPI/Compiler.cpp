//===- Compiler.cpp -------------------------------------------------------===//
//
// The C interface for compiling. A program is the package that `fa3-compile`
// would put in an object file.
//
//===----------------------------------------------------------------------===//

#include "fa3-c/Compiler.h"

#include "fa3/Pipeline/Compilation.h"
#include "fa3/Runtime/GpuDevice.h"
#include "fa3/Target/Program/Translation.h"
#include "mlir/CAPI/Support.h"

using namespace mlir;
using namespace mlir::fa3;
using runtime::report;

struct Fa3Program {
  std::string warnings, remarks;
  /// Of each launch op.
  std::vector<std::string> packages, images;
  Fa3Kernel whole;
};

static LogicalResult build(Compilation &compilation, Fa3Program &program) {
  func::FuncOp function = compilation.getEntries().front();
  // The copies that become launches have operands that no document promises.
  auto launches = llvm::to_vector(function.front().getOps<LaunchOp>());
  if (failed(compilation.outlineCopies()) ||
      failed(compilation.compileKernels()))
    return failure();
  FailureOr<Translation> whole = Translation::of(function);
  if (failed(whole) || failed(whole->serialize(function.getLoc())))
    return failure();
  program.whole.package = std::move(whole->package);
  for (LaunchOp launch : launches) {
    FailureOr<Translation> call = Translation::of(launch);
    if (failed(call))
      return failure();
    program.packages.push_back(call->package.serialize());
    program.images.push_back(call->getGeneralImages().front().str());
  }
  program.warnings = compilation.diagnostics;
  program.remarks = compilation.remarks;
  return success();
}

Fa3Status fa3ProgramCreate(MlirStringRef text, MlirStringRef entry,
                           MlirStringRef options, Fa3Program **program) {
  if (!program)
    return report({Fa3InvalidArgument, "the result is null"});
  *program = nullptr;
  Compilation compilation;
  auto created = std::make_unique<Fa3Program>();
  // A remark may say why ops were not fused.
  if (failed(compilation.outline(
          llvm::MemoryBuffer::getMemBufferCopy(unwrap(text), "<mlir>"),
          unwrap(entry).str(), unwrap(options))) ||
      failed(build(compilation, *created)))
    return report(
        {Fa3CompileError, compilation.diagnostics + compilation.remarks});
  *program = created.release();
  return Fa3Success;
}

void fa3ProgramDestroy(Fa3Program *program) { delete program; }

Fa3Kernel *fa3ProgramGetKernel(Fa3Program *program) {
  return program ? &program->whole : nullptr;
}

Fa3Status fa3ProgramLaunch(Fa3Program *program, const Fa3Argument *arguments,
                           size_t count, void *stream) {
  return fa3KernelLaunchPooled(fa3ProgramGetKernel(program), arguments, count,
                               stream);
}

MlirStringRef fa3ProgramGetWarnings(const Fa3Program *program) {
  return wrap(StringRef(program->warnings));
}

MlirStringRef fa3ProgramGetRemarks(const Fa3Program *program) {
  return wrap(StringRef(program->remarks));
}

intptr_t fa3ProgramGetNumLaunches(const Fa3Program *program) {
  return static_cast<intptr_t>(program->packages.size());
}

static MlirStringRef getElement(ArrayRef<std::string> strings, size_t index) {
  return wrap(index < strings.size() ? StringRef(strings[index]) : "");
}

MlirStringRef fa3ProgramGetPackage(const Fa3Program *program, intptr_t launch) {
  return getElement(program->packages, launch);
}

MlirStringRef fa3ProgramGetImage(const Fa3Program *program, intptr_t launch) {
  return getElement(program->images, launch);
}
